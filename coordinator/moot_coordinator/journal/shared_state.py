"""A thread's shared state, as one run's journal has it: what the run began with, and each change since."""

from collections.abc import Sequence
from typing import Any

from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.state import RunState
from moot_core.shared_state import State, changed

# Absent if the state was empty. The run that left it may be pruned before this one is retried.
SHARED_BEFORE = Decision[dict[str, Any]]("shared before")
# Changes that have joined the run's outermost branch. The path is their number, and the caller's come first.
SAVED = Decision[dict[str, Any]]("saved")
# In a retry, the keys that other runs have changed meanwhile. Absent if there are none.
OVERTAKEN = Decision[list[str]]("overtaken")


def overtaken_keys(earlier: Sequence[RunState], thread: State) -> list[str]:
    """Those that the thread's other runs have changed since the first of the `earlier` runs, which a retry follows."""
    last = _last_to_have_its_turn(earlier)
    if last is None:
        return []
    return sorted({*_changes_after(last, thread), *(last.decided("", OVERTAKEN) or ())})


def shared_at_start(earlier: Sequence[RunState], thread: State) -> State:
    """A retry starts without what the `earlier` runs saved, since it saves that again, but with other runs' changes."""
    last = _last_to_have_its_turn(earlier)
    if last is None:
        return thread
    return changed(last.decided("", SHARED_BEFORE) or {}, _changes_after(last, thread))


def _changes_after(run: RunState, thread: State) -> State:
    left = shared_of(run)
    return {key: thread.get(key) for key in {**left, **thread} if left.get(key) != thread.get(key)}


def _last_to_have_its_turn(runs: Sequence[RunState]) -> RunState | None:
    return next((run for run in reversed(runs) if run.ended and run.ended.thread), None)


def saved_by(run: RunState) -> dict[str, Any]:
    return {key: value for changes in run.all_decided(SAVED).values() for key, value in changes.items()}


def shared_to_leave(run: RunState, earlier: Sequence[RunState], thread: State) -> dict[str, Any]:
    """The thread's state after the run. A retry does not repeat a write that another run has replaced meanwhile."""
    changes = saved_by(run)
    for key in run.decided("", OVERTAKEN) or ():
        before = [saved[key] for each in earlier for saved in each.all_decided(SAVED).values() if key in saved]
        if key in changes and changes[key] in before:
            del changes[key]
    return changed(thread, changes)


def shared_of(run: RunState) -> dict[str, Any]:
    """As the run left it, or as it sees it so far."""
    if run.ended and run.ended.thread:
        return run.ended.thread.shared
    return changed(run.decided("", SHARED_BEFORE) or {}, saved_by(run))
