"""What works on this machine, but will not work or will not be private in containers."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from moot.compose.mounts import Mounts
from moot.compose.outgoing import PROXIES
from moot.compose.variables import URL_KEYS, Variables
from moot.teamfile.paths import TeamPaths
from moot_agents.kinds.needs import Needs
from moot_core.http.address import is_loopback


def warnings_for(variables: Variables, needs: Mapping[str, Needs], mounts: Mounts, paths: TeamPaths) -> Iterator[str]:
    """None quotes a value, which may be a secret."""
    team = variables.team
    places: dict[str, Any] = {name: agent.model_dump() for name, agent in team.lineup()[0].items()}
    places["The team's model"] = team.model_dump(include={"model"})
    for variable in (name for each in needs.values() for name in each.all_variables(team.model)):
        if variable.endswith(("_URL", "_ENDPOINT")):
            places[variable] = {"url": paths.environment.get(variable)}
    for variable in PROXIES:
        places[variable] = {"url": paths.environment.get(variable)}
    for subject, spec in places.items():
        host = next(filter(_is_this_machine, _hosts(spec)), None)
        if host:
            yield (
                f"{subject} has an address on {host}, which in a container is the container itself. "
                "Use host.docker.internal, with a server that listens on more than loopback."
            )
    for name in variables.shared_secrets:
        yield f"Every service is given {name}, since the team file is not valid without its real value."
    for path in mounts.token_files_among_others:
        yield f"A container will not see a new {path} that takes the old one's place. Keep it in a folder of its own."
    code_runners = ", ".join(name for name, each in needs.items() if each.runs_code or each.token_commands)
    if any(agent.needs().token_commands for name, agent in team.lineup()[0].items() if name not in needs):
        yield "The coordinator's image must hold the programs that print its tokens."
    if code_runners:
        yield f"The image must hold the programs and packages that these run: {code_runners}."


def _is_this_machine(host: str) -> bool:
    return is_loopback(host) or host in ("0.0.0.0", "::") or host.endswith(".localhost")


def _hosts(value: Any, key: object = None) -> Iterator[str]:
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _hosts(item, inner)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _hosts(item, key)
    elif isinstance(value, str) and key in URL_KEYS and value.startswith(("http://", "https://")):
        yield urlsplit(value).hostname or ""
