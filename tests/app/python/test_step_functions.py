"""Functions in place of the agents that decide and merge."""

import subprocess
import sys

import pytest

from moot import Parallel, Question, Refusal, Route, Supervise, Team, TeamError
from tests.support.actors import wraps


def pair():
    return {"billing": wraps("billing", "Handles a refund."), "help": wraps("help", "Explains things.")}


def pick(job):
    choices = {"refund": "billing", "both": ["billing", "help"], "why": {"agents": ["help"], "reason": "It asks."}}
    return (choices | {"json": '{"agents": ["help"]}', "odd": "nobody"}).get(job.text)


def join(job):
    return " + ".join(each["reply"] for each in job.data["replies"])


@pytest.mark.parametrize("make", [Route, dict])
async def test_a_router_gives_names_and_a_merger_gets_the_replies(make):
    async with Team(pair(), {"main": make(route="all", by=pick, top=2, merge=join)}) as team:
        runs = {text: await team.ask(text) for text in ("refund", "both", "why", "json", "odd", "other")}
        internal = [agent.name for agent in await team.agents() if agent.internal]
        with pytest.raises(Refusal):
            await team.ask("refund", to="main-by-pick")
    assert sorted(internal) == ["main-by-pick", "main-merge-join"]
    answers = [runs[text].answer for text in ("refund", "both", "json")]
    assert answers == ["billing(refund)", "billing(both) + help(both)", "help(json)"]
    assert runs["why"].routing[0].reason == "It asks."
    assert "'nobody' is not one of billing, help" in runs["odd"].error.message
    assert runs["other"].error.code == "no_agent"


async def test_a_supervisor_gives_calls_and_then_its_answer():
    async def boss(job):
        if job.data["replies"]:
            return job.data["replies"][0]["reply"].upper()
        return [{"agent": "help", "instruction": job.text}]

    async with Team(pair()) as team:
        team.add("led", Supervise(supervise=["help"], by=boss))
        assert (await team.ask("go", to="led")).answer == "HELP(GO)"
        team.remove("led")
        assert [agent.name for agent in await team.agents()] == ["billing", "help"]


async def test_unsure_takes_a_function():
    async with Team(pair(), {"main": {"route": "all", "unsure": lambda job: "help"}}) as team:
        assert (await team.ask("???")).answer == "help(???)"


async def test_another_team_resumes_the_run_whatever_else_it_has():
    def flow():
        def asks(job):
            return Question("Sure?") if job.answer is None else f"{job.answer}: {join(job)}"

        inner = [Parallel(parallel=["help"], merge=lambda job, word=word: word) for word in ("first", "second")]
        return {"sequence": [{"parallel": ["billing"], "merge": asks}, {"parallel": inner, "merge": join}]}

    async with Team(pair(), {"main": flow()}) as team:
        waiting = await team.ask("x")
    team = Team(pair(), {"other": flow()})
    team.add("main", flow())
    async with team:
        run = await team.answer(waiting.run_id, "yes")
    assert (run.answer, run.memory["main-merge-asks"]) == ("first + second", "yes: billing(x)")


def test_a_function_s_name_may_not_be_an_agent_s():
    with pytest.raises(TeamError, match="already taken"):
        Team({"main_by_pick": pick}, {"main": Route(route="all", by=pick)})


PROGRAM = """
from moot import Call, Job, ModelAgent, Parallel, Route, Team

def pick(job: Job) -> str:
    return "a"

async def main() -> float:
    flows = {"main": Route(route=["a"], by=pick), "both": Parallel(parallel=["a", Call(call="a", as_="b")], merge=pick)}
    team = Team({"a": ModelAgent(tools=[pick, {"agent": "inner"}]), "inner": Team()}, flows)
    team.remove((await team.agents())[0].name)
    return (await team.find("x"))[0].agent
"""
# Only the modules that define those names are read, since all of them take a minute.
SETTINGS = """
[mypy]
strict = true
follow_imports = skip

[mypy-moot,moot.team,moot.teamfile.kinds,moot_core.*,pydantic.*,moot_agents.kinds.base,moot_agents.kinds.model.agent]
follow_imports = silent

[mypy-moot_coordinator.flows.*,moot_coordinator.routing.preview,moot_coordinator.directory.agent_info]
follow_imports = silent
"""


@pytest.mark.slow
def test_a_user_s_mypy_takes_the_shorthands_and_knows_what_methods_give(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "mypy.ini").write_text(SETTINGS)
    command = [sys.executable, "-m", "mypy", "program.py"]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout.splitlines()
    assert len(errors) == 2, errors
    assert 'got "str", expected "float"' in errors[0]
