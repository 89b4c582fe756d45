"""A local agent's call goes on when its coordinator has gone."""

import asyncio
import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from moot import Team
from tests.support.acp_agent import command, script
from tests.support.mcp import RawMcp
from tests.support.processes import MOOT, PATIENCE, eventually, is_gone, soon

AGENTS = """
    import os, re, subprocess, sys, time
    from moot import Question, Reply, Usage

    def begin(job):
        with (job.workspace / "calls").open("a") as calls:
            print(job.text, os.getpid(), file=calls)

    def work(job):
        if job.answer or job.text == "start":
            return f"heard {job.answer}"
        chatter = subprocess.Popen(["sh", "-c", "while echo chatter >&2; do sleep 0.05; done"])
        job.channel.used(Usage(3))
        begin(job)
        while not (job.workspace / "go").exists():
            time.sleep(0.01)
        print("x" * 200_000, "last words")
        assert chatter.poll() is None
        if job.text == "question":
            return Question("Which?")
        if job.text == "tools":
            return Question("", "calls", data={"calls": [{"agent": "quick", "instruction": "hi"}]})
        return Reply("done", usage=Usage(7))

    def quick(job):
        return str(os.getpid())

    async def deaf(job):
        begin(job)
        time.sleep(1000)

    def greedy(job):
        pipe = os.fstat(2)
        begin(job)
        while os.path.samestat(pipe, os.fstat(2)):
            time.sleep(0.01)
        time.sleep(1)
        re.match("(a+)+b", "a" * 100)
    """
# One of its children leaves the process group.
TREE = ["sh", "-c", "sleep 1000 & a=$!; setsid sleep 1000 & echo x $$ $a $! >> calls; wait"]


def write_team(moot, main="work", **work):
    moot.write("local.py", AGENTS)
    agents = {name: {"python": f"local:{name}"} for name in ("work", "quick", "deaf", "greedy")}
    agents["work"] |= work
    agents["tree"] = {"command": TREE}
    return moot.write("moot.yaml", json.dumps({"agents": agents, "flows": {"main": main}}))


def calls(moot):
    path = moot.folder / "calls"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def worker_pids(moot):
    return [int(pid) for pid in eventually(lambda: calls(moot))[0][1:]]


def in_mid_call(moot, count=1, text="x"):
    process = moot.start("ask", text)
    run_id = process.says(r"Run (\S+) started")[1]
    eventually(lambda: len(calls(moot)) == count)
    return process, run_id


def orphaned(moot, count=1, text="x"):
    """The run's id, and every process that its dead coordinator left."""
    process, run_id = in_mid_call(moot, count, text)
    family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
    process.kill()
    process.wait()
    return run_id, family


def wait_until_gone(pids):
    eventually(lambda: all(map(is_gone, pids)), "the processes to end")


def finish(moot, pids):
    moot.write("go", "")
    wait_until_gone(pids)


@pytest.mark.slow
def test_an_ide_that_closes_stdin_gets_the_reply_from_its_next_server(moot):
    write_team(moot, {"sequence": ["quick", "work"]})
    server = moot.start("mcp", "--team", "moot.yaml", "--wait", 0)
    run_id = RawMcp(server).call("ask", request="x")["run_id"]
    (busy,) = worker_pids(moot)
    family = [child.pid for child in psutil.Process(server.pid).children(recursive=True)]
    server.stdin.close()
    assert server.wait(PATIENCE) == 0
    assert (is_gone(int(calls(moot)[0][0])), is_gone(busy)) == (True, False)

    finish(moot, family)
    run = RawMcp(moot.start("mcp", "--team", "moot.yaml")).call("get_run", run_id=run_id)
    assert (run["answer"], len(calls(moot))) == ("done", 1)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
@pytest.mark.slow
def test_an_orphan_holds_no_pipe_of_a_killed_process_group_and_can_still_print(moot, home, number):
    write_team(moot)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([MOOT, "ask", "x"], cwd=moot.folder, start_new_session=True, **pipes) as process:
        pids = worker_pids(moot)
        try:
            os.killpg(process.pid, number)
            process.communicate(timeout=PATIENCE)
            assert not is_gone(pids[0])
        finally:
            finish(moot, pids)
    run = moot.json("resume", moot.json("runs")[0]["run_id"])
    assert (run["answer"], run["usage"]["tokens"]) == ("done", 7)
    assert "last words" in (home / "logs/work.log").read_text()


@pytest.mark.slow
@pytest.mark.sample("sqlite")
def test_a_restarted_server_waits_for_an_idempotent_orphan_whose_entry_was_edited(moot, either_store):
    write_team(moot, idempotent=True)
    run_id, family = orphaned(moot)
    write_team(moot, idempotent=True, description="Edited.")
    server = moot.serve("up", "-v")
    server.says("Started work as process")
    assert moot.json("ask", "x", "--to", "quick", "--server", server.url)["status"] == "completed"
    finish(moot, family)
    assert (moot.json("resume", run_id, "--server", server.url)["answer"], len(calls(moot))) == ("done", 1)


