"""What a listing says of each agent and replica, and what looking costs."""

import asyncio
import json
import time
from contextlib import ExitStack, asynccontextmanager

import pytest

from moot.assembly import assembled
from moot.launch import local_endpoint
from moot.teamfile.paths import TeamPaths
from moot.teamfile.reading import read_team
from moot_coordinator.directory import probe, registration
from moot_coordinator.servers.mcp.listings import agents_result
from moot_coordinator.team_client import Request
from moot_core.http.outgoing import Pool
from tests.support.fake import Fake, Http


@pytest.fixture
def fake():
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Fake(**options))


@pytest.fixture
def open_team(tmp_path, monkeypatch):
    monkeypatch.setattr(probe, "_FRESH_SECONDS", 0)
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(variable, raising=False)

    @asynccontextmanager
    async def open_team(**agents):
        file = tmp_path / "moot.yaml"
        file.write_text(json.dumps({"agents": agents}))
        paths = TeamPaths.of(file, tmp_path)
        async with assembled(read_team(file, paths.environment), paths) as assembly:
            yield assembly.coordinator

    return open_team


async def until(team, name, is_so):
    async with asyncio.timeout(30):
        while True:
            agent = next(agent for agent in await team.agents() if agent.name == name)
            if is_so(agent):
                return agent
            await asyncio.sleep(0.05)


async def ask(team, to):
    return await team.outcome(await team.start(Request("ping", to=to)))


async def test_one_with_a_public_card_is_down_while_it_refuses_the_token_and_is_given_no_work(open_team, fake):
    refuses = [True]
    echoed = Http(401, {"error": "s3cret-token is wrong"})
    guarded = fake(intercept=lambda request: echoed if refuses and request.operation != "card" else None)
    async with open_team(guarded={"url": guarded.url, "token": "s3cret-token"}) as team:
        agent = await until(team, "guarded", lambda agent: "HTTP 401" in (agent.reason or ""))
        assert agent.status == "down" and "s3cret" not in agent.model_dump_json()
        refuses.clear()
        assert (await until(team, "guarded", lambda agent: agent.status == "up")).reason is None
    assert {request.operation for request in guarded.requests} == {"card", "get"}


async def test_one_that_refuses_only_the_probe_is_still_called_and_then_up(open_team, fake):
    strict = fake(intercept=lambda request: Http(403) if request.operation == "get" else None)
    async with open_team(strict=strict.url) as team:
        await until(team, "strict", lambda agent: "HTTP 403" in (agent.reason or ""))
        assert (await ask(team, "strict")).answer == "pong"
        assert [agent.status for agent in await team.agents()] == ["up"]


async def test_one_that_refuses_only_messages_is_down_after_a_call(open_team, fake):
    picky = fake(intercept=lambda request: Http(401) if request.operation in ("send", "stream") else None)
    async with open_team(picky=picky.url) as team:
        await ask(team, "picky")
        (agent,) = await team.agents()
        assert agent.status == "down" and "refused its last call" in agent.reason


async def test_a_failing_token_command_is_the_reason(open_team, fake):
    token = {"command": ["sh", "-c", "echo sign in first >&2; exit 3"]}
    server = fake()
    thinker = {"model": {"url": server.url, "name": "any", "token": token}, "instructions": "Think."}
    async with open_team(locked={"url": server.url, "token": token}, thinker=thinker) as team:
        for name in ("locked", "thinker"):
            agent = await until(team, name, lambda agent: "exited with code 3" in (agent.reason or ""))
            assert "sign in first" in agent.reason
    assert not server.requests


async def test_one_whose_gateway_serves_only_its_card_is_down(open_team, fake):
    behind = fake(intercept=lambda request: None if request.operation == "card" else Http(502))
    async with open_team(behind=behind.url) as team:
        assert (await until(team, "behind", lambda agent: "gateway" in (agent.reason or ""))).status == "down"


async def test_a_dead_replica_is_shown_among_live_ones_without_its_path(open_team, fake):
    live, dead = fake(), fake(listening=False)
    async with open_team(pair={"url": [live.url, f"{dead.url}/s3cret?key=s3cret"]}) as team:
        agent = await until(team, "pair", lambda agent: agent.status == "up")
    assert agent.reason is None and "s3cret" not in agent.model_dump_json()
    assert [(each.address, each.status) for each in agent.replicas] == [(live.url, "up"), (dead.url, "down")]
    assert f"At {dead.url} it is down. Nothing answers" in agents_result([agent], 0).content[0].text


