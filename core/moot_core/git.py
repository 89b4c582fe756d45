"""Running git so that a repository's hooks and monitors do not run, and listing the files that it does not ignore."""

import asyncio
import os
import stat
import tempfile
from asyncio import create_subprocess_exec
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE

_SAFE_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
# Of git's variables, only these are passed on. The rest, as a hook has them, could point it at another repository.
_USERS_SETTINGS = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")
_NAME_A_REPOSITORY = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class GitError(Exception):
    """Git failed, and the message is what it said."""


class NotARepository(GitError):
    pass


async def run_git(folder: Path, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
    """What it prints. Commands that read or write files' contents, such as `add`, still run a repository's filters."""
    inherited = {key: value for key, value in os.environ.items() if key in _USERS_SETTINGS or key[:4] != "GIT_"}
    environment = {**inherited, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", **env}
    command = ("git", "-C", folder, *_SAFE_SETTINGS, *arguments)
    # Not a pipe: under uvloop, a write to one raises if git has exited already.
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        try:
            process = await create_subprocess_exec(*command, stdin=given, stdout=PIPE, stderr=PIPE, env=environment)
        except OSError as error:
            raise GitError(f"Cannot run git: {error.strerror}. Install it, or put it on the PATH.") from error
    try:
        output, errors = await process.communicate()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.terminate()  # Not killed, so that it removes its lock files.
        await process.communicate()
        raise
    if process.returncode == 0:
        return output
    message = errors.decode(errors="replace").strip()
    if message.startswith("fatal: not a git repository"):
        raise NotARepository(f"{folder} is not in a git repository.")
    raise GitError(message or f"git {arguments[0]} exited with status {process.returncode}.")


def own_environment(git_folder: Path, files: Path, index: Path | None = None) -> dict[str, str]:
    """For working on some files with a repository that Moot has made, and with none of the user's settings."""
    environment = {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(files)}
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    return environment | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def keep_bytes(git_folder: Path) -> None:
    """Makes a repository read and write files exactly as they are, whatever their `.gitattributes` say."""
    (git_folder / "info").mkdir(exist_ok=True)
    (git_folder / "info/attributes").write_text("* -text !eol !filter !ident !working-tree-encoding !diff\n")


def without_repository(environment: Mapping[str, str]) -> dict[str, str]:
    """For a program in a worktree. If a hook started Moot, its variables would lead git to the user's repository."""
    return {name: value for name, value in environment.items() if name not in _NAME_A_REPOSITORY}


def split_names(output: bytes) -> list[str]:
    """The names that a command has printed under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


async def list_files(folder: Path, env: Mapping[str, str] = {}) -> list[str]:
    """The files and symlinks below the folder that are tracked, or untracked and not ignored, relative to it.

    Those of submodules and other repositories inside it are among them. Raises NotARepository outside one.
    """
    output = await run_git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", env=env)
    names = dict.fromkeys(name.rstrip("/") for name in split_names(output))
    files, repositories = await asyncio.to_thread(_sort_out, folder, names)
    for repository in repositories:
        with suppress(NotARepository):
            files += [f"{repository}/{name}" for name in await list_files(folder / repository)]
    return list(dict.fromkeys(files))


def _sort_out(folder: Path, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The files and the repositories among the names. The index also lists what has since been deleted or replaced."""

    def mode_of(name: str) -> int:
        try:
            return os.lstat(f"{folder}/{name}").st_mode
        except (FileNotFoundError, NotADirectoryError):
            return 0

    @cache
    def is_real_folder(name: str) -> bool:
        return not name or (is_real_folder(name.rpartition("/")[0]) and stat.S_ISDIR(mode_of(name)))

    files, repositories = [], []
    for name in names:
        if not is_real_folder(name.rpartition("/")[0]):
            continue
        mode = mode_of(name)
        if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            files.append(name)
        elif stat.S_ISDIR(mode) and name != "." and mode_of(f"{name}/.git"):
            repositories.append(name)
    return files, repositories
