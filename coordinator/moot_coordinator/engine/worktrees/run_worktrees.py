"""The worktrees of one run. The journal says what each holds, so a folder is only a copy that can be made again."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from moot_coordinator.engine.worktrees.checkout import Checkout, remove_folder
from moot_coordinator.engine.worktrees.repository import WorktreeError
from moot_coordinator.engine.worktrees.run_files import RunFiles
from moot_coordinator.journal.patches import (
    CLOSED,
    LATEST,
    LOST,
    MADE,
    OPENED,
    SAVED_AFTER,
    Closed,
    Opened,
    Saved,
    Snapshot,
    StepPatch,
    patch_of,
)
from moot_coordinator.journal.paths import is_under
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.writer import Journal
from moot_coordinator.team_settings import WorktreeHost
from moot_core import AgentError, Limits
from moot_core.git import GitError
from moot_core.hints import WorktreeCopy

log = logging.getLogger(__name__)


class RunWorktrees:
    """Each is known by its step's path. `earlier` are the runs that this one retries, oldest first."""

    def __init__(self, journal: Journal, host: WorktreeHost, limits: Limits, earlier: Sequence[RunState] = ()) -> None:
        self._journal = journal
        self._run = journal.state
        self._host = host
        self._earlier = earlier
        self._files = RunFiles(host, journal, earlier, limits.file_bytes)
        self._opening = asyncio.Lock()
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def open(
        self, step: str, outer: str | None, setup: Sequence[str], setup_timeout: float, label: str | None
    ) -> str:
        """Why the worktree could not be made, or nothing."""
        if not self._run.is_decided(step, MADE):
            problem = ""
            try:
                with _explained("Its worktree could not be made"):
                    if step not in self._run.worktrees:
                        await self._begin(step, outer, setup, setup_timeout, label)
                    async with self._locks[step]:
                        await self._checkout(step)
            except WorktreeError as error:
                problem = str(error)
            self._journal.note(MADE.made(step, problem))
        return self._run.decided(step, MADE) or ""

    async def _begin(
        self, step: str, outer: str | None, setup: Sequence[str], setup_timeout: float, label: str | None
    ) -> None:
        if outer is not None:
            opened = self._opened(outer) | {"start": self.tree(outer), "label": label}
            if setup:
                opened |= {"setup": list(setup), "setup_timeout": setup_timeout}
            self._journal.note(OPENED.made(step, opened))
            return
        epoch = self._epoch()
        async with self._opening:
            snapshot = await self._snapshot(step, epoch)
            await self._files.save_snapshot(snapshot)
            opened = Opened(
                snapshot=snapshot,
                start=snapshot["tree"],
                epoch=epoch,
                setup=list(setup),
                setup_timeout=setup_timeout,
                label=label,
            )
            self._journal.note(OPENED.made(step, opened))

    async def _snapshot(self, step: str, epoch: int) -> Snapshot:
        """Steps share one until something in the run may have changed the user's files."""
        snapshot = self._snapshot_of_retried_run(step)
        if snapshot:
            with suppress(
                GitError, OSError
            ):  # Its commit may be gone. No reply is then reused, unless the files match.
                await self._files.load_tree(snapshot, snapshot["tree"])
                return snapshot
        for opened in map(self._opened, self._run.worktrees):
            if opened["epoch"] == epoch:
                return opened["snapshot"]
        store = await self._files.store()
        return await store.take_snapshot(self._host.own_files)

    def _snapshot_of_retried_run(self, step: str) -> Snapshot | None:
        """Unless there is no reply to reuse on it, or this run has called an agent in the user's folder since."""
        for run in reversed(self._earlier):
            opened = run.decided(step, OPENED)
            if opened is None:
                continue
            has_replies = any(call.reply and _is_in_worktree(call.path, run) for call in run.calls.values())
            sent = (call for call in self._run.calls.values() if call.calling and call.finished)
            if has_replies and all(_is_in_worktree(call.path, self._run) for call in sent):
                return opened["snapshot"]
        return None

    def _epoch(self) -> int:
        """How many calls have finished, and how many questions been answered, outside worktrees."""
        run = self._run
        paths = [call.path for call in run.calls.values() if call.finished]
        paths += [run.asked[question].path for question in run.answers]
        return sum(not _is_in_worktree(path, run) for path in paths)

    def tree(self, step: str) -> str:
        """As it was last journalled."""
        latest = self._run.decided(step, LATEST)
        return latest["tree"] if latest else self._opened(step)["start"]

    def setup(self, step: str) -> list[str]:
        return self._opened(step)["setup"]

    def was_lost_since(self, step: str, since: float) -> bool:
        return (self._run.decided(step, LOST) or 0) > since

    async def enter(self, step: str) -> tuple[Path, WorktreeCopy]:
        """The workspace for a call, and what the worktree is a copy of. Raises WorktreeError."""
        with _explained("Its worktree was lost, and could not be made again"):
            async with self._locks[step]:
                checkout = await self._checkout(step)
                store = await self._files.store()
        return checkout.workspace, WorktreeCopy(str(store.repository.top), str(checkout.top))

    async def save(self, step: str, after_call: str | None = None) -> None:
        """Journals the files as they now are. If that fails, it is tried again and reported when the step ends."""
        try:
            with _explained("The changes in a worktree could not be saved"):
                async with self._locks[step]:
                    tree, _ = await self._read(step)
                    saved = Saved(tree=tree, at=time.time(), is_restoring=False)
                    self._journal.note(LATEST.made(step, saved))
        except WorktreeError as error:
            log.warning("%s", error)
            return
        if after_call:
            self._journal.note(SAVED_AFTER.made(after_call, saved))

    async def restore(self, step: str, call: str, before: str, after: Saved) -> None:
        """Makes the changes that a reused call had made. Raises WorktreeError."""
        snapshot = self._opened(step)["snapshot"]
        with _explained("Its earlier changes could not be restored"):
            async with self._locks[step]:
                await self._files.load_tree(snapshot, after["tree"])
                old = self._restored_from(step, before, after)
                if old != after["tree"]:
                    checkout = await self._checkout(step)
                    await checkout.change(old, after["tree"])
                    tree, _ = await self._read(step)
                    self._journal.note(LATEST.made(step, Saved(tree=tree, at=after["at"], is_restoring=True)))
                await self._files.save_tree(snapshot, after["tree"])
        self._journal.note(SAVED_AFTER.made(call, after))

    def _restored_from(self, step: str, before: str, after: Saved) -> str:
        """Calls that ran at once each saved the other's work so far, so the later of their trees must win."""
        latest = self._run.decided(step, LATEST)
        if latest is None or latest["tree"] == before or not latest["is_restoring"]:
            return before
        return latest["tree"] if latest["at"] < after["at"] else after["tree"]

    async def close(self, step: str) -> tuple[Closed, StepPatch]:
        closed = self._run.decided(step, CLOSED)
        if closed is None:
            closed = await self._last_look(step)
            await self._journal.record(CLOSED.made(step, closed))
            may_be_writing = any(is_under(path, step) for path in (*self._run.unfinished, *self._run.owed_cancels))
            if not (closed["error"] or may_be_writing):
                await remove_folder(self._files.folder_of(step))
        return closed, patch_of(self._run, step)

    async def close_all(self) -> None:
        """For the run's end. Folders are kept only if the changes in one could not be saved."""
        made = [step for step in self._run.worktrees if self._run.decided(step, MADE) == ""]
        errors = [(await self.close(step))[0]["error"] for step in made]
        if not any(errors):
            await self._files.remove_work()

    async def _last_look(self, step: str) -> Closed:
        if not self._files.folder_of(step).exists():
            return Closed(tree=self.tree(step), outside=[], error=None)
        try:
            with _explained(f"Its changes could not be saved, and are left in {self._files.folder_of(step)}"):
                async with self._locks[step]:
                    tree, outside = await self._read(step)
        except WorktreeError as error:
            return Closed(tree=self.tree(step), outside=[], error=str(error))
        return Closed(tree=tree, outside=outside, error=None)

    async def _read(self, step: str) -> tuple[str, list[str]]:
        """Journals the patch. A folder that has been lost has nothing new."""
        opened = self._opened(step)
        checkout = Checkout(self._files.folder_of(step), await self._files.store(), opened)
        if not checkout.exists:
            self._note_lost(step)
            return self.tree(step), []
        tree, outside = await checkout.read()
        await self._files.save_tree(opened["snapshot"], tree)
        return tree, outside

    async def _checkout(self, step: str) -> Checkout:
        """A folder that is there is used as it is: an agent may have worked on in it while no coordinator ran."""
        opened = self._opened(step)
        checkout = Checkout(self._files.folder_of(step), await self._files.store(), opened)
        if not checkout.exists:
            self._note_lost(step)
            await self._files.load_tree(opened["snapshot"], opened["start"])
            await self._files.load_tree(opened["snapshot"], self.tree(step))
            await checkout.create(self.tree(step), lambda workspace: self._set_up(opened, workspace))
        return checkout

    def _note_lost(self, step: str) -> None:
        if self._run.is_decided(step, MADE):
            self._journal.note(LOST.made(step, time.time()))

    async def _set_up(self, opened: Opened, workspace: Path) -> None:
        seconds = opened["setup_timeout"]
        try:
            async with asyncio.timeout(seconds):
                await self._host.run_setup(opened["setup"], workspace)
        except TimeoutError as error:
            raise WorktreeError(f"Its worktree's `setup` took over {seconds:g} s. Raise `setup_timeout`.") from error
        except AgentError as error:
            raise WorktreeError(f"Its worktree's `setup` failed. {error}") from error

    def _opened(self, step: str) -> Opened:
        opened = self._run.decided(step, OPENED)
        assert opened
        return opened


def _is_in_worktree(path: str, run: RunState) -> bool:
    parts = path.split("/")
    return any("/".join(parts[:depth]) in run.worktrees for depth in range(1, len(parts) + 1))


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (GitError, OSError) as error:
        raise WorktreeError(f"{what}: {error}") from error
