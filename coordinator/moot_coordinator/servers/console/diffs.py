"""Unified diffs, line by line: a worktree's patch by file, and a diff that an approval quotes."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_FILE_START = re.compile(r"^diff --git ", re.MULTILINE)
_MODES = {"100644": "", "100755": "executable", "120000": "symbolic link", "160000": "submodule"}
_MOST_MARKED = 5000


@dataclass(frozen=True)
class Line:
    """`text` has its sign. `number` is its place in the new file or, if it is removed, in the old."""

    kind: Literal["added", "removed", "same", "hunk", "other"]
    text: str
    number: int | None = None


def diff_lines(texts: Iterable[str]) -> Iterator[Line]:
    """One for each text. A hunk's counts say where it ends, since a removed `-- x` looks like a file's header."""
    old = new = old_left = new_left = 0
    for text in texts:
        sign = text[:1]
        if sign == "+" and new_left:
            yield Line("added", text, new)
            new, new_left = new + 1, new_left - 1
        elif sign == "-" and old_left:
            yield Line("removed", text, old)
            old, old_left = old + 1, old_left - 1
        elif sign == " " and old_left and new_left:
            yield Line("same", text, new)
            old, old_left, new, new_left = old + 1, old_left - 1, new + 1, new_left - 1
        elif hunk := _HUNK.match(text):
            old, old_left, new, new_left = map(int, hunk.groups("1"))
            yield Line("hunk", text)
        else:
            yield Line("other", text)


def quoted_diff(text: str) -> list[Line]:
    """Every line of a text that holds a diff. Nothing if it holds none, or is too long to mark up."""
    if "\n@@ -" not in text or text.count("\n") > _MOST_MARKED:
        return []
    return list(diff_lines(text.split("\n")))


@dataclass
class FileDiff:
    """`blob` is git's id of the contents of a file that is new or deleted. `hunks` is their text."""

    name: str
    change: Literal["changed", "new", "deleted", "renamed"] = "changed"
    old_name: str = ""
    notes: list[str] = field(default_factory=list)
    blob: str = ""
    hunks: str = ""
    is_binary: bool = False

    @property
    def added(self) -> int:
        return self.hunks.count("\n+")

    @property
    def removed(self) -> int:
        return self.hunks.count("\n-")


def file_diffs(patch: bytes, prefix: str) -> list[FileDiff]:
    """Of a worktree's patch, which has full ids and no renames. Names lose the `prefix`."""
    sections = _FILE_START.split(patch.decode(errors="backslashreplace"))[1:]
    return _with_renames([_file_diff(section, prefix) for section in sections])


def _file_diff(section: str, prefix: str) -> FileDiff:
    header, start, hunks = section.partition("\n@@ ")
    header, binary, _ = header.partition("\nGIT binary patch\n")
    names, *facts = header.split("\n")
    name = _unquoted(names[: len(names) // 2]).removeprefix(f"a/{prefix}")  # `a/NAME b/NAME`
    file = FileDiff(name, hunks=(start + hunks).strip("\n"), is_binary=bool(binary))
    for fact in facts:
        match fact.split(" "):
            case ["new", "file", "mode", mode]:
                file.change = "new"
                file.notes += filter(None, [_MODES.get(mode)])
            case ["deleted", "file", "mode", mode]:
                file.change = "deleted"
                file.notes += filter(None, [_MODES.get(mode)])
            case ["new", "mode", mode]:
                file.notes.append("now executable" if mode == "100755" else "no longer executable")
            case ["index", ids] if file.change != "changed":
                file.blob = ids.split("..")[file.change == "new"]
    return file


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a string of C, with its bytes in octal."""
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="backslashreplace")


def _with_renames(files: list[FileDiff]) -> list[FileDiff]:
    """A file is renamed if a new one has exactly its contents and mode. All empty files are alike, so none is."""
    deleted = {(each.blob, *each.notes): each for each in files if each.change == "deleted"}
    moved = set()
    for file in files:
        if file.change == "new" and (file.hunks or file.is_binary):
            old = deleted.pop((file.blob, *file.notes), None)
            if old:
                file.change, file.old_name, file.hunks = "renamed", old.name, ""
                moved.add(id(old))
    return [file for file in files if id(file) not in moved]
