"""What a request may set in its thread's shared state."""

from collections.abc import Collection
from typing import Any

from pydantic_core import to_json

from moot_core import Limits
from moot_core.config import nearest
from moot_core.errors import Refusal
from moot_core.shared_state import State, as_changes
from moot_core.users import Caller, Operator


def callers_changes(shared: State, caller: Caller, settable: Collection[str], limits: Limits) -> dict[str, Any]:
    """Raises Refusal. A flow may trust its state, so only whoever holds the store itself can set any key."""
    try:
        changes = as_changes(shared, limits.nesting)
    except ValueError as error:
        raise Refusal(f"The shared state cannot be set: {error}.") from error
    if not isinstance(caller, Operator):
        for key in changes:
            _check_settable(key, settable)
    if len(to_json(changes)) > limits.shared_bytes:
        raise Refusal(
            f"The shared state is over {limits.shared_bytes:,} bytes. Set less, or raise limits.shared_bytes."
        )
    return changes


def _check_settable(key: str, settable: Collection[str]) -> None:
    if key not in settable:
        raise Refusal(
            f"Callers may not set the shared key {key!r}.{nearest(key, settable)} "
            f"The team's `settable` lists those that they may: {', '.join(settable) or 'none'}."
        )