async def test_one_that_never_answers_the_probe_does_not_hold_up_the_listing(open_team, fake, monkeypatch):
    monkeypatch.setattr(probe, "_WAIT_SECONDS", 0.05)
    monkeypatch.setattr(probe, "_ANSWER_SECONDS", 0.5)
    stuck = fake(intercept=lambda request: Http(None) if request.operation == "get" else None)
    async with open_team(stuck=stuck.url) as team:
        await until(team, "stuck", lambda agent: agent.status == "up")
        await until(team, "stuck", lambda agent: "answered no request" in (agent.reason or ""))


async def test_what_local_agents_lack_is_found_and_found_mended_without_starting_any(open_team, tmp_path):
    (tmp_path / "needy.py").write_text('"""Its module."""\nimport os\nimport no_such_package\ndef f(job): "Needy."')
    (tmp_path / "clever.py").write_text('import sys\nsys.path.append("x")\nimport vendored\ndef f(job): "Clever."')
    (tmp_path / "fine.py").write_text('open(__file__ + ".ran", "w")\ndef f(job): "Fine."')
    agents = {name: {"python": f"{name}:f"} for name in ("absent", "needy", "clever", "fine")}
    agents["script"] = {"command": ["./greet.sh"]}
    agents["keyless"] = {"model": "openai:gpt-5", "instructions": "Think."}
    agents["keyed"] = {"model": {"provider": "openai", "name": "gpt-5", "key": "k"}, "instructions": "Think."}
    async with open_team(**agents) as team:
        listed = {agent.name: agent for agent in await team.agents()}
        lacks = {"absent": "no module", "needy": "no_such_package", "script": "greet.sh", "keyless": "OPENAI_API_KEY"}
        for name, lack in lacks.items():
            assert listed[name].status == "down" and lack in listed[name].reason
        for name in ("clever", "fine", "keyed"):
            assert (listed[name].status, listed[name].reason) == ("idle", None)
            assert listed[name].replicas[0].reason == "It starts when it is first needed."
        (tmp_path / "greet.sh").touch(0o755)
        await until(team, "script", lambda agent: agent.status == "idle")
    assert not (tmp_path / "fine.py.ran").exists()


@pytest.mark.slow
async def test_one_that_could_not_start_comes_back_with_nobody_calling_or_looking(open_team, tmp_path, monkeypatch):
    monkeypatch.setattr(local_endpoint, "_FIRST_RETRY_SECONDS", 1.1)
    (tmp_path / "mine.py").write_text('raise RuntimeError\ndef f(job): "Mine."')
    async with open_team(mine={"python": "mine:f", "description": "Mine."}) as team:
        await team.directory.members["mine"].wake()
        (tmp_path / "mine.py").write_text('def f(job): "Mine."')
        assert "RuntimeError" in team.directory.members["mine"].trouble
        async with asyncio.timeout(60):
            while team.directory.members["mine"].status != "up":
                await asyncio.sleep(0.05)
        assert [(agent.status, agent.reason) for agent in await team.agents()] == [("up", None)]


async def test_a_lease_that_ends_is_shown_and_one_that_is_given_up_is_not(open_team, fake, tmp_path, monkeypatch):
    monkeypatch.setattr(registration, "_GRACE_SECONDS", 0)
    clock = type("Clock", (), {"now": time.time(), "time": lambda self: self.now})()
    monkeypatch.setattr(registration, "time", clock)
    kept, lapsing, leaving = (fake(name="shop") for _ in range(3))
    async with open_team(desk={"replies": ["Hello"]}) as team, Pool(team.settings.limits) as pool:
        registry = registration.Registry(team.store, team.directory, pool, tmp_path, "secret", tuple)
        for server in (kept, lapsing, leaving):
            await registry.register(server.url, None)
        await registry.leave(leaving.url)
        clock.now += 20
        await registry.register(kept.url, None)
        clock.now += 20
        await registry.look()
        shop = await until(team, "shop", lambda agent: agent.status == "up")
        assert [(each.address, each.status) for each in shop.replicas] == [(kept.url, "up"), (lapsing.url, "down")]
        assert "lease ended" in shop.replicas[1].reason
        await registry.register(lapsing.url, None)
        assert len((await until(team, "shop", lambda agent: not agent.replicas_down)).replicas) == 2
        clock.now += 40
        await registry.look()
        assert [agent.name for agent in await team.agents()] == ["desk"]
        assert [(agent.name, len(agent.replicas_down)) for agent in team.directory.departed()] == [("shop", 2)]
