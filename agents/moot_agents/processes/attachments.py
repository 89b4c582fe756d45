"""Handing a request's attachments to a program, as files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from moot_core import File

_LONGEST_NAME_BYTES = 200


@dataclass(frozen=True)
class Attachments:
    folder: Path
    paths: list[Path]


@contextmanager
def as_files(files: Sequence[File], under: Path | None = None) -> Iterator[Attachments]:
    """They are in a private folder, which goes at the end. A link is left out, since Moot never opens one."""
    with TemporaryDirectory(prefix="moot-files-", dir=under, ignore_cleanup_errors=True) as folder:
        paths = [_write(file, Path(folder)) for file in files if file.base64 is not None]
        yield Attachments(Path(folder), paths)


def _write(file: File, folder: Path) -> Path:
    name = safe_name(file.name)
    path, copies = folder / name, 1
    while path.exists():
        copies += 1
        path = folder / f"{copies}-{name}"
    path.write_bytes(file.read())
    return path


def safe_name(name: str) -> str:
    """The last part of the sender's name. A long one keeps its end, which says what kind of file it is."""
    last = re.split(r"[/\\]", name)[-1]
    printable = "".join(letter if letter.isprintable() else "_" for letter in last)
    short = printable.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return short if short.strip(".") else "attachment"
