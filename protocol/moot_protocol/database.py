"""A SQLite file that several processes share: a format version, group commit, and owners that can be seen to die."""

import asyncio
import os
import secrets
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

T = TypeVar("T")
_Write = tuple[Callable[[sqlite3.Connection], Any], asyncio.Future[Any]]

_BUSY_SECONDS = 30


class StoreError(Exception):
    """The store cannot be opened, read or written. The message says why and what to do."""


class Database:
    """Statements run on the event loop: in WAL mode a commit is a short write with no fsync, cheaper than a thread.

    `migrations[n]` holds the statements that take format n to n + 1. `kind` tells Moot's stores from other files.
    """

    def __init__(self, path: Path, kind: int, migrations: Sequence[Sequence[str]]) -> None:
        self.path = path
        self.owner = secrets.token_hex(8)
        self._owners = path.with_name(path.name + "-owners")
        self._pending: list[_Write] = []
        self._busy_since: float | None = None
        self._timer: asyncio.Handle | None = None
        self._lock: FileLock | None = None
        self._closed = False
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # Requests and replies are private.
            self._connection = sqlite3.connect(path, isolation_level=None, timeout=_BUSY_SECONDS)
        except (OSError, sqlite3.Error) as error:
            raise self._error("opened", error) from error
        try:
            self._prepare(kind, migrations)
        except BaseException as error:
            self._connection.close()
            if isinstance(error, sqlite3.Error):
                raise self._error("opened", error) from error
            raise
        self._seen = self._data_version()

    def _prepare(self, kind: int, migrations: Sequence[Sequence[str]]) -> None:
        db = self._connection
        if self._format(kind, len(migrations)) < len(migrations):
            self._use_wal()
            db.execute("BEGIN IMMEDIATE")
            for statements in migrations[self._format(kind, len(migrations)) :]:  # Another process may have been first.
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA application_id = {kind}")
            db.execute(f"PRAGMA user_version = {len(migrations)}")
            db.execute("COMMIT")
        db.execute("PRAGMA synchronous = NORMAL")

    def _use_wal(self) -> None:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:  # SQLite does not wait for a lock here, and processes that start together all get here.
            try:
                self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _format(self, kind: int, newest: int) -> int:
        version, found, tables = self._connection.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and found != kind:
            raise StoreError(f"{self.path} is a database, but not this store of Moot's. Name another file.")
        if version > newest:
            raise StoreError(
                f"{self.path} has format {version}, from a newer Moot; this one reads up to format {newest}. "
                "It was left untouched. Upgrade Moot."
            )
        return int(version)

    def read(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._error("read", error) from error

    def write(self, change: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """Queues a change that is made whole or not at all. Changes commit in order, many to a transaction."""
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()
        self._pending.append((change, future))
        if self._timer is None:
            self._timer = loop.call_soon(self._flush)
        return future

    def _flush(self) -> None:
        db, self._timer = self._connection, None
        batch, self._pending = self._pending, []
        outcomes: list[Any] = []
        try:
            if not self._begin():
                self._pending = batch
                self._timer = asyncio.get_running_loop().call_later(0.002, self._flush)
                return
            for change, _ in batch:
                db.execute("SAVEPOINT change")
                try:
                    outcomes.append(change(db))
                except sqlite3.Error:
                    raise
                except Exception as refusal:
                    db.execute("ROLLBACK TO change")
                    outcomes.append(refusal)
                db.execute("RELEASE change")
            db.execute("COMMIT")
        except sqlite3.Error as error:
            with suppress(sqlite3.Error):
                db.execute("ROLLBACK")
            outcomes = [self._error("written", error) for _ in batch]
        for (_, future), outcome in zip(batch, outcomes, strict=True):
            if future.done():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

    def _begin(self) -> bool:
        """False while another process is writing: waiting inside SQLite would stop the event loop."""
        db = self._connection
        db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000 if self._closed else 0}")
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            self._busy_since = self._busy_since or time.monotonic()
            if _is_busy(error) and not self._closed and time.monotonic() - self._busy_since < _BUSY_SECONDS:
                return False
            self._busy_since = None
            raise
        finally:
            db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        self._busy_since = None
        return True

    def shrink(self) -> None:
        """Gives the space of deleted rows back to the disk."""
        try:
            self._connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")
        except sqlite3.Error as error:
            raise self._error("written", error) from error

    def changed_elsewhere(self) -> bool:
        """Whether another process has committed since this was last asked."""
        before, self._seen = self._seen, self._data_version()
        return before != self._seen

    def _data_version(self) -> int:
        return int(self.read("PRAGMA data_version")[0][0])

    def enlist(self) -> str:
        """This process's name as an owner. It is alive for as long as it holds the lock file of that name."""
        if self._lock is None:
            try:
                self._owners.mkdir(exist_ok=True)
                for stale in self._owners.iterdir():
                    with suppress(FileNotFoundError):  # A young file may be about to be locked.
                        if stale.stat().st_mtime < time.time() - 60 and not self.is_alive(stale.name):
                            stale.unlink()
                lock = FileLock(self._owners / self.owner, thread_local=False)
                lock.acquire(timeout=_BUSY_SECONDS)
            except OSError as error:
                raise self._error("written", error) from error
            self._lock = lock
        return self.owner

    def is_alive(self, owner: str | None) -> bool:
        if owner is None or owner == self.owner:
            return owner is not None
        path = self._owners / owner
        if not path.exists():
            return False
        try:
            with FileLock(path, blocking=False):
                return False
        except Timeout:
            return True

    def close(self) -> None:
        self._closed = True
        if self._timer:
            self._timer.cancel()
            self._flush()
        self._connection.close()
        if self._lock:
            with suppress(OSError):
                (self._owners / self.owner).unlink()
            self._lock.release()

    def _error(self, verb: str, error: Exception) -> StoreError:
        return StoreError(
            f"The store {self.path} cannot be {verb}: {error}. "
            "Free some disk space, check its permissions, or point MOOT_HOME at another folder."
        )


def _is_busy(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
