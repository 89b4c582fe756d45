"""A random token for each agent, in a volume that no other agent mounts, so that one cannot call another.

A service that runs once makes them. If an agent wrote its own, it could leave a link there to another's.
"""

from collections.abc import Mapping
from typing import Any

from moot.compose.mounts import Mount, escaped, state

SERVICE = "tokens"
_MOUNTED_AT = "/srv/tokens"
OWN_FILE = f"{_MOUNTED_AT}/own"
ALL_FILE = f"{_MOUNTED_AT}/all"

_SCRIPT = """\
cd /srv/agents
for name in *; do
  test -s $name/own || python -c 'import secrets; print(secrets.token_hex(32))' > $name/own
  echo $name=$(cat $name/own)
done > /srv/tokens/new
mv /srv/tokens/new /srv/tokens/all
"""


def maker(hosts: Mapping[str, str]) -> dict[str, Any]:
    """`hosts` has each agent's service. A token that is there already is kept."""
    agents = [state(_volume_of(host), f"/srv/agents/{name}") for name, host in hosts.items()]
    return {
        "user": "0",  # A new volume is root's.
        "cap_drop": ["ALL"],
        "network_mode": "none",
        "healthcheck": {"disable": True},
        "entrypoint": ["sh", "-ec"],
        "command": [escaped(_SCRIPT)],
        "volumes": [state(SERVICE, _MOUNTED_AT), *agents],
    }


def for_agent(host: str) -> Mount:
    return state(_volume_of(host), _MOUNTED_AT) | {"read_only": True}


def for_coordinator() -> Mount:
    return state(SERVICE, _MOUNTED_AT) | {"read_only": True}


def _volume_of(host: str) -> str:
    """No service's name has a `_`, so this is not the name of a volume of state."""
    return f"{host}_token"
