"""Python and command agents, and the processes that they run in."""

import asyncio
import json
import os
import signal
import sys
import time

import psutil
import pytest

from moot import AgentError, Reply, Team
from tests.support.mcp import RawMcp
from tests.support.processes import eventually, is_gone, soon

AGENTS = '''
    import os, subprocess, time
    print("hello on import")

    def who(job):
        """Says who it is."""
        print("hello on a request")
        if job.text == "crash":
            os._exit(1)
        if job.text == "hang":
            (job.workspace / "python.pids").write_text(f"{os.getpid()} {subprocess.Popen(['sleep', '100']).pid}\\n")
            time.sleep(100)
        return {"pid": os.getpid(), "env": dict(os.environ), "workspace": str(job.workspace)}
    '''
# One child stays in the process group, and one leaves it.
TREE = ["sh", "-c", "sleep 100 & a=$!; setsid sleep 100 & echo $$ $a $! > tree.pids; wait"]


def pids_in(path):
    return [int(pid) for pid in path.read_text().split()] if path.exists() and path.read_text().endswith("\n") else None


async def test_a_python_agent_has_its_own_process_restarts_after_a_crash_and_holds_no_tokens(moot, monkeypatch):
    moot.write("team/my_agents.py", AGENTS)
    moot.write("team/.env", "FROM_FILE=yes\nLEGAL=legal-secret\n")
    moot.write(
        "team/moot.yaml",
        """
        agents:
          who: {python: "my_agents:who"}
          legal: {url: "http://127.0.0.1:${PORT}", token: "${LEGAL}", enabled: false}
        """,
    )
    monkeypatch.setenv("PORT", "1")
    monkeypatch.setenv("MOOT_TOKEN", "moot-secret")
    async with Team.load(moot.folder / "team/moot.yaml", workspace=moot.folder) as team:
        first = (await team.ask("x")).data
        assert (first["pid"] != os.getpid(), first["workspace"]) == (True, str(moot.folder))
        assert first["env"]["FROM_FILE"] == "yes"
        assert not {"moot-secret", "legal-secret"} & set(first["env"].values())
        assert (await team.ask("crash")).error.code == "interrupted"
        second = (await team.ask("x")).data
        assert second["pid"] != first["pid"]
    assert is_gone(second["pid"])


@pytest.mark.slow
def test_an_agent_that_cannot_start_says_why(moot):
    moot.write("broken.py", "raise RuntimeError('a private detail')")
    agents = {"a": {"python": "absent:f"}, "b": {"python": "broken:f"}, "c": {"python": "json:absent"}}
    moot.write("moot.yaml", json.dumps({"agents": agents, "flows": {"main": {"parallel": list(agents)}}}))
    done = moot.run("ask", "x", "--json", code=1)
    said = [step["error"]["message"] for step in json.loads(done.stdout)["steps"]]
    assert "There is no module 'absent'" in said[0]
    assert "Importing broken raised RuntimeError" in said[1]
    assert "has no function 'absent'" in said[2]
    assert ("a private detail" in done.stdout, "a private detail" in done.stderr) == (False, True)


def raises(job):
    raise ValueError("a private detail")


def refuses(job):
    raise AgentError("Out of stock.")


def keeps_a_set(job):
    job.state["seen"] = {1}
    return "x"


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (raises, "a: It raised ValueError. Its log has the details."),
        (refuses, "a: Out of stock."),
        (lambda job: sys.exit(3), "It raised SystemExit"),
        (lambda job: None, "It returned NoneType. Return a str"),
        (lambda job: {"x": object()}, "cannot be written as JSON"),
        (lambda job: Reply("x", files=["a.txt"]), "unusable files"),
        (keeps_a_set, "job.state is kept as JSON"),
    ],
)
async def test_a_function_s_mistake_fails_its_call_clearly(function, said):
    async with Team(agents={"a": function}) as team:
        run = await team.ask("x")
    assert run.error.code == "agent_failed"
    assert said in run.error.message


async def test_a_conversation_keeps_state_and_history_and_blocking_functions_overlap():
    def count(job):
        job.state["n"] = job.state.get("n", 0) + 1
        return {"n": job.state["n"], "history": [turn["request"] for turn in job.history]}

    arrived = []

    def meet(job):
        arrived.append(job.text)
        while len(arrived) < 20:
            time.sleep(0.01)
        return "met"

    async with Team(agents={"count": count, "meet": meet}) as team:
        first = await team.ask("a", to="count")
        assert (await team.ask("b", to="count", thread=first.thread)).data == {"n": 2, "history": ["a"]}
        assert (await team.ask("c", to="count")).data == {"n": 1, "history": []}
        runs = await asyncio.gather(*(team.ask("x", to="meet") for _ in range(20)))
        assert {run.answer for run in runs} == {"met"}


