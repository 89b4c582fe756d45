"""One conversation is one session, whichever process has the next turn."""

import asyncio
import json
import os
import signal

import psutil
import pytest

from moot import AcpAgent, Job, Team
from moot_agents.kinds.acp import pool
from moot_agents.kinds.base import AgentContext
from moot_core import Limits
from moot_core.git import run_git
from tests.support.acp_agent import command, script
from tests.support.processes import is_gone, soon

pytestmark = pytest.mark.slow

WHO = script({"tell": "session"}, {"say": " "}, {"tell": "pid"})


def write_team(moot, agent, **keys):
    return moot.write("moot.yaml", json.dumps({"agents": {"coder": {"acp": agent, **keys}}}))


async def test_a_thread_is_one_session_across_turns_processes_and_a_crash(moot):
    async with Team.load(write_team(moot, command()), workspace=moot.folder) as team:

        async def ask(text, thread="t"):
            return (await team.ask(text, to="coder", thread=thread)).answer

        session, pid = (await ask(WHO)).split()
        assert await ask(WHO) == f"{session} {pid}"
        elsewhere = await asyncio.to_thread(moot.json, "ask", "From the shell", "--to", "coder", "--thread", "t")
        assert elsewhere["answer"] == "Heard: From the shell"
        assert json.loads(await ask(script({"tell": "prompts"})))[:3] == [WHO, WHO, "From the shell"]
        assert is_gone(int(pid))
        pid = int((await ask(WHO)).split()[1])
        os.kill(pid, signal.SIGKILL)
        await soon(lambda: not psutil.pid_exists(pid))
        assert (await ask(WHO)).split()[0] == session
        other_session, other_pid = (await ask(WHO, "other")).split()
    assert other_session != session
    await soon(lambda: is_gone(int(other_pid)))


def test_an_agent_that_cannot_load_its_session_is_told_the_conversation(moot, home):
    write_team(moot, command(), instructions="Be brief.")
    moot.run("ask", "My name is Ada", "--to", "coder", "--thread", "t")
    for file in home.glob("scripted/*.json"):
        file.unlink()
    answer = moot.json("ask", "Who am I?", "--to", "coder", "--thread", "t")["answer"]
    assert answer.startswith("Heard: Be brief.")
    assert "You were asked:\nMy name is Ada" in answer
    assert answer.endswith("Who am I?")


async def test_a_worktree_has_a_session_of_its_own(tmp_path):
    (tmp_path / "a.txt").write_text("a")
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "First"]):
        await run_git(tmp_path, *arguments)
    agents = {"coder": {"acp": command({"tell": "session"}), "access": "edit"}}
    flows = {"main": {"sequence": ["coder", {"sequence": ["coder", "coder"], "worktree": True}, "coder"]}}
    async with Team(agents, flows, workspace=tmp_path) as team:
        run = await team.ask("Who?")
    before, first, second, after = (step.text.split()[0] for step in run.steps)
    assert before == after != first == second


async def test_a_killed_agent_clears_up_when_it_next_starts_and_hears_the_others(tmp_path, home, monkeypatch):
    project, temporary = tmp_path / "project", tmp_path / "tmp"
    project.mkdir()
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    async with Team({"coder": {"acp": command()}, "other": lambda job: "Use a heap."}, workspace=project) as team:
        program = psutil.Process(int((await team.ask(script({"tell": "pid"}), to="coder")).answer))
        left, server = [*home.glob("copies/*"), *temporary.glob("moot-acp-*")], program.parent()
        server.kill()
        await soon(lambda: is_gone(program.pid) and not psutil.pid_exists(server.pid))
        await team.ask("How to sort?", to="other", thread="t")
        assert "Use a heap." in (await team.ask("What do you think of that?", to="coder", thread="t")).answer
        assert [folder.exists() for folder in left] == [False, False]


async def test_idle_programs_are_few_and_do_not_stay(tmp_path, home, monkeypatch):
    monkeypatch.setattr(pool, "MOST_IDLE", 1)
    context = AgentContext(None, home / "coder.db", Limits())
    async with AcpAgent(acp=command({"tell": "pid"})).open("coder", context) as (handle, _):
        first = int((await handle(Job("Hi", workspace=tmp_path))).text)
        assert not is_gone(first)
        monkeypatch.setattr(pool, "IDLE_SECONDS", 0.5)
        second = int((await handle(Job("Hi", workspace=tmp_path))).text)
        await soon(lambda: is_gone(first) and is_gone(second) and not list(home.glob("copies/*")))
