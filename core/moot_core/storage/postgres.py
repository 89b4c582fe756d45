"""`Sql` on a schema in a PostgreSQL that many processes share, with owners on leases.

A write is one statement, so a process that is paused holds no lock.
"""

import asyncio
import logging
import math
import re
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from psycopg.errors import UndefinedTable, UniqueViolation

from moot_core.background import Background
from moot_core.errors import StoreError, Unavailable
from moot_core.storage.location import Shared
from moot_core.storage.postgres_pool import PATIENCE_SECONDS, Connection, PostgresPool
from moot_core.storage.schema import Schema, check_format

log = logging.getLogger(__name__)

_RENEW_SECONDS = 1.0
_LATELY_SECONDS = 0.5
_LEASE = "interval '8 seconds'"
# `batch` and `results` let a store tell whether a write whose reply was lost had been made.
_BASE = """
CREATE SCHEMA IF NOT EXISTS {schema};
CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (0);
CREATE TABLE owners (
    id text PRIMARY KEY, process text NOT NULL, seen timestamptz NOT NULL DEFAULT now(),
    batch bigint NOT NULL DEFAULT 0, results jsonb) WITH (fillfactor = 10)"""
# Nobody could renew a lease while the server was down, so none ends until all have had the time to.
_END_LEASES = f"""DELETE FROM owners WHERE id IN (SELECT id FROM owners WHERE id != :owner
    AND greatest(seen, pg_postmaster_start_time()) < now() - {_LEASE} FOR UPDATE SKIP LOCKED)"""
_RENEW = f"WITH ended AS ({_END_LEASES}) UPDATE owners SET seen = now() WHERE id = :owner RETURNING id"
_ENLIST = "INSERT INTO owners VALUES (:owner, :process) ON CONFLICT DO NOTHING"
_ALIVE = "SELECT 1 FROM owners WHERE id = :as_owner"


