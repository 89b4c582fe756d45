"""A full or draining team says so in the HTTP status, by every way of starting a run."""

from contextlib import asynccontextmanager
from functools import partial

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from moot.assembly import assembled
from moot.attachments import attachment
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.servers.a2a import TeamService
from moot_coordinator.servers.api import api_routes
from moot_coordinator.servers.mcp import McpServer
from moot_core.http.address import Address
from moot_protocol.a2a.server import create_app, serving
from tests.protocol.server.servers import NEW, calling, envelope, message, old_message, served, state
from tests.support.consoles import consoles

OLD_REST = {"message": {"messageId": "old", "role": "ROLE_USER", "content": [{"text": "hi"}]}}
SENDS = [
    ("/", NEW, envelope("SendMessage", message=message("hi"))),
    ("/", NEW, envelope("SendStreamingMessage", message=message("hi"))),
    ("/", {}, envelope("message/send", message=old_message("hi"))),
    ("/", {}, envelope("message/stream", message=old_message("hi"))),
    ("/message:send", NEW, {"message": message("hi")}),
    ("/message:stream", NEW, {"message": message("hi")}),
    ("/v1/message:send", {}, OLD_REST),
    ("/v1/message:stream", {}, OLD_REST),
]
START = ("/api/start", {}, {"request": {"text": "hi"}})


@asynccontextmanager
async def team_for_one_run(worker, folder):
    spec = TeamSpec.model_validate({"agents": {"worker": worker.work}, "limits": {"runs": 1}})
    paths = TeamPaths.of(None, folder)
    with Address().listen() as listener:
        async with (
            assembled(spec, paths, serving_at="http://localhost") as assembly,
            McpServer(assembly.coordinator, "", partial(attachment, paths)).http_route() as mcp,
        ):
            team = assembly.coordinator
            app = create_app(TeamService(team), Address(), spec.limits, [mcp, *api_routes(team)])
            async with serving(app, listener) as url, calling(url) as server:
                yield server, team


async def assert_refused(server, requests, status, reason):
    for path, headers, body in requests:
        async with server.http.post(server.url + path, json=body, headers=headers) as response:
            assert (response.status, response.headers.get("Retry-After")) == (status, "1"), body
            refusal = await response.json()
        assert reason in refusal["error"]["message"] and refusal.get("id") == body.get("id")


async def test_a_team_says_429_when_full_and_503_when_draining(worker, tmp_path):
    async with team_for_one_run(worker, tmp_path) as (server, team):
        task = await server.start("wait", messageId="first")
        await assert_refused(server, [*SENDS, START], 429, "limits.runs")
        await team.drain(0)
        await assert_refused(server, [*SENDS, START], 503, "is stopping")
        assert (await server.start("wait", messageId="first"))["id"] == task["id"]
        assert state(await server.call("CancelTask", id=task["id"])) == "CANCELED"


async def test_the_console_says_so_too(worker, tmp_path):
    async with consoles(tmp_path) as serve:
        console = await serve({"worker": worker.work}, limits={"runs": 1})
        await console.post("ask", text="wait", to="worker")
        full = await console.post("ask", text="hi")
        await console.coordinator.drain(0)
        draining = await console.post("ask", text="hi")
    assert [(each.status_code, each.headers["Retry-After"]) for each in (full, draining)] == [(429, "1"), (503, "1")]


async def test_a_draining_agent_says_503(worker, tmp_path):
    async with served("agent", {"worker": worker.work}, tmp_path) as server:
        await server.service.drain(0)
        await assert_refused(server, SENDS, 503, "is stopping")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_mcp_session_goes_on_after_a_refusal(worker, tmp_path, mode):
    statuses = []

    async def record(response):
        statuses.append((response.status_code, response.headers.get("Retry-After")))

    async with (
        team_for_one_run(worker, tmp_path) as (server, team),
        httpx2.AsyncClient(event_hooks={"response": [record]}, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
    ):
        run_id = (await server.start("wait"))["id"]
        with pytest.raises(MCPError, match=r"limits\.runs"):
            await client.call_tool("ask", {"request": "hi"})
        await team.drain(0)
        with pytest.raises(MCPError, match="is stopping"):
            await client.call_tool("ask", {"request": "hi"})
        assert [each for each in statuses if each[1]] == [(429, "1"), (503, "1")]
        assert not (await client.call_tool("get_run", {"run_id": run_id, "wait_seconds": 0})).is_error
        assert (await client.call_tool("cancel", {"run_id": run_id})).structured_content["status"] == "canceled"
