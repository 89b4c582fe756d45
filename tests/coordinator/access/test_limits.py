"""Each user's limits and budget, and the team key that sets them."""

import asyncio
import json
import random
import re
import signal
from collections import Counter
from contextlib import closing
from functools import partial

import pytest
from yarl import URL

from moot import Team, TeamError
from moot_coordinator.access.rate_limit import RateLimiter
from moot_coordinator.access.reads_under_way import ReadsUnderWay
from moot_core.users import User
from tests.coordinator.access.clients import Api, Console, Refused, client
from tests.support.processes import soon
from tests.support.programs import ROOT
from tests.support.sockets import listening

NAMES = ("ana", "ben", "cy", "di", "eve")


def write(moot, agent, **auth):
    auth = {"tokens": {name: f"secret-of-{name}" for name in NAMES}} | auth
    flows = {"main": "desk", "many": {"map": "desk", "over": "[1, 2, 3, 4, 5, 6]"}}
    moot.write("moot.yaml", json.dumps({"agents": {"desk": agent}, "flows": flows, "auth": auth}))


def user_clients(up):
    return [Api(up.url, f"secret-of-{name}") for name in NAMES]


async def test_one_users_runs_are_refused_at_their_limit_while_anothers_go_on(moot, worker, either_store):
    limits_for = {"bots": {"runs": 2}, "cy": {"runs_per_minute": 2, "runs": 9}}
    write(moot, worker.url, groups={"bots": ["ben", "cy"]}, limits={"runs": 1}, limits_for=limits_for)
    ana, ben, cy, di, _ = user_clients(moot.serve("up"))
    held = await ana.start("hold")
    with pytest.raises(Refused, match=r"A run of yours is under way.* auth\.limits\.runs\."):
        await ana.start("more")
    started = await asyncio.gather(*(ben.start("hold") for _ in range(6)), return_exceptions=True)
    assert sum("auth.limits_for.bots.runs." in str(each) for each in started) == 4
    started = await asyncio.gather(*(cy.start("quick") for _ in range(3)), return_exceptions=True)
    assert sum("auth.limits_for.cy.runs_per_minute." in str(each) for each in started) == 1
    assert (await di.run("hi")).answer == "did hi"
    worker.release()
    await ana.outcome(held)
    assert (await ana.run("more")).answer == "did more"


@pytest.mark.slow
async def test_a_daily_budget_is_one_users_across_runs_and_restarts(moot, desk_url, either_store):
    limits_for = {"ben": {"budget": {"tokens": 15}}, "cy": {"budget": {"cost": 0.5}}, "di": {"budget": None}}
    write(moot, desk_url, limits={"budget": {"calls": 4}}, limits_for=limits_for)
    ana, ben, cy, di, _ = user_clients(up := moot.serve("up"))
    assert [step.status for step in (await ana.run("go", "many")).steps].count("completed") == 4
    assert [step.status for step in (await di.run("go", "many")).steps].count("completed") == 6
    for user, key in ((ben, "budget.tokens of auth.limits_for.ben"), (cy, "budget.cost of auth.limits_for.cy")):
        runs = [await user.run("hi") for _ in range(3)]
        assert [run.error and run.error.code for run in runs] == [None, None, "over_budget"]
        assert key in runs[2].error.message
    up.terminate()
    up.wait()
    ana, *_, eve = user_clients(moot.serve("up"))
    assert (await ana.run("hi")).error.code == "over_budget"
    assert (await eve.run("hi")).status == "completed"


@pytest.mark.slow
async def test_requests_far_over_a_users_rate_get_429_and_others_are_served(moot, desk_url):
    write(moot, desk_url, limits_for={"ana": {"requests_per_second": 0.001}})
    ana, ben, *_ = user_clients(up := moot.serve("up"))
    async with client(up.url, ana.token) as http:
        assert (await http.post("/api/agents")).status_code == 200
        refused = await asyncio.gather(http.post("/api/agents"), http.post("/mcp"), http.post("/"), http.get("/"))
    for response in refused:
        assert response.status_code == 429 and "auth.limits_for.ana.requests_per_second" in response.text
    assert (await ben.run("hi")).status == "completed"


@pytest.mark.slow
@pytest.mark.parametrize("large", ["request", "response"])
async def test_bytes_count_toward_a_users_rate(moot, large):
    flows = {"main": {"approve": "{{ 'x' * 90000 }}" * 4}}
    auth = {"tokens": {"ana": "a", "ben": "b"}, "limits": {"requests_per_second": 1}}
    moot.write("moot.yaml", json.dumps({"agents": {}, "flows": flows, "auth": auth}))
    up = moot.serve("up")
    async with client(up.url, "a") as ana, client(up.url, "b") as ben, asyncio.TaskGroup() as group:
        if large == "request":
            await ana.post("/api/agents", content=b"{}".ljust(500_000), headers={"Content-Type": "application/json"})
        else:
            assert len((await Api(up.url, "a").run("hi")).questions[0].text) == 360_000
        # Eight small requests are within what may wait. After the large one they are not.
        his, hers = ([group.create_task(http.post("/api/agents")) for _ in range(8)] for http in (ben, ana))
        assert {response.status_code for response in await asyncio.gather(*his)} == {200}
        assert 429 in [response.status_code for response in await asyncio.gather(*hers)]


