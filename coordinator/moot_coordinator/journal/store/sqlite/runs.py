"""`Runs` in SQLite. Each process keeps its own count of runs a minute."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.audit import entries_of
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store.audit import KEEP_ENTRY
from moot_coordinator.journal.store.events import Events, leaves_state
from moot_coordinator.journal.store.query import searchable
from moot_coordinator.journal.store.runs import DELETE_EXPIRED, DELETE_RUN, PRUNABLE, Gate, Runs, ThreadBusy
from moot_coordinator.journal.store.sqlite.owners import SqliteOwners
from moot_coordinator.journal.store.sqlite.pieces import delete_unused_pieces
from moot_coordinator.journal.store.sqlite.tables import insert_event, read_events, read_head
from moot_core import Failure
from moot_core.errors import StoreError
from moot_core.storage.sqlite import Sqlite

_WORKING = """SELECT count(*) FROM runs INDEXED BY runs_due
    WHERE due IS NOT NULL AND status = 'working' AND user = coalesce(?, user)"""


class _Bucket(NamedTuple):
    """A token bucket that holds a minute's runs."""

    tokens: float
    at: float


class SqliteRuns(Runs):
    def __init__(self, database: Sqlite, events: Events, owners: SqliteOwners) -> None:
        super().__init__(database)
        self._database = database
        self._events = events
        self._owners = owners
        self._buckets: dict[str | None, _Bucket] = {}

    async def create(self, run_id: str, started: ev.Started, gates: Sequence[Gate], *, own: bool) -> bool:
        owner = await self._database.enlist() if own else None
        body = ev.dump(started)

        def change(db: sqlite3.Connection) -> str | None:
            if _exists(db, run_id):
                return None
            self._pass_gates(db, gates)
            head = read_head(db, started.thread, started.owner)
            if head and head.status == "input_required":
                raise ThreadBusy(head.run_id)
            status = "queued" if head else "working"
            _insert_run(db, run_id, started, status, started.at, is_due=not head, owner=owner)
            insert_event(db, run_id, started, body)
            return status

        status = await self._database.transaction(change)
        if status is None:
            await self._database.sync()
            return False
        with self._owners.withholding(run_id):
            await self._sync_or_fail(run_id)
        return status == "working"

    async def _sync_or_fail(self, run_id: str) -> None:
        """A caller who is refused will ask again, so this run must not go ahead as well."""
        try:
            await self._database.sync()
        except StoreError as error:
            end = ev.Ended(status="failed", failure=Failure("store_failed", str(error)))
            with suppress(StoreError):
                await self._events.stop(run_id, end, 0, lambda: None, release=True)
            raise

    def _pass_gates(self, db: sqlite3.Connection, gates: Sequence[Gate]) -> None:
        """Takes a token from every gate's bucket, or from none."""
        now = time.monotonic()
        buckets = {}
        for gate in gates:
            ((working,),) = db.execute(_WORKING, (gate.user,))
            if working >= gate.runs:
                raise gate.refusal("runs")
            rate = gate.runs_per_minute
            bucket = self._buckets.get(gate.user, _Bucket(rate, now))
            tokens = min(rate, bucket.tokens + (now - bucket.at) * rate / 60)
            if tokens < 1:
                raise gate.refusal("runs_per_minute")
            buckets[gate.user] = _Bucket(tokens - 1, now)
        self._buckets |= buckets

    async def load(self, run: RunState, events: Sequence[ev.Event]) -> bool:
        def change(db: sqlite3.Connection) -> bool:
            if _exists(db, run.run_id):
                return False
            is_queued = run.is_working and read_head(db, run.started.thread, run.started.owner) is not None
            can_move = run.is_working and (run.canceling or not is_queued)
            status = "queued" if is_queued else run.status
            is_due = run.has_outbox or can_move
            _insert_run(db, run.run_id, run.started, status, run.updated, is_due=is_due, ended=run.ended)
            for event in events:
                insert_event(db, run.run_id, event, ev.dump(event))
            return True

        is_new = await self._database.transaction(change)
        await self._database.sync()
        return is_new

    async def prune(self, before: float) -> int:
        total = 0
        while True:  # In batches, so that other writers get their turn.
            count = await self._database.transaction(lambda db: _prune_batch(db, before))
            if not count:
                break
            total += count
        self._database.shrink()
        return total


def _exists(db: sqlite3.Connection, run_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM runs WHERE id = ?", (run_id,)).fetchall())


def _insert_run(
    db: sqlite3.Connection,
    run_id: str,
    started: ev.Started,
    status: str,
    updated: float,
    *,
    is_due: bool,
    owner: str | None = None,
    ended: ev.Ended | None = None,
) -> None:
    due = 0 if is_due else None
    search_text = searchable(run_id, started.request.text)
    row = (run_id, started.owner, started.thread, status, updated, owner, due, leaves_state(ended), search_text)
    db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _prune_batch(db: sqlite3.Connection, before: float) -> int:
    run_ids = [run_id for (run_id,) in db.execute(PRUNABLE, {"before": before})]
    threads: set[tuple[str, str]] = set()
    for run_id in run_ids:
        threads.update(db.execute("SELECT thread, user FROM runs WHERE id = ?", (run_id,)))
        entries = entries_of(run_id, read_events(db, run_id))
        db.executemany(KEEP_ENTRY, (entry._asdict() for entry in entries))
    # A last row that belongs to no run keeps ids rising, which `SqliteOwners.changes` relies on.
    last = db.execute("INSERT INTO events (run, type, body) VALUES ('', 'pruned', '')").lastrowid
    db.execute("DELETE FROM events WHERE run = '' AND id < ?", (last,))
    for statement in DELETE_RUN:
        db.executemany(statement, ({"run": run_id} for run_id in run_ids))
    delete_unused_pieces(db, threads)
    for statement in DELETE_EXPIRED:
        db.execute(statement, {"now": time.time()})
    return len(run_ids)
