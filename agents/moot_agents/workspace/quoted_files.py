"""The secrets of the files that a program's output quotes, since a line alone does not show that it has one."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from moot_agents.workspace.files import MAX_TEXT_BYTES, Entry, Workspace
from moot_agents.workspace.masking import MASK, mask, secrets_in
from moot_core.decoding import decode

# What `grep` and `cat -n` put before a line.
_PREFIXES = [
    re.compile(r"(?P<path>)"),
    re.compile(r"(?P<path>) *\d+[:\t-]"),
    re.compile(r"(?P<path>[^:]{1,300}):"),
    re.compile(r"(?P<path>[^:]{1,300}):\d+:"),
    re.compile(r"(?P<path>[^:]{1,300}?\.\w+)-"),
    re.compile(r"(?P<path>[^:]{1,300}?\.\w+)-\d+-"),
]
_SEARCHERS = {"grep", "egrep", "fgrep", "rg"}
_CUTTERS = {"cut", "awk", "sed", "jq", "yq", "column", "paste", "diff", *_SEARCHERS}
_HEADER_LINES = 5


class QuotedFiles:
    """The files that the arguments or a search's prefixes name, and those in which a search found a line."""

    def __init__(self, workspace: Workspace, files: Sequence[Entry], argv: Sequence[str], output: str) -> None:
        self.secrets: set[str] = set()
        self._as_read: dict[str, str] = {}
        programs = {Path(word).name for word in argv[:2]}
        self._cuts_lines = bool(programs & _CUTTERS)
        splits = [split for line in output.split("\n") for split in _splits(line)]
        printed = {rest for _, rest in splits if rest}
        arguments = {name for word in argv[1:] for name in (word, re.split("[=:@]", word)[-1])}
        prefixes = {path for path, _ in splits}
        named = {name for name in arguments | prefixes if _is_inside(workspace, name)}
        for name in named:
            self._learn(name, _read(workspace, name, printed))
        self._named = named
        in_folders = not named or any(os.path.isdir(workspace.root / word) for word in argv[1:])  # noqa: PTH112
        if programs & _SEARCHERS and in_folders and named.isdisjoint(prefixes):
            for entry in files:
                text = _read(workspace, entry.path, printed)
                lines = text.split("\n")
                if not printed.isdisjoint([*map(str.strip, lines), *map(as_printed, lines)]):
                    self._learn(entry.path, text)

    def mask(self, line: str, shown: str) -> str:
        """A file's line as `read_file` gives it. For any other, `shown` without the secrets cut out of a file."""
        for path, rest in _splits(line):
            if rest in self._as_read and (not path or path in self._named):
                prefix, _, end = line.rpartition(rest)
                return prefix + self._as_read[rest] + end
        if not self._cuts_lines:
            return shown
        for secret in sorted((secret for secret in self.secrets if secret in shown), key=len, reverse=True):
            shown = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, shown)
        return shown

    def _learn(self, path: str, text: str) -> None:
        self.secrets |= secrets_in(text, path)
        for real, masked in zip(re.split("[\r\n]", text), re.split("[\r\n]", mask(text, path)), strict=True):
            if real != masked:
                self._as_read[real.strip()] = self._as_read[as_printed(real)] = masked.strip()
            elif real.strip():
                self._as_read.setdefault(real.strip(), real.strip())


def as_printed(line: str) -> str:
    """A line of a Windows-1252 file, as it reads in a program's output, which is taken for UTF-8."""
    return line.encode("cp1252", errors="replace").decode(errors="replace").strip()


def _splits(line: str) -> Iterator[tuple[str, str]]:
    """Each way to read the line as a file's name, which may be empty, and a line of that file."""
    for prefix in _PREFIXES:
        match = prefix.match(line)
        if match:
            yield match["path"], line[match.end() :].strip()


def _is_inside(workspace: Workspace, name: str) -> bool:
    path = workspace.root / name
    is_file = os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for an overlong name)
    return is_file and path.resolve().is_relative_to(workspace.root)


def _read(workspace: Workspace, name: str, printed: set[str]) -> str:
    """Of a large file, only the top, which has a table's header, and the lines that were printed."""
    path = workspace.root / name
    with suppress(OSError):
        size = path.stat().st_size
        if size <= MAX_TEXT_BYTES:
            return workspace.read_text(Entry(os.path.realpath(path), size, 0)) or ""
        with path.open("rb") as raw:
            start = decode(raw.read(2))
        encoding = "utf-16" if start and start.encoding == "UTF-16" else "utf-8-sig"
        with path.open(encoding=encoding, errors="replace") as file:
            lines = enumerate(iter(lambda: file.readline(MAX_TEXT_BYTES), ""))
            top = file.readline(MAX_TEXT_BYTES)
            if "\0" not in top:
                return top + "".join(line for at, line in lines if at < _HEADER_LINES or line.strip() in printed)
    return ""
