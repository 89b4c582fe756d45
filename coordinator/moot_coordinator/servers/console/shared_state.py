"""A thread's shared state as rows of a page. It is only for the thread's user."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from moot_coordinator.journal.shared_state import SHARED_BEFORE, saved_by, shared_of
from moot_coordinator.journal.state import RunState


@dataclass(frozen=True)
class SharedRow:
    """The values are JSON, so that `12` and `"12"` differ, or empty for a key that is not set."""

    key: str
    value: str
    before: str

    @property
    def change(self) -> Literal["", "new", "changed", "removed"]:
        if self.value == self.before:
            return ""
        if not self.before:
            return "new"
        return "changed" if self.value else "removed"


def shared_rows(run: RunState) -> list[SharedRow]:
    """As the run left them, or sees them so far. The keys that it changed come first."""
    now, before, saved = shared_of(run), run.decided("", SHARED_BEFORE) or {}, saved_by(run)
    rows = []
    for key in sorted({*now, *(key for key in saved if key in before)}):
        rows.append(SharedRow(key, as_json(now.get(key)), as_json((before if key in saved else now).get(key))))
    return sorted(rows, key=lambda row: not row.change)


def latest_with_state(runs: list[RunState]) -> RunState | None:
    """Of a thread's runs, oldest first. One that is queued, or never had its turn, knows nothing of the state."""
    for run in reversed(runs):
        if run.ended.thread if run.ended else run.decided("", SHARED_BEFORE) or saved_by(run):
            return run
    return None


def as_json(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, indent=2, sort_keys=True)
