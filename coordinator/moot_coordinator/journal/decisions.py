"""The things that a run decides once and then reads from its journal, each with the type of its value.

A replay might not come to them again by itself, because they depend on timing or on the team as it then was.
A kind of step declares its own beside its code. The names are stored, so none may change.
"""

from dataclasses import dataclass
from typing import Generic, TypedDict, TypeVar

from moot_coordinator.journal import events as ev
from moot_core import ErrorCode

T = TypeVar("T")


@dataclass(frozen=True)
class Decision(Generic[T]):
    """One thing to decide at a step. `T` must survive a trip through JSON."""

    name: str

    def made(self, path: str, value: T) -> ev.Decided:
        return ev.Decided(path=path, what=self.name, value=value)

    def is_made_by(self, event: ev.Decided) -> bool:
        return event.what == self.name


class ReusedApproval(TypedDict):
    digest: str
    run_id: str
    user: str


class StepFailure(TypedDict):
    code: ErrorCode
    message: str


# A failure that is the step's own, and no call's. A step may have two, as when its `output` fails after its fallback.
STEP_FAILED = Decision[StepFailure]("own failure")
# The paths of the failure that the step's fallback stood in for, and of its causes.
FELL_BACK = Decision[list[str]]("fell back")
# The same, for the failure that ended the run.
ENDED_BY = Decision[list[str]]("ended by")
# The positions of the branches that had ended when a race, or a step that needs several, was settled.
SETTLED = Decision[list[int]]("settled")
# The step's `timeout` passed.
TIMED_OUT = Decision[bool]("timeout")
STATE_ENTERED = Decision[str]("state")
# An agent's replies at this step were decisions that cannot be used, so a retry must ask again.
INVALID_REPLIES = Decision[bool]("invalid")
APPROVAL_REUSED = Decision[ReusedApproval]("approval reused")
# The agent or flow whose `users` kept the requester from this step.
REFUSED = Decision[str]("refused")
# The step's `notify` webhook has been told of its approval.
NOTIFIED = Decision[bool]("notified")
# The name of the decision that a step has a worktree. That and the others about worktrees are in patches.py.
WORKTREE_OPENED = "worktree"
