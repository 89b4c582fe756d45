"""Local agents that are forked from one template."""

import asyncio
import json
import os
import signal
import sys

import psutil
import pytest

from moot import Team
from tests.support.mcp import RawMcp
from tests.support.openai_server import model  # noqa: F401
from tests.support.processes import eventually, is_gone, soon

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks agents.")]

AGENTS = """
    import os, random, sys, time

    def who(job):
        if job.text == "crash":
            os._exit(1)
        if sys.argv[1] == "slow":
            (job.workspace / "waiting").touch()
            while not (job.workspace / "go").exists():
                time.sleep(0.02)
        print("a line from", sys.argv[1])
        return {"pid": os.getpid(), "env": dict(os.environ), "random": random.random(), "zone": time.tzname[0], "v": 1}
    """
WHO = {"python": "mine:who", "description": "Says who it is."}


def load(moot, agents):
    moot.write("mine.py", AGENTS)
    return Team.load(moot.write("moot.yaml", json.dumps({"agents": agents})), workspace=moot.folder)


async def who(team, name):
    run = await team.ask("x", to=name)
    assert run.data, run.error
    return run.data


def channels_of(pid):
    links = (os.path.realpath(f"/proc/{pid}/fd/{file}") for file in os.listdir(f"/proc/{pid}/fd"))  # noqa: PTH208
    return {link.rpartition("/")[2] for link in links if "pipe:" in link or "socket:" in link}


def memory_of(pid):
    """What this test's own descendant has written to."""
    with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:  # noqa: PTH123
        spans = (line.split()[0].split("-") for line in maps if " rw-p " in line)
        return b"".join(os.pread(memory.fileno(), int(b, 16) - int(a, 16), int(a, 16)) for a, b in spans)


async def test_agents_share_a_template_and_outlive_it(moot, capfd):
    moot.write(".env", "TZ=ABC-3\n")
    async with load(moot, {"a": WHO, "b": WHO, "c": WHO}) as team:
        a, b = await asyncio.gather(who(team, "a"), who(team, "b"))
        first, second = psutil.Process(a["pid"]), psutil.Process(b["pid"])
        template = first.parent()
        assert second.parent() == template != psutil.Process()
        assert (a["zone"], a["random"] != b["random"]) == ("ABC", True)
        assert [os.getpgid(each.pid) for each in (first, second)] == [first.pid, second.pid]
        assert list(filter(None, second.cmdline()))[-2:] == ["moot.launch", "b"]
        assert not channels_of(second.pid) & (channels_of(first.pid) | channels_of(template.pid))

        moot.write("mine.py", AGENTS.replace('"v": 1', '"v": 22'))
        assert (await team.ask("crash", to="b")).error.code == "interrupted"
        b = await who(team, "b")
        assert (b["v"], psutil.Process(b["pid"]).parent()) == (22, template)

        template.kill()
        assert (await who(team, "a"))["pid"] == first.pid
        c = await who(team, "c")
        family = [template.pid, first.pid, b["pid"], c["pid"], psutil.Process(c["pid"]).ppid()]
        assert (await team.ask("crash", to="a")).error.code == "interrupted"
        await soon(lambda: is_gone(first.pid))
        family.append((await who(team, "a"))["pid"])
    assert all(map(is_gone, set(family) - {os.getpid()}))
    assert "a line from b" in capfd.readouterr().err


async def test_a_fork_has_no_validator_left_to_build(moot):
    source = """
        from moot_agents.model_choice import ServedModel

        def is_built(job):
            return {"built": ServedModel.__pydantic_complete__}
        """
    moot.write("validators.py", source)
    async with load(moot, {"a": WHO | {"python": "validators:is_built"}, "b": WHO}) as team:
        assert await who(team, "a") == {"built": True}


async def test_a_key_is_in_its_own_agent_s_memory_alone(moot, model):  # noqa: F811
    keys = {"A_KEY": "the-key-of-agent-a", "B_KEY": "the-key-of-agent-b", "MOOT_TOKEN": "the-token-of-the-team"}
    moot.write(".env", "".join(f"{name}={key}\n" for name, key in keys.items()))
    agents = {name: {"instructions": "Answer.", "model": model.spec | {"token": f"${{{name}_KEY}}"}} for name in "AB"}
    model.script("One.", "Two.")
    async with load(moot, {name.lower(): agent for name, agent in agents.items()}) as team:
        assert [(await team.ask("x", to=name)).answer for name in "ab"] == ["One.", "Two."]
        (template,) = [each for each in psutil.Process().children() if "moot.launch.template" in each.cmdline()]
        a, b = sorted(template.children(), key=lambda each: each.cmdline())
        memories = map(memory_of, (template.pid, a.pid, b.pid))
        held = [[name for name, key in keys.items() if key.encode() in memory] for memory in memories]
    assert held == [[], ["A_KEY"], ["B_KEY"]]


async def test_agents_are_not_forked_from_a_python_that_starts_with_a_thread(moot):
    moot.write("site/sitecustomize.py", "import _thread, time; _thread.start_new_thread(time.sleep, (1000,))")
    moot.write(".env", f"PYTHONPATH={moot.folder / 'site'}\nA_KEY=for-the-profiler\n")
    async with load(moot, {"a": WHO, "b": WHO}) as team:
        process = psutil.Process((await who(team, "a"))["pid"])
        assert (process.ppid(), process.environ()["A_KEY"]) == (os.getpid(), "for-the-profiler")


def test_after_kill_9_only_a_busy_agent_is_left_and_it_finishes(moot):
    flows = {"main": {"sequence": ["a", "slow"]}}
    moot.write("moot.yaml", json.dumps({"agents": {"a": WHO, "slow": WHO}, "flows": flows}))
    moot.write("mine.py", AGENTS)
    asking = moot.start("mcp", "--team", "moot.yaml")
    RawMcp(asking).send("tools/call", name="ask", arguments={"request": "x"})
    eventually((moot.folder / "waiting").exists)
    (template,) = psutil.Process(asking.pid).children()
    idle, busy = sorted(template.children(), key=lambda each: each.cmdline())
    asking.send_signal(signal.SIGKILL)
    eventually(lambda: is_gone(template.pid) and is_gone(idle.pid))
    assert moot.agents() == [busy]
    (moot.folder / "go").touch()
    eventually(lambda: is_gone(busy.pid))
