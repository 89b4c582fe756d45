"""A thread's shared state is a map of JSON values. Changes to it are such a map too, in which None removes a key."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic_core import from_json, to_json

from moot_core.errors import AgentError
from moot_core.sizes import check_nesting

State = Mapping[str, Any]
# The keys that an agent can read.
Readable = tuple[str, ...] | Literal["all"]

KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,99}")


def check_key(key: object) -> str:
    """A template must be able to write it after `shared.`, where - would be a minus."""
    if not (isinstance(key, str) and KEY.fullmatch(key)):
        raise ValueError(
            f"{str(key)[:80]!r} cannot be a key of shared state. "
            "Start with a letter, and use up to 100 of A-Z, a-z, 0-9 and _"
        )
    return key


def as_changes(changes: object, nesting: int | None = None) -> dict[str, Any]:
    """A copy in plain JSON values. Raises ValueError, whose message has no full stop."""
    if not isinstance(changes, Mapping):
        raise ValueError('it must map keys to values, such as {"plan": "pro"}')
    return {check_key(key): _as_json(key, value, nesting) for key, value in changes.items()}


def _as_json(key: str, value: Any, nesting: int | None) -> Any:
    try:
        value = from_json(to_json(value), allow_inf_nan=False)
        if nesting is not None:
            check_nesting(value, nesting)
    except AgentError as error:
        raise ValueError(f"the value of {key} is nested too deeply. Flatten it, or raise limits.nesting") from error
    except ValueError as error:
        raise ValueError(
            f"the value of {key} is not JSON. Use text, finite numbers, booleans, lists and maps"
        ) from error
    return value


def changed(state: State, changes: State) -> dict[str, Any]:
    return {key: value for key, value in {**state, **changes}.items() if value is not None}


def part_of(state: State, keys: Readable) -> dict[str, Any]:
    return {key: value for key, value in state.items() if keys == "all" or key in keys}
