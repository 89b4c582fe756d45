"""Keeps vectors on disk, each under a digest of its model and text, so that none can be stale."""

import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

log = logging.getLogger(__name__)

MAX_VECTORS = 50_000


class VectorCache:
    """Processes may share it. A cache that cannot be used only costs time, and a damaged one is begun again."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "vectors.sqlite"

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {}
        with self._forgiving(), closing(self._connect()) as database:
            for key in keys:
                row = database.execute("SELECT vector, checksum FROM vectors WHERE key = ?", (key,)).fetchone()
                if row and zlib.crc32(row[0]) == row[1]:
                    found[key] = row[0]
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        """The oldest vectors make room."""
        rows = [(key, vector, zlib.crc32(vector)) for key, vector in vectors.items()]
        with self._forgiving(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            database.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", (MAX_VECTORS,))

    def _connect(self) -> sqlite3.Connection:
        # A vector gives away much of its text.
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        database = sqlite3.connect(self._path, timeout=1)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum INTEGER)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            log.debug("The search cache %s was passed over: %s", self._path, error)
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()
