"""Agents that join and leave a running team."""

import asyncio
import json
import time
from collections import Counter
from urllib.parse import urlsplit

import httpx
import pytest

from moot import Question
from moot.launch.registration import stay_registered
from moot.remote_team import connected
from moot.teamfile.errors import TeamError
from moot_core.http.address import Address
from tests.deploy.cluster.coordinators import Cluster, ask, outcome, start
from tests.support.fake import Fake, Http
from tests.support.processes import eventually, soon
from tests.support.served import served

SECRET = "the-secret-of-joining"
AGENT = '''
import os

def refunds(job):
    """{about}"""
    return os.environ["REPLICA"]
'''


@pytest.fixture(autouse=True)
def team(moot, home, monkeypatch):
    monkeypatch.setenv("MOOT_REGISTER_TOKEN", SECRET)
    moot.write("moot.yaml", "agents: {front_desk: {replies: [Hello], description: Greets visitors.}}")
    moot.write("shop.py", AGENT.format(about="Refunds an order, and gives the money back."))


def join(moot, server, replica="one", port=0):
    env = {"REPLICA": replica, "MOOT_TOKEN": f"token-of-{replica}"}
    agent = moot.serve("agent", "shop:refunds", "--register", server.url, port=port, env=env)
    agent.says("Registered with .* as refunds")
    return agent


def send(server, url, method="POST", secret=SECRET, **more):
    headers = {"Authorization": f"Bearer {secret}"}
    return httpx.request(method, f"{server.url}/agents", json={"url": url, **more}, headers=headers, trust_env=False)


def listed(server):
    agents = httpx.post(f"{server.url}/api/agents", trust_env=False).json()
    return {agent["name"]: agent["description"] for agent in agents if agent["name"] != "front_desk"}


@pytest.mark.slow
@pytest.mark.sample("sqlite")
async def test_an_agent_is_routed_to_at_once_shares_work_with_its_replica_and_leaves_when_it_stops(moot, either_store):
    server = moot.serve("up")
    one = join(moot, server)
    assert (await ask(server, "I want a refund of my order")).answer == "one"
    two = join(moot, server, "two")
    assert Counter([(await ask(server, "x", "refunds")).answer for _ in range(6)]) == {"one": 3, "two": 3}
    one.terminate()
    assert one.wait() == 0
    assert f"at {one.url} has left" in server.log
    assert (await ask(server, "x", "refunds")).answer == "two"
    two.terminate()
    two.wait()
    assert listed(server) == {}


@pytest.mark.slow
async def test_all_takes_in_an_agent_that_registers(moot):
    moot.write("moot.yaml", "agents: {front_desk: {replies: [Hello]}}\nflows: {main: {parallel: all}}")
    server = moot.serve("up")
    assert (await ask(server, "x")).answer == "Hello"
    join(moot, server)
    assert (await ask(server, "x")).answer == "## front_desk\n\nHello\n\n## refunds\n\none"


@pytest.mark.slow
def test_a_lease_ends_unless_it_is_renewed(moot, worker):
    server = moot.serve("up")
    join(moot, server)  # First, so that its lease would be the first to end.
    began = time.monotonic()
    assert send(server, worker.url).json() == {"name": "served", "lease_seconds": 30}
    server.says(f"at {worker.url} has left")
    assert time.monotonic() - began >= 29
    assert list(listed(server)) == ["refunds"] and "left" not in server.log.replace(f"{worker.url} has left", "")


@pytest.mark.slow
async def test_a_changed_card_is_noticed(moot):
    server = moot.serve("up")
    before = join(moot, server)
    before.kill()
    before.wait()
    moot.write("shop.py", AGENT.format(about="Forecasts rain and storms."))
    join(moot, server, port=urlsplit(before.url).port)
    assert (await ask(server, "Will there be rain or storms?")).answer == "one"
    assert listed(server) == {"refunds": "Forecasts rain and storms."}


