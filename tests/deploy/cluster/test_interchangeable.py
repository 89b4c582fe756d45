"""Three coordinators on one database act as one."""

import asyncio
from contextlib import asynccontextmanager, closing

import httpx
import httpx2
import lxml.html
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from moot import Refusal
from tests.deploy.cluster.coordinators import Cluster, ask, in_turn, outcome, start
from tests.protocol.server.servers import answer, calling, state
from tests.support.processes import Moot, soon
from tests.support.served import served

pytestmark = pytest.mark.slow

TOKENS = {name: f"token-of-{name}" for name in ("anyone", "second", "third", "frugal", "patient")}
ANYONE = TOKENS["anyone"]
BEARER = {"Authorization": f"Bearer {ANYONE}"}


class Agent:
    """Holds a request that starts with "hold" until it is `released`."""

    def __init__(self):
        self.heard, self.canceled, self.released = [], [], set()
        self.now = self.most = 0

    async def work(self, job):
        self.heard.append(job.text)
        self.now += 1
        self.most = max(self.most, self.now)
        try:
            await asyncio.sleep(0.03)
            while job.text.startswith("hold") and job.text not in self.released:
                await asyncio.sleep(0.01)
        except asyncio.CancelledError:
            self.canceled.append(job.text)
            raise
        finally:
            self.now -= 1
        return f"{job.text} after {len(job.history)}"


@pytest.fixture(scope="module")
def agent():
    agent = Agent()
    with served(agent.work) as agent.url:
        yield agent


@pytest.fixture(scope="module")
def three(tmp_path_factory, postgres, agent):
    with closing(Moot(tmp_path_factory.mktemp("cluster"))) as moot:
        moot.write("local.py", "def count(job):\n    return str(len(job.history))")
        yield Cluster(
            moot,
            postgres.database(),
            agents={"w": agent.url, "scarce": {"url": agent.url, "limit": 2}, "own": {"python": "local:count"}},
            flows={
                "main": "w",
                "checked": {"sequence": [{"approve": "Go?"}, "w"]},
                "kept": {"call": "w", "cache": 600},
            },
            approvals="caller",
            auth={"tokens": TOKENS, "limits_for": {"frugal": {"budget": {"calls": 4}}, "patient": {"runs": 2}}},
        ).add(3)


