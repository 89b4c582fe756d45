"""`Events` in SQLite."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.pieces import WantedFiles
from moot_coordinator.journal.store.events import IS_POSTED, Events, Posted, Stopped, Stored, leaves_state, status_after
from moot_coordinator.journal.store.sqlite.pieces import row_for
from moot_coordinator.journal.store.sqlite.tables import insert_event, insert_row, read_events, read_head
from moot_coordinator.journal.store.summaries import KEEP_SUMMARY, summary_row
from moot_coordinator.journal.summary import RunSummary
from moot_core.errors import StoreError
from moot_core.storage.sqlite import Sqlite

_THREAD_AND_POSTS = f"""SELECT thread, user, (SELECT count(*) FROM events WHERE run = runs.id AND {IS_POSTED})
    FROM runs WHERE id = ?"""
_STOP = "UPDATE runs SET status = ?, updated = ?, left_state = ? WHERE id = ?"
_STOP_AND_RELEASE = "UPDATE runs SET status = ?, updated = ?, left_state = ?, owner = NULL, due = NULL WHERE id = ?"
_MAKE_DUE = "UPDATE runs SET status = iif(status = 'queued', status, 'working'), updated = ?, due = 0 WHERE id = ?"


class SqliteEvents(Events):
    def __init__(self, database: Sqlite) -> None:
        super().__init__(database)
        self._database = database

    def append(
        self, run_id: str, events: Sequence[ev.Event], check: Callable[[], None], urgent: bool
    ) -> asyncio.Future[list[int]]:
        rows = [(event, ev.dump_or_outline(event)) for event in events]

        def change(db: sqlite3.Connection) -> list[int]:
            check()
            return [self._insert(db, run_id, event, body) for event, body in rows]

        return self._database.transaction(change, urgent=urgent)

    async def stop(
        self,
        run_id: str,
        event: ev.Parked | ev.Ended,
        heard: int,
        check: Callable[[], None],
        release: bool,
        summary: RunSummary | None = None,
    ) -> Stopped | None:
        body = ev.dump_or_outline(event)
        update = _STOP_AND_RELEASE if release else _STOP

        def change(db: sqlite3.Connection) -> Stopped | None:
            check()
            thread, user, posts = db.execute(_THREAD_AND_POSTS, (run_id,)).fetchone()
            if posts > heard:
                return None
            db.execute(update, (status_after(event), event.at, leaves_state(event), run_id))
            if summary:
                db.execute(KEEP_SUMMARY, summary_row(summary))
            next_run = _start_next(db, thread, user)
            return Stopped(self._insert(db, run_id, event, body), next_run)

        stopped = await self._database.transaction(change)
        if stopped:
            await self._database.sync()
        return stopped

    def _insert(self, db: sqlite3.Connection, run_id: str, event: ev.Event, body: str | ev.Outline) -> int:
        row = row_for(db, run_id, event, body)
        if isinstance(body, ev.Outline):
            self._hold(row, event)
        return insert_row(db, run_id, event, row)

    async def post(self, run_id: str, decide: Callable[[list[ev.Event]], Posted | None]) -> None:
        def change(db: sqlite3.Connection) -> None:
            event = decide(read_events(db, run_id))
            if event:
                insert_event(db, run_id, event, ev.dump(event))
                db.execute(_MAKE_DUE, (event.at, run_id))

        await self._database.transaction(change)
        await self._database.sync()

    async def read(self, run_id: str, after: int = 0) -> list[Stored]:
        stored = await super().read(run_id, after)
        await self._sync_stops(event for _, event in stored)
        return stored

    async def read_many(self, run_ids: Sequence[str], *, files: WantedFiles = True) -> dict[str, list[ev.Event]]:
        journals = await super().read_many(run_ids, files=files)
        await self._sync_stops(event for events in journals.values() for event in events)
        return journals

    async def _sync_stops(self, events: Iterable[ev.Event]) -> None:
        """A reader can see a stop that its writer has yet to sync. On a failing disk, runs can still be read."""
        if any(isinstance(event, ev.Parked | ev.Ended) for event in events):
            with suppress(StoreError):
                await self._database.sync()


def _start_next(db: sqlite3.Connection, thread: str, user: str) -> str | None:
    head = read_head(db, thread, user)
    if head is None or head.status != "queued":
        return None
    db.execute("UPDATE runs SET status = 'working', due = 0 WHERE id = ?", (head.run_id,))
    return head.run_id
