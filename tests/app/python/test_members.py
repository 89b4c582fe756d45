"""Listing, ranking and removing a team's agents."""

import asyncio

import pytest

from moot import Refusal, Team, TeamError
from tests.support.actors import actor, after, asks, wraps


async def test_find_ranks_the_public_agents_whatever_the_main_flow_does():
    agents = {
        "weather": wraps("weather", "Gives the weather forecast."),
        "billing": wraps("billing", "Refunds invoices."),
        "hidden": {"python": wraps("hidden", "Refunds invoices."), "internal": True},
    }
    async with Team(agents, {"main": {"route": ["weather"]}}) as team:
        assert [match.agent for match in await team.find("refund my invoice")] == ["billing", "weather"]
        listed = [(agent.name, agent.internal) for agent in await team.agents()]
        assert listed == [("weather", False), ("billing", False), ("hidden", True)]
        team.remove("billing")
        assert [match.agent for match in await team.find("refund my invoice")] == ["weather"]
    assert not agents["billing"].heard
    async with Team({}) as team:
        assert await team.find("anything") == []


async def test_a_call_under_way_outlasts_its_agent_s_removal():
    started, go = asyncio.Event(), asyncio.Event()
    held = after(go, wraps("slow"))
    async with Team({"slow": actor(lambda job: started.set() or held(job))}) as team:
        asking = asyncio.create_task(team.ask("x", to="slow"))
        await started.wait()
        team.remove("slow")
        with pytest.raises(Refusal):
            await team.ask("y", to="slow")
        go.set()
        assert (await asking).answer == "slow(x)"
        team.add("slow", wraps("new"))
        assert (await team.ask("z", to="slow")).answer == "new(z)"


async def test_a_run_that_was_waiting_finds_its_agent_gone():
    async with Team({"asks": asks("Which?")}) as team:
        waiting = await team.ask("x")
        team.remove("asks")
        assert (await team.answer(waiting.run_id, "red")).error.code == "no_agent"


async def test_what_a_flow_names_stays_and_what_was_behind_an_approval_stays_internal():
    async with Team({"bank": wraps("bank")}, {"pay": {"sequence": [{"approve": "Pay?"}, "bank"]}}) as team:
        with pytest.raises(TeamError, match="'bank' is used by 'pay'"):
            team.remove("bank")
        with pytest.raises(TeamError, match="Did you mean 'bank'"):
            team.remove("bonk")
        team.remove("pay")
        with pytest.raises(Refusal):
            await team.ask("x", to="bank")
        team.remove("bank")
        assert await team.agents() == []


@pytest.mark.slow
async def test_a_connected_team_is_listed_ranked_and_nested_but_not_changed(moot):
    moot.write("moot.yaml", "agents: {billing: {replies: [Refunded.], description: Refunds invoices.}}")
    server = await asyncio.to_thread(moot.serve, "up", env={"MOOT_TOKEN": "a-token-for-this-test"})
    async with Team.connect(server.url, token="a-token-for-this-test") as team:
        assert [agent.name for agent in await team.agents()] == ["billing"]
        assert [match.agent for match in await team.find("refund")] == ["billing"]
        with pytest.raises(TeamError, match="its own team file"):
            team.remove("billing")
    async with Team({"office": team}) as outer:
        assert (await outer.ask("refund")).answer == "Refunded."
