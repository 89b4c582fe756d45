"""One worktree's folder."""

import asyncio
import os
import shutil
import stat
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from moot_coordinator.engine.worktrees.object_store import ObjectStore
from moot_coordinator.journal.patches import Opened
from moot_core.git import run_git


class Checkout:
    """It is a repository of its own and not one of `git worktree`'s, which share the user's branches and stash.

    The trees that it gives and takes leave out what `setup` did, and whatever is outside the workspace.
    """

    def __init__(self, folder: Path, store: ObjectStore, opened: Opened) -> None:
        self.top = folder / "files" / store.repository.top.name
        self.workspace = self.top / store.repository.prefix
        self._folder = folder
        self._store = store
        self._opened = opened
        self._index = folder / "index"
        # It holds the tree that `setup` left, and is written once the folder is complete.
        self._prepared = folder / "prepared"

    @property
    def exists(self) -> bool:
        return self._prepared.is_file() and self._index.is_file() and self.top.is_dir()

    async def create(self, tree: str, set_up: Callable[[Path], Awaitable[None]]) -> None:
        await remove_folder(self._folder)
        self.workspace.mkdir(parents=True)
        prepared = start = self._opened["start"]
        await self._store.write_folder(self.top, self._index, start)
        await self._make_repository()
        if self._opened["setup"]:
            await set_up(self.workspace)
            prepared = await self._read_all()
        if tree != start:
            await self._store.write_folder(self.top, self._index, await self._store.overlay(prepared, start, tree))
        draft = self._folder / "preparing"
        draft.write_text(prepared)
        draft.replace(self._prepared)

    async def _make_repository(self) -> None:
        """For agents that run git. It is on the user's commit, so what they had not committed shows as such."""
        repository, git_folder, head = self._store.repository, self.top / ".git", self._opened["snapshot"]["head"]
        await repository.make_borrower(git_folder)
        with (git_folder / "config").open("a") as config:
            config.write(f"[core]\n\tbare = false\n\thooksPath = {os.devnull}\n\tfsmonitor = false\n")
        await repository.lend_settings(git_folder, "user.name", "user.email", "core.autocrlf", "core.excludesFile")
        (git_folder / "packed-refs").write_bytes(await repository.refs())
        if head:
            (git_folder / "HEAD").write_text(f"{head}\n")
            await run_git(self.top, "read-tree", head)

    async def read(self) -> tuple[str, list[str]]:
        """Its tree, and the files outside the workspace that have changed."""
        prepared, current = self._prepared.read_text(), await self._read_all()
        tree = await self._store.overlay(self._opened["start"], prepared, current)
        return tree, await self._store.changed_outside(prepared, current)

    async def change(self, old: str, new: str) -> None:
        """Makes the files that differ between the trees as `new` has them, and leaves the rest."""
        tree = await self._store.overlay(await self._read_all(), old, new)
        await self._store.write_folder(self.top, self._index, tree)
        self.workspace.mkdir(parents=True, exist_ok=True)  # Git removes a folder with its last file.

    async def _read_all(self) -> str:
        self._index.with_suffix(".lock").unlink(missing_ok=True)  # As a crash leaves it.
        return await self._store.read_folder(self.top, self._index)


async def remove_folder(folder: Path) -> None:
    if folder.exists():
        await asyncio.to_thread(_remove, folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # Some package managers make their folders read-only.
    for parent, folders, _ in os.walk(folder):
        for path in (Path(parent, name) for name in folders):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
