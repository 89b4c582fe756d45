"""Who may approve, as the team changes and runs are retried."""

import json

import pytest

from moot import AgentError, Question, Refusal, Team
from moot_core.messages import PROTECTS_MACHINE
from tests.support.actors import actor, says
from tests.support.processes import soon
from tests.support.served import served

pytestmark = pytest.mark.usefixtures("either_store")

TOKENS = {name: f"secret-of-{name}" for name in ("ana", "fay", "flo")}


def write_team(moot, agents, flows, finance=("fay", "flo")):
    auth = {"tokens": TOKENS, "groups": {"finance": finance}}
    return moot.write("moot.yaml", json.dumps({"agents": agents, "flows": flows, "auth": auth}))


def as_user(server, name):
    return Team.connect(server.url, token=TOKENS[name])


@pytest.mark.slow
@pytest.mark.sample("sqlite")
async def test_a_retry_is_shown_to_the_approver_and_needs_them_to_be_entitled_still(moot):
    flows = {"main": {"sequence": [{"approve": "Pay?", "by": "finance"}, "pay"]}}
    pay = says(AgentError("Not now."))
    with served(pay) as url:
        file = write_team(moot, {"pay": url}, flows)
        up = moot.serve("up", "--team", file)
        async with as_user(up, "ana") as ana, as_user(up, "fay") as fay:
            first = await fay.answer((await ana.ask("x")).run_id, "yes")
            second = await ana.retry(first.run_id)
            assert (second.status, len(pay.heard)) == ("failed", 2)
            assert (await fay.get(second.run_id)).retry_of == first.run_id
            listed = moot.json("runs", "--server", up.url, env={"MOOT_TOKEN": TOKENS["fay"]})
            assert [run["run_id"] for run in listed] == [second.run_id, first.run_id]

            write_team(moot, {"pay": url}, flows, finance=["flo"])
            await soon(lambda: "eloaded" in up.log)
            third = await ana.retry(first.run_id)
    assert ([question.text for question in third.questions], len(pay.heard)) == (["Pay?"], 2)
    entries = [json.loads(line) for line in moot.run("audit", "--team", file).stdout.splitlines()]
    reuses = [(each["run_id"], each["approved_by"]) for each in entries if each["event"] == "approval_reused"]
    assert reuses == [(second.run_id, "fay")]


def writer():
    return actor(lambda job: job.answer or Question("Write .mcp.json?", "approval", data=PROTECTS_MACHINE))


async def test_only_an_agent_s_approvers_may_put_the_machine_at_risk(moot):
    with served(writer()) as url:
        agents = {"watched": {"url": url, "approvers": ["finance"]}, "unwatched": url}
        up = moot.serve("up", "--team", write_team(moot, agents, {}))
        async with as_user(up, "fay") as fay, as_user(up, "flo") as flo:
            refused = await fay.ask("x", to="unwatched")
            waiting = await fay.ask("x", to="watched")
            with pytest.raises(Refusal, match="never of whoever made the request"):
                await fay.answer(waiting.run_id, "yes")
            allowed = await flo.answer(waiting.run_id, "yes")
    assert refused.answer == "No. Only users in the `approvers` of agent unwatched may allow this, and it has none."
    assert allowed.answer == "yes"


async def test_with_no_users_the_requester_may():
    async with Team({"writer": writer()}) as team:
        assert (await team.answer((await team.ask("x")).run_id, "yes")).answer == "yes"
