"""Measures how `map` scales: time and memory for each item over 500 and 1,000 items, as ratios to those over 250.

    python -m benchmarks.map_scaling

A ratio near 1 is linear; one that doubles with the items is quadratic. Time is the CPU time of this process, which
also serves the agent, and is the lesser of two rounds. Memory is the peak that Python allocates during the run.
"""

import asyncio
import gc
import json
import os
import tempfile
import time
import tracemalloc
from typing import Any

from moot import Job, Team

SIZES = (250, 500, 1000)
ROUNDS = 2
MAP = {"map": "echo", "over": "input.data", "merge": "json"}
CASES: dict[str, dict[str, Any]] = {
    "all at once": MAP,
    "each reading the list, limit 20": MAP
    | {"map": {"call": "echo", "input": "{{ request.data[index] }}"}, "limit": 20},
    "each timed, in a resumed run": {
        "sequence": ["echo", {"approve": "Go?"}, MAP | {"map": {"sequence": ["echo"], "timeout": 600}, "limit": 20}]
    },
}


async def echo(job: Job) -> str:
    return job.text


async def run_over(team: Team, size: int) -> None:
    items = [f"item {index:04} {'x' * 200}" for index in range(size)]
    run = await team.ask(json.dumps(items))
    if run.questions:
        run = await team.answer(run.run_id, "yes")
    if run.data != items:
        raise SystemExit(f"The run over {size} items went wrong: {run.error or run.gaps[:3]}")


async def seconds(team: Team, size: int) -> float:
    gc.collect()
    began = time.process_time()
    await run_over(team, size)
    return time.process_time() - began


async def peak_bytes(team: Team, size: int) -> int:
    gc.collect()
    tracemalloc.start()
    await run_over(team, size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def ratios(totals: list[float]) -> str:
    each = [total / size for total, size in zip(totals, SIZES, strict=True)]
    return " ".join(f"{value / each[0]:5.2f}" for value in each)


async def main() -> None:
    sizes = " ".join(f"{size:5}" for size in SIZES)
    print(f"{'for each item':32}time {sizes}  memory {sizes}   over {SIZES[-1]:,}")
    for case, flow in CASES.items():
        async with Team({"echo": echo}, {"main": flow}) as team:
            await run_over(team, 20)
            rounds = [[await seconds(team, size) for size in SIZES] for _ in range(ROUNDS)]
            times = [min(column) for column in zip(*rounds, strict=True)]
            peaks = [float(await peak_bytes(team, size)) for size in SIZES]
        largest = f"{times[-1] / SIZES[-1] * 1e3:.1f} ms, {peaks[-1] / SIZES[-1] / 1e3:.0f} kB"
        print(f"{case:37}{ratios(times)}{'':9}{ratios(peaks)}   {largest}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        os.environ.pop("MOOT_STORE", None)
        asyncio.run(main())
