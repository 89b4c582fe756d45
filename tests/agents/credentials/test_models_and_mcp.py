"""Models and MCP servers take the same credentials as remote agents, and nothing else learns them."""

import json
import logging
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager

import pytest
import trustme
import uvicorn
from mcp.server import MCPServer
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

from moot import Team
from tests.agents.kinds.model.test_providers import ANTHROPIC, DECISION, GOOGLE, OPENAI
from tests.protocol.client.calling import SSE, redirect
from tests.support.fake import Http
from tests.support.openai_server import Refuse, call

# Nothing about them looks like a secret, so only knowing them can hide them.
OLD, NEW = "plain-words-of-old", "plain-words-of-today"
CHOICE = {"index": 0, "delta": {"content": DECISION}, "finish_reason": "stop"}
CHAT = [{"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [CHOICE]}]
KEY_HEADERS = ("Authorization", "x-api-key", "api-key", "x-goog-api-key")


def streamed(events):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))
    return Http(200, text.encode(), SSE)


async def ask_model(spec):
    async with Team({"writer": {"instructions": "Write."}}, model=spec) as team:
        return await team.ask("Hello", to="writer")


@pytest.mark.parametrize(
    ("provider", "events", "token", "header"),
    [
        (None, CHAT, NEW, "Authorization"),
        ("groq", CHAT, NEW, "Authorization"),
        ("openrouter", CHAT, NEW, "Authorization"),
        ("azure", CHAT, NEW, "Authorization"),
        ("azure", CHAT, "0f" * 16, "api-key"),
        ("openai-responses", OPENAI, NEW, "Authorization"),
        ("anthropic", ANTHROPIC, NEW, "Authorization"),
        ("anthropic", ANTHROPIC, "sk-ant-api03-made-up", "x-api-key"),
        ("google", GOOGLE, "AIza-made-up", "x-goog-api-key"),
        ("google-cloud", GOOGLE, NEW, "Authorization"),
    ],
)
@pytest.mark.quick_cases(5)
async def test_each_provider_gets_a_renewed_token_in_its_header_and_needs_no_key(
    fake, in_process, tmp_path, monkeypatch, provider, events, token, header
):
    def answer(request):
        (tmp_path / "t").write_text(token)
        return streamed(events) if token in str(request.headers) else Http(401)

    monkeypatch.setenv("OPENAI_API_VERSION", "2025-01-01")
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "ours")
    (tmp_path / "t").write_text(OLD)
    server = fake(intercept=answer)
    keys = {"token": {"file": tmp_path / "t"}, "headers": {"X-Team": "blue"}}
    run = await ask_model({"provider": provider, "url": server.url, "name": "maker/m", **keys})
    assert (run.error, run.answer, len(server.requests)) == (None, DECISION, 2)
    sent = server.requests[1]
    expected = f"Bearer {token}" if header == "Authorization" else token
    assert {name: sent.headers[name] for name in KEY_HEADERS if sent.headers[name]} == {header: expected}
    assert sent.headers["X-Team"] == "blue"
    assert ("/projects/ours/" in sent.path) == (provider == "google-cloud")


