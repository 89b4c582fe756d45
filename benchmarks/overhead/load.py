"""The load generator: MCP and A2A written by hand, since an SDK's client costs as much as the servers measured."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import aiohttp
from pydantic_core import from_json, to_json

from benchmarks.overhead.servers import TRIO, Server

MCP_VERSION = "2026-07-28"
CLIENT = {"name": "benchmark", "version": "1"}
_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
_ASK_HEADERS = {"MCP-Protocol-Version": MCP_VERSION, "Mcp-Method": "tools/call", "Mcp-Name": "ask"}
_META = {
    "io.modelcontextprotocol/protocolVersion": MCP_VERSION,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
# What a server does just after its last answer, such as a late commit, is part of the cost.
_SETTLE_SECONDS = 0.05
_numbers = count()


@dataclass(frozen=True)
class Sample:
    units: int
    seconds: float
    cpu_seconds: float


Job = Callable[[], Awaitable[int]]


def session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(total=120))


async def results(
    http: aiohttp.ClientSession, url: str, headers: Mapping[str, str], method: str, params: object
) -> AsyncIterator[Any]:
    """The results of a JSON-RPC call, whether they come as a body or as events."""
    body = to_json({"jsonrpc": "2.0", "id": next(_numbers), "method": method, "params": params})
    async with http.post(url, data=body, headers={**_HEADERS, **headers}, read_bufsize=2**20) as response:
        if response.content_type != "text/event-stream":
            yield _result(await response.read())
            return
        async for line in response.content:
            if line.startswith(b"data:"):
                yield _result(line[5:])


def _result(data: bytes) -> Any:
    if "result" not in (message := from_json(data)):
        raise RuntimeError(f"Expected a result, and got {data[:1000]!r}")
    return message["result"]


async def call_ask(http: aiohttp.ClientSession, url: str, headers: dict[str, str], **arguments: str) -> Any:
    params = {"name": "ask", "arguments": arguments, "_meta": _META}
    [result] = [each async for each in results(http, f"{url}/mcp", _ASK_HEADERS | headers, "tools/call", params)]
    return result


async def ask(
    http: aiohttp.ClientSession, server: Server, flow: str, agents: Sequence[str] = TRIO, prefix: str = "request"
) -> None:
    """Asks something new over MCP, and checks the whole answer. Every flow but `chain` is a fan-out."""
    text = f"{prefix} {next(_numbers)}"
    result = await call_ask(http, server.url, {}, request=text, to=flow)
    if flow == "chain":
        expected = text
        for name in agents:
            expected = f"{name}({expected})"
    else:
        expected = "\n\n".join(f"## {name}\n\n{name}({text})" for name in agents)
    if result.get("isError") or result.get("structuredContent", {}).get("answer") != expected:
        raise RuntimeError(f"{server.url} should have answered {expected[:200]!r}, and gave {str(result)[:2000]}")


async def sustain(request: Callable[[], Awaitable[None]], in_flight: int, seconds: float) -> int:
    """Keeps that many requests open until the time is up, lets them end, and says how many there were."""
    deadline = time.perf_counter() + seconds

    async def caller() -> int:
        done = 0
        while not done or time.perf_counter() < deadline:
            await request()
            done += 1
        return done

    return sum(await asyncio.gather(*(caller() for _ in range(in_flight))))


async def sample(server: Server, job: Job) -> Sample:
    """What the job cost the server. It returns how many units of work it did."""
    before, started = server.cpu_seconds(), time.perf_counter()
    units = await job()
    seconds = time.perf_counter() - started
    await asyncio.sleep(_SETTLE_SECONDS)
    return Sample(units, seconds, server.cpu_seconds() - before)


async def in_turns(jobs: Mapping[str, tuple[Server, Job]], rounds: int) -> dict[str, list[Sample]]:
    """Each job's sample in each round. They take turns, so a change in the machine's load falls on all alike."""
    samples: dict[str, list[Sample]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, (server, job) in jobs.items():
            samples[name].append(await sample(server, job))
    return samples
