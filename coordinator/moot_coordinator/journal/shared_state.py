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


def shared_at_start(earlier: Sequence[RunState], thread: State) -> State:
    """A retry sees what the first of the `earlier` runs that had its turn saw, or no reply could be reused."""
    first = next((run for run in earlier if run.ended and run.ended.thread), None)
    if first is None:
        return thread
    return first.decided("", SHARED_BEFORE) or {}


def saved_by(*runs: RunState) -> dict[str, Any]:
    return {key: value for run in runs for changes in run.all_decided(SAVED).values() for key, value in changes.items()}


def shared_to_leave(run: RunState, earlier: Sequence[RunState], thread: State) -> dict[str, Any]:
    """The thread's state after the run. A retry leaves alone each key that another run has changed meanwhile."""
    changes = saved_by(run)
    if earlier:
        expected = changed(shared_at_start(earlier, thread), saved_by(*earlier))
        changes = {key: value for key, value in changes.items() if thread.get(key) == expected.get(key)}
    return changed(thread, changes)


def shared_of(run: RunState) -> dict[str, Any]:
    """As the run left it, or as it sees it so far."""
    if run.ended and run.ended.thread:
        return run.ended.thread.shared
    return changed(run.decided("", SHARED_BEFORE) or {}, saved_by(run))