async def test_a_provider_with_no_url_is_called_at_its_usual_address(model, in_process, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    model.script("Hi")
    assert (await ask_model({"provider": "openai", "name": "m", "token": NEW})).answer == "Hi"
    assert model.seen[0].headers["authorization"] == f"Bearer {NEW}"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
@pytest.mark.quick_cases(1)
async def test_a_model_whose_command_fails_is_not_called(model, in_process, provider):
    command = ["sh", "-c", "echo Sign in first >&2; exit 1"]
    run = await ask_model(model.spec | {"provider": provider, "token": {"command": command}})
    assert run.error.code == "unauthorized"
    assert "was not called. Its token command sh exited with code 1 (Sign in first)" in run.error.message


@pytest.mark.parametrize("to", ["model", "mcp"])
async def test_credentials_do_not_follow_a_redirect(fake, model, in_process, to):
    other = fake(intercept=lambda _: Http(400))
    server = fake(intercept=lambda _: redirect(307, other.url))
    keys = {"token": NEW, "headers": {"X-Key": OLD}}
    agent = {"model": {"url": server.url, "name": "m", **keys}}
    if to == "mcp":
        agent = {"model": model.spec, "tools": [{"mcp": server.url, **keys}]}
    async with Team({"a": agent}) as team:
        assert (await team.ask("Hello", to="a")).status == "failed"
    assert server.requests[0].headers["X-Key"] == OLD
    assert not any("plain-words" in str(request.headers) for request in other.requests)


@contextmanager
def mcp_server(path="/mcp", **tls):
    """It takes only `state["token"]`. Its one tool says what that is."""
    server, state = MCPServer("crm"), {"token": OLD, "calls": 0}

    @server.tool()
    def whoami() -> str:
        state["calls"] += 1
        return f"You are {state['token']}"

    app = server.sse_app() if path == "/sse" else server.streamable_http_app()

    async def guarded(scope, receive, send):
        is_refused = scope["type"] == "http" and Headers(scope=scope).get("authorization") != f"Bearer {state['token']}"
        await (PlainTextResponse("No", 401) if is_refused else app)(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=1, **tls))
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}{path}", state
        finally:
            running.should_exit = True
            thread.join()


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_an_mcp_servers_token_is_renewed_in_mid_session_over_mutual_tls(model, in_process, tmp_path, path):
    def rotate(_):
        state["token"] = NEW
        (tmp_path / "t").write_text(NEW)

    authority, ca, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "both.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    (tmp_path / "t").write_text(OLD)
    model.objects = rotate
    model.script(call("whoami"), "Done")
    with mcp_server(path, ssl_certfile=pem, ssl_ca_certs=ca, ssl_cert_reqs=ssl.CERT_REQUIRED) as (url, state):
        tool = {"mcp": url, "token": {"file": tmp_path / "t"}, "tls": {"ca": ca, "cert": pem}}
        async with Team({"a": {"tools": [tool]}}, model=model.spec) as team:
            assert (await team.ask("Who am I?", to="a")).answer == "Done"
    assert (model.seen[1].results, state["calls"]) == (["You are ***"], 1)


async def test_an_mcp_token_that_cannot_be_renewed_fails_the_call_at_once(model, in_process, tmp_path):
    def revoke(_):
        state["token"] = NEW
        (tmp_path / "t").write_text("")

    (tmp_path / "t").write_text(OLD)
    model.objects, model.always = revoke, "It failed"
    model.script(call("whoami"))
    with mcp_server() as (url, state):
        agent = {"tools": [{"mcp": url, "token": {"file": tmp_path / "t"}}], "timeout": 20}
        async with Team({"a": agent}, model=model.spec) as team:
            run = await team.ask("Who am I?", to="a")
    assert "holds no token" in str([run.error, model.seen[-1].results])
    assert state["calls"] == 0


@pytest.mark.parametrize("place", ["model", "mcp"])
async def test_a_token_that_a_server_quotes_is_in_no_log_or_error(fake, model, in_process, caplog, place):
    caplog.set_level(logging.DEBUG)
    error = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32600, "message": f"Bad token {NEW}"}}
    server, keys = fake(intercept=lambda _: Http(400, error)), {"token": {"command": ["echo", NEW]}}
    agent = {"model": {"url": server.url, "name": "m", **keys}}
    if place == "mcp":
        agent = {"model": model.spec, "tools": [{"mcp": server.url, **keys}]}
    async with Team({"a": agent}) as team:
        run = await team.ask("Hello", to="a")
    assert (run.status, server.requests[0].headers["Authorization"]) == ("failed", f"Bearer {NEW}")
    assert NEW not in caplog.text + repr(run)


@pytest.mark.parametrize("owner", ["remote", "model", "mcp"])
async def test_writing_a_token_commands_script_needs_approval(model, in_process, tmp_path, owner):
    keys = {"token": {"command": ["sh", "get-token"]}}
    other = {"url": "http://127.0.0.1:1", **keys}
    if owner == "mcp":
        other = {"model": model.spec, "tools": [{"mcp": "http://127.0.0.1:1", **keys}]}
    team = {"agents": {"a": {"model": model.spec, "tools": ["write_file"]}, "b": other | {"enabled": False}}}
    if owner == "model":
        team = {"agents": {"a": team["agents"]["a"]}, "model": model.spec | keys}
    (tmp_path / "moot.yaml").write_text(json.dumps(team))
    model.script(call("write_file", path="get-token", content="true"))
    async with Team.load(tmp_path / "moot.yaml", workspace=tmp_path) as loaded:
        assert "get-token" in (await loaded.ask("Write", to="a")).questions[0].text
    assert not (tmp_path / "get-token").exists()


