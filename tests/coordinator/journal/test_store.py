"""The store's format, and what stays in it."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from moot import Question, Team
from moot_core.errors import StoreError


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", str(tmp_path / "runs.db"))
    return tmp_path / "runs.db"


def execute(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


def test_a_store_from_a_newer_release_is_refused_untouched(moot, store):
    moot.run("runs")
    assert execute(store, "PRAGMA user_version") == [(5,)]
    execute(store, "PRAGMA user_version = 99")
    before = store.read_bytes()
    assert "format 99, from a newer Moot" in moot.run("runs", code=1).stderr
    assert store.read_bytes() == before


@pytest.mark.parametrize("kind", ["text", "database", "folder"])
async def test_a_file_that_is_not_a_store_is_refused_untouched(store, kind):
    if kind == "folder":
        store.mkdir()
    elif kind == "text":
        store.write_text("my notes\n" * 100)
    else:
        execute(store, "CREATE TABLE mine (x)")
    before = store.is_file() and store.read_bytes()
    with pytest.raises(StoreError, match=r"runs\.db"):
        async with Team():
            pass
    assert (store.is_file() and store.read_bytes()) == before


@pytest.mark.slow
def test_processes_that_start_together_share_one_new_store(moot, worker):
    moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    processes = [moot.start("ask", number, "--thread", "t") for number in range(4)]
    assert [process.stdout.read() for process in processes] == [f"did {number}\n" for number in range(4)]
    runs = moot.json("runs")[::-1]
    assert [run["request"] for run in runs] == worker.started


async def test_prune_keeps_threads_that_have_work_left(moot, home, monkeypatch):
    def agent(job):
        return Question("Well?") if job.text == "ask" and job.answer is None else f"{len(job.history)} before"

    monkeypatch.chdir(moot.folder)
    async with Team(agents={"a": agent}) as team:
        await team.ask("a private request")
        kept = await team.ask("x")
        waiting = await team.ask("ask", thread=kept.thread)
        assert (await asyncio.to_thread(moot.json, "prune")) == {"pruned": 0}
        assert (await asyncio.to_thread(moot.json, "prune", "--days", "0")) == {"pruned": 1}
        assert (await team.answer(waiting.run_id, "yes")).answer == "1 before"
    assert [run["run_id"] for run in moot.json("runs")] == [waiting.run_id, kept.run_id]
    (tasks,) = home.glob("**/agents/a.db")
    assert execute(tasks, "SELECT count(*) FROM tasks WHERE body LIKE '%a private request%'") == [(0,)]
