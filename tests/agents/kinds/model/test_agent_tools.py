"""A model agent that uses another agent as a tool, through caches and restarts."""

import asyncio
import json

import pytest

from moot import Question, Refusal, Team, TeamError
from tests.support.actors import actor
from tests.support.openai_server import CutOff, Refuse, call
from tests.support.processes import free_port, soon


async def test_a_reply_is_not_cached_if_a_tool_agent_asked_for_approval(team_of, model):
    bank = actor(lambda job: Question("Pay?", "approval") if job.answer is None else "paid")
    model.script(call("bank", instruction="Pay"), "Done.", call("bank", instruction="Pay"))
    async with team_of(
        {"main": {"call": "clerk", "cache": 600}}, clerk={"tools": [{"agent": "bank"}]}, bank=bank
    ) as team:
        first = await team.answer((await team.ask("Pay")).run_id, "yes")
        second = await team.ask("Pay")
    assert (first.answer, [question.text for question in second.questions]) == ("Done.", ["Pay?"])


@pytest.mark.slow
async def test_a_tool_agent_s_reply_waits_for_an_agent_that_is_restarted(moot, model, worker):
    model.script(call("slow", instruction="hold on"), "Done.")
    agents = {"clerk": {"tools": [{"agent": "slow"}]}, "slow": worker.url}
    file = moot.write("moot.yaml", json.dumps({"model": model.spec, "agents": agents}))
    port = free_port()
    clerk = await asyncio.to_thread(moot.serve, "agent", "clerk", "--team", file, port=port)
    moot.write(".env", f"MOOT_AGENT_URLS=clerk={clerk.url}")
    async with Team.load(file) as team:
        asking = asyncio.create_task(team.ask("Go", to="clerk"))
        await soon(lambda: worker.started)
        clerk.kill()
        clerk.wait()
        worker.release()
        await asyncio.to_thread(moot.serve, "agent", "clerk", "--team", file, port=port)
        run = await asking
    assert (run.answer, worker.started, model.seen[-1].results) == ("Done.", ["hold on"], ["did hold on"])


async def test_a_reply_that_was_cut_off_is_a_gap_in_a_merge_and_is_not_cached(team_of, model):
    model.script(CutOff("Half a"), CutOff("Half a"), "Whole.")
    flows = {"main": {"parallel": ["bank"], "merge": "clerk"}, "cached": {"call": "clerk", "cache": 600}}
    async with team_of(flows, clerk={"instructions": "Write."}, bank=lambda job: "paid") as team:
        merged = await team.ask("x")
        answers = [(await team.ask("x", to="cached")).answer for _ in range(3)]
    assert merged.gaps == ["In clerk: The reply was cut off at the model's token limit."]
    assert answers == ["Half a", "Whole.", "Whole."]


async def test_a_tool_agent_behind_an_approval_is_internal_and_is_not_used_twice_by_retries(team_of, model):
    bank = actor(lambda job: "paid")
    model.script(call("bank", instruction="Pay"), Refuse(400))
    flows = {"main": {"sequence": [{"approve": "Pay?"}, {"call": "clerk", "retries": 1}]}}
    async with team_of(flows, clerk={"tools": [{"agent": "bank"}]}, bank=bank) as team:
        with pytest.raises(Refusal):
            await team.ask("Pay", to="bank")
        run = await team.answer((await team.ask("Pay")).run_id, "yes")
    assert (run.status, bank.heard) == ("failed", ["Pay"])


async def test_a_flow_is_a_tool_that_sees_only_its_instruction_and_may_wait_for_an_approval(team_of, model):
    bank = actor(lambda job: f"paid {job.text}")
    pay = {"sequence": [{"approve": "Pay {{ request }}?"}, {"call": "bank", "as": "receipt"}], "description": "Pays."}
    flows = {"main": {"call": "clerk", "cache": 600}, "pay": pay}
    agents = {"clerk": {"tools": [{"agent": "pay", "name": "make_payment"}]}, "bank": bank}
    model.script(call("make_payment", instruction="$5"), "Done.", call("make_payment", instruction="$5"), "Refused.")
    async with team_of(flows, **agents) as team:
        waiting = await team.ask("Settle up")
    assert ([question.text for question in waiting.questions], bank.heard) == (["Pay $5?"], [])
    assert "Pays." in model.seen[-1].tools["make_payment"]["description"]

    async with team_of(flows | {"pay": {"call": "bank", "input": "edited"}}, **agents) as team:
        run = await team.answer(waiting.run_id, "yes")
    assert (run.answer, model.seen[-1].results, list(run.memory)) == ("Done.", ["paid $5"], ["clerk"])

    async with team_of(flows, **agents) as team:
        run = await team.answer((await team.ask("Settle up")).run_id, "no")
    assert (run.answer, bank.heard) == ("Refused.", ["$5"])
    assert "was not approved" in model.seen[-1].results[0]


