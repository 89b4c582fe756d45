"""Real processes on a disk that keeps only what was synced, and whose syncs can fail or wait."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import httpx2
import pytest

from moot_core.storage.location import Shared
from moot_core.storage.postgres import Postgres
from moot_core.storage.schema import Schema
from moot_core.storage.sqlite import Sqlite
from tests.support.postgres import sql
from tests.support.processes import eventually

needs_preload = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")

PAY = """
    import time

    def pay(job):
        with (job.workspace / "payments").open("a") as payments:
            print(job.text, file=payments)
        while job.text == "hold":
            time.sleep(0.01)
        return "paid"
    """


class Disk:
    def __init__(self, folder, home):
        self.folder = folder
        self.home = home
        library = folder / "disk.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("disk.c")], check=True)
        self.env = {"LD_PRELOAD": str(library), "DISK": str(folder)}

    def lose_power(self, process):
        process.kill()
        process.wait()
        for path in [path for path in self.home.rglob("*.db*") if path.is_file()]:
            path.unlink()
            if (self.folder / path.name).exists():
                shutil.copy(self.folder / path.name, path)

    def synced(self):
        return [Path(line) for line in (self.folder / "log").read_text().splitlines()]


@pytest.fixture
def disk(tmp_path_factory, home):
    return Disk(tmp_path_factory.mktemp("disk"), home)


@pytest.fixture
def team(moot, worker, home, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", str(home / "new/runs.db"))
    monkeypatch.setenv("MOOT_TEAM", str(moot.folder / "moot.yaml"))
    moot.write("paying.py", PAY)
    flows = {
        "main": {"call": "w"},
        "reading": {"call": "reader"},
        "asking": {"sequence": [{"approve": "Go?"}, "reader"]},
    }
    agents = {"w": worker.url, "reader": {"url": worker.url, "idempotent": True}, "pay": {"python": "paying:pay"}}
    moot.write("moot.yaml", json.dumps({"agents": agents, "flows": flows}))


def send(server, text, *, wait):
    message = {"messageId": text, "role": "ROLE_USER", "parts": [{"text": text}]}
    params = {"message": message, "configuration": {"returnImmediately": not wait}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params}
    reply = httpx2.post(server.url, json=request, headers={"A2A-Version": "1.0"}, timeout=60, trust_env=False).json()
    return reply.get("error") or reply["result"]["task"]


def stored(path, query):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        return [value for (value,) in db.execute(query)]


@needs_preload
@pytest.mark.slow
@pytest.mark.usefixtures("team")
class TestPowerLoss:
    def test_a_message_that_has_left_is_on_record(self, moot, worker, disk, home):
        process = moot.start("ask", "hold", env=disk.env)
        eventually(lambda: worker.started)
        disk.lose_power(process)
        assert "sending" in stored(home / "new/runs.db", "SELECT type FROM events")
        assert {home, home / "new"} <= set(disk.synced())
        worker.release()
        (run,) = moot.json("runs")
        assert moot.json("resume", run["run_id"])["answer"] == "did hold"
        assert worker.started == ["hold"]

    def test_a_run_its_question_and_its_answer_each_outlast_their_acknowledgement(self, moot, worker, disk, home):
        def after_power_loss():
            disk.lose_power(server)
            return stored(home / "new/runs.db", "SELECT type FROM events")

        server = moot.serve("up", env=disk.env)
        moot.start("ask", "hold", "--to", "reading", "--server", server.url).says("started")
        assert "started" in after_power_loss()

        server = moot.serve("up", env=disk.env)
        asking = moot.start("ask", "hold on", "--to", "asking", "--json", "--server", server.url)
        run = json.loads(asking.stdout.read())
        assert "parked" in after_power_loss()

        server = moot.serve("up", env=disk.env)
        moot.start("answer", run["run_id"], "yes", "--server", server.url)
        eventually(lambda: "hold on" in worker.started)
        assert "answered" in after_power_loss()

    def test_a_result_that_was_told_stays(self, moot, disk):
        server = moot.serve("up", env=disk.env)
        task = send(server, "it", wait=True)
        disk.lose_power(server)
        assert moot.json("show", task["id"])["answer"] == "did it"

    @pytest.mark.parametrize(("text", "state"), [("hold", "FAILED"), ("quick", "COMPLETED")])
    def test_an_agent_does_not_repeat_work_nor_lose_its_reply(self, moot, disk, text, state):
        server = moot.serve("agent", "pay", env=disk.env)
        task = send(server, text, wait=text == "quick")
        payments = moot.folder / "payments"
        eventually(lambda: payments.exists() and payments.read_text())
        disk.lose_power(server)
        again = send(moot.serve("agent", "pay"), text, wait=False)
        assert (again["id"], again["status"]["state"]) == (task["id"], f"TASK_STATE_{state}")
        assert payments.read_text() == f"{text}\n"

    def test_a_run_that_cannot_be_synced_is_refused_and_never_goes_ahead(self, moot, worker, disk):
        server = moot.serve("up", env=disk.env)
        send(server, "first", wait=True)
        (fault := disk.folder / "fail-runs.db-wal").touch()
        assert "store" in send(server, "second", wait=True)["message"]
        fault.unlink()
        send(server, "third", wait=True)
        disk.lose_power(server)
        assert [run["status"] for run in moot.json("runs")] == ["completed", "failed", "completed"]
        assert worker.started == ["first", "third"]

    def test_an_agent_does_no_work_that_it_cannot_sync(self, moot, disk):
        server = moot.serve("agent", "pay", env=disk.env)
        send(server, "first", wait=True)
        (fault := disk.folder / "fail-pay.db-wal").touch()
        assert "store" in send(server, "second", wait=True)["message"]
        fault.unlink()
        assert send(server, "second", wait=True)["status"]["state"] == "TASK_STATE_FAILED"
        assert (moot.folder / "payments").read_text() == "first\n"

    def test_nobody_can_commit_during_a_checkpoint_and_the_server_still_answers(self, moot, disk, home):
        """That is what keeps SQLite's WAL-reset bug away."""
        server = moot.serve("up", env=disk.env)
        (hold := disk.folder / "hold-runs.db").touch()
        asking = moot.start("ask", "--server", server.url, "-")
        asking.stdin.write("xxx" + os.urandom(2_500_000).hex())  # Repeats would be stored once.
        asking.stdin.close()
        eventually((disk.folder / "held-runs.db").exists)
        with (
            closing(sqlite3.connect(home / "new/runs.db", timeout=0)) as db,
            pytest.raises(sqlite3.OperationalError, match="locked"),
        ):
            db.execute("BEGIN IMMEDIATE")
        assert httpx2.get(f"{server.url.rstrip('/')}/.well-known/agent-card.json", trust_env=False).is_success
        hold.unlink()
        assert asking.stdout.read().startswith("did xxx")


