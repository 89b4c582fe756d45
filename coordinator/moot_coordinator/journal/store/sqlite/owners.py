"""`Owners` in SQLite. An owner is alive while it holds its lock file."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from moot_core.storage.sqlite import Sqlite

_CHANGED = "SELECT run, max(id) FROM events NOT INDEXED WHERE id > :seen GROUP BY run"


class SqliteOwners:
    takeover_seconds = 5.0

    def __init__(self, database: Sqlite) -> None:
        self._database = database
        self._locks = database.lock_files
        self._withheld: set[str] = set()
        self._mailboxes: set[tuple[str, str]] = set()
        self._last_seen = self._newest_event()

    @contextmanager
    def withholding(self, run_id: str) -> Iterator[None]:
        """For the length of the block, this process does not claim the run."""
        self._withheld.add(run_id)
        try:
            yield
        finally:
            self._withheld.discard(run_id)

    async def claim(self, run_id: str) -> int:
        if not self._is_free(run_id):
            return 0
        owner = await self._database.enlist()

        def change(db: sqlite3.Connection) -> int:
            if not self._is_free(run_id):
                return 0
            db.execute("UPDATE runs SET owner = ? WHERE id = ?", (owner, run_id))
            ((length,),) = db.execute("SELECT count(*) FROM events WHERE run = ?", (run_id,))
            return int(length)

        return await self._database.transaction(change)

    def _is_free(self, run_id: str) -> bool:
        if run_id in self._withheld:
            return False
        rows = self._database.read_now("SELECT owner FROM runs WHERE id = :run AND due IS NOT NULL", run=run_id)
        if not rows:
            return False
        owner = rows[0][0]
        return owner == self._locks.owner or not self._locks.is_alive(owner)

    async def release(self, run_id: str, due: float | None) -> bool:
        update = "UPDATE runs SET owner = NULL, due = :due WHERE id = :run AND status != 'working'"
        return await self._database.write(update, {"due": due, "run": run_id})

    async def due(self, *, orphans: bool) -> list[str]:
        query = "SELECT id, owner FROM runs INDEXED BY runs_due WHERE due <= :now"
        rows = self._database.read_now(query, now=time.time())
        others = {owner for _, owner in rows} - {self._locks.owner}
        if orphans:
            others = set(filter(self._locks.is_alive, others))
        return [run_id for run_id, owner in rows if owner not in others]

    async def changes(self, owned: Collection[str], watched: Collection[str]) -> list[str] | None:
        newly_watched = self._newly_watched(owned)
        newest = self._newest_event()
        if not self._database.changed_elsewhere():
            self._last_seen = newest
            return newly_watched or None
        rows = self._database.read_now(_CHANGED, seen=self._last_seen)
        self._last_seen = max((event_id for _, event_id in rows), default=self._last_seen)
        return [run_id for run_id, _ in rows] + newly_watched

    def _newly_watched(self, owned: Collection[str]) -> list[str]:
        rows = self._database.read_now("SELECT run, id FROM mailboxes") if owned else []
        before, self._mailboxes = self._mailboxes, {(run_id, mailbox) for run_id, mailbox in rows if run_id in owned}
        return [run_id for run_id, _ in self._mailboxes - before]

    def _newest_event(self) -> int:
        return int(self._database.read_now("SELECT coalesce(max(id), 0) FROM events")[0][0])
