"""A call over HTTP that asks for no progress: one JSON body if it is quick, and a stream with pings if it lasts."""

import asyncio
import json
from contextlib import asynccontextmanager

import aiohttp
import pytest

from moot_coordinator.servers.mcp import quiet_calls
from tests.support.mcp import mcp_over_http

VERSION = "2026-07-28"
HEADERS = {
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": VERSION,
    "Mcp-Method": "tools/call",
}
META = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}


@asynccontextmanager
async def calling(moot, worker):
    def post(tool, headers=(), meta=(), **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": META | dict(meta)}
        body = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}
        return http.post(url, json=body, headers=HEADERS | {"Mcp-Name": tool} | dict(headers))

    async with mcp_over_http(moot, agents={"w": worker.url}) as url, aiohttp.ClientSession() as http:
        yield post


@pytest.fixture
def quick_pings(monkeypatch):
    monkeypatch.setattr(quiet_calls, "_UNWATCHED_SECONDS", 0.01)
    monkeypatch.setattr(quiet_calls, "_PING_SECONDS", 0.05)


async def messages_of(response):
    return [json.loads(line[5:]) async for line in response.content if line.startswith(b"data:")]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


async def test_only_a_call_that_asks_for_progress_is_streamed(moot, worker):
    async with calling(moot, worker) as call:
        async with call("ask", request="it", to="w") as response:
            assert (await response.json())["result"]["structuredContent"]["answer"] == "did it"
        async with call("ask", meta={"progressToken": 1}, request="it", to="w") as response:
            first, *_, last = await messages_of(response)
        assert first["method"] == "notifications/progress"
        assert last["result"]["structuredContent"]["answer"] == "did it"


async def test_a_call_that_lasts_gets_pings_and_then_its_result(moot, worker, quick_pings):
    async with calling(moot, worker) as call:
        async with call("ask", request="hold", to="w") as response:
            assert response.content_type == "text/event-stream"
            assert await response.content.readexactly(20) == b": ping\r\n\r\n" * 2
            await until(lambda: worker.started)
            worker.release()
            [message] = await messages_of(response)
        assert (message["id"], message["result"]["structuredContent"]["answer"]) == (7, "did hold")


async def test_a_client_that_leaves_ends_its_wait_and_not_its_run(moot, worker, quick_pings):
    async with calling(moot, worker) as call:

        def requests():
            return [task for task in asyncio.all_tasks() if task.get_coro().__name__ == "run_asgi"]

        async with call("ask", request="hold", to="w", wait_seconds=50) as response:
            await until(lambda: worker.started)
            assert requests()
            response.close()
        await until(lambda: not requests())
        worker.release()
        async with call("list_runs") as response:
            text = await response.text()
        assert '"working"' in text or '"completed"' in text
        assert worker.canceled == []


@pytest.mark.parametrize(("headers", "status"), [({"Mcp-Name": "cancel"}, 400), ({"Accept": "text/html"}, 406)])
async def test_wrong_headers_are_refused(moot, worker, headers, status):
    async with calling(moot, worker) as call:
        async with call("ask", headers, request="it", to="w") as response:
            assert response.status == status
        assert worker.started == []