@pytest.mark.slow
async def test_a_users_run_overtakes_anothers_long_lists(moot):
    auth = {"tokens": {"ana": "a", "ben": "b"}, "limits": {"requests_per_second": 1e6}}
    moot.write("moot.yaml", json.dumps({"agents": {}, "flows": {"main": {"approve": "Go?"}}, "auth": auth}))
    up = moot.serve("up")
    async with client(up.url, "a") as ana, client(up.url, "b") as ben:
        for _ in range(8):
            await asyncio.gather(*(ana.post("/api/start", json={"request": {"text": "hi"}}) for _ in range(25)))
        await ben.post("/api/agents")
        lists = [asyncio.create_task(ana.post("/api/runs", json={"limit": 200})) for _ in range(40)]
        await asyncio.wait(lists, return_when=asyncio.FIRST_COMPLETED)
        assert (await ben.post("/api/start", json={"request": {"text": "hi"}})).is_success
        assert sum(each.done() for each in lists) < 20
        assert {len(response.json()) for response in await asyncio.gather(*lists)} == {200}


async def test_the_time_that_a_users_long_read_takes_lets_no_more_of_their_requests_in():
    reads, ana, ben = ReadsUnderWay(), User("ana"), User("ben")

    def request(user):
        return asyncio.create_task(RateLimiter().take_turn(50, partial(reads.wait_for, user)))

    with reads.by(ana):
        await asyncio.sleep(0.2)
        hers, his = request(ana), request(ben)
        assert await his
        assert not (await asyncio.wait([hers], timeout=0.1))[0]
    assert await hers


async def test_waiting_for_reads_and_waiting_in_the_queue_share_one_deadline(monkeypatch):
    monkeypatch.setattr("moot_coordinator.access.rate_limit._LONGEST_WAIT_SECONDS", 0.2)
    limiter, waits = RateLimiter(), []

    async def endless_read(older_than):
        waits.append(older_than)
        await asyncio.Future()

    assert await limiter.take_turn(0.25, endless_read)
    assert not await limiter.take_turn(0.25, endless_read)
    assert 0 not in waits  # The second had no time left for the queue's own wait.


async def statuses_of_burst(server, token, path, arguments, count):
    """The requests all arrive while the server is stopped, so it finds them at once."""
    url, body = URL(server.url), json.dumps(arguments)
    head = f"POST {path} HTTP/1.1\r\nHost: {url.authority}\r\nAuthorization: Bearer {token}\r\nConnection: close"
    request = f"{head}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    async def status(reader, writer):
        with closing(writer):
            return int((await reader.read()).split(maxsplit=2)[1])

    connections = [await asyncio.open_connection(url.host, url.port) for _ in range(count)]
    server.send_signal(signal.SIGSTOP)
    for _, writer in connections:
        writer.write(request)
    server.send_signal(signal.SIGCONT)
    return await asyncio.gather(*(status(*connection) for connection in connections))


@pytest.mark.slow
async def test_a_burst_of_large_reads_is_charged_before_most_of_it_is_let_in(moot, postgres):
    verbs = ("get", "watch", "runs")
    auth = {"tokens": {verb: verb for verb in verbs}}
    moot.write("moot.yaml", json.dumps({"agents": {}, "flows": {"main": {"approve": "Go?"}}, "auth": auth}))
    up = moot.serve("up", env={"MOOT_STORE": postgres.database()})

    async def flood(verb):
        async with client(up.url, verb) as http:
            text = random.Random(1).randbytes(500_000).hex()
            run_id = (await http.post("/api/start", json={"request": {"text": text}})).json()
        arguments = {"limit": 1} if verb == "runs" else {"run_id": run_id}
        return Counter(await statuses_of_burst(up, verb, f"/api/{verb}", arguments, 150))

    for statuses in await asyncio.gather(*map(flood, verbs)):
        assert set(statuses) == {200, 429}
        assert statuses[200] < 25


@pytest.mark.slow
async def test_an_agent_at_its_limit_serves_users_in_turn(moot, worker, either_store):
    write(moot, {"url": worker.url, "limit": 1})
    ana, ben, *_ = user_clients(moot.serve("up"))
    runs = [await ana.start("hold")]
    await soon(lambda: worker.started)
    runs += [await ana.start(f"ana {number}") for number in range(5)]
    his = await ben.start("ben")
    while not json.loads(await ben.read(his))["steps"]:
        await asyncio.sleep(0.01)
    await ana.cancel(runs.pop())
    worker.release()
    assert {(await ana.outcome(run_id)).status for run_id in runs} == {"completed"}
    assert worker.started == ["hold", "ana 0", "ben", "ana 1", "ana 2", "ana 3"]


