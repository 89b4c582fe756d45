"""Telling the kinds of agent apart."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from moot_agents.kinds import KINDS
from moot_agents.kinds.base import Agent
from moot_agents.kinds.function import PythonAgent
from moot_agents.kinds.remote import RemoteAgent
from moot_core.config import as_url, fault, unknown


class Nestable:
    """What `Team` is to the reader of a team's agents, which cannot import it."""

    def _as_agent(self, options: dict[str, Any]) -> Agent:
        raise NotImplementedError


def parse_agent(value: Any) -> Agent:
    if isinstance(value, Agent):
        return value
    if isinstance(value, Nestable):
        return value._as_agent({})
    team = value.get("team") if isinstance(value, dict) else None
    if isinstance(team, Nestable):
        return team._as_agent({key: option for key, option in value.items() if key != "team"})
    if callable(value):
        return PythonAgent(python=value)
    if isinstance(value, str):
        return _from_text(value)
    marks = [mark for kind in KINDS for mark in kind.marks]
    if not isinstance(value, dict):
        raise ValueError(f"an agent is a URL, or a mapping with one of: {', '.join(marks)}")
    kinds = [kind for kind in KINDS if any(mark in value for mark in kind.marks)]
    present = [mark for mark in marks if mark in value]
    if len(kinds) > 1:  # One kind's mark may be a plain key of another, as `model` is of `acp`.
        kinds = [kind for kind in kinds if set(present) <= set(kind.known_keys())] or kinds
    if len(kinds) > 1:
        raise ValueError(f"an agent is of one kind, but this has {' and '.join(present)}")
    if kinds:
        return kinds[0].model_validate(value)
    keys = {key for kind in KINDS for key in kind.known_keys()}
    for key in value:
        if key not in keys:
            raise fault((str(key),), unknown("key", str(key), keys))
    raise ValueError(f"this does not say what the agent is. Give it one of: {', '.join(marks)}")


def _from_text(text: str) -> Agent:
    try:
        return RemoteAgent(url=[as_url(text)])
    except ValueError as error:
        if not text.replace(":", "").replace(".", "").isidentifier():
            raise
        suggestion = f'{{python: "{text}"}}' if ":" in text else f"{{builtin: {text}}}"
        raise ValueError(f"{error}. Or did you mean {suggestion}?") from error


AnyAgent = Annotated[SerializeAsAny[Agent], BeforeValidator(parse_agent)]
