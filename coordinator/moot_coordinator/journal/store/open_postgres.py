"""Putting the store together on PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.resources import files

from moot_coordinator.journal.store.lessons import LESSON_TABLES
from moot_coordinator.journal.store.mailboxes import UNLOGGED_MAILBOX_TABLES
from moot_coordinator.journal.store.postgres.batches import Batches
from moot_coordinator.journal.store.postgres.cluster import Cluster
from moot_coordinator.journal.store.postgres.counters import PostgresCounters
from moot_coordinator.journal.store.postgres.events import PostgresEvents
from moot_coordinator.journal.store.postgres.owners import PostgresOwners
from moot_coordinator.journal.store.postgres.pieces import PostgresPieces
from moot_coordinator.journal.store.postgres.queue_tables import create_queue
from moot_coordinator.journal.store.postgres.runs import PostgresRuns
from moot_coordinator.journal.store.postgres.tickets import Tickets
from moot_coordinator.journal.store.run_store import RunStore
from moot_core.background import Background
from moot_core.storage.location import Shared
from moot_core.storage.postgres import Postgres
from moot_core.storage.schema import Schema

_FORMAT_1 = (files(__package__) / "postgres" / "format_1.sql").read_text("utf-8")
_SUMMARIES = (files(__package__) / "postgres" / "summaries.sql").read_text("utf-8")
_KEEPING = (files(__package__) / "postgres" / "keeping.sql").read_text("utf-8")
_ADMISSION = (files(__package__) / "postgres" / "admission.sql").read_text("utf-8")
_WAITERS = (files(__package__) / "postgres" / "waiters.sql").read_text("utf-8")
_PIECES = (files(__package__) / "postgres" / "pieces.sql").read_text("utf-8")
_RUN_LOCKS = (files(__package__) / "postgres" / "run_locks.sql").read_text("utf-8")
_MIGRATIONS = [
    [_FORMAT_1],
    LESSON_TABLES,
    UNLOGGED_MAILBOX_TABLES,
    [_SUMMARIES],
    [_KEEPING],
    [_ADMISSION, _WAITERS],
    [_PIECES, _RUN_LOCKS],
]
_SCHEMA = Schema("moot", 0, _MIGRATIONS)


@asynccontextmanager
async def open_postgres_store(url: str) -> AsyncIterator[RunStore]:
    database = Postgres(Shared(url, ""), _SCHEMA)
    await database.open()
    async with AsyncExitStack() as stack:
        stack.push_async_callback(database.close)
        ((secret, has_queue, has_pieces),) = await database.read(
            "SELECT secret, to_regproc('dbos.enqueue_workflow'), yes FROM secret, pieces_in_use", {}
        )
        if not has_queue:
            await asyncio.to_thread(create_queue, url)

        pieces = PostgresPieces(database, is_in_use=has_pieces)
        await pieces.try_to_begin()
        batches = Batches(database)
        tickets = Tickets(database, batches)
        background = Background()
        stack.push_async_callback(background.close)
        background.start(pieces.begin_when_possible())
        background.start(batches.send_for_ever())
        background.start(tickets.call_for_ever())

        events = PostgresEvents(database, batches, tickets, pieces)
        runs = PostgresRuns(database, batches, events, pieces)
        owners = PostgresOwners(database, batches)
        cluster = Cluster(database, batches, runs, owners, tickets)
        yield RunStore(database, secret, events, runs, owners, PostgresCounters(batches), cluster)
