"""`Owners` in PostgreSQL. An owner is alive while its lease lasts, and each of its writes checks that as it commits."""

import time
from collections.abc import Collection

from moot_coordinator.journal.store.postgres.batches import Batches
from moot_coordinator.journal.store.postgres.changes import ChangeOwner
from moot_core.storage.postgres import Postgres

_VERSIONS = """SELECT id, length, '' FROM runs WHERE id = ANY(:elsewhere::text[])
    UNION ALL SELECT id, -posted, '' FROM runs WHERE owner = :owner AND due IS NOT NULL AND (posted > 0 OR length = 1)
    UNION ALL SELECT run, 0, mailboxes.id FROM mailboxes JOIN runs ON runs.id = run
        WHERE owner = :owner AND due IS NOT NULL"""


class PostgresOwners:
    takeover_seconds = 13.0  # A dead owner's lease must end first.

    def __init__(self, database: Postgres, batches: Batches) -> None:
        self._database = database
        self._batches = batches
        self._versions: set[tuple[str, int, str]] = set()

    async def claim(self, run_id: str) -> int:
        result = await self._batches.commit(ChangeOwner(do="claim", run=run_id))
        return result.get("last", 0)

    async def release(self, run_id: str, due: float | None) -> bool:
        return "released" in await self._batches.commit(ChangeOwner(do="release", run=run_id, at=due))

    async def requeue(self, run_id: str) -> None:
        """Has the queue hand the run out again shortly, if it still has work left."""
        await self._batches.commit(ChangeOwner(do="requeue", run=run_id))

    async def disown(self, run_id: str) -> None:
        """Lets others claim the run. Requeue it first, since the end of this lease will no longer do so."""
        statement = "UPDATE runs SET owner = NULL WHERE id = :run AND owner = :owner"
        await self._database.execute(statement, {"run": run_id, "owner": self._database.owner})

    async def due(self, *, orphans: bool) -> list[str]:
        """Never orphans, which the queue hands out."""
        query = "SELECT id FROM runs WHERE owner = :owner AND due <= :now"
        rows = await self._database.read(query, {"owner": self._database.owner, "now": time.time()})
        return [run_id for (run_id,) in rows]

    async def changes(self, owned: Collection[str], watched: Collection[str]) -> list[str] | None:
        """It asks about these runs alone, so that what a run costs does not grow with the number of coordinators."""
        if not (owned or watched):
            self._versions = set()
            return None
        elsewhere = [run_id for run_id in watched if run_id not in owned and "\0" not in run_id]
        rows = await self._database.read(_VERSIONS, {"elsewhere": elsewhere, "owner": self._database.owner})
        # A mailbox is news only once its run has a runner.
        now = {(run_id, version, mailbox) for run_id, version, mailbox in rows if not mailbox or run_id in owned}
        before, self._versions = self._versions, now
        return [run_id for run_id, _, _ in self._versions - before] or None