@pytest.mark.slow
async def test_a_token_taken_out_of_the_file_stops_working_and_so_does_its_session(moot, desk_url):
    write(moot, desk_url)
    ana, ben, *_ = user_clients(up := moot.serve("up"))
    async with Console(up.url, ana.token).browser() as browser:
        assert (await browser.get("/")).status_code == 200
        write(moot, desk_url, tokens={"ben": ben.token})
        await soon(lambda: "eloaded" in up.log)
        assert (await browser.get("/")).status_code == 401
        with pytest.raises(Refused, match="needs a valid token"):
            await ana.listing()
        assert await ben.listing() == "[]"

        moot.write("moot.yaml", json.dumps({"agents": {"desk": desk_url}}))
        await soon(lambda: up.log.count("eloaded") == 2)
        assert (await browser.get("/")).status_code == 401


@pytest.mark.slow
async def test_an_agent_never_gets_a_callers_token(moot):
    moot.write(
        "moot.yaml",
        """
        agents: {env: {command: [env]}}
        auth:
          tokens: {ana: "${ANA}"}
          oidc: {issuer: "http://127.0.0.1:1", audience: moot, client_id: moot, client_secret: "${CLIENT}"}
        """,
    )
    up = moot.serve("up", env={"ANA": "secret-of-ana", "CLIENT": "secret-of-moot", "MOOT_TOKEN": "secret-of-nobody"})
    answer = (await Api(up.url, "secret-of-ana").run("hi", "env")).answer
    assert "PATH=" in answer and "secret-of" not in answer


@pytest.mark.slow
async def test_a_remote_agent_is_sent_the_name_and_not_the_token(moot, desk_url):
    heard = bytearray()

    async def tap(reader, writer):
        heard.extend(await reader.readuntil(b"\r\n\r\n"))
        if heard.rpartition(b" HTTP/1.1")[0].endswith(b".json"):
            interface = {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
            card = json.dumps({"name": "tap", "supportedInterfaces": [interface]}).encode()
            writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%b" % (len(card), card))
        else:
            heard.extend(await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", heard)[-1])))

    async with listening(tap) as port:
        write(moot, url := f"http://127.0.0.1:{port}")
        await user_clients(await asyncio.to_thread(moot.serve, "up"))[0].run("hi")
    assert b'"user":"ana"' in heard and b"secret-of" not in heard


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("auth:", "auth: this names no users"),
        ("auth: {groups: {}}", "auth: this names no users"),
        ("auth: {token: {ana: hush}}", "Did you mean 'tokens'?"),
        ("auth: {tokens: [hush]}", "auth.tokens: "),
        ("auth: {tokens: {ana: ''}}", "auth.tokens.ana: a token is printable ASCII"),
        ("auth: {tokens: {ana: '${UNSET}'}}", "UNSET"),
        ("auth: {tokens: {ana: hush, ben: hush}}", "auth.tokens.ben: ana has the same token"),
        ("auth: {tokens: {ana: hush}, groups: {ana: [ana]}}", "already a user's name"),
        ("auth: {tokens: {ana: hush}, groups: {ops: [anna]}}", "Did you mean 'ana'?"),
        ("auth: {tokens: {ana: hush}, limits_for: {anna: {runs: 1}}}", "Did you mean 'ana'?"),
        ("auth: {tokens: {ana: hush}, limits: {runs: 0}}", "auth.limits.runs: "),
        ("auth: {oidc: {issuer: id.test, audience: moot}}", "auth.oidc.issuer: this should be the provider's address"),
        ("auth: {oidc: {issuer: 'https://id.test'}}", "auth.oidc.audience: this key is required"),
        ("auth: {oidc: {issuer: 'https://id.test', audience: a, client_secret: hush}}", "this needs `client_id`"),
        ("auth: {oidc: {issuer: 'https://id.test', audience: a, scopes: [a b]}}", "a scope has no spaces"),
        ("auth: {tokens: {ana: hush}}\nflows: {main: {approve: Go, by: [anna]}}", "Did you mean 'ana'?"),
        ("flows: {main: {approve: Go, by: []}}", "flows.main.by: "),
        ("flows: {main: {approve: Go, notify: hooks.test}}", "flows.main.notify: this should be a webhook's address"),
    ],
)
def test_a_bad_section_is_refused_with_its_place_and_without_the_token(moot, text, message):
    with pytest.raises(TeamError) as error:
        Team.load(moot.write("moot.yaml", text))
    assert message in str(error.value) and "hush" not in str(error.value)


def test_the_examples_in_the_manual_load(moot, monkeypatch):
    page = (ROOT / "docs/access.md").read_text()
    named, restricted, oidc, approval = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    for name in re.findall(r"\$\{(\w+)", named + oidc):
        monkeypatch.setenv(name, name)
    for auth in (named, oidc):
        assert isinstance(Team.load(moot.write("moot.yaml", auth + approval)), Team)
    assert isinstance(Team.load(moot.write("moot.yaml", restricted)), Team)
