"""The files that the team names for its tokens and keys. Whatever they are called, no tool may read or write them.

They are known to the whole process, and passed on to its children in a variable. A relative one is in any workspace.
"""

import json
import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

_VARIABLE = "MOOT_SECRET_FILES"
_added: frozenset[Path] = frozenset()


def add(files: Iterable[Path]) -> None:
    """None is ever taken out: a file that the team no longer names may still hold a token that works."""
    global _added
    _added = _added.union(files)


def as_variables(files: Iterable[Path]) -> dict[str, str]:
    names = sorted(map(str, files))
    return {_VARIABLE: json.dumps(names)} if names else {}


def named() -> frozenset[Path]:
    return _added.union(map(Path, json.loads(os.environ.get(_VARIABLE) or "[]")))


def real_paths(workspace: Path) -> set[str]:
    """As their links lead just now."""
    return {os.path.realpath(workspace / file) for file in named()}


def is_named(workspace: Path, path: Path | str) -> bool:
    files = real_paths(workspace)
    return bool(files) and fold(os.path.realpath(workspace / path)) in map(fold, files)


def fold(path: str) -> str:
    """As a disk does that ignores case, and how an accent is encoded."""
    return unicodedata.normalize("NFC", path).casefold()
