"""A coordinator keeps the runs that it starts, and the queue has only those that it cannot."""

import asyncio
import itertools

import psycopg
import pytest

from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.journal.store.postgres.changes import Count
from moot_coordinator.team_client import Request, result_of
from moot_core.errors import StoreError, Unavailable
from tests.deploy.cluster.coordinators import Cluster
from tests.support.postgres import lock_waiters, sql
from tests.support.processes import soon

pytestmark = pytest.mark.slow


@pytest.fixture
async def serving(postgres, worker, tmp_path, monkeypatch):
    store = postgres.database()
    monkeypatch.setenv("MOOT_STORE", store)
    spec = TeamSpec.model_validate({"agents": {"w": worker.url}, "flows": {"main": "w"}})
    async with assembled(spec, TeamPaths.of(None, tmp_path), serving_at="http://127.0.0.1") as assembly:
        yield assembly.coordinator, store


def workflows(store):
    return sql(store, "SELECT count(*) FROM dbos.workflow_status")[0][0]


async def test_only_a_run_that_finds_no_room_is_queued(serving, worker, monkeypatch):
    coordinator, store = serving
    monkeypatch.setattr("moot_coordinator.engine.scheduler.cluster._ROOM", 1)
    kept = await coordinator.start(Request("hold a"))
    assert workflows(store) == 0
    queued = await coordinator.start(Request("hold b"))
    assert workflows(store) == 1
    worker.release()
    runs = [await result_of(coordinator.watch(run_id)) for run_id in (kept, queued)]
    assert [run.answer for run in runs] == ["did hold a", "did hold b"]


async def test_a_run_that_is_stored_after_its_caller_gave_up_is_carried(serving, worker, monkeypatch):
    coordinator, store = serving
    monkeypatch.setattr("moot_coordinator.journal.store.postgres.batches.PATIENCE_SECONDS", 2)
    with psycopg.connect(store) as blocker:
        await asyncio.to_thread(blocker.execute, "LOCK TABLE moot.events IN SHARE MODE")
        with pytest.raises(Unavailable):
            await coordinator.start(Request("late"))
    await soon(lambda: sql(store, "SELECT status FROM moot.runs") == [("completed",)])
    assert worker.started == ["late"]


async def test_a_request_that_comes_to_two_coordinators_at_once_is_one_run(serving, worker, tmp_path):
    coordinator, store = serving
    spec = TeamSpec.model_validate({"agents": {"w": worker.url}, "flows": {"main": "w"}})
    async with assembled(spec, TeamPaths.of(None, tmp_path)) as other:
        with psycopg.connect(store) as blocker:
            await asyncio.to_thread(blocker.execute, "LOCK TABLE moot.events IN SHARE MODE")
            starts = asyncio.gather(*(each.start(Request("a", id="same")) for each in (coordinator, other.coordinator)))
            await soon(lambda: lock_waiters(store) >= 2)
        (run_id,) = set(await starts)
        assert (await result_of(coordinator.watch(run_id))).answer == "did a"
    assert worker.started == ["a"]


def refuse_after_next_commit(coordinator, monkeypatch, refusals):
    """The commit is made, but its reply is lost, and the server refuses that many of the calls that follow."""
    database = coordinator.store.cluster.database
    read = database.read
    calls = itertools.count()

    async def refusing(query, values, **options):
        if "commit(" not in query:
            return await read(query, values, **options)
        number = next(calls)
        if number >= refusals:
            return await read(query, values, **options)
        if number == 0:
            await read(query, values, **options)
        raise StoreError("The database refused.")

    monkeypatch.setattr(database, "read", refusing)


@pytest.mark.parametrize(("refusals", "told"), [(1, str), (2, StoreError)])
async def test_runs_are_carried_though_their_commit_s_reply_is_a_refusal(serving, worker, monkeypatch, refusals, told):
    coordinator, store = serving
    refuse_after_next_commit(coordinator, monkeypatch, refusals)
    starts = await asyncio.gather(*(coordinator.start(Request(text)) for text in "ab"), return_exceptions=True)
    await soon(lambda: sql(store, "SELECT status FROM moot.runs") == [("completed",)] * 2)
    assert sorted(worker.started) == ["a", "b"]
    assert [type(each) for each in starts] == [told] * 2


async def test_a_batch_is_made_once_though_its_reply_is_a_refusal(serving, monkeypatch):
    coordinator, store = serving
    refuse_after_next_commit(coordinator, monkeypatch, 1)
    count = Count(do="count", key="k", locks=["k"], expires=None, calls=1, tokens=0, cost=0)
    await asyncio.gather(*(coordinator.store.cluster.batches.commit(count) for _ in range(2)))
    assert sql(store, "SELECT calls FROM moot.counters") == [(2,)]


async def test_only_the_change_at_fault_is_refused(serving):
    coordinator, store = serving
    sql(store, "ALTER TABLE moot.runs ADD CHECK (thread != 'bad')")
    requests = [Request("a", thread="bad"), Request("b")]
    refusal, run_id = await asyncio.gather(*map(coordinator.start, requests), return_exceptions=True)
    assert isinstance(refusal, StoreError)
    assert (await result_of(coordinator.watch(run_id))).answer == "did b"


async def test_a_run_that_is_added_as_a_drain_starts_goes_to_another_coordinator(serving, worker, moot):
    coordinator, store = serving
    with psycopg.connect(store) as blocker:
        await asyncio.to_thread(blocker.execute, "LOCK TABLE moot.events IN SHARE MODE")
        starting = asyncio.create_task(coordinator.start(Request("a")))
        await soon(lambda: lock_waiters(store))
        await coordinator.drain(0)
    await starting
    await asyncio.to_thread(Cluster(moot, store, agents={"w": worker.url}).add)
    await soon(lambda: sql(store, "SELECT status FROM moot.runs") == [("completed",)])
    assert worker.started == ["a"]
