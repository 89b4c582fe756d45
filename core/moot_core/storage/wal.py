"""Getting a SQLite file's write-ahead log onto the disk, off the event loop: shared syncs, and checkpoints."""

import asyncio
import errno
import fcntl
import os
import sqlite3
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile
from pathlib import Path

_Waiters = list[asyncio.Future[None]]

_LOG_BYTES = 4_000_000
_CHECKPOINT_WAIT_SECONDS = 1
_NOT_SUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY)

# For every connection. A log is cut back to its limit when it starts over, so a longer one is due for a checkpoint.
PRAGMAS = f"""PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = {_LOG_BYTES};
    PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON"""


class WriteAheadLog:
    """The log of the file at `path`, to which the caller keeps a connection open, so that nobody deletes the log.

    `version` changes with each commit of any process.
    """

    def __init__(self, path: Path, version: Callable[[], object]) -> None:
        self._path = path.resolve()
        self._version = version
        # Closing any descriptor of a file drops the process's locks on it. SQLite locks its other files, never this.
        self._descriptor = os.open(f"{self._path}-wal", os.O_RDONLY)
        # The loop's own threads may all be busy with Python agents.
        self._thread = ThreadPoolExecutor(1, "moot-disk")
        self._synced: object = None
        self._failed = False
        self._waiters: _Waiters = []
        self._is_syncing = False
        self._checkpoint: Future[bool] | None = None
        self._checkpoint_at = _LOG_BYTES

    async def sync(self) -> None:
        """Returns once every commit so far is on the disk. All who come during one sync share the next."""
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        self._waiters.append(waiter)
        if not self._is_syncing:
            self._is_syncing = True
            loop.call_soon(self._begin_sync, loop)
        await waiter

    def _begin_sync(self, loop: asyncio.AbstractEventLoop) -> None:
        """With callbacks: a task around the thread would take three more turns of the loop, for every message sent."""
        waiters, self._waiters = self._waiters, []
        try:
            version = self._version()
            if version == self._synced:
                self._end_sync(loop, waiters, None)
            else:
                self._thread.submit(self._sync_in_thread, loop, waiters, version)
        except Exception as error:
            self._end_sync(loop, waiters, error)

    def _sync_in_thread(self, loop: asyncio.AbstractEventLoop, waiters: _Waiters, version: object) -> None:
        failure = None
        try:
            self._write_out()
            self._synced = version
        except Exception as error:
            failure = error
        loop.call_soon_threadsafe(self._end_sync, loop, waiters, failure)

    def _end_sync(self, loop: asyncio.AbstractEventLoop, waiters: _Waiters, failure: Exception | None) -> None:
        for waiter in waiters:
            if waiter.cancelled():
                continue
            if failure:
                waiter.set_exception(failure)
            else:
                waiter.set_result(None)
        self._is_syncing = bool(self._waiters)
        if self._is_syncing:
            loop.call_soon(self._begin_sync, loop)

    def _write_out(self) -> None:
        # A system may drop what it failed to write, and report success the next time. So that is written anew.
        if self._failed and not self._copy_to_database():
            raise OSError(errno.EIO, "an earlier sync failed")
        if self._synced is None:
            _sync_folders(self._path)
        self._failed = True
        _sync_file(self._descriptor)
        self._failed = False

    def checkpoint_if_long(self) -> None:
        size = os.fstat(self._descriptor).st_size
        if size <= _LOG_BYTES:
            self._checkpoint_at = _LOG_BYTES
        elif size > self._checkpoint_at:
            self._checkpoint_at = size + _LOG_BYTES // 4  # A slow reader can keep the log from starting over.
            self.checkpoint()

    def checkpoint(self) -> None:
        """Starts one. If it fails, all is still in the log for the next."""
        if self._checkpoint is None or self._checkpoint.done():
            self._checkpoint = self._thread.submit(self._copy_to_database)

    def _copy_to_database(self) -> bool:
        """A checkpoint under the write lock. True if it copied the whole log.

        Up to SQLite 3.51.2, a commit that starts the log over just as a checkpoint begins makes later checkpoints skip
        pages: https://sqlite.org/wal.html#walresetbug. Nobody can commit while another connection holds the lock.
        A FULL checkpoint would not do, because it goes on without the lock when it cannot get it.
        The checkpoint at close is safe: SQLite makes it only under an exclusive lock on the whole file.
        """
        with closing(self._connect()) as writer, closing(self._connect()) as copier:
            copier.executescript(PRAGMAS)
            writer.execute("BEGIN IMMEDIATE")
            busy, frames, copied = copier.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        return bool(not busy and copied == frames)

    def _connect(self) -> sqlite3.Connection:
        existing = f"{self._path.as_uri()}?mode=rw"
        return sqlite3.connect(existing, uri=True, isolation_level=None, timeout=_CHECKPOINT_WAIT_SECONDS)

    def close(self) -> None:
        self._thread.shutdown()
        os.close(self._descriptor)


def _sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # Its fsync leaves the data in the drive's cache.
        except OSError as error:
            if error.errno not in _NOT_SUPPORTED:
                raise
            os.fsync(descriptor)
    else:
        os.fdatasync(descriptor)


def _sync_folders(path: Path) -> None:
    """A new file's name is part of its folder, which may be new too, as may any above it that this user can write."""
    for folder in takewhile(lambda folder: os.access(folder, os.R_OK | os.W_OK), path.parents):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in _NOT_SUPPORTED:
                raise
        finally:
            os.close(descriptor)
