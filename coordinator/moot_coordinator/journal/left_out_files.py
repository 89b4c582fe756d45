"""In a journal that is read without its files, a large file has its piece's key in place of its bytes."""

import re
from collections.abc import Iterable
from dataclasses import replace

from moot_coordinator.journal.pieces import FILE, piece_of
from moot_core import File

_LEFT_OUT = re.compile(rf"data:[^,]{{0,256}},{FILE}[A-Za-z0-9+/]{{23}}")


def may_be_left_out(file: File) -> bool:
    """A file of 18 bytes can look the same."""
    return bool(_LEFT_OUT.fullmatch(file.uri))


def left_out_keys(files: Iterable[File]) -> set[str]:
    return {file.uri.partition(",")[2] for file in files if may_be_left_out(file)}


def as_left_out(file: File) -> File:
    header, comma, content = file.uri.partition(",")
    return replace(file, uri=header + comma + piece_of(FILE, content).key)
