"""Which service is given each `${VAR}` of the team file.

Every service reads the whole file, and refuses it if a variable is not set. So one that has no use for a value is
given a stand-in.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.reading import VARIABLE, read_team
from moot.teamfile.team import TeamSpec
from moot.teamfile.yaml_file import MOST_VALUES
from moot_agents.kinds import KINDS
from moot_agents.kinds.base import Agent
from moot_core.config import Place
from moot_core.decoding import decode_text

# A value of None passes on the variable of that name, if it is set.
Environment = dict[str, str | None]

URL_KEYS = ("url", "token_url", "send_credentials_to", "webhook", "notify", "mcp", "issuer")
# These are no secrets. They decide what the services are, or the coordinator needs them as much as the agent does.
_TEAM_SETTINGS = ("name", "description", "model", "price", "embedding", "approvals", "budget", "limits")
_AGENT_SETTINGS = {*Agent.model_fields, *(key for kind in KINDS for key in kind.public_keys)}
_TOOL_SETTINGS = ("tool", "agent", "name", "python")
_MODEL_SECRETS = ("url", "key", "token", "oauth", "headers")
_NO_MODEL = "withheld:withheld"


@dataclass(frozen=True)
class _Use:
    place: Place
    found: re.Match[str]

    @property
    def is_setting(self) -> bool:
        match self.place:
            case (*_, "token", "file") | (*_, "tls", "ca" | "cert" | "key"):
                return True
            case ("model", key, *_) | ("agents", _, "model", key, *_) if key in _MODEL_SECRETS:
                return False
            case ("agents", _, "tools", _):
                return True
            case ("agents", _, "tools", _, key):
                return key in _TOOL_SETTINGS
            case ("agents", _, key, *_):
                return key in _AGENT_SETTINGS
        return self.place[0] in _TEAM_SETTINGS

    @property
    def stand_in(self) -> str:
        is_url = self.place[:-1] == ("agents",) or any(key in URL_KEYS for key in self.place[-2:])
        before = self.found.string[: self.found.start()]
        if is_url and not before:
            return "https://withheld.invalid"
        is_number = (is_url and before.endswith(":")) or self.place[-1] in ("timeout", "temperature", "max_tokens")
        if is_number:
            return "1"
        return f"withheld-{self.found[2]}"


class Variables:
    """`team` is read with no secret needed, so that a compose file can be written on a machine that has none."""

    def __init__(self, paths: TeamPaths) -> None:
        self._paths = paths
        self._texts = _texts_in(paths)
        self._uses: dict[str, list[_Use]] = {}
        for place, text in self._texts.items():
            for found in VARIABLE.finditer(text):
                if not found[1]:
                    self._uses.setdefault(found[2], []).append(_Use(place, found))
        secrets = {name: uses for name, uses in self._uses.items() if not any(use.is_setting for use in uses)}
        unset = {name: uses[0].stand_in for name, uses in secrets.items() if any(u.found[3] is None for u in uses)}
        self._known = unset | dict(paths.environment)
        self.team = self._read(self._known)
        self.has_users = any(place[:2] in (("auth", "tokens"), ("auth", "oidc")) for place in self._texts)
        self._model_from_environment = bool(self.team.model) and not any(place[0] == "model" for place in self._texts)

        self._optional = {name for name in self._uses if self._reads_with(name, None)}
        self._stand_ins = {
            name: uses[0].stand_in for name, uses in secrets.items() if self._reads_with(name, uses[0].stand_in)
        }
        self.shared_secrets = [name for name in secrets if name not in self._stand_ins and name not in self._optional]
        self._for_all = (self._uses.keys() - secrets.keys()) | set(self.shared_secrets)
        self._check_callers_tokens()

    def for_coordinator(self, local: Mapping[str, object]) -> Environment:
        def needs(place: Place) -> bool:
            if place[0] == "agents":
                return place[1] not in local and self.team.agents[str(place[1])].enabled
            return place[0] != "model"

        return self._environment(needs, team_model=False)

    def for_agent(self, name: str, *, team_model: bool) -> Environment:
        def needs(place: Place) -> bool:
            return place[:2] == ("agents", name) or (team_model and place[0] in ("model", "price"))

        environment = self._environment(needs, team_model=team_model)
        for variable, uses in self._uses.items():
            if variable.startswith("MOOT_AGENT_TOKEN") and self._reaches(variable, needs):
                raise TeamError(
                    f"{name} would be given {variable}, with which it could call other agents. "
                    f"Give it a variable of its own in {self._paths.file}."
                )
            of_callers = variable in ("MOOT_TOKEN", "MOOT_REGISTER_TOKEN") or any(map(_is_token, uses))
            if of_callers and self._reaches(variable, needs):
                raise TeamError(
                    f"{name} would be given {variable}, but no agent may hold a token of the team's callers. "
                    f"Give it a variable of its own in {self._paths.file}."
                )
        return environment

    def _reaches(self, variable: str, needs: Callable[[Place], bool]) -> bool:
        return variable in self._for_all or any(needs(use.place) for use in self._uses[variable])

    def _environment(self, needs: Callable[[Place], bool], *, team_model: bool) -> Environment:
        environment: Environment = {}
        if self._model_from_environment:  # As JSON it may hold a key.
            environment["MOOT_MODEL"] = "${MOOT_MODEL:?the team needs its model}" if team_model else _NO_MODEL
        for name in self._uses:
            if self._reaches(name, needs):
                environment[name] = None if name in self._optional else f"${{{name}?the team file needs it}}"
            elif name not in self._optional:
                environment[name] = self._stand_ins[name]
        return environment

    def _check_callers_tokens(self) -> None:
        for place, text in self._texts.items():
            whole = VARIABLE.fullmatch(text)
            if place[:2] == ("auth", "tokens") and (not whole or whole[1] or whole[3]):
                raise TeamError(
                    f"Every agent's container reads {self._paths.file}, so the token of {place[2]} may not be in it. "
                    "Write it as ${A_VARIABLE}, with no default."
                )

    def _read(self, environment: Mapping[str, str]) -> TeamSpec:
        if self._paths.file is None:
            return TeamSpec()
        return read_team(self._paths.file, environment)

    def _reads_with(self, name: str, value: str | None) -> bool:
        environment = {other: known for other, known in self._known.items() if other != name}
        if value is not None:
            environment[name] = value
        try:
            self._read(environment)
        except TeamError:
            return False
        return True


def _is_token(use: _Use) -> bool:
    return use.place[:2] == ("auth", "tokens")


def _texts_in(paths: TeamPaths) -> dict[Place, str]:
    """What is wrong with a file that cannot be read is for `read_team` to say."""
    if paths.file is None:
        return {}
    try:
        document = YAML(typ="safe", pure=True).load(decode_text(paths.file.read_bytes()) or "")
        if not isinstance(document, dict):
            return {}
        texts = islice(_texts(document, ()), MOST_VALUES)
        return {place: text for place, text in texts if place[0] != "flows" or place[-1] == "notify"}
    except (OSError, YAMLError, ValueError, RecursionError):
        return {}


def _texts(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, (*place, key))
    elif value is not None:
        yield place, str(value)