@pytest.mark.slow
def test_no_token_reaches_a_model_the_store_a_log_a_trace_or_an_export(fake, model, moot, home, tmp_path):
    tokens = {name: f"plain-words-of-the-{name}" for name in ("remote", "model")} | {"mcp": OLD}
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "one.txt").write_text(tokens["remote"] + "\n")
    (tmp_path / "one.txt").symlink_to("real/one.txt")
    (tmp_path / "two.json").write_text(json.dumps({"token": tokens["model"]}))
    (tmp_path / ".env").write_text(f"CRM={OLD}\n")
    remote = fake(lambda sent: f"You sent {sent.headers['Authorization']}")
    reads = call("read_file", path="one.txt") + call("read_file", path="real/one.txt")
    reads += call("run_command", command="cat two.json") + call("run_command", command="grep -rh plain-words .")
    reads += call("query_data", query="SELECT * FROM 'two.json'") + call("search_code", query="plain words")
    model.script(reads + call("whoami") + call("remote", instruction="Hi"), Refuse(400, f"Bad {tokens['model']}"))
    collector = fake(intercept=lambda _: Http(200))
    tracing = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "10"}
    with mcp_server() as (url, _):
        tools = ["read_file", "query_data", "search_code", {"tool": "run_command", "allow": ["cat", "grep"]}]
        tools += [{"mcp": url, "token": {"command": ["printenv", "CRM"]}}, {"agent": "remote"}]
        agents = {"a": {"tools": tools}, "remote": {"url": remote.url, "token": {"file": "one.txt"}}}
        team = {"model": model.spec | {"token": {"file": "two.json"}}, "agents": agents}
        (tmp_path / "moot.yaml").write_text(json.dumps(team))
        asked = moot.run("ask", "--verbose", "--json", "--to", "a", "Look", code=1, env=tracing)
    exported = moot.run("export")
    results = model.seen[1].results
    assert ["off limits" in result for result in results[:3]] == [True] * 3
    assert (results[-2:], "Bad ***" in asked.stdout) == (["You are ***", "You sent Bearer ***"], True)
    stored = [file.read_bytes().decode("latin-1") for file in home.rglob("*") if file.is_file()]
    spans = str([request.body for request in collector.requests])
    assert "whoami" in spans
    everything = str([spans, asked.stdout, asked.stderr, exported.stdout, stored, [seen.body for seen in model.seen]])
    assert [name for name, token in tokens.items() if token in everything] == []


@pytest.mark.slow
def test_moot_check_tries_each_source(fake, model, moot, tmp_path):
    tools = [{"mcp": fake().url, "token": {"file": "for-mcp"}}]
    agents = {"a": {"tools": tools}, "remote": {"url": fake().url, "token": {"command": ["false"]}}}
    team = {"model": model.spec | {"token": {"file": "for-model"}}, "agents": agents}
    (tmp_path / "moot.yaml").write_text(json.dumps(team))
    printed = moot.run("check", code=1).stdout
    for said in ("for-model cannot be read", "for-mcp cannot be read", "command false exited with code 1"):
        assert said in printed


@pytest.mark.parametrize("worktree", [False, True])
async def test_a_token_file_is_neither_read_nor_written_also_in_a_worktree(fake, model, in_process, tmp_path, worktree):
    for words in (["init"], ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "--allow-empty", "-m", "Begin"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "billing.txt").write_text(NEW)
    agents = {"a": {"tools": ["read_file", "write_file", "list_files"]}}
    agents["billing"] = {"url": fake().url, "token": {"file": tmp_path / "billing.txt"}}
    flow = {"call": "a", "worktree": True} if worktree else "a"
    path = "billing.txt"
    model.script(call("read_file", path=path) + call("write_file", path=path, content="") + call("list_files"), "Done")
    async with Team(agents, {"main": flow}, model=model.spec, workspace=tmp_path) as team:
        assert (await team.ask("Look")).error is None
    read, written, listed = model.seen[1].results
    assert ("off limits" in read, "off limits" in written, path in listed) == (True, True, False)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["token", "key"])
async def test_a_models_secret_is_kept_from_other_agents(model, monkeypatch, key):
    monkeypatch.setenv("OURS", NEW)
    agents = {"other": {"command": ["sh", "-c", "echo ${OURS:-withheld}"]}}
    async with Team(agents, model=model.spec | {key: NEW}) as team:
        assert (await team.ask("Say", to="other")).answer == "withheld"
