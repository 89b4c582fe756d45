"""Keeps lessons' vectors on disk, one row each, so that one more lesson writes one more row."""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from moot_core.embedding.networks import Floats

log = logging.getLogger(__name__)

DAY = 86_400
DAYS_KEPT = 30  # Since a vector was last read. A lesson may be forgotten while no router runs.


class LessonCache:
    """It holds no text, and only its owner may read it. Processes may share it, and nothing depends on it."""

    def __init__(self, folder: Path, model: str) -> None:
        self._path = folder / "lessons.sqlite"
        self._model = model

    def read(self, texts: Iterable[str]) -> dict[str, Floats]:
        """The vectors that it has."""
        vectors = {}
        with self._opened() as database:
            stale = []
            for text in texts:
                key = self._key(text)
                for vector, day in database.execute("SELECT vector, day FROM vectors WHERE key = ?", [key]):
                    vectors[text] = np.frombuffer(vector, np.float32)
                    if day != _today():
                        stale.append((_today(), key))
            database.executemany("UPDATE vectors SET day = ? WHERE key = ?", stale)
            database.execute("DELETE FROM vectors WHERE day < ?", [_today() - DAYS_KEPT])
        return vectors

    def write(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(self._key(text), _today(), vector.tobytes()) for text, vector in vectors.items()]
        with self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def remove(self, texts: Iterable[str]) -> None:
        with self._opened() as database:
            database.executemany("DELETE FROM vectors WHERE key = ?", [[self._key(text)] for text in texts])

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(repr((self._model, text)).encode()).digest()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            database = self._connect()
        except (OSError, sqlite3.Error) as error:
            self._recover(error)
            database = _with_table(sqlite3.connect(":memory:"))
        try:
            with closing(database), database:
                yield database
        except sqlite3.Error as error:
            self._recover(error)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600)
        return _with_table(sqlite3.connect(self._path))

    def _recover(self, error: Exception) -> None:
        log.debug("The cache %s cannot be used: %s", self._path, error)
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                self._path.unlink()


def _with_table(database: sqlite3.Connection) -> sqlite3.Connection:
    try:
        database.executescript("""
            PRAGMA secure_delete = ON;
            CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, day INTEGER, vector BLOB);
            CREATE INDEX IF NOT EXISTS by_day ON vectors (day);
        """)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _today() -> int:
    return int(time.time() // DAY)
