"""Progress and chunks pass between two coordinators on one SQLite file. tests/deploy/cluster has PostgreSQL."""

import asyncio
import sqlite3
from contextlib import aclosing, closing

import pytest

from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.team_client import Request, result_of
from tests.support.processes import PATIENCE, soon


def execute(paths, statement):
    with closing(sqlite3.connect(paths.store)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
async def pair(tmp_path):
    """The store's paths, two coordinators, and the event that lets their agent go on."""
    go = asyncio.Event()

    async def write(job):
        job.progress("Reading")
        yield "la "
        await go.wait()
        for _ in range(200):
            yield "la "
        job.progress("Done")

    spec = TeamSpec.model_validate({"agents": {"w": write}, "flows": {"main": {"sequence": ["w", "w"]}}})
    paths = TeamPaths.of(None, tmp_path)
    async with assembled(spec, paths) as owner, assembled(spec, paths) as other:
        yield paths, owner.coordinator, other.coordinator, go


@pytest.mark.parametrize("is_elsewhere", [True, False])
async def test_a_watcher_gets_each_calls_words_between_its_start_and_its_reply(pair, is_elsewhere):
    paths, owner, other, go = pair
    run_id = await owner.start(Request("Sing"))
    async with aclosing(owner.watch(run_id)) as events:
        while (await anext(events)).type != "chunk":
            pass

    heard = []
    async with asyncio.timeout(PATIENCE):
        async for event in (other if is_elsewhere else owner).watch(run_id):
            if event.type == "chunk" and not go.is_set():
                assert len(execute(paths, "SELECT * FROM mailboxes")) == is_elsewhere
                go.set()
            heard.append(event.text if event.type == "chunk" else f"<{event}>")

    call = f"<w is working><w: Reading>{'la ' * 201}<w: Done><w replied>"
    assert "".join(heard[1:-1]) == call * 2
    await soon(lambda: not execute(paths, "SELECT id FROM mailboxes UNION ALL SELECT mailbox FROM parcels"))


async def test_pruning_clears_what_a_dead_watcher_left(pair):
    paths, owner, _, go = pair
    run_id = await owner.start(Request("Sing"))
    await asyncio.to_thread(execute, paths, f"INSERT INTO mailboxes VALUES ('dead', '{run_id}', 0)")
    await soon(lambda: execute(paths, "SELECT * FROM parcels"))
    go.set()
    assert (await result_of(owner.watch(run_id))).status == "completed"
    await owner.prune(0)
    assert not execute(paths, "SELECT id FROM mailboxes UNION ALL SELECT mailbox FROM parcels")
