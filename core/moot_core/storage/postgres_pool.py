"""Connections to PostgreSQL, and waiting out the times when there are none."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import AsyncConnectionPool, PoolClosed, PoolTimeout

from moot_core.errors import StoreError, Unavailable

T = TypeVar("T")

log = logging.getLogger(__name__)
# It would warn of every failed try in an outage. `run` says so once.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)

PATIENCE_SECONDS = 30.0
_CONNECTIONS = 4
_RETRY_SECONDS = 0.1
# Without these, a link that is silently cut would hang a statement for a quarter of an hour.
TCP_OPTIONS = {"connect_timeout": 5, "tcp_user_timeout": 5000, "keepalives_idle": 3, "keepalives_interval": 1}
_CONNECTION_LOST = "08"
_DEADLOCK = "40"
# The others are a server that is stopping, starting or full, a standby after a failover, and a session timed out.
_TEMPORARY = (_CONNECTION_LOST, _DEADLOCK, "57P", "53300", "25006", "25P03")
# With `off`, a commit is acknowledged before it is on the disk. Any other setting syncs, and is the operator's choice.
_SYNC_COMMITS = """SELECT set_config('synchronous_commit',
    replace(current_setting('synchronous_commit'), 'off', 'on'), false)"""


class Connection(psycopg.AsyncConnection[Any]):
    """The pool connects in the background, and tells nobody why that failed. This tells `report`."""

    @classmethod
    async def connect(cls, conninfo: str = "", **options: Any) -> Self:
        report = options.pop("report")
        try:
            connection = await super().connect(conninfo, **options)
        except psycopg.Error as error:
            report(error)
            raise
        report(None)
        return connection


class PostgresPool:
    """`name` is the database's, for messages. It holds no password."""

    def __init__(self, url: str, schema: str) -> None:
        try:
            settings = conninfo_to_dict(url)
        except psycopg.Error:  # Its text may quote the password.
            raise StoreError("MOOT_STORE is not a valid URL. Write postgresql://USER:PASSWORD@HOST/DATABASE.") from None
        self.name = f"PostgreSQL database {settings.get('dbname', '')} at {settings.get('host', 'localhost')}"
        self.answered_at = -math.inf
        self._schema = schema
        self._is_reachable = True
        self._connect_error: psycopg.Error | None = None
        # Callers queue here, since one that the pool times out would lose its place.
        self._turns = asyncio.Semaphore(_CONNECTIONS)
        self._pool = AsyncConnectionPool(
            connection_class=Connection,
            kwargs={"application_name": "moot", **TCP_OPTIONS, **settings, "autocommit": True, "report": self._report},
            configure=self._configure,
            min_size=0,
            max_size=_CONNECTIONS,
            reconnect_timeout=0,  # Its back-off would outlast a lease, so `run` does the retrying.
            open=False,
        )

    async def open(self) -> None:
        await self._pool.open()

    async def close(self) -> None:
        await self._pool.close(timeout=1)

    def _report(self, error: psycopg.Error | None) -> None:
        self._connect_error = error

    async def _configure(self, connection: Connection) -> None:
        # The timeout frees the locks of a process that is paused in a transaction.
        settings = f"SET search_path = {self._schema}; SET idle_in_transaction_session_timeout = '5s'; {_SYNC_COMMITS}"
        try:
            await connection.execute(settings)
        except psycopg.Error as error:
            self._report(error)
            await connection.close()
            raise

    async def run(self, work: Callable[[Connection], Awaitable[T]], *, patience: float = PATIENCE_SECONDS) -> T:
        """Raises Unavailable once the server has been out of reach for `patience` seconds, or else StoreError."""
        deadline = time.monotonic() + patience
        while True:
            try:
                with _keeping_cancels():
                    result = await self._run_once(work)
            except psycopg.Error as error:
                await self._wait_or_raise(error, deadline)
            else:
                self._is_reachable = True
                self.answered_at = time.monotonic()
                return result

    async def _run_once(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        async with self._turns:
            connection = await self._borrow()
            try:
                return await work(connection)
            finally:
                await self._pool.putconn(connection)

    async def _borrow(self) -> Connection:
        while True:
            try:
                return await self._pool.getconn(_RETRY_SECONDS)
            except PoolTimeout:
                if self._connect_error:  # Or else it is still connecting.
                    raise self._connect_error.with_traceback(None) from None

    async def _wait_or_raise(self, error: psycopg.Error, deadline: float) -> None:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        state = _sqlstate(error)
        if not state.startswith(_TEMPORARY):
            raise StoreError(f"The {self.name} refused: {reason}. Check its space and rights.") from error
        is_away = not state.startswith(_DEADLOCK)
        if is_away and time.monotonic() >= deadline:
            advice = "Check MOOT_STORE, and that the server is running."
            raise Unavailable(f"The {self.name} cannot be reached: {reason}. {advice}") from error
        if self._is_reachable and is_away:
            self._is_reachable = False
            log.warning("Waiting for the %s: %s", self.name, reason)
            await self._pool.drain()
        await asyncio.sleep(_RETRY_SECONDS)


@contextmanager
def _keeping_cancels() -> Iterator[None]:
    """The pool waits with `wait_for`, which on Python 3.11 drops a cancel that comes just as the wait ends."""
    task = asyncio.current_task()
    assert task
    cancels = task.cancelling()
    try:
        yield
    except psycopg.Error:
        if task.cancelling() <= cancels:
            raise
    if task.cancelling() > cancels:
        raise asyncio.CancelledError


def _sqlstate(error: psycopg.Error) -> str:
    if error.sqlstate:
        return error.sqlstate
    if isinstance(error, psycopg.OperationalError) and not isinstance(error, PoolClosed):
        return _CONNECTION_LOST
    return ""
