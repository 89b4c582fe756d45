"""A run's own git objects: the trees that its worktrees have had, and the patches between them."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from moot_coordinator.engine.worktrees.repository import Repository
from moot_coordinator.journal.patches import FileChange, Snapshot
from moot_core.git import GitError, keep_bytes, list_files, own_environment, run_git, split_names

_TRIES = 3


class ObjectStore:
    """A repository that no agent works in, so nothing but Moot has a say in its settings."""

    def __init__(self, folder: Path, repository: Repository) -> None:
        self.repository = repository
        self._folder = folder

    @property
    def exists(self) -> bool:
        return (self._folder / "info/attributes").is_file()

    async def create(self) -> None:
        await self.repository.make_borrower(self._folder)
        await self.repository.lend_settings(self._folder, "core.excludesFile")
        keep_bytes(self._folder)  # Last, since `exists` looks for it.

    async def has(self, tree: str) -> bool:
        try:
            await self._git("cat-file", "-e", tree)
        except GitError:
            return False
        return True

    async def take_snapshot(self, own_files: Iterable[str]) -> Snapshot:
        """Paths that start as one of `own_files` are left out, or each journal would hold a copy of the last."""
        top, head = self.repository.top, await self.repository.head()
        left_out = tuple(path.removeprefix(f"{top}/") for path in own_files if path.startswith(f"{top}/"))
        files = [name for name in await list_files(top) if not name.startswith(left_out)]
        with self._scratch_index() as index:
            return Snapshot(head=head, tree=await self._write_files(top, index, files))

    async def read_folder(self, folder: Path, index: Path) -> str:
        """The tree of a worktree's files. With its index, only those that have changed are read."""
        files = await list_files(folder, own_environment(self._folder, folder, index))
        indexed = split_names(await self._git("ls-files", "-z", folder=folder, index=index))
        gone = _joined(list(set(indexed).difference(files)))
        if gone:
            await self._git("update-index", "--force-remove", "-z", "--stdin", folder=folder, index=index, stdin=gone)
        return await self._write_files(folder, index, files)

    async def _write_files(self, folder: Path, index: Path, files: list[str]) -> str:
        arguments = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        for tries_left in reversed(range(_TRIES)):
            try:
                await self._git(*arguments, folder=folder, index=index, stdin=_joined(files))
                break
            except GitError:  # A file may be written while git reads it.
                if not tries_left:
                    raise
        return await self._write_tree(index)

    async def write_folder(self, folder: Path, index: Path, tree: str) -> None:
        await self._git("read-tree", "--reset", "-u", tree, folder=folder, index=index)

    async def overlay(self, onto: str, old: str, new: str) -> str:
        """`onto`, with each file of the workspace that differs between `old` and `new` as `new` has it."""
        if old == new:
            return onto
        if onto == old and not self.repository.prefix:
            return new
        fields = (await self._diff(old, new, "--raw", "-z")).split(b"\0")
        entries = []
        for change, name in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, blob, _ = change.split()
            entries.append(b"%s %s\t%s\0" % (mode, blob, name))
        with self._scratch_index() as index:
            await self._git("read-tree", onto, index=index)
            await self._git("update-index", "-z", "--index-info", index=index, stdin=b"".join(entries))
            return await self._write_tree(index)

    async def changed_outside(self, old: str, new: str) -> list[str]:
        """The files that differ, and are not in the workspace."""
        prefix = self.repository.prefix
        if not prefix:
            return []
        names = await self._git("diff-tree", "-r", "--name-only", "-z", old, new, "--", f":(exclude,literal){prefix}")
        return names.decode(errors="replace").split("\0")[:-1]

    async def changed_files(self, old: str, new: str) -> list[FileChange]:
        files = []
        for row in (await self._diff(old, new, "--numstat", "-z")).split(b"\0")[:-1]:
            added, removed, name = row.split(b"\t", 2)
            name = name.removeprefix(os.fsencode(self.repository.prefix))
            lines = None if added == b"-" else (int(added), int(removed))
            files.append(FileChange(name=name.decode(errors="replace"), lines=lines))
        return files

    async def write_patch(self, old: str, new: str, file: Path) -> None:
        await self._diff(old, new, "--patch", "--binary", "--full-index", f"--output={file}")

    async def apply_patch(self, tree: str, patch: bytes) -> None:
        """Stores the tree that the patch makes of this one."""
        with self._scratch_index() as index:
            await self._git("read-tree", tree, index=index)
            await self._git("apply", "--cached", "--whitespace=nowarn", index=index, stdin=patch)
            await self._write_tree(index)

    async def uncommitted_files(self, snapshot: Snapshot) -> list[str]:
        """Those whose contents go into its pack."""
        head, tree = snapshot["head"], snapshot["tree"]
        if head is None:
            return split_names(await self._git("ls-tree", "-r", "--name-only", "-z", tree))
        return split_names(await self._git("diff-tree", "-r", "--name-only", "-z", "--diff-filter=d", head, tree))

    async def write_pack(self, snapshot: Snapshot, file: Path) -> None:
        """Packs what the snapshot has and its commit has not."""
        wanted = snapshot["tree"] + "\n"
        if snapshot["head"]:
            wanted += f"^{snapshot['head']}^{{tree}}\n"
        name = await self._git("pack-objects", "--quiet", "--revs", "--window=0", "uncommitted", stdin=wanted.encode())
        (self._folder / f"uncommitted-{name.decode().strip()}.pack").replace(file)

    async def read_pack(self, pack: bytes) -> None:
        await self._git("index-pack", "--stdin", stdin=pack)

    async def _diff(self, old: str, new: str, *options: str) -> bytes:
        return await self._git("diff-tree", "-r", *options, old, new, "--", f":(literal){self.repository.prefix}")

    async def _write_tree(self, index: Path) -> str:
        return (await self._git("write-tree", index=index)).decode().strip()

    @contextmanager
    def _scratch_index(self) -> Iterator[Path]:
        index = self._folder / f"index-{secrets.token_hex(8)}"
        try:
            yield index
        finally:
            index.unlink(missing_ok=True)

    async def _git(
        self, *arguments: str, folder: Path | None = None, index: Path | None = None, stdin: bytes = b""
    ) -> bytes:
        folder = folder or self._folder
        return await run_git(folder, *arguments, stdin=stdin, env=own_environment(self._folder, folder, index))


def _joined(names: list[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))
