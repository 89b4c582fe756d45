"""Writing to the thread's shared state: the `save` option, and the size limit that every write is held to."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator
from pydantic_core import to_json

from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.worktree import own_text
from moot_coordinator.journal.decisions import Decision
from moot_core import Failure, Reply
from moot_core.shared_state import State, changed, check_key

SharedKey = Annotated[str, AfterValidator(check_key)]

_MOST_BYTES = Decision[int]("most shared bytes")


async def run_and_save(key: str, scope: Scope, run: Callable[[], Awaitable[Outcome]]) -> Outcome:
    """A step in which `when` let nothing run saves nothing: its reply is only its input, which may be the caller's."""
    frame = scope.frame
    had_skipped, had_replied = frame.has_skipped, frame.has_replied
    frame.has_skipped = frame.has_replied = False
    outcome = await run()
    is_skipped = frame.is_skipped
    frame.has_skipped |= had_skipped
    frame.has_replied |= had_replied
    if isinstance(outcome, Failure) or is_skipped:
        return outcome
    return save(scope, {key: _value_of(outcome)}) or outcome


def _value_of(reply: Reply) -> Any:
    if reply.data is None:
        return reply.text
    # A2A rounds the numbers of a data part to doubles. Where the text is the same data, it has every digit.
    with suppress(ValueError, RecursionError):
        if json.loads(own_text(reply), parse_int=float) == reply.data:
            return json.loads(own_text(reply))
    return reply.data


def save(scope: Scope, changes: State) -> Failure | None:
    """Makes all of the changes in the scope's branch, or none, and then says why."""
    failure = why_too_large(scope, changes)
    if failure is None:
        scope.frame.save(changes)
    return failure


def why_too_large(scope: Scope, changes: State) -> Failure | None:
    """A state that is over the limit already, because that was lowered, may still shrink."""
    if not changes:
        return None
    before = scope.frame.shared
    most = scope.run.pinned("", _MOST_BYTES, lambda: scope.run.limits.shared_bytes)
    size = len(to_json(changed(before, changes)))
    if size <= most or size <= len(to_json(before)):
        return None
    largest = max(changes, key=lambda key: len(to_json(changes[key])))
    return Failure(
        "too_large",
        f"Saving {largest} would make the thread's shared state {size:,} bytes, and it may have {most:,}. "
        "Save less, remove a key, or raise limits.shared_bytes.",
    )
