"""`Sql` on a SQLite file that several processes share, with group commit."""

import asyncio
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from moot_core.errors import StoreError
from moot_core.storage.lock_files import LockFiles
from moot_core.storage.schema import Schema, check_format
from moot_core.storage.wal import PRAGMAS, WriteAheadLog

T = TypeVar("T")
_Write = tuple[Callable[[sqlite3.Connection], Any], asyncio.Future[Any]]

_BUSY_SECONDS = 30
# The loop counts in whole milliseconds, so a wait of one is often none.
_LINGER_SECONDS = 0.002
_RETRY_SECONDS = 0.001
_CREATING = threading.Lock()


class Sqlite:
    """Statements run on the event loop: in WAL mode a commit is a short write with no fsync, cheaper than a thread.

    A commit outlasts its process. After `sync` it outlasts a power loss too.
    An owner lives as long as its process does, so no write needs a fence.
    """

    among = "IN (SELECT value FROM json_each(:among))"

    def __init__(self, path: Path, schema: Schema) -> None:
        self.path = path
        # A store may refuse owners that predate its format.
        self.lock_files = LockFiles(path.with_name(path.name + "-owners"), f"-{schema.format}")
        self._schema = schema
        self._pending: list[_Write] = []
        self._busy_since: float | None = None
        self._timer: asyncio.Handle | None = None
        self._hurried = False
        self._closed = False
        try:
            _create(path)
            self._connection = sqlite3.connect(path, isolation_level=None, timeout=_BUSY_SECONDS)
        except (OSError, sqlite3.Error) as error:
            raise self._error("opened", error) from error
        try:
            self._prepare()
            self._seen_version = self._data_version()
            self._wal = WriteAheadLog(path, self._version)
        except BaseException as error:
            self._connection.close()
            if isinstance(error, OSError | sqlite3.Error):
                raise self._error("opened", error) from error
            raise

    async def open(self, patience: float = 0) -> None:
        """The file is open already."""

    def _prepare(self) -> None:
        db = self._connection
        is_outdated = self._stored_format() < self._schema.format
        db.executescript(PRAGMAS)
        # SQLite does not wait for a lock on these, and processes that start together all get here.
        if is_outdated:
            _patiently(lambda: db.executescript("PRAGMA auto_vacuum = INCREMENTAL"))
        _patiently(lambda: db.executescript("PRAGMA journal_mode = WAL"))  # A restored backup may have another mode.
        if is_outdated:
            self._migrate()
        db.executescript("PRAGMA busy_timeout = 0")

    def _migrate(self) -> None:
        db = self._connection
        db.execute("BEGIN IMMEDIATE")
        for statements in self._schema.migrations[self._stored_format() :]:  # Another process may have been first.
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {self._schema.kind}")
        db.execute(f"PRAGMA user_version = {self._schema.format}")
        db.execute("COMMIT")

    def _stored_format(self) -> int:
        version, kind, tables = self._connection.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and kind != self._schema.kind:
            raise StoreError(f"{self.path} is a database, but not this store of Moot's. Name another file.")
        check_format(str(self.path), version, self._schema.format)
        return int(version)

    async def ping(self) -> None:
        self.read_now("SELECT 1 FROM sqlite_master LIMIT 1")

    async def read(self, query: str, values: Mapping[str, Any], *, insist: bool = False) -> list[Any]:
        return self.read_now(_translate(query), **values)

    def read_now(self, query: str, /, **values: object) -> list[Any]:
        """For a change that is inside a `transaction`, and so cannot wait."""
        try:
            return _patiently(lambda: self._connection.execute(query, values).fetchall())
        except sqlite3.Error as error:
            raise self._error("read", error) from error

    async def execute(self, statement: str, values: Mapping[str, Any]) -> None:
        await self.write(statement, values)

    async def write(self, first: str, values: Mapping[str, Any], *followers: str) -> bool:
        def change(db: sqlite3.Connection) -> bool:
            if not db.execute(_translate(first), values).rowcount:
                return False
            for follower in followers:
                db.execute(_translate(follower), values)
            return True

        return await self.transaction(change)

    async def batch(self, steps: Sequence[tuple[str, Sequence[Mapping[str, Any]]]]) -> None:
        def change(db: sqlite3.Connection) -> None:
            for statement, rows in steps:
                db.executemany(_translate(statement), rows)

        await self.transaction(change)

    def transaction(self, change: Callable[[sqlite3.Connection], T], *, urgent: bool = True) -> asyncio.Future[T]:
        """Queues a change. Changes commit in order, many at a time.

        A change may refuse by raising, but only before it writes. One that is not `urgent` waits two milliseconds
        for others to share its commit.
        """
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()
        self._pending.append((change, future))
        if urgent and not self._hurried:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_soon(self._flush)
            self._hurried = True
        elif self._timer is None:
            self._timer = loop.call_later(_LINGER_SECONDS, self._flush)
        return future

    def _flush(self) -> None:
        db = self._connection
        self._timer = None
        self._hurried = False
        batch, self._pending = self._pending, []
        try:
            if not self._begin():
                self._pending = batch
                self._hurried = True
                self._timer = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._flush)
                return
            outcomes = [_attempt(change, db) for change, _ in batch]
            db.execute("COMMIT")
        except Exception as error:
            with suppress(sqlite3.Error):
                db.execute("ROLLBACK")
            outcomes = [self._error("written", error) for _ in batch]
        for (_, future), outcome in zip(batch, outcomes, strict=True):
            _resolve(future, outcome)
        self._wal.checkpoint_if_long()

    async def sync(self) -> None:
        """Returns once all that any process has committed would outlast a power loss."""
        try:
            await self._wal.sync()
        except (OSError, sqlite3.Error) as error:
            raise self._error("synced to disk", error) from error

    def _version(self) -> tuple[int, int]:
        return self._data_version(), self._connection.total_changes

    def _begin(self) -> bool:
        """False while another process is writing: waiting inside SQLite would stop the event loop."""
        if self._closed:  # There will be no later try.
            _patiently(lambda: self._connection.execute("BEGIN IMMEDIATE"))
            return True
        try:
            self._connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            self._busy_since = self._busy_since or time.monotonic()
            if _is_busy(error) and time.monotonic() - self._busy_since < _BUSY_SECONDS:
                return False
            self._busy_since = None
            raise
        self._busy_since = None
        return True

    def shrink(self) -> None:
        """Gives the space of deleted rows back to the disk."""
        try:
            _patiently(lambda: self._connection.executescript("PRAGMA incremental_vacuum"))
        except sqlite3.Error as error:
            raise self._error("written", error) from error
        self._wal.checkpoint()

    def changed_elsewhere(self) -> bool:
        """Whether another process has committed since this was last asked."""
        before, self._seen_version = self._seen_version, self._data_version()
        return before != self._seen_version

    def _data_version(self) -> int:
        return int(self.read_now("PRAGMA data_version")[0][0])

    async def enlist(self) -> str:
        try:
            self.lock_files.acquire()
        except OSError as error:
            raise self._error("written", error) from error
        return self.lock_files.owner

    async def is_alive(self, owner: str | None) -> bool:
        return self.lock_files.is_alive(owner)

    async def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if self._timer:
            self._timer.cancel()
            self._flush()
        self._wal.close()
        self._connection.close()
        self.lock_files.release()

    def _error(self, action: str, error: Exception) -> StoreError:
        return StoreError(
            f"The store {self.path} cannot be {action}: {error}. "
            "Free some disk space, check its permissions, or point MOOT_HOME at another folder."
        )


