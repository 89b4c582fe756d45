"""Progress and chunks on their way to a watcher in another process. A row lasts only until it is read."""

import json
import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from moot_core.storage.sql import Sql

# A released migration of both databases.
MAILBOX_TABLES = [
    "CREATE TABLE mailboxes (id text PRIMARY KEY, run text NOT NULL, expires float8 NOT NULL)",
    "CREATE INDEX mailboxes_by_run ON mailboxes (run)",
    """CREATE TABLE parcels (
        mailbox text REFERENCES mailboxes ON DELETE CASCADE, feed text, number integer, body text NOT NULL,
        PRIMARY KEY (mailbox, feed, number))""",
]
# What is in them need not outlast a crash, so PostgreSQL keeps it out of its write-ahead log and its replicas.
# A run's id is collated as in `runs`, or the index would not serve a join.
UNLOGGED_MAILBOX_TABLES = [
    statement.replace("CREATE TABLE", "CREATE UNLOGGED TABLE").replace("run text", 'run text COLLATE "C"')
    for statement in MAILBOX_TABLES
]

LEASE_SECONDS = 30.0

_OPEN = "INSERT INTO mailboxes VALUES (:id, :run, :expires) ON CONFLICT (id) DO UPDATE SET expires = excluded.expires"
_EMPTY = "DELETE FROM parcels WHERE mailbox = :id"
_CLOSE = "DELETE FROM mailboxes WHERE id = :id"
_PUT = """INSERT INTO parcels SELECT id, :feed, :number, :body FROM mailboxes WHERE id = :mailbox
    ON CONFLICT DO NOTHING"""
_DISCARD = "DELETE FROM parcels WHERE mailbox = :mailbox AND feed = :feed AND number = :number"


class Parcel(NamedTuple):
    """A feed is what one runner sends to one mailbox. Its parcels are numbered from 0."""

    mailbox: str
    feed: str
    number: int
    body: str


class Mailboxes:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def open(self, runs_by_mailbox: Mapping[str, str]) -> None:
        """Or renews their leases."""
        expires = time.time() + LEASE_SECONDS
        rows = [{"id": mailbox, "run": run_id, "expires": expires} for mailbox, run_id in runs_by_mailbox.items()]
        await self._sql.batch([(_OPEN, rows)])

    async def close(self, mailboxes: Collection[str]) -> None:
        rows = [{"id": mailbox} for mailbox in sorted(mailboxes)]
        await self._sql.batch([(_EMPTY, rows), (_CLOSE, rows)])

    async def close_expired(self) -> None:
        """Those of processes that died."""
        rows = await self._sql.read("SELECT id FROM mailboxes WHERE expires < :now", {"now": time.time()})
        if rows:
            await self.close([mailbox for (mailbox,) in rows])

    async def of_runs(self, run_ids: Collection[str]) -> dict[str, str]:
        """Each mailbox that is open for one of them, with its run."""
        query = f"SELECT id, run FROM mailboxes WHERE run {self._sql.among}"
        return dict(await self._sql.read(query, {"among": json.dumps(list(run_ids))}))

    async def put(self, parcels: Sequence[Parcel]) -> None:
        """One whose mailbox has closed is dropped."""
        await self._sql.batch([(_PUT, [parcel._asdict() for parcel in parcels])])

    async def read(self, mailboxes: Collection[str]) -> list[Parcel]:
        query = f"SELECT mailbox, feed, number, body FROM parcels WHERE mailbox {self._sql.among} ORDER BY feed, number"
        return [Parcel(*row) for row in await self._sql.read(query, {"among": json.dumps(list(mailboxes))})]

    async def discard(self, parcels: Sequence[Parcel]) -> None:
        await self._sql.batch([(_DISCARD, [parcel._asdict() for parcel in parcels])])
