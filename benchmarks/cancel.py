"""How long a cancel takes to end a command agent's child process. Usage: python -m benchmarks.cancel"""

import asyncio
import os
import statistics
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvloop

from benchmarks.support import scratch, table
from moot import Team

ROUNDS = 20
TIMEOUT = 0.3


async def main(folder: Path) -> None:
    # The child holds a pipe open, so the end of the pipe is the moment at which the child died.
    os.mkfifo(pipe := folder / "alive")
    agents = {"tree": {"command": ["sh", "-c", "sleep 100 > alive & wait"]}}
    flows = {
        "timed": {"call": "tree", "timeout": TIMEOUT},
        "race": {"parallel": ["tree", {"approve": "Win?"}], "race": True},
    }

    async def measure(to: str, end: Callable[[str], Awaitable[object]]) -> float:
        events, deadline = owner.stream("x", to=to), time.perf_counter() + TIMEOUT  # At the earliest.
        run_id = (await anext(events)).run_id
        with await asyncio.to_thread(pipe.open) as alive:
            began = deadline if to == "timed" else time.perf_counter()
            died = asyncio.create_task(asyncio.to_thread(lambda: alive.read() or time.perf_counter()))
            await end(run_id)
            seconds = float(await died) - began
        await events.aclose()
        return seconds

    async with Team(agents, flows, workspace=folder) as owner, Team(agents, flows, workspace=folder) as other:
        ways = {
            "A cancel by the run's owner": ("tree", owner.cancel),
            "A cancel through the store": ("tree", other.cancel),
            "A timeout": ("timed", owner.resume),
            "A lost race": ("race", lambda run_id: owner.answer(run_id, "yes")),
        }
        rows = []
        for name, way in ways.items():
            times = [1000 * await measure(*way) for _ in range(ROUNDS)]
            rows.append((name, f"{statistics.median(times):.0f} ms", f"{max(times):.0f} ms"))
    table(("Until the child process is dead, after", "Median", f"Worst of {ROUNDS}"), rows)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        uvloop.run(main(scratch_folder))
