"""Which writes could get code run on the machine, and so need a person's approval."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moot_agents.workspace.files import Workspace
from moot_agents.workspace.scripts import Scripts, folded
from moot_core import AgentError

_TEAM_FILE = "moot.yaml"
_RUN_BY_OTHERS = re.compile(
    r"jenkinsfile|(?:azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild|buildspec|lefthook)\.ya?ml|opencode\.jsonc?"
    r"|.*\.code-workspace|(?:pre|post)-(?:commit|push|merge|checkout|rebase|rewrite|receive)|(?:prepare-)?commit-msg"
)
_FILE_PROGRAMS = ("cp", "mv", "ln", "tee", "touch", "install", "rsync")
_OUTPUT_OPTIONS = ("-o", "-O", "--output", "--output-file", "--out")


@dataclass(frozen=True)
class Writer:
    """A tool that writes. `runnable` are the files that its team runs; a relative one is in the workspace."""

    tool: str
    runnable: tuple[Path, ...]

    def danger(self, workspace: Path, arguments: Mapping[str, Any]) -> str | None:
        """A sentence for the approver, if the call needs one."""
        folder = Workspace(workspace)
        paths: list[str] = [arguments.get("path", "")]
        if self.tool == "run_command":
            paths = _written_by(arguments["command"])
        for path in filter(None, paths):
            try:
                target = folder.resolve(path)
            except AgentError:
                if self.tool != "run_command":
                    continue  # The tool itself refuses it.
                return f"{path!r} is outside what agents may write, and something on this machine may run it."
            why = self._why(folder.root, folder.root / path, target)
            if why:
                return f"Writing {target.relative_to(folder.root).as_posix()!r} could run code on this machine: {why}."
        return None

    def _why(self, root: Path, typed: Path, target: Path) -> str | None:
        names = [target, Path(os.path.normpath(typed)), *_links_to(target, root)]
        for name in (name.relative_to(root) for name in names if name.is_relative_to(root)):
            if any(part.startswith(".") for part in name.parts):
                return f"editors, git and CI act on hidden paths such as {name.as_posix()!r}"
            if name.name.casefold() == _TEAM_FILE:
                return "it is a team file, which says what Moot runs"
            if _RUN_BY_OTHERS.fullmatch(name.name.casefold()):
                return "an editor, git or CI acts on a file of that name"
        if _is_installed(target, root):
            return "it is among installed programs and packages"
        return Scripts(root, self.runnable).why_run(target)


def _written_by(command: str) -> list[str]:
    """The paths that a command plainly writes to."""
    words = []
    with suppress(ValueError):
        words = shlex.split(command)
    if not words:
        return []
    program = Path(words[0]).name
    operands = [word for word in words[1:] if not word.startswith("-")]
    in_place = program == "sed" and any(re.match(r"-\w*i|--in-place", word) for word in words)
    if program in _FILE_PROGRAMS or in_place or words[:2] == ["git", "mv"]:
        return [*operands, *(f"{operands[-1]}/{Path(source).name}" for source in operands[:-1])]
    if program in ("grep", "rg", "find", "ls", "ps", "pytest"):  # Their -o means something else.
        return []
    words = [part for word in words for part in word.split("=", 1)]
    return [words[index + 1] for index, word in enumerate(words[:-1]) if word in _OUTPUT_OPTIONS]


def _links_to(target: Path, root: Path) -> Iterator[Path]:
    """The target's other names, through links such as `.git/hooks/pre-commit` or `.vscode`."""
    for folder in (folder for folder in target.parents if folder.is_relative_to(root)):
        with suppress(OSError):
            found = [path for pattern in (_TEAM_FILE, ".*", ".*/*", ".*/*/*") for path in folder.glob(pattern)]
            for link in filter(Path.is_symlink, found):
                if folded(target).is_relative_to(folded(link)) and not folded(root).is_relative_to(folded(link)):
                    yield link


def _is_installed(target: Path, root: Path) -> bool:
    on_path = {folded(Path(folder)) for folder in os.get_exec_path() if Path(folder).is_absolute()}
    folders = [folder for folder in target.parents if folder.is_relative_to(root)]
    return folded(target.parent) in on_path or any(
        folder.name.casefold() in ("node_modules", "site-packages") or os.path.lexists(folder / "pyvenv.cfg")
        for folder in folders
    )
