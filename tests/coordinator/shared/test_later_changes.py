"""Of two writes to a key, the later one counts: within a call, and between a run and its retries."""

import pytest

from moot import AgentError, Reply, Team
from tests.support.actors import actor, says

pytestmark = pytest.mark.usefixtures("in_process")
SHUT = AgentError("shut")


@pytest.mark.parametrize("given_in", ["an earlier run", "the request"])
async def test_a_retry_does_not_act_on_a_key_that_has_since_been_removed(given_in):
    agents = {"till": says(SHUT, SHUT, "open"), "pay": says("paid"), "other": says("ok")}
    flow = {"sequence": ["till", {"call": "pay", "when": "shared.verified"}]}
    async with Team(agents, {"main": flow}) as team:
        await team.ask("go", to="other", thread="t", shared={"verified": True})
        failed = await team.ask("go", thread="t", shared={"verified": True} if given_in == "the request" else {})
        await team.ask("go", to="other", thread="t", shared={"verified": None})
        await team.retry(failed.run_id)
        retried = await team.retry(failed.run_id)
    assert (retried.answer, retried.shared, agents["pay"].heard) == ("open", {}, [])


@pytest.mark.parametrize(("between", "calls", "visits"), [(False, 1, 1), (True, 3, 3)])
async def test_a_retry_reuses_a_reply_unless_another_run_changed_what_it_read(between, calls, visits):
    count = actor(lambda job: Reply("ok", save={"visits": job.shared.get("visits", 0) + 1}))
    async with Team(
        {"count": count, "till": says(SHUT, SHUT, "open")}, {"main": {"sequence": ["count", "till"]}}
    ) as team:
        failed = await team.ask("go", thread="t")
        if between:
            await team.ask("go", to="count", thread="t")
        await team.retry(failed.run_id)
        retried = await team.retry(failed.run_id)
    assert (len(count.jobs), retried.shared) == (calls, {"visits": visits})


async def test_hooks_and_agents_see_what_a_tool_saved_and_may_replace_it():
    def verify():
        """Checks who it is."""
        return Reply("ok", save={"who": "Ada", "id": 2**63 + 1})

    seen = []
    rename = actor(lambda job: Reply("ok", save={"who": f"{job.shared['who']} L."}))
    desk = {
        "model": {"replies": [{"tool": "verify"}, {"tool": "flow", "arguments": {"instruction": "go"}}, "Done."]},
        "tools": [{"python": verify}, {"agent": "flow"}],
        "hooks": {"before_tool": lambda job, name, arguments: seen.append(job.shared.get("who"))},
    }
    flow = {"sequence": [{"question": "Plan?", "choices": ["basic", "pro"], "save": "plan"}, "rename"]}
    async with Team({"desk": desk, "rename": rename}, {"main": "desk", "flow": flow}) as team:
        run = await team.answer((await team.ask("go")).run_id, "Pro.")
    assert (seen, run.shared) == ([None, "Ada"], {"who": "Ada L.", "id": 2**63 + 1, "plan": "pro"})
