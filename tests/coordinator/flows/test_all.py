"""`all` in place of a list of agents."""

import pytest

from moot import AgentError, Refusal, Team
from tests.support.actors import actor, asks, says, wraps

APPROVE = {"approve": "OK?"}
STEPS = [{"parallel": "all"}, {"supervise": "all", "by": "boss"}, {"handoff": "all"}, {"converse": "all", "max": 2}]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", str(tmp_path / "runs.db"))


def team_of(main, flows=None, **agents):
    left_out = {
        "hidden": {"python": wraps("hidden"), "internal": True},
        "off": {"python": wraps("off"), "enabled": False},
    }
    return Team(left_out | agents, {"main": main} | (flows or {}))


def called(run):
    return sorted(step.agent for step in run.steps)


def names_in(job):
    return " ".join(agent["name"] for agent in job.data["agents"])


async def test_parallel_calls_each_public_agent_but_its_merger():
    editor = actor(lambda job: " ".join(reply["label"] for reply in job.data["replies"]))
    async with team_of({"parallel": "all", "merge": "editor"}, b=wraps("b"), editor=editor, a=wraps("a")) as team:
        assert (await team.ask("x")).answer == "b a"


async def test_a_supervisor_is_not_its_own_worker():
    boss = actor(lambda job: {"answer": names_in(job)})
    async with team_of({"supervise": "all", "by": "boss"}, boss=boss, b=wraps("b"), a=wraps("a")) as team:
        assert (await team.ask("x")).answer == "b a"


async def test_a_handoff_starts_with_the_first_agent_and_stays_with_the_last_holder():
    async with team_of({"handoff": "all"}, desk=says({"handoff": "tech"}), tech=actor(names_in), a=wraps("a")) as team:
        run = await team.ask("x")
        assert (run.answer, called(run)) == ("desk a", ["desk", "tech"])
        assert called(await team.ask("more", thread=run.thread)) == ["tech"]


async def test_agents_converse_in_the_teams_order():
    async with team_of({"converse": "all", "max": 3}, b=wraps("b"), a=wraps("a")) as team:
        assert [step.agent for step in (await team.ask("x")).steps] == ["b", "a", "b"]


@pytest.mark.parametrize(
    ("main", "agents", "said"),
    [
        ({"parallel": "all"}, "", "needs an agent, and `all` has nobody"),
        ({"handoff": "all"}, "", "needs an agent, and `all` has nobody"),
        ({"supervise": "all", "by": "a"}, "a", "needs an agent, and `all` has nobody"),
        ({"converse": "all"}, "a", "needs 2 agents, and `all` has only a."),
        ({"parallel": "all", "need": 3}, "ab", "needs 3 agents, and `all` has only a, b."),
    ],
)
async def test_too_few_agents_fail_the_step_before_any_is_called(main, agents, said):
    async with team_of(main, **{name: wraps(name) for name in agents}) as team:
        run = await team.ask("x")
    assert (run.error.code, run.steps) == ("no_agent", []) and said in run.error.message


async def test_an_agent_that_joins_is_in_the_later_steps_but_not_one_that_has_started():
    main = {"sequence": [{"parallel": "all", "merge": "json", "as": "first"}, {"parallel": "all", "merge": "json"}]}
    asker = actor(lambda job: asks("Which?")(job) if job.text == "x" else "again")
    async with team_of(main, asker=asker) as team:
        run = await team.ask("x")
    async with team_of(main, new=says("hello"), asker=asker) as team:
        run = await team.answer(run.run_id, "this")
    assert (run.memory["first"], run.data) == ('{"asker": "told this"}', {"new": "hello", "asker": "again"})


async def test_a_retry_has_todays_agents_and_reuses_each_reply():
    a, flaky = wraps("a"), says(AgentError("down"), "up")
    main = {"parallel": "all", "merge": "json"}
    async with team_of(main, a=a, flaky=flaky) as team:
        run = await team.ask("x")
    async with team_of(main, new=says("hello"), a=a, flaky=flaky) as team:
        assert (await team.retry(run.run_id)).data == {"new": "hello", "a": "a(x)", "flaky": "up"}
    assert a.heard == ["x"]


async def test_all_leaves_out_what_is_named_only_after_an_approval():
    flows = {"refund": {"sequence": [APPROVE, "pay"]}}
    async with team_of({"parallel": "all"}, flows, a=wraps("a"), pay=wraps("pay")) as team:
        assert called(await team.ask("x")) == ["a"]


@pytest.mark.parametrize("step", [*STEPS, {"route": "all", "by": "round-robin"}])
async def test_callers_cannot_go_around_an_approval_before_all(step):
    agents = {
        "pay": says("paid"),
        "draft": wraps("draft"),
        "kept": {"python": wraps("kept"), "internal": False},
        "boss": says({"calls": [{"agent": "pay", "instruction": "Pay."}]}, {"answer": "paid"}),
    }
    async with team_of({"sequence": ["draft", APPROVE, "work"]}, {"work": step}, **agents) as team:
        for to in ("pay", ["draft", "pay"], "work"):
            with pytest.raises(Refusal, match="Ask the flow 'main' instead"):
                await team.ask("x", to=to)
        listed = {agent.name for agent in await team.agents() if not agent.internal}
        assert listed == {match.agent for match in await team.find("pay")} == {"draft", "kept"}
        assert [(await team.ask("x", to=name)).answer for name in ("draft", "kept")] == ["draft(x)", "kept(x)"]
        run = await team.answer((await team.ask("x")).run_id, "yes")
        assert run.status == "completed" and len(run.steps) > 1


async def test_all_in_the_open_keeps_the_agents_open():
    flows = {"careful": {"sequence": [APPROVE, {"parallel": "all"}]}}
    async with Team({"a": wraps("a")}, flows) as team:
        assert (await team.ask("x", to="a")).answer == "a(x)"
