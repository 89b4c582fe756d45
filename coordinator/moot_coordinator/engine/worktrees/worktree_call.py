"""A call to a local agent inside a worktree: the files that it starts from, and those that it leaves."""

from dataclasses import dataclass, replace

from moot_coordinator.engine.worktrees.repository import WorktreeError
from moot_coordinator.engine.worktrees.run_worktrees import RunWorktrees
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.patches import Saved
from moot_core import Failure
from moot_core.hints import Hints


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

    async def save(self, after_call: str | None = None) -> None:
        await self.worktrees.save(self.step, after_call)

    async def restore(self, call: str, after: Saved) -> Failure | None:
        try:
            await self.worktrees.restore(self.step, call, self.before, after)
        except WorktreeError as error:
            return _failure(error)
        return None


def _failure(error: WorktreeError) -> Failure:
    return Failure("bad_flow", str(error), "unstarted")
