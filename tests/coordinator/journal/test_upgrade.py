"""The first release and this one, at work on the same store."""

import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from moot.remote_team import connected
from moot_coordinator.team_client import Request
from tests.coordinator.journal.recording import FORMATS, team
from tests.coordinator.journal.test_formats import restore_sqlite
from tests.coordinator.journal.test_pieces import prose
from tests.deploy.cluster.coordinators import ask, outcome, start
from tests.support.postgres import lock_waiters, sql
from tests.support.processes import soon

pytestmark = pytest.mark.slow

FIRST_RELEASE = "6c5f4f1"
TEXT = prose(1, 20_000)
KILLED_AS_IT_MIGRATES = """
import os, sqlite3
from moot.cli import main

def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.set_trace_callback(lambda statement: "TRIGGER older_claims_run" in statement and os.kill(os.getpid(), 9))
    return db

sqlite3.connect = connect
main()
"""


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    """The environment in which `moot` is the first release."""
    folder, parts = tmp_path_factory.mktemp("release"), ["app", "agents", "coordinator", "protocol"]
    argv = ["git", "archive", FIRST_RELEASE, *parts]
    archive = subprocess.run(argv, cwd=Path(__file__).parents[3], capture_output=True)
    if archive.returncode:
        pytest.skip("This checkout lacks the first release's commit.")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    return {"PYTHONPATH": os.pathsep.join(str(folder / part) for part in parts)}


async def test_pieces_wait_for_an_older_process_s_runs_and_then_it_is_refused(moot, worker, older, monkeypatch):
    def pieces():
        with closing(sqlite3.connect(moot.folder / "runs.db")) as db:
            return db.execute("SELECT count(*) FROM pieces").fetchone()[0]

    monkeypatch.setenv("MOOT_STORE", str(moot.folder / "runs.db"))
    moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    old = moot.serve("up", env=older)
    held = await start(old, "hold")
    new = moot.serve("up")
    run = await ask(new, TEXT)
    assert (pieces(), (await outcome(old, run.run_id)).answer) == (0, f"did {TEXT}")

    worker.release()
    assert (await outcome(old, held)).answer == "did hold"
    run = await ask(new, TEXT)
    assert pieces()
    with pytest.raises(Exception, match="cannot use its store"):
        await start(old, "too late", thread=run.thread)
    old.says("a newer Moot has changed its format")
    assert worker.started == ["hold", TEXT, TEXT]


async def send_to_both_at_once(url, coordinators, request):
    """The run ids that they give."""

    async def send(coordinator):
        async with connected(coordinator.url, None) as server:
            return await server.start(request)

    with psycopg.connect(url) as blocker:
        blocker.execute("LOCK TABLE moot.events IN SHARE MODE")
        starts = asyncio.gather(*map(send, coordinators))
        await soon(lambda: lock_waiters(url) >= 2)
    return await starts


async def test_an_older_coordinator_shares_requests_and_delays_pieces_and_it_cannot_come_back(
    moot, worker, older, postgres, monkeypatch
):
    url = postgres.database()
    monkeypatch.setenv("MOOT_STORE", url)
    moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    old = moot.serve("up", env=older)
    held = await start(old, f"hold {TEXT}")
    await soon(lambda: worker.started)
    new = moot.serve("up")
    (run_id,) = set(await send_to_both_at_once(url, [old, new], Request("once", id="same")))
    assert (await outcome(new, run_id)).answer == "did once"
    run = await ask(new, TEXT)
    assert (await outcome(old, run.run_id)).answer == f"did {TEXT}"
    assert not sql(url, "SELECT FROM moot.pieces")

    old.send_signal(signal.SIGSTOP)
    sql(url, "DELETE FROM moot.owners WHERE id NOT LIKE '%-%'")  # As when its lease has run out.

    async def has_pieces():
        await ask(new, TEXT)
        return sql(url, "SELECT count(*) > 0 FROM moot.pieces")[0][0]

    while not await has_pieces():
        await asyncio.sleep(0.5)
    old.send_signal(signal.SIGCONT)
    worker.release()
    with pytest.raises(Exception, match="cannot use its store"):
        await start(old, "too late")
    old.says("a newer Moot has changed its format")
    assert (await outcome(new, held)).answer == f"did hold {TEXT}"
    assert (await ask(new, "next", thread=run.thread)).answer == "did next"
    assert worker.started.count(f"hold {TEXT}") == worker.started.count("once") == 1
    assert sql(url, "SELECT count(*) FROM moot.owners WHERE id NOT LIKE '%-%'") == [(0,)]


async def test_a_migration_that_is_killed_loses_nothing(moot, home, either_store, monkeypatch):
    monkeypatch.chdir(moot.folder)
    if either_store == "sqlite":
        restore_sqlite(FORMATS / "1", home, moot.folder)
        assert subprocess.run([sys.executable, "-c", KILLED_AS_IT_MIGRATES, "runs"]).returncode == -signal.SIGKILL
    else:
        url = os.environ["MOOT_STORE"]
        sql(url, (FORMATS / "1/postgres.sql").read_text("utf-8"))
        with psycopg.connect(url) as blocker:
            blocker.execute("LOCK TABLE moot.format IN SHARE MODE")  # A migration's last statement waits for this.
            migrating = moot.start("runs")
            await soon(
                lambda: sql(url, "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'moot.format'::regclass")
            )
            migrating.kill()
            migrating.wait()
        assert sql(url, "SELECT version FROM moot.format") == [(1,)]
    runs = moot.json("runs")
    assert [run["status"] for run in runs] == ["input_required", "failed", "completed"]
    async with team(mended=True) as shop:
        assert (await shop.answer(runs[0]["run_id"], TEXT)).answer == f"paid {TEXT} after 1, visit 3"
