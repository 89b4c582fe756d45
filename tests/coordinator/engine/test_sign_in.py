"""A run goes on by itself when an agent that asked for a sign-in does."""

import asyncio
import threading

import pytest

from moot import Team
from tests.support.fake import Fake, status
from tests.support.processes import soon

pytestmark = pytest.mark.slow

SIGN_IN = status("auth-required", "Sign in at https://id.example/a")


def sign_in(agent, *steps):
    """The agent goes on with these steps, with no further message."""
    task = agent.tasks["t1"]
    task.steps, task.status = iter(steps), {"state": "working"}


async def ended(team, run_id):
    async with asyncio.timeout(60):
        while (run := await team.get(run_id)).status in ("input_required", "working"):
            await asyncio.sleep(0.05)
    return run


@pytest.mark.parametrize("seconds_of_work", [0, 3])
@pytest.mark.sample("sqlite-0", "postgres-3")
async def test_a_server_carries_the_run_on_and_sends_no_message(moot, either_store, seconds_of_work):
    with Fake(SIGN_IN) as agent:
        moot.write("moot.yaml", f"agents: {{calendar: '{agent.url}'}}")
        async with Team.connect(moot.serve("up").url) as team:
            waiting = await team.ask("What is on today?")
            await soon(lambda: len(agent.seen("get")) >= 2)
            assert (await team.get(waiting.run_id)).questions == waiting.questions != []
            sign_in(agent, seconds_of_work, "Lunch.")
            run = await ended(team, waiting.run_id)
    assert (run.answer, len(agent.messages)) == ("Lunch.", 1)


async def test_it_goes_on_while_another_branch_works():
    released = threading.Event()
    with Fake(SIGN_IN) as agent, Fake(released, "Late.") as slow:
        flows = {"main": {"parallel": ["calendar", "slow"], "race": True}}
        async with Team({"calendar": agent.url, "slow": slow.url}, flows) as team:
            asking = asyncio.create_task(team.ask("What is on today?"))
            await soon(lambda: agent.seen("get"))
            sign_in(agent, "Lunch.")
            assert (await asking).answer == "Lunch."