class Postgres:
    """An owner is alive for as long as its row is in `owners`.

    When this process finds that its row is gone, as after a long pause, it calls `on_fenced` and takes a new name, so
    that nothing it owned before is its own.
    """

    among = "= ANY (ARRAY(SELECT json_array_elements_text(:among)))"

    def __init__(self, location: Shared, schema: Schema) -> None:
        self.url = location.url
        self.process = secrets.token_hex(8)
        self.owner = ""
        self.on_fenced: Callable[[], None] = lambda: None
        self._agent = location.name
        self._schema = schema
        self._pool = PostgresPool(location.url, schema.name)
        self._enlisting = asyncio.Lock()
        self._background = Background()

    async def open(self, patience: float = 0) -> None:
        await self._pool.open()
        try:
            await self._migrate_by(time.monotonic() + patience)
        except BaseException:
            await self._pool.close()
            raise

    async def close(self) -> None:
        await self._background.close()
        if self.owner:
            with suppress(StoreError):
                await self._query("DELETE FROM owners WHERE id = :owner", {"owner": self.owner}, patience=0)
        await self._pool.close()

    async def _migrate_by(self, deadline: float) -> None:
        """Waits in silence, since a server that starts beside this process may well be the slower."""
        while True:
            try:
                return await self._pool.run(self._migrate, patience=0)
            except Unavailable:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(0.2)

    async def _migrate(self, connection: Connection) -> None:
        schema = self._schema
        if await self._stored_format(connection) == schema.format:
            return
        async with connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s), 0)", [schema.name])
            version = await self._stored_format(connection)  # Another process may have been first.
            if version is None:
                await connection.execute(_BASE.format(schema=schema.name))
                version = 0
            # Writers lock their row here before any other, so they wait for the migration and do not deadlock with it.
            await connection.execute("LOCK TABLE owners IN EXCLUSIVE MODE")
            for statements in schema.migrations[version:]:
                await connection.execute("; ".join(statements).replace(" WITHOUT ROWID", ""))
            await connection.execute("UPDATE format SET version = %s", [schema.format])

    async def _stored_format(self, connection: Connection) -> int | None:
        try:
            async with connection.transaction():
                cursor = await connection.execute(f"SELECT version FROM {self._schema.name}.format")
                rows = await cursor.fetchall()
        except UndefinedTable:
            return None
        version: int = rows[0][0]
        check_format(f"The {self._pool.name}", version, self._schema.format)
        return version

    async def ping(self) -> None:
        # A busy process would otherwise wait its turn for a connection, and look as if it had none.
        if time.monotonic() - self._pool.answered_at > _LATELY_SECONDS:
            await self.read("SELECT version FROM format", {})

    async def read(self, query: str, values: Mapping[str, Any], *, insist: bool = False) -> list[Any]:
        patience = math.inf if insist else PATIENCE_SECONDS
        return await self._query(query, values, patience)

    async def execute(self, statement: str, values: Mapping[str, Any]) -> None:
        await self._query(statement, values, PATIENCE_SECONDS)

    async def _query(self, statement: str, values: Mapping[str, Any], patience: float) -> list[Any]:
        async def fetch(connection: Connection) -> list[Any]:
            cursor = await connection.execute(_translate(statement), self._bind(values))
            if cursor.pgresult and cursor.pgresult.nfields:
                return await cursor.fetchall()
            return []

        return await self._pool.run(fetch, patience=patience)

    def _bind(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _without_nul(value) for name, value in values.items()} | {"agent": self._agent}

    async def write(self, first: str, values: Mapping[str, Any], *followers: str) -> bool:
        owner = values.get("as_owner")
        if owner:
            first += f" AND EXISTS ({_ALIVE})"
        rest = "".join(f", follower{number} AS ({follower})" for number, follower in enumerate(followers))
        statement = _translate(f"WITH first AS ({first} RETURNING 1){rest} SELECT 1 FROM first")

        async def execute(connection: Connection) -> bool:
            try:
                cursor = await connection.execute(statement, self._bind(values))
            except UniqueViolation:  # Another process wrote it after this statement had looked.
                return False
            return bool(cursor.rowcount)

        if await self._pool.run(execute, patience=math.inf):
            return True
        if owner and not await self.read(_ALIVE, {"as_owner": owner}, insist=True):
            await self.enlist(instead_of=owner)
        return False

    async def batch(self, steps: Sequence[tuple[str, Sequence[Mapping[str, Any]]]]) -> None:
        async def execute(connection: Connection) -> None:
            async with connection.transaction(), connection.cursor() as cursor:
                for statement, rows in steps:
                    await cursor.executemany(_translate(statement), map(self._bind, rows))

        await self._pool.run(execute)

    async def sync(self) -> None:
        """The server syncs each commit before anybody can see it."""

    def changed_elsewhere(self) -> bool:
        return True

    def shrink(self) -> None:
        """The server's autovacuum does it."""

    async def is_alive(self, owner: str | None) -> bool:
        return owner is not None and bool(await self.read(_ALIVE, {"as_owner": owner}))

    async def enlist(self, *, instead_of: str = "", patience: float = PATIENCE_SECONDS) -> str:
        """This process's name as an owner. A write that finds a name gone gives it as `instead_of`."""
        if self.owner != instead_of:
            return self.owner
        async with self._enlisting:
            if self.owner == instead_of:
                await self._take_new_name(patience)
        return self.owner

    async def _take_new_name(self, patience: float) -> None:
        old_name = self.owner
        name = f"{secrets.token_hex(8)}-{self._schema.format}"  # A store may refuse owners that predate its format.
        await self._query(_ENLIST, {"owner": name, "process": self.process}, patience)
        self.owner = name
        if old_name:
            log.warning("This process was out of touch for too long, and its work has gone to others.")
            self.on_fenced()
        else:
            self._background.start(self._keep_lease())

    async def _keep_lease(self) -> None:
        while True:
            name = self.owner
            with suppress(StoreError):
                if not await self.read(_RENEW, {"owner": name}):
                    await self.enlist(instead_of=name)
            await asyncio.sleep(_RENEW_SECONDS)


@lru_cache(maxsize=512)
def _translate(statement: str) -> str:
    """`:name` becomes psycopg's `%(name)s`, and a `::cast` stays."""
    return re.sub(r"(?<!:):(\w+)", r"%(\1)s", statement)


def _without_nul(value: object) -> object:
    """No text in the database holds NUL, so a value that does matches nothing."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    return value
