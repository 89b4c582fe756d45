"""Real processes, really killed."""

import json
import resource
import secrets
import signal
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from moot import Team
from tests.support.processes import MOOT, eventually
from tests.support.served import served

pytestmark = pytest.mark.usefixtures("either_store")

LOCAL = """
    import time

    def work(job):
        with (job.workspace / "calls").open("a") as calls:
            print(job.text, file=calls)
        while not (job.workspace / "go").exists():
            time.sleep(0.01)
        return "done"
    """


@pytest.fixture
def team(moot, worker):
    steps = [{"call": "w", "input": "first"}, {"call": "w", "input": "hold"}, "w"]
    return moot.write("moot.yaml", json.dumps({"agents": {"w": worker.url}, "flows": {"main": {"sequence": steps}}}))


def in_mid_call(moot, worker):
    process = moot.start("ask", "x", "--json")
    run_id = process.says(r"Run (\S+) started")[1]
    eventually(lambda: "hold" in worker.started)
    return process, run_id


def test_resume_after_kill_9_repeats_nothing_even_if_the_flow_was_edited(moot, worker, team):
    process, run_id = in_mid_call(moot, worker)
    process.kill()
    moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    assert moot.json("show", run_id)["status"] == "working"
    worker.release()
    assert moot.json("resume", run_id)["answer"] == "did did hold"
    assert (worker.started, worker.canceled) == (["first", "hold", "did hold"], [])


@pytest.mark.slow
def test_moot_up_takes_a_run_only_once_its_owner_has_died(moot, worker, team):
    process, run_id = in_mid_call(moot, worker)
    server = moot.serve("up")
    watcher = moot.start("resume", run_id, "--json")
    watcher.says("w is working")
    process.kill()
    watcher.kill()
    worker.release()
    eventually(lambda: len(worker.started) == 3)
    assert moot.json("resume", run_id, "--server", server.url)["answer"] == "did did hold"
    assert worker.started == ["first", "hold", "did hold"]


@pytest.mark.parametrize("how", ["Ctrl-C", "another process", "after its owner died"])
@pytest.mark.quick_cases(1)
@pytest.mark.sample("sqlite-Ctrl-C", "*-another*", "postgres-after*")
def test_a_cancel_reaches_the_remote_task_and_no_later_step_starts(moot, worker, team, how):
    process, run_id = in_mid_call(moot, worker)
    if how == "Ctrl-C":
        process.send_signal(signal.SIGINT)
    else:
        if "died" in how:
            process.kill()
        assert moot.json("cancel", run_id)["status"] == "canceled"
    if "died" not in how:
        run = json.loads(process.stdout.read())
        assert (process.wait(), run["status"]) == (1, "canceled")
        assert [step["status"] for step in run["steps"]] == ["completed", "canceled"]
    eventually(lambda: worker.canceled)
    assert worker.started == ["first", "hold"]


@pytest.mark.parametrize("idempotent", [False, True])
@pytest.mark.slow
@pytest.mark.sample("sqlite-False", "postgres-True")
def test_work_that_died_with_its_agent_is_repeated_only_if_idempotent(moot, idempotent):
    moot.write("local.py", LOCAL)
    moot.write("moot.yaml", json.dumps({"agents": {"w": {"python": "local:work", "idempotent": idempotent}}}))
    process = moot.start("ask", "x")
    run_id = process.says(r"Run (\S+) started")[1]
    calls = moot.folder / "calls"
    eventually(lambda: calls.exists() and calls.read_text())
    for each in (process, *psutil.Process(process.pid).children(recursive=True)):
        each.kill()
    (elsewhere := moot.folder / "elsewhere").mkdir()
    resuming = moot.start("resume", run_id, "--team", "../moot.yaml", "--json", cwd=elsewhere)
    if idempotent:
        eventually(lambda: calls.read_text() == "x\nx\n")
        (moot.folder / "go").touch()
    run = json.loads(resuming.stdout.read())
    if idempotent:
        assert run["answer"] == "done"
    else:
        assert (run["error"]["code"], calls.read_text()) == ("interrupted", "x\n")


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
@pytest.mark.slow
def test_a_full_disk_fails_the_run_clearly_and_harms_no_earlier_run(moot, worker):
    path = moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    earlier = Team.load(path).ask_sync("small")

    def ask(room, text):
        """Python ignores SIGXFSZ, so a write past the limit fails as it does on a full disk."""
        limit = [resource.RLIMIT_FSIZE, (room, room)]
        code = f"import os, resource; resource.setrlimit(*{limit}); os.execv({MOOT!r}, ['moot', 'ask', '-', '--json'])"
        python = MOOT.removesuffix("moot") + "python"
        return subprocess.run([python, "-c", code], input=text, capture_output=True, text=True, cwd=moot.folder)

    refused = ask(200_000, secrets.token_hex(200_000))
    assert (refused.returncode, "cannot be written" in refused.stderr, len(worker.started)) == (1, True, 1)

    with served(lambda job: secrets.token_hex(1_000_000)) as url:
        moot.write("moot.yaml", f"agents: {{w: '{url}'}}")
        cut_short = ask(1_100_000, "Say a lot.")
    moot.write("moot.yaml", f"agents: {{w: '{worker.url}'}}")
    run = json.loads(cut_short.stdout)
    assert (cut_short.returncode, run["status"], run["error"]["code"]) == (1, "failed", "store_failed")
    assert "Free some disk space" in run["error"]["message"]
    assert moot.json("show", earlier.run_id)["answer"] == "did small"
    assert Team.load(path).ask_sync("again").answer == "did again"


@pytest.mark.slow
def test_a_run_queued_behind_one_whose_owner_died_carries_that_one_on_first(moot, worker, team):
    process, run_id = in_mid_call(moot, worker)
    second = moot.start("ask", "later", "--to", "w", "--thread", moot.json("show", run_id)["thread"])
    second.says(f"behind run {run_id}")
    process.kill()
    worker.release()
    assert second.stdout.read() == "did later\n"
    assert worker.started == ["first", "hold", "did hold", "later"]


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
@pytest.mark.slow
def test_a_task_whose_id_was_never_heard_is_canceled_by_its_message(moot, worker, team, tmp_path):
    store = {"MOOT_STORE": str(tmp_path / "runs.db")}
    process = moot.start("ask", "hold", "--to", "w", env=store)
    run_id = process.says(r"Run (\S+) started")[1]
    eventually(lambda: worker.started)
    process.kill()
    process.wait()
    with closing(sqlite3.connect(store["MOOT_STORE"])) as db, db:
        db.execute("DELETE FROM events WHERE type = 'accepted'")
    moot.run("cancel", run_id, env=store)
    eventually(lambda: worker.canceled)
