"""DBOS as a cluster's queue: it hands out the runs that are due, and those of a coordinator that has died.

The runs that became due in one commit share one workflow, which lasts until each has ended or waits for a person.
It has no DBOS steps: the journal already holds all that a replay needs, and carries cancels to the owner.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from contextvars import Context
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer

from moot_coordinator.journal.store.postgres.cluster import Cluster
from moot_coordinator.journal.store.postgres.queue_tables import dbos_url
from moot_core.background import Background
from moot_core.storage.postgres import Postgres
from moot_core.storage.postgres_pool import TCP_OPTIONS

log = logging.getLogger(__name__)

# format_1.sql enqueues under these names. The version never changes, so any release takes up another's runs.
_APPLICATION, _VERSION, _QUEUE, _WORKFLOW = "moot", "1", "runs", "carry"
_POLL_SECONDS = 0.5
# A look at the queue costs more than a run, so under load one look takes many.
_WAKE_SECONDS = 0.02
_PAGE = 500
_BEGIN_CHORE = """INSERT INTO chores VALUES (:name, now()) ON CONFLICT (name)
    DO UPDATE SET begun = now() WHERE chores.begun < now() - make_interval(secs => :seconds) RETURNING name"""
_ABSENT = """SELECT DISTINCT executor_id FROM dbos.workflow_status
    WHERE status = 'PENDING' AND name = :workflow AND executor_id NOT IN (SELECT process FROM owners)"""


@asynccontextmanager
async def serve_queue(cluster: Cluster, carry: Callable[[str], Coroutine[Any, Any, None]]) -> AsyncIterator[None]:
    """`carry` is given each run that comes to this process. It takes the run as far as it goes, or requeues it."""
    loop = asyncio.get_running_loop()
    background = Background()
    due = asyncio.Event()

    async def carry_all(run_ids: list[str]) -> None:
        await asyncio.gather(*(background.start(carry(run_id)) for run_id in run_ids))

    async def workflow(run_ids: list[str]) -> None:
        # DBOS has a loop of its own. The new context keeps its state out of the runs.
        await asyncio.wrap_future(Context().run(asyncio.run_coroutine_threadsafe, carry_all(run_ids), loop))

    async def wake_for_ever() -> None:
        while await due.wait():
            due.clear()
            DBOS.wake_queue(_QUEUE)
            await asyncio.sleep(_WAKE_SECONDS)

    await cluster.database.enlist()
    DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)(workflow)
    try:
        await asyncio.to_thread(_launch, cluster.database)
        cluster.batches.on_due = due.set
        background.start(wake_for_ever())
        background.start(_do_chores(cluster.database))
        yield
    finally:
        await asyncio.to_thread(DBOS.destroy, destroy_registry=True)
        await background.close()


def _launch(database: Postgres) -> None:
    DBOS(
        config={
            "name": _APPLICATION,
            "application_version": _VERSION,
            "executor_id": database.process,
            "system_database_url": dbos_url(database.url),
            "serializer": DBOSPortableJSONSerializer(),
            "db_engine_kwargs": {"connect_args": TCP_OPTIONS},
            "sys_db_pool_size": 6,
            "sys_db_idle_transaction_timeout_sec": 5,
            "max_executor_threads": 4,
            "log_level": "DEBUG" if log.isEnabledFor(logging.DEBUG) else "CRITICAL",
        }
    )
    DBOS.launch()
    DBOS.register_queue(_QUEUE, polling_interval_sec=_POLL_SECONDS)


async def _do_chores(database: Postgres) -> None:
    """Each is done by whichever coordinator comes to it first. Two at once would do no harm."""
    while True:
        try:
            await _do_due_chores(database)
        except Exception as error:  # DBOS raises SQLAlchemy's errors while the database is away.
            log.debug("A chore will be tried again: %r", error)
        await asyncio.sleep(1)


async def _do_due_chores(database: Postgres) -> None:
    if not await _begin_chore(database, "recover", every_seconds=0.9):
        return
    rows = await database.read(_ABSENT, {"workflow": _WORKFLOW})
    if rows:
        await asyncio.to_thread(DBOS.recover_workflows, [process for (process,) in rows])
    if await _begin_chore(database, "forget", every_seconds=10):
        await asyncio.to_thread(_forget_finished)


async def _begin_chore(database: Postgres, name: str, every_seconds: float) -> bool:
    """False if some coordinator has begun it too lately for it to be due."""
    return bool(await database.read(_BEGIN_CHORE, {"name": name, "seconds": every_seconds}))


def _forget_finished() -> None:
    while True:
        page = DBOS.list_workflows(name=_WORKFLOW, status="SUCCESS", limit=_PAGE, load_input=False, load_output=False)
        if page:
            DBOS.delete_workflows([workflow.workflow_id for workflow in page])
        if len(page) < _PAGE:
            return
