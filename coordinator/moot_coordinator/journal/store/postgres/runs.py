"""`Runs` in PostgreSQL."""

import time
from collections.abc import Mapping, Sequence

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.audit import entries_of
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store.audit import KEEP_ENTRY
from moot_coordinator.journal.store.events import Events, leaves_state
from moot_coordinator.journal.store.postgres.batches import Batches
from moot_coordinator.journal.store.postgres.changes import AddRun, Result, event_row
from moot_coordinator.journal.store.postgres.pieces import DELETE_UNUSED_PIECES, THREADS_WITH_PIECES, PostgresPieces
from moot_coordinator.journal.store.query import searchable
from moot_coordinator.journal.store.runs import DELETE_EXPIRED, DELETE_RUN, PRUNABLE, Gate, Runs, ThreadBusy
from moot_core.storage.sql import Sql


class PostgresRuns(Runs):
    def __init__(self, sql: Sql, batches: Batches, events: Events, pieces: PostgresPieces) -> None:
        super().__init__(sql)
        self._batches = batches
        self._events = events
        self._pieces = pieces

    async def create(self, run_id: str, started: ev.Started, gates: Sequence[Gate], *, own: bool) -> bool:
        change = self._add_run(RunState(run_id, [started]), [started])
        change["own"] = own
        return bool((await self._admit(change, gates)).get("due"))

    async def create_and_keep(self, run_id: str, started: ev.Started, gates: Sequence[Gate]) -> bool:
        """True if it is due. It is then this process's to carry, and goes to the queue only when the lease ends."""
        change = self._add_run(RunState(run_id, [started]), [started])
        change["keep"] = True
        return "kept" in await self._admit(change, gates)

    async def _admit(self, change: AddRun, gates: Sequence[Gate]) -> Result:
        change["gates"] = gates
        result = await self._batches.commit_for_caller(change)
        if "gate" in result:
            raise gates[result["gate"]].refusal(result["limit"])
        if "busy" in result:
            raise ThreadBusy(result["busy"])
        return result

    async def load(self, run: RunState, events: Sequence[ev.Event]) -> bool:
        return "added" in await self._batches.commit_for_caller(self._add_run(run, events))

    async def prune(self, before: float) -> int:
        total = 0
        while True:
            rows = await self._sql.read(PRUNABLE, {"before": before})
            if not rows:
                break
            await self._delete_by_thread([run_id for (run_id,) in rows])
            total += len(rows)
        for statement in DELETE_EXPIRED:
            await self._sql.execute(statement, {"now": time.time()})
        return total

    async def _delete_by_thread(self, run_ids: Sequence[str]) -> None:
        """A thread is locked from the freeing of its pieces until the commit, so each has a transaction of its own."""
        without_pieces = set(run_ids)
        for thread, user, in_thread in await self._sql.read(THREADS_WITH_PIECES, {"runs": list(run_ids)}):
            await self._delete(in_thread, [{"thread": thread, "user": user}])
            without_pieces.difference_update(in_thread)
        await self._delete(sorted(without_pieces), [])

    async def _delete(self, run_ids: Sequence[str], threads: Sequence[Mapping[str, str]]) -> None:
        journals = await self._events.read_many(run_ids)
        entries = [entry._asdict() for run_id, events in journals.items() for entry in entries_of(run_id, events)]
        runs = [{"run": run_id} for run_id in run_ids]
        deletions = [(statement, runs) for statement in DELETE_RUN]
        await self._sql.batch([(KEEP_ENTRY, entries), *deletions, (DELETE_UNUSED_PIECES, threads)])

    def _add_run(self, run: RunState, events: Sequence[ev.Event]) -> AddRun:
        has_cancel_to_do = run.canceling and not run.ended
        change = AddRun(
            do="add",
            run=run.run_id,
            events=[event_row(event) for event in events],
            user=run.started.owner,
            thread=run.started.thread,
            status=run.status,
            at=run.updated,
            heard=run.heard,
            errands=run.has_outbox or has_cancel_to_do,
            left_state=leaves_state(run.ended),
            said=searchable(run.run_id, run.started.request.text),
        )
        return self._pieces.packed(change, events)
