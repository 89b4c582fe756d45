"""A mock model gives set replies, and everything around it is real."""

import asyncio
import json

import pytest

from moot import Team, TeamError

pytestmark = pytest.mark.usefixtures("in_process")


def mock(*replies, **keys):
    return {"model": {"replies": list(replies)}, **keys}


def use(tool, /, **arguments):
    return {"tool": tool, "arguments": arguments}


async def test_it_runs_real_tools_in_order_and_fails_past_the_last_reply(tmp_path):
    clerk = mock(use("write_file", path="a.txt", content="Hi"), "Saved.", "Bye.", tools=["write_file"])
    async with Team({"clerk": clerk}, workspace=tmp_path) as team:
        first, second, third = [await team.ask("Go") for _ in range(3)]
    assert (first.answer, second.answer, (tmp_path / "a.txt").read_text()) == ("Saved.", "Bye.", "Hi")
    assert third.status == "failed"
    assert "all its replies (3)" in third.error.message


async def test_runs_at_the_same_time_each_get_a_whole_tool_loop():
    both = asyncio.Barrier(2)

    async def meet():
        await both.wait()

    async with Team({"clerk": mock(use("meet"), "One", use("meet"), "Two", tools=[meet])}) as team:
        runs = await asyncio.gather(team.ask("Go"), team.ask("Go"))
    assert sorted(run.answer for run in runs) == ["One", "Two"]


async def test_as_the_teams_model_each_agent_starts_at_the_first_reply_and_costs_nothing():
    agents = {"one": {"instructions": "A."}, "two": {"output": {"required": ["score"]}}}
    flows = {"main": {"sequence": ["one", "two"]}}
    async with Team(agents, flows, model={"replies": ["No JSON", {"score": 9}]}, budget={"cost": 1}) as team:
        run = await team.ask("Go")
    assert (run.data, run.usage.cost) == ({"score": 9}, 0)
    assert run.usage.tokens > 0


async def test_it_routes_and_supervises():
    agents = {
        "router": mock({"agents": ["billing"], "reason": "Money.", "confidence": 1}),
        "boss": mock({"calls": [{"agent": "billing", "instruction": "Pay"}]}, {"answer": "Paid."}),
        "billing": mock("First", "Second"),
        "legal": mock("Never"),
    }
    steps = [{"route": ["billing", "legal"], "by": "router"}, {"supervise": ["billing"], "by": "boss"}]
    async with Team(agents, {"main": {"sequence": steps}}) as team:
        assert (await team.ask("Go")).answer == "Paid."


@pytest.mark.parametrize("fresh", [False, True])
async def test_a_run_goes_on_from_its_place_after_a_restart(tmp_path, fresh):
    clerk = mock("One", use("ask_human", question="Sure?"), "Two", "Three", tools=["ask_human"])
    steps = [{"call": "clerk", "fresh": fresh}] * 3
    path = tmp_path / "moot.yaml"
    path.write_text(json.dumps({"agents": {"clerk": clerk}, "flows": {"main": {"sequence": steps}}}))
    async with Team.load(path) as first:
        waiting = await first.ask("Go")
    async with Team.load(path) as second:
        run = await second.answer(waiting.run_id, "Yes")
    assert run.answer == "Three"


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ("[]", "at least 1"),
        ("['']", "empty"),
        ("[{tool: calculat}]", "Did you mean 'calculate'"),
        ("[{tool: calculate, args: {}}]", "args"),
        ("[{tool: calculate, arguments: 3}]", "arguments"),
        ("[{arguments: {}}]", "tool"),
    ],
)
def test_a_bad_reply_is_refused_with_its_line(tmp_path, replies, words):
    path = tmp_path / "moot.yaml"
    path.write_text(f"agents:\n  clerk:\n    tools: [calculate]\n    model:\n      replies: {replies}\n")
    with pytest.raises(TeamError, match=rf"moot.yaml:5: .*{words}"):
        Team.load(path)
