"""`Events` in PostgreSQL."""

import asyncio
from collections.abc import Callable, Sequence

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.store.events import Events, Posted, Stopped, leaves_state, status_after
from moot_coordinator.journal.store.postgres.batches import Batches
from moot_coordinator.journal.store.postgres.changes import Append, Post, Result, Stop, event_row
from moot_coordinator.journal.store.postgres.pieces import PostgresPieces
from moot_coordinator.journal.store.postgres.tickets import Tickets
from moot_coordinator.journal.summary import RunSummary
from moot_core.storage.sql import Sql


class PostgresEvents(Events):
    def __init__(self, sql: Sql, batches: Batches, tickets: Tickets, pieces: PostgresPieces) -> None:
        super().__init__(sql)
        self._batches = batches
        self._tickets = tickets
        self._pieces = pieces

    def append(
        self, run_id: str, events: Sequence[ev.Event], check: Callable[[], None], urgent: bool
    ) -> asyncio.Future[list[int]]:
        def event_ids(result: Result) -> list[int]:
            self._tickets.look()  # One of the events may have given a ticket back.
            end = result["last"] + 1
            return list(range(end - len(events), end))

        change = Append(do="append", run=run_id, events=[event_row(event) for event in events])
        packed = self._pieces.packed_or_staged(change, events, self._hold)
        return self._batches.submit(packed, check, event_ids, urgent=urgent)

    async def stop(
        self,
        run_id: str,
        event: ev.Parked | ev.Ended,
        heard: int,
        check: Callable[[], None],
        release: bool,
        summary: RunSummary | None = None,
    ) -> Stopped | None:
        change = Stop(
            do="stop",
            run=run_id,
            events=[event_row(event)],
            status=status_after(event),
            at=event.at,
            left_state=leaves_state(event),
            heard=heard,
            release=release,
        )
        if summary:
            change.update({"label": summary.label, "summary": summary.dump()})
        result = await self._batches.commit(self._pieces.packed_or_staged(change, [event], self._hold), check)
        if not result:
            return None
        return Stopped(result["last"], result.get("due"))

    async def post(self, run_id: str, decide: Callable[[list[ev.Event]], Posted | None]) -> None:
        while True:  # Until no event that bears on the decision has come in between.
            events = [event for _, event in await self.read(run_id)]
            event = decide(events)
            if event is None:
                return
            change = Post(do="post", run=run_id, events=[event_row(event)], at=event.at, seen=len(events))
            if await self._batches.commit_for_caller(self._pieces.packed(change, [event])):
                return
