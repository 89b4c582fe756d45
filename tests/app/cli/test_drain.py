"""SIGTERM: no new work, and what is under way ends or is left for the next process."""

import asyncio
import json
from urllib.parse import urlsplit

import httpx
import pytest

from moot import Refusal, Team
from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.team_client import Request
from tests.deploy.cluster.coordinators import outcome, start
from tests.support.processes import soon
from tests.support.served import served

pytestmark = pytest.mark.slow

SLOW = """
import asyncio

async def slow(job):
    with (job.workspace / "begun").open("a") as begun:
        print(job.text, file=begun)
    while not (job.workspace / "go").exists():
        await asyncio.sleep(0.01)
    return "slowly"
"""


def health(server):
    """The status on which both probes agree."""
    (status,) = {httpx.get(server.url + path, trust_env=False).status_code for path in ("/healthz", "/readyz")}
    return status


async def stopping(process):
    process.terminate()
    await asyncio.to_thread(process.says, "Stopping")


async def begun(moot):
    await soon((moot.folder / "begun").exists)


async def test_a_run_under_way_ends_and_is_delivered_while_new_ones_are_refused(moot, either_store, monkeypatch):
    moot.write("local.py", SLOW)
    moot.write("moot.yaml", "agents: {slow: {python: 'local:slow'}}\nflows: {main: {sequence: [slow, slow]}}")
    server = moot.serve("up", "--drain", 600)
    caller = moot.start("ask", "first", "--server", server.url)
    await begun(moot)
    await stopping(server)
    assert health(server) == 503
    with pytest.raises(Refusal, match="is stopping"):
        await start(server, "second")
    with monkeypatch.context() as elsewhere:
        elsewhere.delenv("MOOT_STORE", raising=False)
        async with Team({"inner": server.url}) as outer:
            assert (await outer.ask("third")).error.code == "unreachable"
    moot.write("go", "")
    assert (caller.stdout.read(), caller.wait(), server.wait()) == ("slowly\n", 0, 0)
    assert [(run["request"], run["status"]) for run in moot.json("runs")] == [("first", "completed")]


@pytest.mark.parametrize(("drain", "signals"), [(0.1, 1), (600, 2)])
@pytest.mark.sample("sqlite-600-*", "postgres-0.1-*")
async def test_a_run_that_does_not_end_in_time_is_taken_up_and_its_call_is_not_repeated(
    moot, worker, either_store, drain, signals
):
    moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    first = moot.serve("up", "--drain", drain)
    run_ids = [await start(first, text, thread="t") for text in ("hold", "queued")]
    await soon(lambda: worker.started)
    await stopping(first)
    if signals == 2:
        first.terminate()
    assert (first.wait(), "Traceback" in first.log) == (0, False)
    second = moot.serve("up")
    worker.release()
    assert [(await outcome(second, run_id)).answer for run_id in run_ids] == ["did hold", "did queued"]
    assert (worker.started, worker.canceled) == (["hold", "queued"], [])


async def test_a_run_that_is_being_stored_as_a_drain_starts_is_carried_to_its_end(worker, tmp_path):
    spec = TeamSpec.model_validate({"agents": {"w": worker.url}, "flows": {"main": "w"}})
    async with assembled(spec, TeamPaths.of(None, tmp_path), serving_at="http://127.0.0.1") as assembly:
        coordinator = assembly.coordinator
        first = await coordinator.start(Request("hold"))
        starting = asyncio.create_task(coordinator.start(Request("late")))
        await asyncio.sleep(0)
        draining = asyncio.create_task(coordinator.drain(600))
        await asyncio.sleep(0)
        assert coordinator.is_draining and not starting.done()
        late = await starting
        worker.release()
        assert await draining == 0
        assert [(await coordinator.get(run_id)).answer for run_id in (first, late)] == ["did hold", "did late"]


async def test_an_agent_finishes_its_task_while_new_ones_go_to_its_replica(moot):
    moot.write("local.py", SLOW)
    agent = moot.serve("agent", "local:slow", "--drain", 600)
    with served(lambda job: "the replica") as replica:
        async with Team({"it": agent.url, "either": {"url": [agent.url, replica]}}) as team:
            first = asyncio.create_task(team.ask("first", to="it"))
            await begun(moot)
            await stopping(agent)
            assert health(agent) == 503
            assert [(await team.ask("later", to="either")).answer for _ in range(2)] == ["the replica"] * 2
            moot.write("go", "")
            assert (await first).answer == "slowly"
    assert (agent.wait(), (moot.folder / "begun").read_text()) == (0, "first\n")


async def test_a_registered_agent_leaves_first_and_still_finishes_its_task(moot, monkeypatch):
    monkeypatch.setenv("MOOT_REGISTER_TOKEN", "the-secret-of-joining")
    moot.write("local.py", SLOW)
    server = moot.serve("up")
    agent = moot.serve("agent", "local:slow", "--drain", 600, "--register", server.url)
    agent.says("Registered")
    run_id = await start(server, "first", "slow")
    await begun(moot)
    await stopping(agent)
    assert "has left" in server.log
    moot.write("go", "")
    assert ((await outcome(server, run_id)).answer, agent.wait()) == ("slowly", 0)


@pytest.mark.parametrize("idempotent", [False, True])
async def test_a_task_that_does_not_end_in_time_runs_again_only_if_the_agent_is_idempotent(moot, idempotent):
    moot.write("local.py", SLOW)
    moot.write("moot.yaml", json.dumps({"agents": {"slow": {"python": "local:slow", "idempotent": idempotent}}}))
    agent = moot.serve("agent", "slow", "--drain", 0.1)
    async with Team({"it": agent.url}) as team:
        asking = asyncio.create_task(team.ask("first"))
        await begun(moot)
        await stopping(agent)
        assert (agent.wait(), "cut short" in agent.log) == (0, True)
        moot.write("go", "")
        moot.serve("agent", "slow", port=urlsplit(agent.url).port)
        run = await asking
    assert (run.answer or run.error.code) == ("slowly" if idempotent else "interrupted")
    assert (moot.folder / "begun").read_text() == "first\n" * (1 + idempotent)
