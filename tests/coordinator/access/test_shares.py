"""How much of an agent's `limit` one user may hold."""

import asyncio
import json

import pytest

from moot import Team
from moot_coordinator.engine import concurrency_limit
from tests.coordinator.access.clients import Api
from tests.support.processes import soon

pytestmark = pytest.mark.slow

TOKENS = {"ana": "secret-of-ana", "ben": "secret-of-ben"}


def write(moot, worker, limit, tokens):
    flows = {"main": "desk", "many": {"map": "desk", "over": str([f"hold {number}" for number in range(12)])}}
    team = {"agents": {"desk": {"url": worker.url, "limit": limit}}, "flows": flows}
    return moot.write("moot.yaml", json.dumps(team | ({"auth": {"tokens": tokens}} if tokens else {})))


async def test_a_flood_that_finds_an_agent_idle_leaves_room_for_others(moot, worker, either_store):
    write(moot, worker, 5, TOKENS)
    up = moot.serve("up")
    ana, ben = (Api(up.url, token) for token in TOKENS.values())
    flood = await ana.start("go", "many")
    await soon(lambda: len(worker.started) >= 2)
    assert (await ben.run("hi")).answer == "did hi"
    assert worker.started.index("hi") == 2
    worker.release()
    assert (await ana.outcome(flood)).status == "completed"
    assert len(worker.started) == len(set(worker.started)) == 13 and not worker.canceled


@pytest.mark.parametrize(
    ("tokens", "patience", "most"),
    [(None, 3600, 10), ({"ana": "secret-of-ana"}, 3600, 10), (TOKENS, 0.05, 9)],
    ids=["no auth", "one user", "after a wait"],
)
async def test_room_that_nobody_else_needs_is_used(moot, worker, either_store, monkeypatch, tokens, patience, most):
    monkeypatch.setattr(concurrency_limit, "PATIENCE_SECONDS", patience)
    async with Team.load(write(moot, worker, 10, tokens)) as team:
        flood = asyncio.create_task(team.ask("go", to="many"))
        await soon(lambda: len(worker.started) >= most)
        await asyncio.sleep(0.15)
        assert len(worker.started) == most
        worker.release()
        assert (await flood).status == "completed"
