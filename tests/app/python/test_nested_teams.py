"""A `Team` as an agent of another."""

import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from moot import Reply, Team, TeamError, Usage
from tests.support.actors import actor, asks, counts, hangs, wraps
from tests.support.processes import eventually


async def test_it_is_routed_to_by_its_agents_cards_and_streams():
    def refund(job):
        """Refunds invoices."""
        yield from ("Re", "funded")

    async with Team({"office": Team({"refund": refund}), "sky": wraps("sky", "Gives the weather forecast.")}) as team:
        events = [event async for event in team.stream("refund my invoice")]
    assert (events[-1].run.answer, [step.agent for step in events[-1].run.steps]) == ("Refunded", ["office"])
    assert "".join(event.text for event in events if event.type == "chunk") == "Refunded"


@pytest.mark.usefixtures("either_store")
async def test_questions_and_approvals_pass_through_two_teams_and_a_restart():
    bank = wraps("bank")

    def make():
        inner = Team(
            {"asks": asks("Which?"), "bank": bank}, {"main": {"sequence": ["asks", {"approve": "Pay?"}, "bank"]}}
        )
        return Team({"office": Team({"office": inner})})

    async with make() as team:
        first = await team.ask("Go")
    async with make() as team:
        second = await team.answer(first.run_id, "red")
        last = await team.answer(first.run_id, "yes")
    questions = [(question.kind, question.text) for question in (*first.questions, *second.questions)]
    assert questions == [("question", "Which?"), ("approval", "Pay?")]
    assert (last.answer, bank.heard) == ("bank(told red)", ["told red"])


async def test_a_cancel_and_a_timeout_reach_its_agents():
    stuck, slow = hangs(), hangs()
    async with Team({"stuck": Team({"a": stuck}), "slow": {"team": Team({"a": slow}), "timeout": 2}}) as team:
        timing = asyncio.create_task(team.ask("Go", to="slow"))
        asking = asyncio.create_task(team.ask("Go", to="stuck"))
        await stuck.started.wait()
        asking.cancel()
        await stuck.stopped.wait()
        assert (await timing).error.code == "timeout"
        if slow.started.is_set():
            await slow.stopped.wait()


async def test_it_spends_the_outer_budget():
    spender = actor(lambda job: Reply("spent", usage=Usage(60)))
    inner = Team({"spender": spender}, {"main": {"loop": "spender", "max": 5}})
    async with Team({"inner": inner}, budget={"tokens": 100}) as team:
        run = await team.ask("Go")
    assert (run.error.code, run.usage.tokens, len(spender.jobs)) == ("over_budget", 120, 2)


async def test_it_has_its_own_store_and_a_thread_for_each_outer_one(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", str(tmp_path / "runs.db"))
    counter = counts()
    middle = Team({"counter": Team({"counter": counter}, limits={"runs": 1})})
    async with Team({"counter": middle}, limits={"runs": 1}, workspace=tmp_path) as team:
        assert [(await team.ask("x", thread=thread)).answer for thread in "aab"] == ["1", "2", "1"]
    assert counter.jobs[0].workspace == tmp_path


async def test_a_change_to_it_reaches_the_outer_team_and_its_cache():
    inner = Team({"old": wraps("old")})
    async with Team({"middle": Team({"inner": inner})}, {"main": {"call": "middle", "cache": 600}}) as team:
        assert (await team.ask("x")).answer == "old(x)"
        inner.remove("old")
        inner.add("new", wraps("new"))
        assert (await team.ask("x")).answer == "new(x)"
        with pytest.raises(TeamError, match="inside itself"):
            inner.add("outer", team)
        async with inner:
            assert (await inner.ask("y")).answer == "new(y)"


async def test_neither_team_sees_the_other_s_shared_state():
    def look(job):
        yield "Saw "
        yield Reply("", data=dict(job.shared), save={"inner": 1})

    async with Team({"inner": Team({"look": look})}) as team:
        first = await team.ask("x", shared={"outer": 1})
        second = await team.ask("x", thread=first.thread)
    assert (first.data, second.data, second.shared) == ({}, {"inner": 1}, {"outer": 1})


@pytest.mark.slow
async def test_prune_covers_its_store(moot, home, tmp_path):
    def stored():
        (store,) = home.glob("teams/*/teams/inner/runs.db")
        with closing(sqlite3.connect(store)) as database:
            return database.execute("SELECT count(*) FROM runs").fetchone()[0]

    async with Team({"inner": Team({"a": wraps("a")})}, workspace=tmp_path) as team:
        await team.ask("x")
    assert stored() == 1
    moot.run("prune", "--days", "0")
    assert stored() == 0


@pytest.mark.slow
async def test_its_programs_do_not_get_the_tokens_of_the_teams_around_it(worker, monkeypatch):
    monkeypatch.setenv("LEGAL_TOKEN", "the-outer-secret")
    inner = Team({"shell": {"command": ["sh", "-c", "echo token=$LEGAL_TOKEN"]}})
    agents = {"middle": Team({"inner": inner}), "legal": {"url": worker.url, "token": "the-outer-secret"}}
    async with Team(agents) as team:
        assert (await team.ask("x", to="middle")).answer.strip() == "token="


async def test_a_wrong_option_is_refused_with_its_place():
    with pytest.raises(TeamError, match=r"agents\.inner\.timeot: unknown key"):
        Team({"inner": {"team": Team(), "timeot": 3}})


@pytest.mark.slow
async def test_a_loaded_team_shares_its_runs_with_the_command_line(moot):
    file = moot.write("moot.yaml", "agents: {clerk: {replies: [Filed.]}}")
    async with Team({"office": Team.load(file)}) as team:
        assert (await team.ask("File it")).answer == "Filed."
    assert [run["request"] for run in moot.json("runs")] == ["File it"]


PROGRAM = """
import asyncio, sys
from pathlib import Path
from moot import Team

def first(job):
    with open("calls", "a") as calls:
        print("first", file=calls)
    return "one"

async def join(job):
    Path("merging").touch()
    await asyncio.sleep(0 if sys.argv[1:] else 600)
    return job.data["replies"][0]["reply"] + " two"

async def main():
    async with Team({"inner": Team({"first": first}, {"main": {"parallel": ["first"], "merge": join}})}) as team:
        if sys.argv[1:]:
            return print((await team.resume(sys.argv[1])).answer)
        async for event in team.stream("Go"):
            print(event.run_id, flush=True)

asyncio.run(main())
"""


@pytest.mark.slow
def test_after_kill_9_a_new_process_resumes_both_teams_and_repeats_no_call(tmp_path):
    command = [sys.executable, "-c", PROGRAM]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            run_id = process.stdout.readline().strip()
            eventually((tmp_path / "merging").exists)
        finally:
            process.kill()
    answer = subprocess.check_output([*command, run_id], cwd=tmp_path, text=True, timeout=60)
    assert (answer, (tmp_path / "calls").read_text()) == ("one two\n", "first\n")


@pytest.mark.slow
async def test_a_run_that_waits_inside_it_goes_on_after_export_and_import(moot, home, tmp_path):
    def team():
        return Team({"middle": Team({"inner": Team({"a": asks("Which?")})})}, workspace=tmp_path)

    async with team() as first:
        waiting = await first.ask("x")
    moot.run("export", str(tmp_path / "runs.jsonl"))
    (state,) = home.glob("teams/*")
    shutil.rmtree(state)
    moot.run("import", str(tmp_path / "runs.jsonl"))
    async with team() as second:
        run = await second.answer(waiting.run_id, "the blue one")
    assert run.status == "completed" and "the blue one" in run.answer
