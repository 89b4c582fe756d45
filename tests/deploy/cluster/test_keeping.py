"""A coordinator keeps the runs that it starts, and the queue has only those that it cannot."""

import asyncio

import psycopg
import pytest

from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.team_client import Request, result_of
from moot_core.errors import Unavailable
from tests.support.postgres import sql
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
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    async with assembled(spec, TeamPaths.of(None, tmp_path)) as other:
        with psycopg.connect(store) as blocker:
            await asyncio.to_thread(blocker.execute, "LOCK TABLE moot.events IN SHARE MODE")
            starts = asyncio.gather(*(each.start(Request("a", id="same")) for each in (coordinator, other.coordinator)))
            await soon(lambda: sql(store, waiting)[0][0] >= 2)
        (run_id,) = set(await starts)
        assert (await result_of(coordinator.watch(run_id))).answer == "did a"
    assert worker.started == ["a"]
