"""A team as compose services: its coordinator, and one for each local agent."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from moot.compose import cluster, outgoing, tokens
from moot.compose.mounts import HOME, Mounts, state
from moot.compose.variables import Environment, Variables
from moot.compose.warnings import warnings_for
from moot.compose.yaml_output import as_yaml
from moot.teamfile.paths import TeamPaths
from moot_agents.kinds.base import LocalAgent

_LISTEN = ("--host", "0.0.0.0", "--port", "8700")
_PUBLISHED = "127.0.0.1:${MOOT_PORT:-8700}:8700"
_HEALTH = (
    "import http.client as h; c = h.HTTPConnection('127.0.0.1:8700'); "
    "c.request('GET', '/readyz'); assert c.getresponse().status == 200"
)
_COMMON = {
    "init": True,
    "restart": "unless-stopped",
    "stop_grace_period": "30s",
    "user": "${MOOT_USER:-10001}",
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges:true"],
    "extra_hosts": ["host.docker.internal:host-gateway"],
    "working_dir": HOME,
    "healthcheck": {
        "test": ["CMD", "python", "-c", _HEALTH],
        "interval": "10s",
        "timeout": "5s",
        "start_period": "60s",
    },
}
_SIGNALS = ("MOOT_LOG_FORMAT", "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_HEADERS")
_COORDINATORS_OWN = ("MOOT_REGISTER_TOKEN", "MOOT_PUBLIC_URL", "MOOT_ALLOW_PRIVATE")
_TOKEN = "${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}"


def compose_file(paths: TeamPaths, base: Path, *, as_cluster: bool = False) -> tuple[str, list[str]]:
    """The text of a file to be kept in the folder `base`, and the warnings that go with it."""
    variables = Variables(paths)
    team = variables.team
    local = {name: agent for name, agent in team.lineup()[0].items() if isinstance(agent, LocalAgent)}
    needs = {name: agent.needs().with_model(team.model) for name, agent in local.items()}
    hosts, mounts = _host_names(local), Mounts(team, paths, base)
    in_moots_checkout = (base / "Dockerfile").is_file() and (base / "app/moot/compose").is_dir()
    image = {"build": "."} if in_moots_checkout else {"image": "${MOOT_IMAGE:-moot}"}
    common = image | _COMMON
    fronts = ("proxy", *cluster.COORDINATORS) if as_cluster else ("coordinator",)
    network = outgoing.environment([*fronts, *hosts.values()])

    def agent(name: str) -> dict[str, Any]:
        host = hosts[name]
        named = variables.for_agent(name, team_model=needs[name].uses_team_model)
        options = [*mounts.team_option, "--workspace", "workspace", "--token-file", tokens.OWN_FILE]
        return common | {
            "command": ["agent", name, *options, *_LISTEN],
            "environment": _environment(network, named, needs[name].all_variables(team.model)),
            "volumes": [
                state(host),
                *mounts.for_agent(local[name]),
                tokens.for_agent(host),
                outgoing.AUTHORITIES_MOUNT,
            ],
            "depends_on": {tokens.SERVICE: {"condition": "service_completed_successfully"}},
        }

    def coordinator(host: str, store: Mapping[str, str], after: Iterable[str]) -> dict[str, Any]:
        own: Environment = {"MOOT_TOKEN": None if variables.has_users else _TOKEN, **store}
        volumes = [state(host), *mounts.for_coordinator()]
        if hosts:
            own["MOOT_AGENT_TOKENS"] = tokens.ALL_FILE
            own["MOOT_AGENT_URLS"] = "".join(f"{name}=http://{hosts[name]}:8700\n" for name in hosts)
            volumes.append(tokens.for_coordinator())
        own |= network
        return common | {
            "command": ["up", *mounts.team_option, *_LISTEN, "--drain", "25"],
            "environment": _environment(own, variables.for_coordinator(local), _COORDINATORS_OWN),
            "volumes": [*volumes, outgoing.AUTHORITIES_MOUNT],
            "depends_on": {name: {"condition": "service_healthy"} for name in (*after, *hosts.values())},
        }

    if as_cluster:
        services = {host: coordinator(host, cluster.STORE, ["postgres"]) for host in cluster.COORDINATORS}
        services |= {"postgres": cluster.postgres(), "proxy": cluster.proxy(_PUBLISHED)}
    else:
        services = {"coordinator": coordinator("coordinator", {}, ()) | {"ports": [_PUBLISHED]}}
    services |= {hosts[name]: agent(name) for name in local}
    if hosts:
        services[tokens.SERVICE] = image | tokens.maker(hosts)
    document = {"name": _label(team.name) or "moot", "services": services, "volumes": _volumes_of(services.values())}
    if as_cluster:
        document["configs"] = cluster.CONFIGS
    return as_yaml(document, common), list(warnings_for(variables, needs, mounts, paths))


def _volumes_of(services: Iterable[dict[str, Any]]) -> dict[str, None]:
    mounts = [mount for service in services for mount in service.get("volumes", ())]
    return dict.fromkeys(mount["source"] for mount in mounts if mount["type"] == "volume")


def _environment(own: Environment, named: Environment, passed_on: Iterable[str]) -> Environment:
    """`named` is what the team file calls for. Its stand-ins give way to what the service reads by itself."""
    environment = {"MOOT_HOME": "./state"} | own | dict.fromkeys((*passed_on, *_SIGNALS))
    for name, value in named.items():
        is_required = value is not None and value.startswith("$")
        if name not in environment or (is_required and environment[name] is None):
            environment[name] = value
    return environment


def _label(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:50].strip("-")


def _host_names(agents: Iterable[str]) -> dict[str, str]:
    """A service's name is its host name, so it has no capital or `_`, and may be no other service's."""
    taken = {"coordinator", "localhost", tokens.SERVICE, *cluster.SERVICES}
    hosts = {}
    for name in agents:
        label = _label(name)
        choices = (label, f"{label}-agent", *(f"{label}-agent-{number}" for number in range(2, len(taken))))
        hosts[name] = next(choice for choice in choices if choice not in taken)
        taken.add(hosts[name])
    return hosts
