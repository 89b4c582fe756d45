"""The audit entries of lessons, and of runs that have been pruned. Those of other runs are made from their events."""

from collections.abc import AsyncIterator

from moot_coordinator.journal.audit import Entry
from moot_core.storage.sql import Sql

KEEP_ENTRY = "INSERT INTO audit VALUES (:at, :run_id, :number, :line) ON CONFLICT DO NOTHING"
_NEXT_PAGE = "SELECT * FROM audit WHERE (at, run, number) > (:at, :run_id, :number) ORDER BY at, run, number LIMIT 200"


class AuditArchive:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def pruned_entries(self, since: float = 0.0) -> AsyncIterator[Entry]:
        """Oldest first."""
        last = Entry(since, "", 0, "")
        while True:
            rows = await self._sql.read(_NEXT_PAGE, last._asdict())
            if not rows:
                return
            for row in rows:
                last = Entry(*row)
                yield last

    async def keep_entry(self, entry: Entry) -> None:
        await self._sql.execute(KEEP_ENTRY, entry._asdict())
