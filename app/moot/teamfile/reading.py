"""Reading a team file: YAML 1.2, then `${VAR}`, then the models. Every error gives its file and line."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import Node, ScalarNode

from moot.teamfile.team import TeamSpec
from moot.teamfile.yaml_file import Scalars, parse_yaml, read_text
from moot_agents.kinds import KINDS
from moot_core.config import Place, fault

VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
# Values that are text even when they look like something else: `[sleep, 1.50]`, `token: 0123`, `[true]`.
_AS_TYPED = {"choices", "client_id", "client_secret", "key", *(key for kind in KINDS for key in kind.text_keys)}


def read_team(path: Path, environment: Mapping[str, str]) -> TeamSpec:
    def validate(document: Any) -> TeamSpec:
        return TeamSpec.model_validate(_expand(document or {}, (), environment), context=environment)

    return parse_yaml(read_text(path, "the team file").text, path, _scalars_in, validate)


def _scalars_in(node: Node, outer: Scalars, key: str | None = None) -> Scalars:
    """A mapping or list among text, such as a scripted agent's structured reply, is JSON."""
    if outer is Scalars.TEXT and isinstance(node, ScalarNode):
        return Scalars.TEXT
    if outer is Scalars.TEXT and key == "command":  # A token's.
        return Scalars.TEXT
    if outer is not Scalars.YAML or key == "output":
        return Scalars.JSON
    if key in _AS_TYPED:
        return Scalars.TEXT
    return Scalars.YAML


def _expand(value: Any, place: Place, environment: Mapping[str, str], *, needed: bool = True) -> Any:
    def replace(found: re.Match[str]) -> str:
        escaped, name, default = found.groups()
        if escaped:
            return found[0][1:]
        if default is not None:
            return environment.get(name) or default
        if name not in environment and needed:
            raise fault(
                place, f"{name} is not set. Set it, add it to .env beside this file, or write ${{{name}:-default}}"
            )
        stand_in = "http://unset" if "url" in place or "token_url" in place else "unset"
        return environment.get(name, stand_in)

    if place == ("flows",):
        return value
    if isinstance(value, str):
        return VARIABLE.sub(replace, value)
    if isinstance(value, list):
        return [_expand(item, (*place, index), environment, needed=needed) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    if len(place) == 2 and place[0] == "agents":  # An agent that is switched off needs none of its secrets.
        enabled = _expand(value.get("enabled"), (*place, "enabled"), environment)
        needed = str(enabled).lower() not in ("false", "no", "off", "0")
    return {key: _expand(item, (*place, key), environment, needed=needed) for key, item in value.items()}
