"""What a coding agent may do at once, what it may never do, and what a person must approve."""

import difflib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from moot_agents.kinds.acp.config import AcpConfig
from moot_agents.kinds.acp.profile import FOLDER_KEYS, Diff, ToolCall
from moot_agents.kinds.acp.shell import simple_words
from moot_agents.workspace.credential_files import is_private_key
from moot_agents.workspace.files import Entry, Workspace
from moot_agents.workspace.output_masking import check_arguments
from moot_agents.workspace.protected_writes import Writer
from moot_core import AgentError

_CHANGES = ("edit", "delete", "move")
_READS = ("read", "search")


@dataclass(frozen=True)
class Allow:
    pass


@dataclass(frozen=True)
class Refuse:
    reason: str


@dataclass(frozen=True)
class Ask:
    """An approval covers only a request whose `question` is the same, so all that matters is in it."""

    question: str


Verdict = Allow | Refuse | Ask


@dataclass(frozen=True)
class Permissions:
    """The agent works in `folder`. It may also read in `readable`.

    With `is_read_only` the folder is the user's own, and nothing that could change it may even be approved.
    """

    config: AcpConfig
    folder: Path
    readable: Sequence[Path]
    is_read_only: bool

    def judge(self, call: ToolCall) -> Verdict:
        if call.kind == "switch_mode":
            return Refuse("its mode is set by `access`")
        if call.kind == "think" and not call.diffs:
            return Allow()
        if not any((call.title, call.name, call.input, call.locations, call.diffs, call.texts)):
            return Refuse("it does not say what it would do")
        if call.kind == "execute":
            return self._judge_command(call)
        if call.kind in _CHANGES or call.diffs:
            return self._judge_change(call)
        if call.kind in _READS:
            return self._judge_read(call)
        if call.kind != "fetch" and self.is_read_only:
            return Refuse("its `access` is read")
        return _ask("Allow this?", _described(call))

    def _judge_command(self, call: ToolCall) -> Verdict:
        if self.is_read_only:
            return Refuse("its `access` is read, and it has no `allow`")
        command = self.config.profile.shell_command(call)
        if command is None:
            return _ask("Allow this command?", _described(call))
        arguments = call.input if isinstance(call.input, dict) else {}
        cwd = next((str(arguments[key]) for key in FOLDER_KEYS if arguments.get(key)), ".")
        danger = self._command_danger(command, cwd)
        if danger is None:
            return Allow()
        where = "" if self.folder / cwd == self.folder else f" in {cwd}"
        return _ask(f"{danger} Allow this command{where}?", command)

    def _command_danger(self, command: str, cwd: str) -> str | None:
        words = simple_words(command)
        if words is None:
            return "It is more than one simple command." if self.config.allowed else ""
        starts = [start for start in self.config.allowed if words[: len(start)] == start]
        if not starts:
            return "It is not in `allow`." if self.config.allowed else ""
        arguments = words[max(map(len, starts)) :]
        for path in (cwd, *(str(Path(cwd, path)) for path in _possible_paths(arguments))):
            if not _is_readable(self.folder, path):
                return _off_limits(path)
        workspace = Workspace(self.folder)
        # There it would run another Makefile or script than the one that is protected.
        if workspace.resolve(cwd) != workspace.root:
            return "`allow` holds only in the agent's own folder."
        try:
            check_arguments(workspace, arguments)
        except AgentError:
            return "It names a file that holds secrets."
        return Writer("run_command", self.config.runnable).danger(self.folder, {"command": command})

    def _judge_change(self, call: ToolCall) -> Verdict:
        if not self.config.may_edit:
            return Refuse("its `access` is read")
        paths = self.config.profile.paths(call)
        dangers = [danger for danger in map(self._change_danger, paths) if danger]
        if len(paths) < (2 if call.kind == "move" else 1):
            dangers.append("It does not say which files it would change.")
        if not dangers:
            return Allow()
        shown = _described_change(call, paths, self.folder) if call.diffs else _described(call)
        return _ask(f"{' '.join(dict.fromkeys(dangers))} Allow this change?", shown)

    def _change_danger(self, path: str) -> str | None:
        if not _is_readable(self.folder, path):
            return _off_limits(path)
        if os.path.isdir(self.folder / path):  # noqa: PTH112 (Path.is_dir raises for an overlong name)
            return f"{path!r} is a whole folder."
        return Writer("write_file", self.config.runnable).danger(self.folder, {"path": path})

    def _judge_read(self, call: ToolCall) -> Verdict:
        paths = self.config.profile.paths(call)
        if not paths:
            return _ask("It does not say which files it would read. Allow this?", _described(call))
        for path in paths:
            roots = (self.folder, *self.readable) if Path(path).is_absolute() else (self.folder,)
            if not any(_is_readable(root, path) for root in roots):
                return _ask(f"{_off_limits(path)} Allow it to be read?", _described(call))
        return Allow()


def _is_readable(root: Path, path: str) -> bool:
    """By the file tools' rules. An agent may expand a `~` or a variable, or take a URL for a path."""
    if re.match(r"[~$]|file:", path):
        return False
    workspace = Workspace(root)
    try:
        target = workspace.resolve(path)
    except AgentError:
        return False
    return not is_private_key(workspace.read_text(Entry(str(target), 0, 0)) or "")


def _off_limits(path: str) -> str:
    return f"{path!r} is outside the agent's folder, holds secrets, or is version control's or Moot's own."


def _possible_paths(arguments: Sequence[str]) -> Iterator[str]:
    """Each argument, and what it may hold as in `--file=PATH`, `@PATH` or `-fPATH`."""
    for argument in arguments:
        yield argument
        yield from re.split("[=@,]", argument)[1:]
        if re.match(r"-\w", argument):
            yield argument[2:]
            yield re.sub(r"^-\w+", "", argument)


def _ask(question: str, details: str) -> Ask:
    """A character that a screen would hide or obey is written as its escape."""
    text = f"{question.strip()}\n{details}"
    return Ask("".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text))


def _described(call: ToolCall) -> str:
    lines = [call.title or call.name or call.kind, *call.locations]
    if call.input:
        lines.append(json.dumps(call.input, ensure_ascii=False, indent=2, sort_keys=True))
    else:
        lines += call.texts
    return "\n".join([*lines, *map(_unified, call.diffs)])


def _described_change(call: ToolCall, paths: Sequence[str], folder: Path) -> str:
    """Without the title, which an agent may word anew when it asks again."""
    lines = [_unified(replace(diff, path=_within(folder, diff.path))) for diff in call.diffs]
    lines += [f"Also: {_within(folder, path)}" for path in paths if not _is_among(path, call.diffs)]
    if call.kind in ("delete", "move"):
        lines.append(f"It is a {call.kind}.")
    if isinstance(call.input, dict):
        lines += [f"With {key}." for key, value in sorted(call.input.items()) if value is True]
    return "\n".join(lines)


def _within(folder: Path, path: str) -> str:
    return str(Path(path).relative_to(folder)) if Path(path).is_relative_to(folder) else path


def _is_among(path: str, diffs: Sequence[Diff]) -> bool:
    return any(diff.path == path or diff.path.endswith(f"/{path}") for diff in diffs)


def _unified(diff: Diff) -> str:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (diff.old or "", diff.new))
    lines = ["--- /dev/null" if diff.old is None else f"--- {diff.path}", f"+++ {diff.path}"]
    for line in list(difflib.unified_diff(old, new))[2:]:
        lines.append(line[:-1] if line.endswith("\n") else f"{line}\n\\ No newline at end")
    return "\n".join(lines)