@lru_cache(maxsize=512)
def _translate(statement: str) -> str:
    """A file holds one agent's store, and `write` itself sees to it that followers run only after a change."""
    return statement.replace("FROM first", "WHERE true").replace(":agent", "''")


def _resolve(future: asyncio.Future[Any], outcome: object) -> None:
    if future.done():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)


def _create(path: Path) -> None:
    """Closing a file drops all the process's locks on it, so no other thread may be connecting to it meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with _CREATING:
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # Requests and replies are private.


def _is_busy(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


def _patiently(statement: Callable[[], T]) -> T:
    """Blocks, so it is for what seldom waits: a read does only while another process recovers or closes the file."""
    began = None
    while True:
        try:
            return statement()
        except sqlite3.OperationalError as error:
            began = began or time.monotonic()
            if not _is_busy(error) or time.monotonic() - began > _BUSY_SECONDS:
                raise
            time.sleep(0.005)


def _attempt(change: Callable[[sqlite3.Connection], Any], db: sqlite3.Connection) -> Any:
    """What the change gives, or its refusal. Failing after a write fails the transaction, so none is half made."""
    before = db.total_changes
    try:
        return change(db)
    except Exception as error:
        if isinstance(error, sqlite3.Error) or db.total_changes != before or not db.in_transaction:
            raise
        return error
