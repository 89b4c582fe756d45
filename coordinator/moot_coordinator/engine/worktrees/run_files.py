"""What a run's worktrees have on disk, and how that goes into the journal and comes back from it."""

import asyncio
import base64
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from moot_coordinator.engine.worktrees.checkout import remove_folder
from moot_coordinator.engine.worktrees.object_store import ObjectStore
from moot_coordinator.engine.worktrees.repository import Repository
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.patches import Diff, Payload, Snapshot, diff_between, read_payload, uncommitted
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.writer import Journal
from moot_coordinator.team_settings import WorktreeHost

T = TypeVar("T")


class RunFiles:
    """In the run's folder, `work` goes when the run ends. `large` holds what the journal cannot, until it is pruned.

    That includes files that hold secrets, for a journal is exported, served, and shown to agents.
    `earlier` are the runs that this one retries.
    """

    def __init__(self, host: WorktreeHost, journal: Journal, earlier: Sequence[RunState], most_bytes: int) -> None:
        self._host = host
        self._folder = host.folder / journal.state.run_id
        self._work = self._folder / "work"
        self._journal = journal
        self._runs = (journal.state, *earlier)
        self._most_bytes = most_bytes
        self._store: ObjectStore | None = None
        self._lock = asyncio.Lock()

    def folder_of(self, step: str) -> Path:
        return self._work / digest(step)[:12]

    async def store(self) -> ObjectStore:
        async with self._lock:
            if self._store is None:
                repository = await Repository.around(Path(self._journal.state.started.workspace))
                self._store = ObjectStore(self._work / "objects.git", repository)
            if not self._store.exists:
                await remove_folder(self._work)  # A worktree's index is of no use without its objects.
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                await self._store.create()
            return self._store

    async def save_snapshot(self, snapshot: Snapshot) -> None:
        store, decision = await self.store(), uncommitted(snapshot)
        async with self._lock:
            if not self._journal.state.is_decided("", decision):
                await store.write_pack(snapshot, self._draft)
                names = await store.uncommitted_files(snapshot)
                pack = await self._payload(f"{digest(decision.name)}.pack", store.repository.top, names)
                self._journal.note(decision.made("", pack))

    async def save_tree(self, snapshot: Snapshot, tree: str) -> None:
        """Journals the patch that makes the tree of the snapshot."""
        old = snapshot["tree"]
        store, decision = await self.store(), diff_between(old, tree)
        async with self._lock:
            if tree != old and not self._journal.state.is_decided("", decision):
                files = await store.changed_files(old, tree)
                await store.write_patch(old, tree, self._draft)
                names = [store.repository.prefix + file["name"] for file in files]
                patch = await self._payload(f"{digest(decision.name)}.patch", store.repository.top, names)
                self._journal.note(decision.made("", Diff(files=files, prefix=store.repository.prefix, patch=patch)))

    async def load_tree(self, snapshot: Snapshot, tree: str) -> None:
        """Puts a tree from the journals into the store, if it is not there."""
        store = await self.store()
        if not await store.has(snapshot["tree"]):
            await store.read_pack(read_payload(self._recall(uncommitted(snapshot))))
        if tree != snapshot["tree"] and not await store.has(tree):
            diff = self._recall(diff_between(snapshot["tree"], tree))
            await store.apply_patch(snapshot["tree"], read_payload(diff["patch"]))

    async def remove_work(self) -> None:
        await remove_folder(self._work if (self._folder / "large").exists() else self._folder)

    @property
    def _draft(self) -> Path:
        return self._work / "draft"

    async def _payload(self, name: str, top: Path, files: Sequence[str]) -> Payload:
        """Of the draft, which was made from these `files` of the repository at `top`."""
        secret = (self._host.holds_secrets(top, file) for file in files)
        if self._draft.stat().st_size <= self._most_bytes and not await asyncio.to_thread(any, secret):
            return Payload(base64=base64.b64encode(self._draft.read_bytes()).decode(), file=None)
        file = self._folder / "large" / name
        file.parent.mkdir(exist_ok=True)
        self._draft.replace(file)
        return Payload(base64=None, file=str(file))

    def _recall(self, decision: Decision[T]) -> T:
        return next(filter(None, (run.decided("", decision) for run in self._runs)))
