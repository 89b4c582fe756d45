"""Coordinators that die, pause or are replaced, and a database that crashes or is not ready."""

import asyncio
import signal
from contextlib import closing

import pytest

from tests.deploy.cluster.coordinators import Cluster, ask, outcome, start
from tests.support.postgres import Server, sql
from tests.support.processes import soon

pytestmark = pytest.mark.slow

STEPS = ["first {{ request }}", "hold {{ request }}", "last {{ request }}"]


def cluster_on(store, moot, worker):
    steps = [{"call": "w", "input": text} for text in STEPS]
    return Cluster(moot, store, agents={"w": worker.url}, flows={"main": {"sequence": steps}})


@pytest.fixture
def cluster(postgres, moot, worker):
    return cluster_on(postgres.database(), moot, worker)


async def in_mid_call(coordinator, worker):
    """Two runs that are waiting for the agent, and one that is queued in the thread of the first."""
    run_ids = [await start(coordinator, text, None, thread) for text, thread in ("a1", "b2", "c1")]
    await soon(lambda: {"hold a", "hold b"} <= set(worker.started))
    return run_ids


async def check_each_call_was_made_once(coordinator, run_ids, worker):
    runs = [await outcome(coordinator, run_id) for run_id in run_ids]
    assert [run.answer for run in runs] == [f"did last {text}" for text in "abc"]
    assert [len(run.steps) for run in runs] == [3, 3, 3]
    for texts in ("ac", "b"):
        calls = [call for call in worker.started if call[-1] in texts]
        assert calls == [f"{step.split()[0]} {text}" for text in texts for step in STEPS]
    assert not worker.canceled


async def test_the_others_take_up_the_runs_of_one_that_died_unasked(cluster, worker):
    (doomed,) = cluster.add()
    run_ids = await in_mid_call(doomed, worker)
    doomed.kill()
    others = cluster.add(2)
    worker.release()
    await soon(lambda: "last c" in worker.started)
    await check_each_call_was_made_once(others[0], run_ids, worker)


async def test_one_that_takes_up_a_run_keeps_to_the_users_in_its_own_file(postgres, moot, worker):
    store, tokens = postgres.database(), {name: f"secret-of-{name}" for name in ("fay", "flo")}
    steps = [{"call": "w", "input": STEPS[1]}, {"call": "payroll", "input": STEPS[2]}]
    agents = {"w": worker.url, "payroll": {"url": worker.url, "users": ["fay", "flo"]}}
    team = {"agents": agents, "flows": {"main": {"sequence": steps}}, "auth": {"tokens": tokens}}
    (old,) = Cluster(moot, store, **team).add(1, "--drain", "0.1")
    run_ids = {name: await start(old, name, token=token) for name, token in tokens.items()}
    await soon(lambda: len(worker.started) == 2)
    agents["payroll"]["users"] = ["flo"]
    (new,) = Cluster(moot, store, **team).add()
    old.terminate()
    old.wait()
    worker.release()
    fay, flo = [await outcome(new, run_ids[name], token) for name, token in tokens.items()]
    assert (fay.error.code, flo.answer) == ("unauthorized", "did last flo")
    assert "last fay" not in worker.started


async def test_one_that_was_paused_is_fenced_and_then_serves_again(cluster, worker):
    (paused,) = cluster.add()
    run_ids = await in_mid_call(paused, worker)
    paused.send_signal(signal.SIGSTOP)
    (other,) = cluster.add()
    worker.release()  # The replies wait in the paused one's sockets, and it acts on them as it wakes.
    await check_each_call_was_made_once(other, run_ids, worker)
    journal = sql(cluster.store, "SELECT * FROM moot.events ORDER BY run, id")

    paused.send_signal(signal.SIGCONT)
    paused.says("its work has gone to others")
    await check_each_call_was_made_once(paused, run_ids, worker)
    assert sql(cluster.store, "SELECT * FROM moot.events ORDER BY run, id") == journal
    other.kill()
    assert (await ask(paused, "d")).answer == "did last d"


async def test_a_rolling_upgrade_keeps_runs_going(cluster, worker):
    (old,) = cluster.add(1, "--drain", "0.1")
    run_ids = await in_mid_call(old, worker)
    for _ in range(2):
        (new,) = cluster.add(1, "--drain", "0.1")
        old.terminate()
        assert await asyncio.to_thread(old.wait) == 0
        old = new
    worker.release()
    await check_each_call_was_made_once(new, run_ids, worker)


async def test_a_crash_of_the_database_loses_nothing(moot, worker):
    with closing(Server()) as database:
        first, second = cluster_on(database.database(), moot, worker).add(2)
        run_ids = await in_mid_call(first, worker)
        database.crash()
        worker.release()
        during = asyncio.create_task(ask(second, "d"))
        await asyncio.to_thread(second.says, "Waiting for the PostgreSQL database")
        assert not [call for call in worker.started if call.startswith("last")]  # Nothing leaves before it is stored.
        await asyncio.to_thread(database.start)
        await check_each_call_was_made_once(second, run_ids, worker)
        assert (await during).answer == "did last d"


async def test_several_may_start_at_once_on_an_empty_database(postgres, moot, worker):
    worker.release()
    cluster = cluster_on(postgres.database(bare=True), moot, worker)
    runs = [await ask(coordinator, "x") for coordinator in cluster.add(3)]
    assert [run.answer for run in runs] == ["did last x"] * 3
    assert sql(cluster.store, "SELECT version FROM moot.format") == [(7,)]


def test_a_database_from_a_newer_release_is_refused_untouched(cluster, moot):
    moot.run("check", env={"MOOT_STORE": cluster.store})
    moot.run("runs", env={"MOOT_STORE": cluster.store})
    sql(cluster.store, "UPDATE moot.format SET version = 99")
    refused = moot.run("up", "--port", 0, code=1, env={"MOOT_STORE": cluster.store})
    assert "format 99, from a newer Moot" in refused.stderr
    assert "hunter2" not in refused.stderr
    assert sql(cluster.store, "SELECT version, (SELECT count(*) FROM moot.owners) FROM moot.format") == [(99, 0)]
