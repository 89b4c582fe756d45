"""Applying a patch to a workspace, wholly or not at all."""

import os
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from moot_core.errors import Refusal
from moot_core.git import GitError, keep_bytes, own_environment, run_git, split_names

_SHA256_IDS = re.compile(rb"^index [0-9a-f]{64}\.\.", re.MULTILINE)
_NEW_IDS = re.compile(rb"^index [0-9a-f]+\.\.([0-9a-f]+)", re.MULTILINE)
_APPLIED = "The patch has been applied already. Nothing was changed."


async def apply_patch(patch: bytes, prefix: str, workspace: Path) -> None:
    """`prefix` is what the patch's paths have before those of the workspace. Raises Refusal if it does not fit.

    Git is given the workspace as the top of an empty repository. So it refuses any path that leads out, the user's
    index is not touched, and no filter of theirs runs.
    """
    with tempfile.TemporaryDirectory(prefix="moot-apply-") as scratch:
        git_folder, backups = Path(scratch, "git"), Path(scratch, "backups")

        async def apply(*options: str) -> bytes:
            arguments = ("apply", f"-p{1 + prefix.count('/')}", "--whitespace=nowarn", *options)
            return await run_git(workspace, *arguments, stdin=patch, env=own_environment(git_folder, workspace))

        try:
            object_format = "sha256" if _SHA256_IDS.search(patch) else "sha1"
            await run_git(Path(scratch), "init", "--bare", "--template=", f"--object-format={object_format}", "git")
            keep_bytes(git_folder)
            await apply("--check")
        except GitError as error:
            with suppress(GitError):
                await apply("--check", "--reverse")
                raise Refusal(_APPLIED, "wrong_state") from error
            advice = "Undo your own changes to those files and apply it again, or ask for the work again."
            message = f"The patch does not fit the files in {workspace}, so nothing was changed.\n{error}\n{advice}"
            raise Refusal(message, "wrong_state") from error

        names = {row.split("\t", 2)[2] for row in split_names(await apply("--numstat", "-z"))}
        with suppress(GitError):  # Where lines repeat, a patch can fit again the files that it has made.
            await apply("--check", "--reverse")
            environment = own_environment(git_folder, workspace)
            ids = await run_git(workspace, "hash-object", "--no-filters", "--", *names, env=environment)
            if set(ids.split()) == set(_NEW_IDS.findall(patch)):
                raise Refusal(_APPLIED, "wrong_state")
        try:
            backup = _Backup(workspace, names, backups)
            try:
                await apply()
            except BaseException:  # Git checks everything first, but a write can still fail, as on a full disk.
                backup.restore()
                raise
        except (GitError, OSError) as error:
            raise Refusal(f"The patch could not be written, so nothing was changed.\n{error}", "wrong_state") from error
        backup.restore_permissions()


class _Backup:
    """The files that a patch is about to change."""

    def __init__(self, workspace: Path, names: set[str], folder: Path) -> None:
        folder.mkdir()
        self._paths = [workspace / name for name in sorted(names)]
        self._copies: dict[Path, Path] = {}
        folders = {parent for path in self._paths for parent in path.parents if parent.is_relative_to(workspace)}
        self._new_folders = sorted((each for each in folders if not _is_folder(each)), reverse=True)
        for number, path in enumerate(self._paths):
            if _is_file(path, workspace):
                self._copies[path] = folder / str(number)
                shutil.copy2(path, self._copies[path], follow_symlinks=False)
        self._workspace = workspace

    def restore(self) -> None:
        for path in self._paths:
            if _is_file(path, self._workspace):
                with suppress(PermissionError):  # Then git could not change it either.
                    path.unlink()
        for folder in self._new_folders:
            with suppress(OSError):
                folder.rmdir()
        for path, copy in self._copies.items():
            if not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(copy, path, follow_symlinks=False)

    def restore_permissions(self) -> None:
        """Git writes each file anew, and would let everybody read one that was private."""
        for path, copy in self._copies.items():
            if copy.is_symlink() or path.is_symlink() or not _is_file(path, self._workspace):
                continue
            mode = stat.S_IMODE(copy.stat().st_mode)
            is_executable = path.stat().st_mode & stat.S_IXUSR
            if not is_executable:
                mode &= ~0o111
            elif not mode & stat.S_IXUSR:
                mode |= (mode & 0o444) >> 2
            path.chmod(mode)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_file(path: Path, workspace: Path) -> bool:
    """Whether it is a file or a symlink, with no symlink on the way to it."""
    parents = (parent for parent in path.parents if parent.is_relative_to(workspace) and parent != workspace)
    return all(map(_is_folder, parents)) and os.path.lexists(path) and not _is_folder(path)
