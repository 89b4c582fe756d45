"""The user's repository, which is only ever read."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from moot_core.git import GitError, NotARepository, run_git


class WorktreeError(Exception):
    """The message is for the user."""


@dataclass(frozen=True)
class Repository:
    """`prefix` leads from `top` to the workspace, and is empty or ends in a slash."""

    top: Path
    prefix: str
    git_folder: Path
    object_format: str

    @classmethod
    async def around(cls, workspace: Path) -> Self:
        questions = ("--show-toplevel", "--show-prefix", "--git-common-dir", "--show-object-format")
        try:
            answers = await run_git(workspace, "rev-parse", *questions)
        except NotARepository as error:
            raise WorktreeError(
                f"`worktree` needs a git repository, and {workspace} is not in one. "
                "Run `git init` there, or name another folder with --workspace."
            ) from error
        top, prefix, git_folder, object_format = os.fsdecode(answers).split("\n")[:4]
        if prefix and await _ask(workspace, "check-ignore", "."):
            raise WorktreeError(
                f"The repository at {top} ignores {workspace}, so a worktree would have none of its files. "
                "Run `git init` there, or name another folder with --workspace."
            )
        return cls(Path(top), prefix, (workspace / git_folder).resolve(), object_format)

    async def head(self) -> str | None:
        """None before the first commit."""
        return await _ask(self.top, "rev-parse", "--verify", "--quiet", "HEAD")

    async def setting(self, key: str) -> str | None:
        return await _ask(self.top, "config", "--get", key)

    async def refs(self) -> bytes:
        """Its branches and tags, in the form of a `packed-refs` file."""
        form = "--format=%(objectname) %(refname)"
        return await run_git(self.top, "for-each-ref", form, "refs/heads", "refs/remotes", "refs/tags")

    async def make_borrower(self, git_folder: Path) -> None:
        """Makes another repository, with no hooks, that reads this one's objects and ignores the same files."""
        git_folder.mkdir(parents=True)
        options = ("--quiet", "--bare", "--template=", f"--object-format={self.object_format}")
        await run_git(git_folder, "init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})
        (git_folder / "objects/info/alternates").write_bytes(os.fsencode(self.git_folder / "objects") + b"\n")
        (git_folder / "info").mkdir(exist_ok=True)
        for name in ("info/exclude", "shallow"):
            if (self.git_folder / name).is_file():
                (git_folder / name).write_bytes((self.git_folder / name).read_bytes())

    async def lend_settings(self, git_folder: Path, *keys: str) -> None:
        for key in keys:
            value = await self.setting(key)
            if value:
                await run_git(git_folder, "config", "--file", "config", key, value)


async def _ask(folder: Path, *arguments: str) -> str | None:
    """For a command that says no by failing."""
    try:
        return os.fsdecode(await run_git(folder, *arguments)).rstrip("\n")
    except GitError:
        return None
