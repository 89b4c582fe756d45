"""A server's peak memory for one large data reply, on Linux.

    python -m benchmarks.big_reply [MEGABYTES] [--postgres]

`--postgres` starts a PostgreSQL of its own, which `.ci/install` provides.
"""

import argparse
import json
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import httpx
import psutil
import uvloop

from benchmarks.plain_agent import PlainAgent
from benchmarks.support import scratch, served, table
from tests.support import postgres

Ask = Callable[[httpx.AsyncClient, str], Awaitable[None]]


class DataAgent(PlainAgent):
    """Replies to `big` with its data."""

    def __init__(self, data: Any) -> None:
        super().__init__()
        self._data = data

    def _task(self, task_id: str) -> dict[str, Any]:
        task = super()._task(task_id)
        if "artifacts" in task:
            is_big = self._tasks[task_id][0] == "big"
            task["artifacts"][0]["parts"] = [{"data": self._data if is_big else {"rows": []}}]
        return task


def records(size: int) -> Any:
    rows = range(100_000, 100_000 + int(size / 72.5))
    return {"rows": [{"id": row, "name": f"item {row}", "price": row % 90 + 10.5, "in_stock": True} for row in rows]}


def one_string(size: int) -> Any:
    return {"rows": " ".join(map(str, range(10**8, 10**8 + size // 10)))}


async def by_mcp(http: httpx.AsyncClient, text: str) -> None:
    call = {"name": "ask", "arguments": {"request": text, "to": "a"}}
    headers = {"Accept": "application/json, text/event-stream"}
    opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
    opened = await http.post("/mcp", json=_rpc("initialize", opening), headers=headers)
    headers |= {key: value for key, value in opened.headers.items() if key == "mcp-session-id"}
    response = await http.post("/mcp", json=_rpc("tools/call", call), headers=headers)
    assert "status: completed" in response.text, response.text[:500]


async def by_a2a(http: httpx.AsyncClient, text: str) -> None:
    message = {"messageId": text, "role": "ROLE_USER", "parts": [{"text": text}], "metadata": {"to": "a"}}
    response = await http.post("/", json=_rpc("SendMessage", {"message": message}), headers={"A2A-Version": "1.0"})
    assert "rows" in response.json()["result"]["task"]["artifacts"][0]["parts"][1]["data"]


async def by_api(http: httpx.AsyncClient, text: str) -> None:
    started = await http.post("/api/start", json={"request": {"text": text, "to": "a"}})
    response = await http.post("/api/watch", json={"run_id": started.json()})
    assert "rows" in json.loads(response.content.splitlines()[-1])["run"]["data"]


async def reading_again(http: httpx.AsyncClient, text: str) -> None:
    await by_api(http, text)
    newest, *_ = (await http.post("/api/run_summaries", json={"limit": 1})).json()
    assert "rows" in (await http.post("/api/get", json={"run_id": newest["run_id"]})).json()["data"]


ASKS = {"MCP": by_mcp, "A2A": by_a2a, "HTTP API": by_api, "HTTP API, then read again": reading_again}


def _rpc(method: str, params: dict[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def peak_bytes(pid: int) -> int:
    return 1024 * int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


async def measure(folder: Path, agent_url: str, size: int, ask: Ask) -> tuple[int, float]:
    """The bytes above idle, and the seconds of CPU, in a new server."""
    folder.mkdir()
    team = {"agents": {"a": agent_url}, "limits": {"reply_bytes": 2 * size}}
    (folder / "moot.yaml").write_text(json.dumps(team))
    async with (
        served("up", "--team", folder / "moot.yaml", cwd=folder) as url,
        httpx.AsyncClient(base_url=url, trust_env=False, timeout=600) as http,
    ):
        (server,) = psutil.Process().children()
        await ask(http, "small")
        idle, cpu = server.memory_info().rss, sum(server.cpu_times()[:2])
        await ask(http, "big")
        return peak_bytes(server.pid) - idle, sum(server.cpu_times()[:2]) - cpu


async def main(folder: Path, megabytes: float, database: postgres.Server | None) -> None:
    rows = []
    for shape, make in {"Small records": records, "One string": one_string}.items():
        data = make(int(megabytes * 1e6))
        size = len(json.dumps(data))
        async with DataAgent(data).served() as agent_url:
            for name, ask in ASKS.items():
                if database:
                    os.environ["MOOT_STORE"] = database.database()
                peak, seconds = await measure(folder / f"{shape} {name}", agent_url, size, ask)
                rows.append([shape, name, f"{peak / 1e6:.0f} MB", f"{peak / size:.1f}", f"{seconds:.1f} s"])
    table((f"Data of {megabytes:g} MB", "Asked by", "Peak above idle", "To its size", "CPU"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("megabytes", type=float, nargs="?", default=14.5)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with scratch() as scratch_folder, ExitStack() as stack:
        server = stack.enter_context(closing(postgres.Server())) if options.postgres else None
        uvloop.run(main(scratch_folder, options.megabytes, server))
