"""A throwaway copy of the workspace, for an agent that must change nothing and cannot be relied on not to."""

import logging
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from moot_agents.processes.threads import in_thread
from moot_agents.workspace.files import Entry, Workspace
from moot_core import AgentError
from moot_core.git import GitError, list_files, run_git, split_names

log = logging.getLogger(__name__)

_MOST_BYTES = 2_000_000_000
_OWNER = "owner"


class Copy:
    """It has the files that the file tools list. Its `folder` is the same in every process, as a session needs."""

    def __init__(self, workspace: Path, key: str) -> None:
        self._workspace = Workspace(workspace)
        self._holder = _copies() / key
        self.folder = self._holder / "files" / (self._workspace.root.name or "workspace")
        # Each file as it was in the workspace when it was copied, and as it then was here.
        self._copied: dict[str, tuple[Entry, Entry]] = {}

    async def refresh(self) -> None:
        """Makes it as the workspace is now, copying only the files that differ."""
        await in_thread(self._refresh_files)
        if os.path.lexists(self._workspace.root / ".git"):
            try:
                await self._copy_repository()
            except (GitError, OSError) as error:  # The files are still of use.
                log.warning("The copy of %s has no git history: %s", self._workspace.root, error)

    async def _copy_repository(self) -> None:
        """A repository of its own, which borrows the user's objects and has no remote, hooks or settings of theirs."""
        root, folder = self._workspace.root, self.folder
        await in_thread(self._copy_links, await list_files(root))
        clone = ("-c", "protocol.file.allow=always", "clone", "--mirror", "--shared", "--template=", "--origin=origin")
        await run_git(folder, *clone, root, ".git")
        await run_git(folder, "config", "--file=.git/config", "--remove-section", "remote.origin")
        await run_git(folder, "config", "--file=.git/config", "core.bare", "false")
        index = await run_git(root, "ls-files", "-z", "--stage")
        await run_git(folder, "update-index", "-z", "--index-info", stdin=index)
        # What was left out, such as a credential file, must not show in a diff as deleted.
        missing = split_names(await run_git(folder, "ls-files", "-z", "--deleted"))
        left_out = b"".join(os.fsencode(name) + b"\0" for name in missing if os.path.lexists(root / name))
        await run_git(folder, "update-index", "-z", "--skip-worktree", "--stdin", stdin=left_out)

    def _copy_links(self, names: list[str]) -> None:
        """Those that stay inside, each made to lead to the copy of its target."""
        root = self._workspace.root
        for name in names:
            if name in self._copied or not (root / name).is_symlink():
                continue
            target = Path(os.path.realpath(root / name))
            if target.is_relative_to(root):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / name).symlink_to(os.path.relpath(target, (root / name).parent))

    def _refresh_files(self) -> None:
        wanted = {entry.path: entry for entry in self._workspace.scan().files}
        if sum(entry.size for entry in wanted.values()) > _MOST_BYTES:
            raise AgentError(
                f"With `access: read` it works in a copy, and the workspace holds over {_MOST_BYTES:,} bytes. "
                "Name a smaller one with --workspace, or list the large files in .gitignore."
            )
        try:
            self._holder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._holder / _OWNER).write_text(str(os.getpid()))
            self.folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(self.folder / ".git", ignore_errors=True)
            self._copy(wanted)
        except OSError as error:
            raise AgentError(f"Cannot copy the workspace to {self._holder}: {error.strerror}.") from error

    def _copy(self, wanted: dict[str, Entry]) -> None:
        kept = {}
        for here in self._entries():
            pair = (wanted.get(here.path), here)
            if self._copied.get(here.path) == pair:
                kept[here.path] = self._copied[here.path]
            else:
                (self.folder / here.path).unlink()
        self._copied = kept
        for parent, folders, _ in os.walk(self.folder, topdown=False):
            for name in folders:
                with suppress(OSError):  # It is not empty.
                    Path(parent, name).rmdir()
        for path in wanted.keys() - kept.keys():
            target = self.folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError, PermissionError):  # It has gone since it was listed, or is another user's.
                shutil.copy2(self._workspace.root / path, target)
                self._copied[path] = (wanted[path], _entry(path, target.stat()))

    def changes(self) -> list[str]:
        """The files that the agent has made, changed or removed here, but for ignored ones."""
        now = {entry.path: entry for entry in Workspace(self.folder).scan().files}
        changed = {path for path, (_, here) in self._copied.items() if now.get(path, here) != here}
        removed = {path for path in self._copied.keys() - now.keys() if not os.path.lexists(self.folder / path)}
        return sorted(changed | removed | (now.keys() - self._copied.keys()))

    def remove(self) -> None:
        """Unless another process has taken the session over."""
        if _owner_of(self._holder) == os.getpid():
            _remove(self._holder)

    def _entries(self, prefix: str = "") -> Iterator[Entry]:
        """Everything but folders. No link is followed."""
        for child in list(os.scandir(self.folder / prefix)):
            status = child.stat(follow_symlinks=False)
            if not stat.S_ISDIR(status.st_mode):
                yield _entry(prefix + child.name, status)
            else:
                yield from self._entries(f"{prefix}{child.name}/")


def remove_abandoned() -> None:
    """The copies of processes that were killed."""
    for holder in _copies().glob("*"):
        owner = _owner_of(holder)
        if owner and not psutil.pid_exists(owner):
            _remove(holder)


def _remove(holder: Path) -> None:
    """The owner's name goes last, so that a removal which is cut short is finished later."""
    shutil.rmtree(holder / "files", ignore_errors=True)
    shutil.rmtree(holder, ignore_errors=True)


def _copies() -> Path:
    home = os.environ.get("MOOT_HOME") or Path(tempfile.gettempdir(), f"moot-{os.getuid()}")
    return Path(home).expanduser().resolve() / "copies"


def _owner_of(holder: Path) -> int | None:
    with suppress(OSError, ValueError):
        return int((holder / _OWNER).read_text())
    return None


def _entry(path: str, status: os.stat_result) -> Entry:
    return Entry(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
