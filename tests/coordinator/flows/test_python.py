"""Flows from Python, and one team as an agent of another."""

import asyncio

import pytest

import moot
from moot import Team, TeamError
from tests.support.actors import actor, fails, says, wraps

pytestmark = pytest.mark.usefixtures("either_store")


async def test_the_exported_models_make_the_same_flows_and_survive_being_stored():
    steps = [
        moot.Approve(approve="Go?"),  # The run goes on from its stored copy of the flow.
        moot.Call(call="a", as_="first", output="1"),
        moot.Parallel(parallel=["a", moot.Call(call="a")], merge="vote"),
        moot.Map(map="a", over="[input]"),
        moot.Route(route=["a", "b"], by=[moot.Rule(when="first == '1'", to="b")]),
        moot.Loop(loop="a", until="true"),
        moot.States(states={"one": moot.State(do="b", next=[moot.Rule(to="end")]), "end": moot.State()}),
        moot.Converse(converse=["a", "b"], until="true"),
        moot.Handoff(handoff=["desk"]),
        moot.Supervise(supervise=["a"], by="boss"),
    ]
    agents = {"a": wraps("a"), "b": wraps("b"), "desk": actor(lambda job: job.data["request"])}
    agents["boss"] = actor(lambda job: {"answer": job.data["request"]})
    async with Team(agents, {"main": moot.Sequence(sequence=steps)}) as team:
        run = await team.answer((await team.ask("hi")).run_id, "yes")
    assert run.answer == "a(b(a(b(a(a(1))))))"


async def test_agents_and_flows_can_be_added_before_and_after_opening():
    team = Team({"a": wraps("a")})
    team.add("twice", {"sequence": ["a", "a"]})
    async with team:
        assert (await team.ask("x", to="twice")).answer == "a(a(x))"
        team.add("b", wraps("b"))
        team.add("main", moot.Sequence(sequence=["twice", "b"]))
        with pytest.raises(TeamError, match="Did you mean 'twice'"):
            team.add("wrong", {"loop": "twise"})
        with pytest.raises(TeamError, match="already"):
            team.add("b", {"call": "a"})
        assert (await team.ask("x")).answer == "b(a(a(x)))"


async def test_stream_gives_a_runs_events_in_order_and_then_the_run():
    seen, events = asyncio.Event(), []

    async def worker(job):
        job.progress("halfway")
        await seen.wait()
        return "done"

    route = {"route": ["a"], "by": [{"to": "a"}]}
    flow = {"states": {"work": {"do": {"call": "bad", "fallback": route}}}}
    async with Team({"a": worker, "bad": fails()}, {"main": flow}) as team:
        async for event in team.stream("hi"):
            events.append(event)
            if event.text == "halfway":
                seen.set()
    assert [(event.type, event.agent) for event in events if event.type != "chunk"] == [
        ("started", None),
        ("state", None),
        ("calling", "bad"),
        ("failed", "bad"),
        ("routed", None),
        ("calling", "a"),
        ("progress", "a"),
        ("replied", "a"),
        ("ended", None),
    ]
    assert events[-1].run.answer == "done"


INNER = """
agents:
  maker: {replies: [made]}
  gone: {replies: [never], enabled: false}
flows:
  main:
    sequence:
      - {approve: "Do {{ request }}?"}
      - parallel: [maker, gone, {approve: "And this?"}]
        merge: json
"""


@pytest.mark.sample("sqlite")
async def test_a_team_is_an_agent_of_another_with_its_questions_gaps_and_errors(moot):
    moot.write("moot.yaml", INNER)
    url = moot.serve("up").url
    async with Team({"inner": url, "a": says("{{ 7*7 }}")}, {"main": {"sequence": ["a", "inner"]}}) as team:
        run = await team.ask("hi")
        assert [(each.kind, each.agent, each.text) for each in run.questions] == [
            ("approval", "inner", "Do {{ 7*7 }}?")
        ]
        run = await team.answer(run.run_id, "yes")
        assert [each.text for each in run.questions] == ["And this?"]
        run = await team.answer(run.run_id, "yes")
        assert (run.data["maker"], run.data["2"]) == ("made", "{{ 7*7 }}")
        assert (run.partial, run.gaps) == (True, ["In inner: Step main/1 lacks gone, which failed."])

        run = await team.answer((await team.ask("hi")).run_id, "no")
        assert run.error.code == "rejected"
