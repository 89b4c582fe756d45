"""What one user's flood does to the latency of 50 others, who each keep 4 runs in flight over MCP.

Usage: python -m benchmarks.fairness [CASE...]. Every limit is the default. It fails if a median doubles.
"""

import asyncio
import json
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import uvloop

from benchmarks.overhead.load import call_ask, session
from benchmarks.overhead.servers import echo_agents, running
from benchmarks.support import MOOT, scratch, table

USERS = [f"user{number}" for number in range(50)]
IN_FLIGHT = 4
FLOOD_CONNECTIONS = 500
SETTLE_SECONDS, MEASURED_SECONDS = 3, 4
TARGET = 2


@dataclass(frozen=True)
class Case:
    """The agent takes `seconds` for a call. Each connection of the flood posts to /api/`verb` again and again."""

    flood: str
    verb: str
    arguments: dict[str, Any]
    seconds: float = 1
    limit: int | None = None

    @property
    def agent(self) -> str:
        return f"{self.seconds:g} s a call" + (f", `limit: {self.limit}`" if self.limit else "")


def work(seconds: float) -> str:
    return f"chunks 2 {seconds}"


CASES = {
    "saturated": Case("Runs", "start", {"request": {"text": work(0)}}, seconds=0),
    "runs": Case("Runs", "start", {"request": {"text": work(1)}}),
    "limit": Case("Runs of 20 s", "start", {"request": {"text": work(20)}}, limit=200),
    "large": Case("Runs with 1 MB of data", "start", {"request": {"text": work(1), "data": "x" * 2**20}}),
    "lists": Case("Lists of its 1,000 runs", "runs", {"limit": 1000}),
}


def headers(user: str) -> dict[str, str]:
    return {"Authorization": f"Bearer token-of-{user}", "Content-Type": "application/json"}


async def flood(url: str, case: Case) -> None:
    """It waits for no run, and heeds no refusal."""
    body = json.dumps(case.arguments).encode()

    async def connection() -> None:
        while True:
            with suppress(aiohttp.ClientError):
                async with http.post(f"{url}/api/{case.verb}", data=body, headers=headers("flooder")) as response:
                    await response.read()

    async with session() as http:
        await asyncio.gather(*(connection() for _ in range(FLOOD_CONNECTIONS)))


def flood_when_told(url: str, case: Case, told: Any) -> None:
    """In a process of its own, so that it does not hold up the others' clients."""
    told.wait()
    uvloop.run(flood(url, case))


async def ask(http: aiohttp.ClientSession, url: str, user: str, seconds: float) -> None:
    result = await call_ask(http, url, headers(user), request=work(seconds))
    if result.get("structuredContent", {}).get("answer") != "0,1,":
        raise RuntimeError(f"{user} was not answered: {result}")


async def latencies(url: str, case: Case, start_flood: Callable[[], None]) -> tuple[list[float], list[float]]:
    """Of the runs that ended before the flood, and of those that ended once it was in full flow."""
    flood_at = time.perf_counter() + SETTLE_SECONDS + MEASURED_SECONDS
    calm, flooded = [], []

    async def caller(user: str) -> None:
        await asyncio.sleep(random.random())
        while (began := time.perf_counter()) < flood_at + SETTLE_SECONDS + MEASURED_SECONDS:
            await ask(http, url, user, case.seconds)
            if flood_at - MEASURED_SECONDS < (ended := time.perf_counter()) < flood_at:
                calm.append(ended - began)
            elif ended > flood_at + SETTLE_SECONDS:
                flooded.append(ended - began)

    asyncio.get_running_loop().call_later(SETTLE_SECONDS + MEASURED_SECONDS, start_flood)
    async with session() as http:
        await asyncio.gather(*(caller(user) for user in USERS * IN_FLIGHT))
    return calm, flooded


async def measure(case: Case, agents_url: str, folder: Path) -> tuple[list[float], list[float]]:
    """The others' latencies without the flood, and with it."""
    file = Path(tempfile.mkdtemp(dir=folder), "moot.yaml")
    team = {
        "agents": {"echo": {"url": f"{agents_url}/echo/", "limit": case.limit}},
        "flows": {"main": "echo"},
        "auth": {"tokens": {user: f"token-of-{user}" for user in (*USERS, "flooder")}},
    }
    command = [MOOT, "up", "--port", "0", "--team", file]
    if case.verb == "runs":  # Its runs are made beforehand, by a server that does not slow it.
        unlimited = team["auth"] | {"limits": {"requests_per_second": 1e6}}
        file.write_text(json.dumps(team | {"auth": unlimited}))
        async with running(command, folder) as server, session() as http:
            for _ in range(10):
                await asyncio.gather(*(ask(http, server.url, "flooder", 0) for _ in range(100)))
    file.write_text(json.dumps(team))
    async with running(command, folder) as server:
        processes = multiprocessing.get_context("spawn")
        flooder = processes.Process(target=flood_when_told, args=(server.url, case, told := processes.Event()))
        flooder.start()
        try:
            calm, flooded = await latencies(server.url, case, told.set)
            assert flooder.is_alive(), "The flood ended early."
            return calm, flooded
        finally:
            flooder.kill()
            flooder.join()


async def main(folder: Path, names: list[str]) -> bool:
    rows, ratios = [], []
    async with echo_agents(folder) as agents:
        for case in map(CASES.__getitem__, names):
            calm, flooded = await measure(case, agents.url, folder)
            medians = statistics.median(calm), statistics.median(flooded)
            ratios.append(medians[1] / medians[0])
            figures = (*medians, statistics.quantiles(flooded, n=20)[-1])
            rows.append((case.agent, case.flood, *(f"{1000 * each:,.0f} ms" for each in figures), f"{ratios[-1]:.2f}"))
    flood_heading = f"Flood, on {FLOOD_CONNECTIONS} connections"
    table(("Agent", flood_heading, "Others' median", "In the flood", "95th percentile", "Ratio of medians"), rows)
    return max(ratios) < TARGET


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"There is no case {unknown.pop()!r}. Choose from {', '.join(CASES)}.")
    with scratch() as scratch_folder:
        sys.exit(0 if uvloop.run(main(scratch_folder, sys.argv[1:] or list(CASES))) else "A median doubled.")