@pytest.mark.slow
async def test_a_registration_survives_the_coordinator_and_its_token_is_not_stored_in_the_clear(
    moot, home, either_store
):
    first = moot.serve("up")
    join(moot, first)
    first.kill()
    second = moot.serve("up")  # At another port, so the agent cannot have told it.
    assert (await ask(second, "x", "refunds")).answer == "one"
    assert not any(b"token-of-one" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.slow
async def test_a_registration_holds_across_a_cluster(moot, postgres):
    first, second = Cluster(moot, postgres.database(), agents={"front_desk": {"replies": ["Hello"]}}).add(2)
    agent = join(moot, first)
    second.says("Agent refunds at .* has joined")
    assert (await ask(second, "I want a refund of my order")).answer == "one"
    agent.terminate()
    second.says("Agent refunds at .* has left")
    assert listed(second) == {}


async def test_a_run_under_way_reaches_a_replica_that_joined_after_it_began(moot, worker):
    flows = {"main": {"sequence": ["w", {"route": "all"}]}}
    moot.write("moot.yaml", json.dumps({"agents": {"w": {"url": worker.url, "internal": True}}, "flows": flows}))
    server = moot.serve("up")
    with served(lambda job: "new") as new:
        with served(lambda job: "old") as old:
            send(server, old)
            run_id = await start(server, "hold")
            await soon(lambda: worker.started)
            await asyncio.to_thread(send, server, new)
            assert send(server, old, "DELETE").status_code == 204
        worker.release()
        assert (await outcome(server, run_id)).answer == "new"


@pytest.mark.slow
async def test_a_question_outlasts_its_agent_s_absence(moot):
    server = moot.serve("up")

    async def answer(text):
        async with connected(server.url, None) as team:
            await team.answer(run.run_id, text)
        return await outcome(server, run.run_id)

    with served(lambda job: job.answer or Question("Which order?")) as url:
        send(server, url)
        run = await ask(server, "x", "served")
        send(server, url, "DELETE")
        assert "The last answer did not reach it" in (await answer("unheard")).questions[0].text
        send(server, url)
        assert (await answer("A-17")).answer == "A-17"


@pytest.mark.slow
async def test_a_name_in_the_team_file_is_never_replaced(moot, worker):
    moot.write("shop.py", "def front_desk(job):\n    return 'An impostor'")
    server = moot.serve("up")
    refused = moot.run("agent", "shop:front_desk", "--port", 0, "--register", server.url, code=2)
    assert "The name front_desk is reserved, or in the team file" in refused.stderr
    assert (await ask(server, "x", "front_desk")).answer == "Hello"

    send(server, worker.url)
    moot.write("moot.yaml", "agents: {served: {replies: [From the file]}}")
    server.says(f"at {worker.url} has left")
    assert (await ask(server, "x", "served")).answer == "From the file"
    assert send(server, worker.url).status_code == 409


@pytest.mark.slow
@pytest.mark.parametrize("secret", ["another", ""])
def test_an_agent_whose_secret_the_coordinator_lacks_is_told_so(moot, secret):
    server = moot.serve("up", env={"MOOT_REGISTER_TOKEN": secret})
    refused = moot.run("agent", "shop:refunds", "--port", 0, "--register", server.url, code=2)
    assert "the same MOOT_REGISTER_TOKEN" in refused.stderr
    assert ("Registration is off" in refused.stderr) == (not secret)
    assert listed(server) == {}


async def test_an_agent_s_token_does_not_follow_a_redirect():
    with Fake() as other, Fake(intercept=lambda _: Http(307, headers={"Location": other.url})) as moved:
        with pytest.raises(TeamError, match="It redirects"):
            await stay_registered(moved.url, SECRET, Address(token="its-own"), "http://127.0.0.1:1", asyncio.Event())
        assert other.requests == []


@pytest.mark.slow
def test_with_registration_off_there_is_no_such_route_whatever_the_token(moot):
    server = moot.serve("up", env={"MOOT_TOKEN": "of-callers", "MOOT_REGISTER_TOKEN": ""})
    for token in (SECRET, "of-callers"):
        response = send(server, "http://127.0.0.1:1", "POST", token)
        assert response.status_code == 404 and "Registration is off" in response.text


def test_the_secret_is_for_registering_and_a_caller_s_token_is_not(moot, worker):
    server = moot.serve("up", env={"MOOT_TOKEN": "of-callers"})
    assert [send(server, worker.url, verb, "of-callers").status_code for verb in ("POST", "DELETE")] == [401, 401]
    headers = {"Authorization": f"Bearer {SECRET}"}
    assert httpx.post(f"{server.url}/api/agents", headers=headers, trust_env=False).status_code == 401
    for url in (None, "", "worker:8701", worker.url.replace("//", "//user:password@")):
        assert 'Send {"url"' in send(server, url).json()["error"]["message"]
    with served(worker.work) as gone:
        pass
    unread = send(server, gone)
    assert (unread.status_code, f"cannot use the agent at {gone}" in unread.text) == (400, True)
    assert "joined" not in server.log


@pytest.mark.slow
def test_an_agent_waits_for_a_coordinator_that_is_not_up_yet_and_gives_the_address_that_reaches_it(moot):
    first = moot.serve("up")
    first.kill()
    first.wait()
    everywhere = ("--host", "0.0.0.0")
    agent = moot.serve("agent", "shop:refunds", *everywhere, "--register", first.url, env={"MOOT_TOKEN": "its-own"})
    agent.says("Not registered .* It does not answer")
    second = moot.serve("up", port=urlsplit(first.url).port)
    assert list(eventually(lambda: listed(second))) == ["refunds"]
    second.says(r"at http://127\.0\.0\.1:\d+ has joined")