async def test_a_reply_is_cached_until_its_tool_flow_changes_and_never_if_that_flow_asked(team_of, model):
    async def ask(check):
        flows = {"main": {"call": "clerk", "cache": 600}, "check": check}
        async with team_of(flows, clerk={"tools": [{"agent": "check"}]}, bank=lambda job: "fine") as team:
            run = await team.ask("Go")
            return (await team.answer(run.run_id, "yes") if run.questions else run).answer

    model.script(*[turn for answer in "ABCD" for turn in (call("check", instruction="x"), answer)])
    checks = ["bank", "bank", {"call": "bank", "input": "y"}, {"approve": "Sure?"}, {"approve": "Sure?"}]
    assert [await ask(check) for check in checks] == list("AABCD")


async def test_a_tool_flow_counts_toward_budgets_and_is_internal_behind_an_approval(team_of, model):
    bank = actor(lambda job: "paid")
    model.script(call("twice", instruction="Pay"), "Done.")
    main = {"sequence": [{"approve": "Pay?"}, {"call": "clerk", "budget": {"calls": 2}}]}
    flows = {"main": main, "twice": {"sequence": ["bank", "bank"]}}
    async with team_of(flows, clerk={"tools": [{"agent": "twice"}]}, bank=bank) as team:
        for name in ("twice", "bank"):
            with pytest.raises(Refusal):
                await team.ask("Pay", to=name)
        await team.answer((await team.ask("Pay")).run_id, "yes")
    assert bank.heard == ["Pay"]
    assert "budget" in model.seen[-1].results[0]


async def test_all_in_a_tool_flow_leaves_out_the_agent_that_uses_it(team_of, model):
    model.script(call("anyone", instruction="Help"), "Done.")
    flows = {"anyone": {"route": "all", "by": "round-robin", "top": 5}}
    async with team_of(flows, clerk={"tools": [{"agent": "anyone"}]}, bank=lambda job: "helped") as team:
        run = await team.ask("Go", to="clerk")
    assert (run.answer, model.seen[-1].results) == ("Done.", ["helped"])


async def test_a_spawned_worker_is_given_a_tool_by_its_name(team_of, model):
    orders = {"calls": [{"agent": "teller", "instruction": "Pay", "instructions": "You pay.", "tools": ["till"]}]}
    model.script(json.dumps(orders), call("till", instruction="$5"), "Paid.", '{"answer": "Done."}')
    flows = {"main": {"supervise": [], "by": "boss", "spawn": 1}, "pay": "bank"}
    bank = actor(lambda job: "paid")
    async with team_of(flows, boss={"tools": [{"agent": "pay", "name": "till"}]}, bank=bank) as team:
        assert ((await team.ask("Go")).answer, bank.heard) == ("Done.", ["$5"])


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        ("{agent: circle}", "this is a cycle: circle -> clerk -> circle"),
        ("{agent: cirkle}", "unknown agent or flow 'cirkle'. Did you mean 'circle'"),
        ("{agent: bank, name: a b}", "'a b' cannot name a tool"),
        ("{agent: bank, name: ask_human}", "already a tool called 'ask_human'"),
        ("{mcp: [server], only: [ask_human]}", "already a tool called 'ask_human'"),
        ("{mcp: [server], only: []}", "this names no tool"),
        ("{mcp: [server], only: search}", "this should be a list"),
    ],
)
def test_a_bad_tool_is_refused_with_its_line(moot, tool, message):
    file = moot.write(
        "moot.yaml",
        f"""\
        model: openai:gpt-5
        flows: {{circle: {{parallel: [bank], merge: clerk}}}}
        agents:
          bank: {{replies: [paid]}}
          clerk:
            tools:
              - ask_human
              - {tool}
        """,
    )
    with pytest.raises(TeamError, match=f"moot.yaml:8.*{message}"):
        Team.load(file)