@pytest.mark.slow
def test_what_an_orphan_asked_can_be_answered_though_nobody_heard_it_until_after_the_timeout(moot):
    steps = [{"call": "work", "input": text, "timeout": 6} for text in ("question", "tools")]
    write_team(moot, {"parallel": steps, "need": "all"})
    run_id, family = orphaned(moot, 2)
    began = time.monotonic()
    finish(moot, family)
    time.sleep(max(0, began + 6 - time.monotonic()))
    assert moot.json("resume", run_id, code=3)["questions"][0]["text"] == "Which?"
    answer = moot.json("answer", run_id, "this")["answer"]
    assert ("heard this" in answer, answer.count("heard"), len(calls(moot))) == (True, 2, 2)


@pytest.mark.slow
def test_a_cancel_stops_orphans_and_their_programs_though_they_have_left_the_team(moot):
    write_team(moot, {"parallel": ["tree", "work", "deaf"]})
    run_id, family = orphaned(moot, 3)
    moot.write("moot.yaml", "agents: {other: {command: [cat]}}")
    assert moot.json("cancel", run_id)["status"] == "canceled"
    wait_until_gone(family)
    assert moot.json("show", run_id)["usage"]["tokens"] == 3


@pytest.mark.slow
def test_ctrl_c_on_a_resume_stops_the_orphan(moot):
    write_team(moot)
    run_id, family = orphaned(moot)
    resuming = moot.start("resume", run_id, "-v")
    resuming.says("Started work as process")
    resuming.send_signal(signal.SIGINT)
    wait_until_gone(family)
    assert (resuming.wait(), moot.agents()) == (1, [])


@pytest.mark.slow
def test_the_timeout_of_a_step_around_it_bounds_an_orphan(moot):
    write_team(moot, {"sequence": [{"call": "work", "input": "start"}, {"sequence": ["work"], "timeout": 4}]})
    run_id, family = orphaned(moot)
    wait_until_gone(family)
    error = moot.json("resume", run_id, code=1)["error"]
    assert (error["code"], "no coordinator was there" in error["message"]) == ("timeout", True)


@pytest.mark.slow
def test_a_call_s_timeout_bounds_an_orphan_that_blocks_its_loop_or_holds_the_gil(moot):
    write_team(moot, {"parallel": [{"call": name, "timeout": 4} for name in ("deaf", "greedy")]})
    _, family = orphaned(moot, 2)
    wait_until_gone(family)


@pytest.mark.parametrize("how", ["Ctrl-C twice", "moot cancel"])
@pytest.mark.slow
def test_an_agent_that_blocks_its_loop_does_not_outlive_a_cancel(moot, how):
    write_team(moot, "deaf")
    process, run_id = in_mid_call(moot)
    if how == "moot cancel":
        moot.run("cancel", run_id)
    else:
        process.send_signal(signal.SIGINT)
        process.says("Canceling")
        process.send_signal(signal.SIGINT)
    wait_until_gone(worker_pids(moot))


@pytest.mark.slow
def test_an_orphan_s_call_counts_toward_the_limit(moot):
    write_team(moot, limit=1)
    _, family = orphaned(moot)
    second = moot.start("ask", "y")
    second.says("Waiting for a call that outlived its coordinator")
    assert len(calls(moot)) == 1
    finish(moot, family)
    assert second.stdout.read() == "done\n"


@pytest.mark.slow
async def test_a_python_team_that_is_closed_leaves_its_call_going(moot):
    team = Team.load(write_team(moot), workspace=moot.folder)
    async with team:
        events = team.stream("x")
        run_id = (await anext(events)).run_id
        pids = await asyncio.to_thread(worker_pids, moot)
        await events.aclose()
    moot.write("go", "")
    async with team:
        assert ((await team.resume(run_id)).answer, len(calls(moot))) == ("done", 1)
    await soon(lambda: all(map(is_gone, pids)))


@pytest.mark.slow
async def test_a_python_team_whose_task_is_canceled_as_by_ctrl_c_takes_its_agents_with_it(moot):
    async def watch():
        async with Team.load(write_team(moot, "tree"), workspace=moot.folder) as team:
            async for _ in team.stream("x"):
                pass

    watching = asyncio.create_task(watch())
    pids = await asyncio.to_thread(worker_pids, moot)
    watching.cancel()
    await asyncio.wait([watching])
    await soon(lambda: all(map(is_gone, pids)))


@pytest.mark.slow
def test_a_coding_agent_works_on_up_to_an_approval_and_then_its_program_ends(moot):
    moot.write("wait.sh", "echo x $$ >> calls; until [ -e go ]; do sleep 0.05; done")
    steps = [{"run": "sh wait.sh"}, {"edit": "a.txt", "text": "new"}, {"run": "echo approved"}]
    coder = {"acp": command(), "access": "edit", "allow": ["sh"]}
    moot.write("moot.yaml", json.dumps({"agents": {"coder": coder}}))
    run_id, family = orphaned(moot, text=script(*steps))
    finish(moot, family)
    assert (moot.folder / "a.txt").read_text() == "new"
    assert "echo approved" in moot.json("resume", run_id, code=3)["questions"][0]["text"]
    assert (moot.json("answer", run_id, "yes")["answer"].endswith("approved"), len(calls(moot))) == (True, 1)