ONE_TABLE = Schema("test", 1, [["CREATE TABLE t (x)"]])


@asynccontextmanager
async def opened(database):
    await database.open()
    try:
        yield database
    finally:
        await database.close()


async def test_writers_that_come_together_share_a_sync_and_none_is_made_for_nothing(tmp_path, monkeypatch):
    syncs = []
    monkeypatch.setattr("moot_core.storage.wal._sync_file", syncs.append)

    async def write():
        await database.transaction(lambda db: db.execute("INSERT INTO t VALUES (1)"))
        await database.sync()

    async with opened(Sqlite(tmp_path / "a.db", ONE_TABLE)) as database:
        await asyncio.gather(*(write() for _ in range(100)))
        await database.sync()
        assert len(syncs) == 1
        with closing(sqlite3.connect(tmp_path / "a.db")) as other, other:
            other.execute("INSERT INTO t VALUES (2)")
        await database.sync()
        assert len(syncs) == 2


async def test_the_log_starts_over_under_several_writers_and_loses_nothing(tmp_path):
    async def fill():
        async with opened(Sqlite(tmp_path / "a.db", ONE_TABLE)) as database:
            for _ in range(150):
                await database.transaction(lambda db: db.execute("INSERT INTO t VALUES (randomblob(100000))"))
                await database.sync()
                sizes.append((tmp_path / "a.db-wal").stat().st_size)

    sizes = []
    await asyncio.gather(*(asyncio.to_thread(asyncio.run, fill()) for _ in range(3)))
    assert max(sizes) < 30_000_000  # Of 45 MB.
    assert stored(tmp_path / "a.db", "SELECT count(*) FROM t") == [450]
    assert stored(tmp_path / "a.db", "PRAGMA integrity_check") == ["ok"]


@pytest.mark.slow
@pytest.mark.parametrize(("theirs", "ours"), [("off", "on"), ("remote_apply", "remote_apply"), ("local", "local")])
async def test_postgresql_syncs_moots_commits_even_if_it_syncs_no_others(postgres, theirs, ours):
    url = postgres.database(bare=True)
    sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = {theirs}")
    async with opened(Postgres(Shared(url, ""), Schema("moot", 1, []))) as database:
        assert await database.read("SHOW synchronous_commit", {}) == [(ours,)]
