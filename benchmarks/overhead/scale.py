"""How Moot's CPU for a call grows with the runs in flight, and with the width of a fan-out."""

import asyncio
from functools import partial

from benchmarks.overhead.figures import Ratio, cpu_ms
from benchmarks.overhead.load import Sample, ask, in_turns, session
from benchmarks.overhead.servers import FLOWS, TRIO, Bench
from benchmarks.support import table

IN_FLIGHT = (32, 1000)
WIDTHS = (10, 100)
AGENTS = [f"agent{number}" for number in range(max(WIDTHS))]


async def in_flight(bench: Bench, calls: int) -> dict[str, list[Sample]]:
    async with bench.moot(TRIO, FLOWS) as moot, session() as http:

        async def waves(runs: int, calls: int) -> int:
            # No agent replies until every call of the wave is open, so that many runs really are in flight.
            held = runs * len(TRIO)
            times = max(1, calls // held)
            for _ in range(times):
                await asyncio.gather(*(ask(http, moot, "fanout", prefix=f"hold {held}") for _ in range(runs)))
            return times * held

        await waves(min(IN_FLIGHT), 0)  # Warms up.
        jobs = {f"{runs:,} runs in flight": (moot, partial(waves, runs, calls)) for runs in IN_FLIGHT}
        return await in_turns(jobs, bench.rounds)


async def width(bench: Bench, calls: int) -> dict[str, list[Sample]]:
    flows = {f"fanout{size}": {"parallel": AGENTS[:size], "need": "all"} for size in WIDTHS}
    async with bench.moot(AGENTS, flows) as moot, session() as http:

        async def fan_outs(size: int, calls: int) -> int:
            times = max(1, calls // size)
            for _ in range(times):
                await ask(http, moot, f"fanout{size}", AGENTS[:size], f"hold {size}")
            return times * size

        for size in WIDTHS:
            await fan_outs(size, 0)  # Warms up.
        jobs = {f"A fan-out of {size}": (moot, partial(fan_outs, size, calls)) for size in WIDTHS}
        return await in_turns(jobs, bench.rounds)


async def measure(bench: Bench) -> None:
    rows = []
    for compare in (in_flight, width):
        (small, base), (large, grown) = (await compare(bench, 500 if bench.quick else 1500)).items()
        growth = Ratio.of(cpu_ms, grown, base)
        rows.append([small, f"{cpu_ms(base):.2f}", "", ""])
        rows.append([large, f"{cpu_ms(grown):.2f}", str(growth), growth.at_most(1.5)])
    table(["Moot with", "CPU for a call, ms", "Ratio (range of rounds)", "Target"], rows)