@asynccontextmanager
async def mcp_at(coordinator, mode):
    async with (
        httpx2.AsyncClient(headers=BEARER, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{coordinator.url}/mcp", http_client=http), mode=mode) as client,
    ):

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        yield call


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_over_mcp_a_run_is_started_on_one_watched_on_another_and_answered_or_canceled_on_a_third(
    three, agent, mode
):
    async with mcp_at(three[0], mode) as first, mcp_at(three[1], mode) as second, mcp_at(three[2], mode) as third:
        run_id = (await first("ask", request=f"hold {mode}", to="checked", wait_seconds=0))["run_id"]
        assert (await second("get_run", run_id=run_id))["questions"][0]["text"] == "Go?"
        await third("answer", run_id=run_id, text="yes", wait_seconds=0)
        watching = asyncio.create_task(second("get_run", run_id=run_id))
        await soon(lambda: f"hold {mode}" in agent.heard)
        agent.released.add(f"hold {mode}")
        assert (await watching)["status"] in ("working", "completed")  # It returns on any news.
        assert (await outcome(three[1], run_id, ANYONE)).answer == f"hold {mode} after 0"

        run_id = (await first("ask", request=f"hold on {mode}", wait_seconds=0))["run_id"]
        await soon(lambda: f"hold on {mode}" in agent.heard)
        assert (await third("cancel", run_id=run_id))["status"] == "canceled"
        await soon(lambda: f"hold on {mode}" in agent.canceled)


async def test_over_a2a(three, agent):
    async with calling(three[0].url) as first, calling(three[1].url) as second, calling(three[2].url) as third:
        for client in (first, second, third):
            client.http.headers.update(BEARER)
        task = await first.send("a2a", metadata={"to": "checked"})
        assert state(task) == "INPUT_REQUIRED"
        async with second.stream("SubscribeToTask", id=task["id"]) as events:
            await events.until("task")
            assert answer(await third.send("yes", taskId=task["id"])) == "a2a after 0"
            assert state((await events.rest())[-1]["statusUpdate"]) == "COMPLETED"

        task = await first.start("hold a2a")
        await soon(lambda: "hold a2a" in agent.heard)
        async with second.stream("SubscribeToTask", id=task["id"]) as events:
            await events.until("task")
            assert state(await third.call("CancelTask", id=task["id"])) == "CANCELED"
            assert state((await events.rest())[-1]["statusUpdate"]) == "CANCELED"
        await soon(lambda: "hold a2a" in agent.canceled)


async def test_the_console_keeps_its_session_from_one_to_the_next(three):
    first, second, third = (coordinator.url for coordinator in three)
    async with httpx.AsyncClient(headers={"Sec-Fetch-Site": "same-origin"}, trust_env=False) as browser:
        assert (await browser.post(f"{first}/console/sign-in", data={"token": ANYONE})).status_code == 303
        asked = await browser.post(f"{first}/console/ask", data={"text": "console", "to": "checked"})
        run_id = asked.headers["location"].rpartition("/")[2]
        await outcome(three[0], run_id, ANYONE)
        assert "Go?" in (await browser.get(f"{second}/console/runs/{run_id}")).text
        assert (await browser.post(f"{third}/console/answer", data={"run": run_id, "text": "yes"})).status_code == 303
        await outcome(three[0], run_id, ANYONE)
        page = await browser.get(f"{second}/console/runs/{run_id}")
    assert "console after 0" in lxml.html.fromstring(page.text).text_content()


async def test_a_thread_keeps_its_order_and_its_conversation(three, agent):
    texts = ["hold the thread", *(f"turn {number}" for number in range(1, 9))]
    run_ids = [await start(coordinator, text, None, "t", ANYONE) for coordinator, text in in_turn(three, texts)]
    agent.released.add(texts[0])
    runs = [await outcome(three[1], run_id, ANYONE) for run_id in run_ids]
    assert [run.answer for run in runs] == [f"{text} after {number}" for number, text in enumerate(texts)]
    assert [text for text in agent.heard if text in texts] == texts


async def test_each_coordinator_s_copy_of_a_local_agent_carries_the_conversation_on(three):
    runs = [await ask(coordinator, "x", "own", "local", ANYONE) for coordinator in three * 2]
    assert [run.answer for run in runs] == list("012345")


async def test_a_cached_reply_serves_all(three, agent):
    runs = [await ask(coordinator, "cache me", "kept", None, ANYONE) for coordinator in three]
    assert ([run.steps[0].reused for run in runs], agent.heard.count("cache me")) == ([False, True, True], 1)


async def test_an_agent_s_limit_holds_across_them(three, agent):
    agent.most = 0
    askers = in_turn(three, [ANYONE, TOKENS["second"], TOKENS["third"], ANYONE] * 5)
    runs = await asyncio.gather(*(ask(each, "scarce", "scarce", None, token) for each, token in askers))
    assert ({run.status for run in runs}, agent.most) == ({"completed"}, 2)


async def test_a_user_s_budget_and_limit_hold_across_them(three, agent):
    runs = await asyncio.gather(*(ask(each, "spend", None, None, TOKENS["frugal"]) for each in three * 3))
    assert sorted(run.error.code if run.error else "" for run in runs) == [""] * 4 + ["over_budget"] * 5
    assert agent.heard.count("spend") == 4

    run_ids = [await start(coordinator, "hold a place", None, None, TOKENS["patient"]) for coordinator in three[:2]]
    with pytest.raises(Refusal, match="2 runs of yours are under way"):
        await start(three[2], "one more", None, None, TOKENS["patient"])
    agent.released.add("hold a place")
    await outcome(three[2], run_ids[0], TOKENS["patient"])
    assert (await ask(three[2], "one more", None, None, TOKENS["patient"])).status == "completed"
