"""What one user's flood does to the latency of 50 others, who each keep 4 runs in flight over MCP.

Usage: python -m benchmarks.fairness [CASE...]. Every limit is the default. It fails if a median doubles.
A case with several coordinators starts a PostgreSQL of its own, which `.ci/install` provides.
"""

import asyncio
import itertools
import json
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import aiohttp
import uvloop

from benchmarks.overhead.load import call_ask, session
from benchmarks.overhead.servers import echo_agents, running
from benchmarks.support import MOOT, scratch, table
from tests.support import postgres

USERS = [f"user{number}" for number in range(50)]
IN_FLIGHT = 4
FLOOD_CONNECTIONS = 500
SETTLE_SECONDS, MEASURED_SECONDS = 3, 4
TARGET = 2


@dataclass(frozen=True)
class Case:
    """The agent takes `seconds` for a call. Each connection of the flood posts to /api/`verb` again and again.

    With `finds_idle` the others pause, and come back once the flood has had the agent to itself for a while.
    """

    flood: str
    verb: str
    arguments: dict[str, Any]
    seconds: float = 1
    limit: int | None = None
    finds_idle: bool = False
    coordinators: int = 1

    @property
    def agent(self) -> str:
        words = [f"{self.seconds:g} s a call"]
        if self.limit:
            words.append(f"`limit: {self.limit}`")
        if self.finds_idle:
            words.append("found idle")
        if self.coordinators > 1:
            words.append(f"{self.coordinators} coordinators")
        return ", ".join(words)


def work(seconds: float) -> str:
    return f"chunks 2 {seconds}"


LONG_RUNS = Case("Runs of 20 s", "start", {"request": {"text": work(20)}}, limit=200)
LISTS = Case("Lists of its 1,000 runs", "runs", {"limit": 1000})
READS = Case("Reads of its run of 5 MB", "get", {})
CASES = {
    "saturated": Case("Runs", "start", {"request": {"text": work(0)}}, seconds=0),
    "runs": Case("Runs", "start", {"request": {"text": work(1)}}),
    "limit": LONG_RUNS,
    "idle": replace(LONG_RUNS, finds_idle=True),
    "idle-cluster": replace(LONG_RUNS, finds_idle=True, coordinators=2),
    "large": Case("Runs with 1 MB of data", "start", {"request": {"text": work(1), "data": "x" * 2**20}}),
    "lists": LISTS,
    "lists-cluster": replace(LISTS, coordinators=2),
    "summaries": Case("Summaries of its 1,000 runs", "run_summaries", {"limit": 1000}),
    "reads": READS,
    "reads-cluster": replace(READS, coordinators=2),
}


def headers(user: str) -> dict[str, str]:
    return {"Authorization": f"Bearer token-of-{user}", "Content-Type": "application/json"}


async def flood(urls: list[str], case: Case) -> None:
    """It waits for no run, and heeds no refusal."""
    body = json.dumps(case.arguments).encode()

    async def connection(url: str) -> None:
        while True:
            with suppress(aiohttp.ClientError):
                async with http.post(f"{url}/api/{case.verb}", data=body, headers=headers("flooder")) as response:
                    await response.read()

    async with session() as http:
        await asyncio.gather(*(connection(urls[number % len(urls)]) for number in range(FLOOD_CONNECTIONS)))


def flood_when_told(urls: list[str], case: Case, told: Any) -> None:
    """In a process of its own, so that it does not hold up the others' clients."""
    told.wait()
    uvloop.run(flood(urls, case))


async def ask(http: aiohttp.ClientSession, url: str, user: str, seconds: float) -> None:
    result = await call_ask(http, url, headers(user), request=work(seconds))
    if result.get("structuredContent", {}).get("answer") != "0,1,":
        raise RuntimeError(f"{user} was not answered: {result}")


async def large_run(http: aiohttp.ClientSession, url: str) -> str:
    async def post(verb: str, **arguments: Any) -> bytes:
        sent = http.post(f"{url}/api/{verb}", json=arguments, headers=headers("flooder"), raise_for_status=True)
        async with sent as response:
            return await response.read()

    run_id = json.loads(await post("start", request={"text": random.randbytes(2_500_000).hex()}))
    assert b'"status":"completed"' in await post("watch", run_id=run_id)
    return run_id


async def latencies(urls: list[str], case: Case, start_flood: Callable[[], None]) -> tuple[list[float], list[float]]:
    """Of the runs that ended before the flood, and of those that ended once it was in full flow."""
    span = SETTLE_SECONDS + MEASURED_SECONDS
    runs: list[tuple[float, float]] = []

    async def caller(url: str, user: str, until: float) -> None:
        await asyncio.sleep(random.random())
        while (began := time.perf_counter()) < until:
            await ask(http, url, user, case.seconds)
            runs.append((began, time.perf_counter()))

    async def keep_asking(seconds: float) -> None:
        until = time.perf_counter() + seconds
        await asyncio.gather(*map(caller, itertools.cycle(urls), USERS * IN_FLIGHT, itertools.repeat(until)))

    calm_until = flood_at = time.perf_counter() + span
    async with session() as http:
        if case.finds_idle:
            await keep_asking(span)
            start_flood()
            flood_at = time.perf_counter()
            await asyncio.sleep(SETTLE_SECONDS)
            await keep_asking(span)
        else:
            asyncio.get_running_loop().call_later(span, start_flood)
            await keep_asking(2 * span)
    calm = [ended - began for began, ended in runs if calm_until - MEASURED_SECONDS < ended < calm_until]
    return calm, [ended - began for began, ended in runs if ended > flood_at + SETTLE_SECONDS]


async def measure(case: Case, agents_url: str, folder: Path) -> tuple[list[float], list[float]]:
    """The others' latencies without the flood, and with it."""
    file = Path(tempfile.mkdtemp(dir=folder), "moot.yaml")
    team = {
        "agents": {"echo": {"url": f"{agents_url}/echo/", "limit": case.limit}},
        "flows": {"main": "echo"},
        "auth": {"tokens": {user: f"token-of-{user}" for user in (*USERS, "flooder")}},
    }
    command = [MOOT, "up", "--port", "0", "--team", file]
    async with AsyncExitStack() as stack:
        settings = {}
        if case.coordinators > 1:
            settings["MOOT_STORE"] = stack.enter_context(closing(postgres.Server())).database()
        if case.verb != "start":  # Its runs are made beforehand, by a server that does not slow it.
            unlimited = team["auth"] | {"limits": {"requests_per_second": 1e6}}
            file.write_text(json.dumps(team | {"auth": unlimited}))
            async with running(command, folder, settings) as server, session() as http:
                if case.verb == "get":
                    case = replace(case, arguments={"run_id": await large_run(http, server.url)})
                else:
                    for _ in range(10):
                        await asyncio.gather(*(ask(http, server.url, "flooder", 0) for _ in range(100)))
        file.write_text(json.dumps(team))
        servers = [running(command, folder, settings) for _ in range(case.coordinators)]
        urls = [(await stack.enter_async_context(server)).url for server in servers]
        processes = multiprocessing.get_context("spawn")
        flooder = processes.Process(target=flood_when_told, args=(urls, case, told := processes.Event()))
        flooder.start()
        try:
            calm, flooded = await latencies(urls, case, told.set)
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
