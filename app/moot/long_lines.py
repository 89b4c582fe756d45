"""A long line of an export, as pieces that the file holds once however many lines have them. A stored format."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic_core import to_json

from moot.teamfile.errors import TeamError
from moot_coordinator.journal.pieces import Assembly, Split, piece_of

_LONG = 32_768


@dataclass(frozen=True)
class Piece:
    """It comes before any line that uses it."""

    kind: Literal["piece"]
    key: str
    body: str

    def __post_init__(self) -> None:
        if piece_of(self.key[0], self.body).key != self.key:
            raise ValueError("it has been changed")


@dataclass(frozen=True)
class LongLine:
    kind: Literal["long"]
    pieces: list[str]


class PieceWriter:
    def __init__(self) -> None:
        self._written: set[str] = set()

    def lines_for(self, line: bytes) -> Iterator[bytes]:
        if len(line) < _LONG:
            yield line
            return
        pieces = Split(line.decode())
        for key, body in pieces:
            if key not in self._written:
                self._written.add(key)
                yield to_json({"kind": "piece", "key": key, "body": body})
        yield to_json(LongLine("long", pieces.roots))


class PieceReader:
    """Keeps the pieces in a temporary file, since an export may be larger than memory."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE pieces (key TEXT PRIMARY KEY, body TEXT)")

    def keep(self, piece: Piece) -> None:
        try:
            self._db.execute("INSERT OR IGNORE INTO pieces VALUES (?, ?)", (piece.key, piece.body))
        except sqlite3.Error as error:
            raise TeamError(f"Cannot write a temporary file: {error}. Free some space, or set TMPDIR.") from error

    def joined(self, line: LongLine) -> str:
        """Raises KeyError if a piece is lacking."""
        assembly = Assembly(line.pieces)
        while assembly.missing:
            query = "SELECT key, body FROM pieces WHERE key IN (SELECT value FROM json_each(?))"
            assembly.add(dict(self._db.execute(query, [to_json(assembly.missing).decode()])))
        return assembly.text(line.pieces)

    def close(self) -> None:
        self._db.close()