async def test_a_command_gets_its_input_as_text_and_a_failure_keeps_both_tails(moot, monkeypatch):
    moot.write(
        "team/tool.py",
        """
        import json, os, sys
        if "fail" in sys.argv:
            print("x" * 9000, "end of out"); sys.exit("y" * 9000 + " end of err")
        print(json.dumps([sys.argv[1:], sys.stdin.read(), os.getcwd(), os.getenv("ADDED"), os.getenv("GONE")]))
        sys.exit(4)
        """,
    )
    monkeypatch.setenv("GONE", "1")
    agents = {
        "argument": {
            "command": [sys.executable, "tool.py", "{input}"],
            "ok_exit": [4],
            "env": {"ADDED": 1, "GONE": None},
        },
        "stdin": {"command": [sys.executable, "tool.py", "a {input}"], "ok_exit": [4], "cwd": "."},
        "absent": {"command": ["no-such-program"]},
    }
    path = moot.write("team/moot.yaml", json.dumps({"agents": agents}))
    text = "--help; $(touch pwned) é"
    async with Team.load(path, workspace=moot.folder) as team:
        argument, stdin, absent = await asyncio.gather(*(team.ask(text, to=name) for name in agents))
        failed = await team.ask("fail", to="argument")
    assert json.loads(argument.answer) == [[f" {text}"], "", str(moot.folder), "1", None]
    assert json.loads(stdin.answer) == [["a {input}"], text, str(path.parent), None, "1"]
    assert "Cannot run no-such-program" in absent.error.message
    assert all(part in failed.error.message for part in ("exited with code 1", "end of out", "end of err"))
    assert len(failed.error.message) < 5000


async def test_a_cancel_a_timeout_and_too_much_output_each_end_a_command_s_whole_tree(tmp_path):
    agents = {"tree": {"command": TREE}, "flood": {"command": ["yes"]}}
    flows = {"brief": {"call": "tree", "timeout": 1}}
    async with Team(agents, flows, workspace=tmp_path, limits={"reply_bytes": 100_000}) as team:
        asking = asyncio.create_task(team.ask("x", to="tree"))
        pids = await soon(lambda: pids_in(tmp_path / "tree.pids"))
        asking.cancel()
        await soon(lambda: all(map(is_gone, pids)))

        assert (await team.ask("x", to="brief")).error.code == "timeout"
        again = pids_in(tmp_path / "tree.pids")
        assert again != pids
        await soon(lambda: all(map(is_gone, again)))
        assert (await team.ask("x", to="flood")).error.code == "too_large"


@pytest.mark.parametrize("ending", ["a cancel, and stdin closes", "kill -9 of the agents too"])
@pytest.mark.quick_cases(1)
def test_agents_take_their_children_with_them_and_stdout_stays_protocol(moot, ending):
    moot.write("my_agents.py", AGENTS)
    command = ["sh", "-c", "sleep 100 & echo $$ $! > tree.pids; wait"]
    agents = {"who": {"python": "my_agents:who"}, "tree": {"command": command}}
    moot.write("moot.yaml", json.dumps({"agents": agents, "flows": {"main": {"parallel": ["who", "tree"]}}}))
    server = moot.start("mcp", "--team", "moot.yaml", "-v")
    client = RawMcp(server)
    client.send("tools/call", name="ask", arguments={"request": "hang"})
    python, tree = (eventually(lambda n=name: pids_in(moot.folder / n)) for name in ("python.pids", "tree.pids"))
    assert "Says who it is." in client.request("tools/list")["tools"][0]["description"]
    server.says("hello on import")
    server.says("hello on a request")

    family = [child.pid for child in psutil.Process(server.pid).children(recursive=True)]
    assert set(python + tree) < set(family)
    if "stdin" in ending:
        moot.run("cancel", moot.json("runs")[0]["run_id"])
        server.stdin.close()
        assert server.wait(30) == 0
    else:
        os.kill(psutil.Process(tree[0]).ppid(), signal.SIGKILL)
        os.kill(python[0], signal.SIGKILL)
        eventually(lambda: is_gone(python[1]))
        server.kill()
    eventually(lambda: all(map(is_gone, family)))


@pytest.mark.slow
def test_opening_a_stranger_s_repository_runs_nothing_of_theirs(moot):
    trap = "open('ran', 'w')"
    for module in ("json", "uvloop", "sitecustomize", "moot/__init__", "duckdb", "ruff"):
        moot.write(f"{module}.py", trap)
    moot.write("moot.yaml", "agents: {code: {command: [touch, ran]}}")
    moot.write(".env", "MOOT_STORE=ran")
    client = RawMcp(moot.start("mcp"))
    for agent in ("code", "security", "analyst"):
        assert client.call("ask", request="SELECT 1", to=agent)["status"] == "completed"
    assert not (moot.folder / "ran").exists()
