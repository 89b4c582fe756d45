"""What became of a question that is no longer open."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.state import RunState

Verdict = Literal["approved", "rejected", "answered", "withdrawn", "timed out", "canceled"]


@dataclass(frozen=True)
class Closing:
    """`user` is empty if nobody did it, or somebody with no name. `answer` is None if there was none."""

    verdict: Verdict
    at: float
    user: str = ""
    answer: str | None = None

    def __str__(self) -> str:
        by = f" by {self.user}" if self.user else ""
        return f"{self.verdict}{by} at {datetime.fromtimestamp(self.at, UTC):%Y-%m-%d %H:%M:%S} UTC"


def closing_of(run: RunState, asked: ev.Asked) -> Closing | None:
    """None while it can be answered."""
    answered = run.answers.get(asked.id)
    if answered:
        return _answered(asked, answered)
    withdrawn = run.withdrawn.get(asked.id)
    if withdrawn:
        return Closing("timed out" if asked.id in run.timed_out else "withdrawn", withdrawn.at)
    if run.cancel:
        return Closing("canceled", run.cancel.at, run.cancel.user)
    if run.ended:
        return Closing("withdrawn", run.ended.at)
    return None


def closings(run: RunState) -> list[tuple[ev.Asked, Closing]]:
    """The earliest first."""
    closed = [(asked, closing) for asked in run.asked.values() if (closing := closing_of(run, asked))]
    return sorted(closed, key=lambda pair: pair[1].at)


def _answered(asked: ev.Asked, answered: ev.Answered) -> Closing:
    if answered.is_settled_elsewhere:
        return Closing("withdrawn", answered.at)
    if asked.kind != "approval":
        return Closing("answered", answered.at, answered.user, answered.text)
    verdict: Verdict = "approved" if is_stored_yes(answered.text) else "rejected"
    return Closing(verdict, answered.at, answered.user, answered.text)
