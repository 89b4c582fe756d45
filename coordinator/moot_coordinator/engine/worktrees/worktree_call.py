"""A call to a local agent inside a worktree: the files that it starts from, and those that it leaves."""

from dataclasses import dataclass, replace

from moot_coordinator.engine.worktrees.repository import WorktreeError
from moot_coordinator.engine.worktrees.run_worktrees import RunWorktrees
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.patches import Saved
from moot_coordinator.journal.state import CallState
from moot_core import Failure, Reply
from moot_core.hints import Hints
from moot_protocol.a2a.client import Result


@dataclass(frozen=True)
class WorktreeCall:
    """`step` is the worktree's, and `before` is its tree when the call began."""

    worktrees: RunWorktrees
    step: str
    before: str

    def fingerprint(self, of_input: str) -> str:
        """A reply that was made on other files is not this call's."""
        return digest(of_input, self.before, self.worktrees.setup(self.step))

    @property
    def has_changed_files(self) -> bool:
        return self.worktrees.tree(self.step) != self.before

    async def enter(self, hints: Hints) -> Hints | Failure:
        """The hints that send an agent there."""
        try:
            workspace, copy = await self.worktrees.enter(self.step)
        except WorktreeError as error:
            return _failure(error)
        return replace(hints, workspace=str(workspace), worktree=copy)

    async def save(self) -> None:
        await self.worktrees.save(self.step)

    async def finish(self, call: CallState, result: Result) -> Result:
        """Saves what the call has left. A reply that tells of work which is gone becomes a failure."""
        await self.worktrees.save(self.step, after_call=call.path)
        reply = result.outcome
        if isinstance(reply, Reply) and self.worktrees.was_lost_since(self.step, call.exchanges[-1].began):
            message = "Its worktree was removed while it worked, and its changes with it. Use `moot retry`."
            return replace(result, outcome=Failure("interrupted", message, "unknown", usage=reply.usage))
        return result

    async def restore(self, call: str, after: Saved) -> Failure | None:
        try:
            await self.worktrees.restore(self.step, call, self.before, after)
        except WorktreeError as error:
            return _failure(error)
        return None


def _failure(error: WorktreeError) -> Failure:
    return Failure("bad_flow", str(error), "unstarted")
