"""A program as the team file names it: its command line, where it works, and whether it exists."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from moot_core import AgentError
from moot_core.hints import WorktreeCopy

INPUT = "{input}"
FILES = "{files}"


def _check_command(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError("a command is a list, since no shell splits it: [program, argument, ...]")
    if not isinstance(value, list):
        return value
    for name in ("input", "files"):
        if {name: None} in value:
            raise ValueError(f'put "{{{name}}}" in quotes')
        if value[:1] == [f"{{{name}}}"]:
            raise ValueError(f"the {name} cannot be the program itself")
    return value


Argv = Annotated[list[str], BeforeValidator(_check_command), Field(min_length=1)]


@dataclass(frozen=True)
class Program:
    """With no `cwd` it works in the workspace. `search_path` is its own PATH, if it has one.

    `moot check` looks for it, unless the agent's own check starts it (`is_started_by_check`).
    In the methods, `folder` is where the team file is.
    """

    argv: Sequence[str]
    cwd: Path | None = None
    search_path: str | None = None
    is_started_by_check: bool = False

    def command(self, folder: Path | None) -> list[str]:
        """An argument that names a file beside the team file means that file, wherever the program works."""
        return [_locate(word, folder, is_argument=position > 0) for position, word in enumerate(self.argv)]

    def working_folder(self, folder: Path | None) -> Path | None:
        if self.cwd is None:
            return None
        return (folder or Path.cwd()) / self.cwd.expanduser()

    def check(self, folder: Path | None, workspace: Path) -> None:
        cwd = self.working_folder(folder) or workspace
        if not cwd.is_dir():
            raise AgentError(f"Its folder {cwd} does not exist. Correct `cwd`.")
        program = self.command(folder)[0]
        name = str(cwd / program) if "/" in program else program
        if not shutil.which(name, path=self.search_path):
            raise AgentError(f"{program} is not a program that can be run. Install it, or correct the command.")


def in_worktree(command: Sequence[str], worktree: WorktreeCopy) -> list[str]:
    """A word that names one of the user's files means the worktree's copy. An ignored file has none, and stays."""

    def locate(word: str) -> str:
        with suppress(OSError, ValueError):
            if word.startswith("/") and os.path.lexists(worktree.locate(Path(word))):
                return str(worktree.locate(Path(word)))
        return word

    return [locate(word) for word in command]


def _locate(word: str, folder: Path | None, *, is_argument: bool) -> str:
    looks_like_a_file = "/" in word or (is_argument and "." in word)
    with suppress(OSError, ValueError):
        if folder and looks_like_a_file and (folder / word).is_file():
            return str(folder / word)
    return word
