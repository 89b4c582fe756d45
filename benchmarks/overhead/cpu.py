"""CPU for a request, and requests a second: Moot and its rivals on the same work."""

import os
from contextlib import AsyncExitStack
from functools import partial

from benchmarks.overhead.figures import Ratio, cpu_ms, rate
from benchmarks.overhead.load import Sample, ask, in_turns, session, sustain
from benchmarks.overhead.servers import BARE, FLOWS, FRAMEWORK, LANGGRAPH, RIVALS, TRIO, Bench
from benchmarks.support import table

SHAPES = {"fanout": "Fan-out", "chain": "Sequence"}
BUSY = 32
# The length of one server's turn.
ALONE_SECONDS, BUSY_SECONDS = 1.0, 2.0

Results = dict[tuple[str, int], dict[str, list[Sample]]]


async def measure(bench: Bench, *, rivals: bool = True, busy: int = BUSY) -> None:
    results: Results = {}
    async with AsyncExitStack() as stack:
        servers = {"Moot": await stack.enter_async_context(bench.moot(TRIO, FLOWS))}
        if rivals:
            servers |= {name: await stack.enter_async_context(bench.rival(name)) for name in RIVALS}
        else:
            print(f"pid {servers['Moot'].process.pid}, load {os.getloadavg()[0]:.1f}\n", flush=True)
        http = await stack.enter_async_context(session())
        for flow, shape in SHAPES.items():
            requests = {name: partial(ask, http, server, flow) for name, server in servers.items()}
            for request in requests.values():
                await sustain(request, busy, 0)  # Warms up.
            for in_flight, seconds in ((1, ALONE_SECONDS), (busy, BUSY_SECONDS)):
                turn = seconds / 2 if bench.quick else seconds
                jobs = {name: (servers[name], partial(sustain, requests[name], in_flight, turn)) for name in servers}
                results[shape, in_flight] = await in_turns(jobs, bench.rounds)
    report_figures(results, list(servers), busy)
    if rivals:
        report_targets(results)


def report_figures(results: Results, names: list[str], busy: int) -> None:
    rows = [
        [f"{shape}, {in_flight} in flight: CPU for a request, ms", *(f"{cpu_ms(each):.2f}" for each in by.values())]
        for (shape, in_flight), by in results.items()
    ]
    rows += [
        [f"{shape}, {busy} in flight: requests a second", *(f"{rate(s):.0f}" for s in results[shape, busy].values())]
        for shape in SHAPES.values()
    ]
    table(["Work", *names], rows)


def report_targets(results: Results) -> None:
    rows = []
    for (shape, in_flight), by in results.items():
        work = f"{shape}, {in_flight} in flight"
        bare, graph, framework = (Ratio.of(cpu_ms, by["Moot"], by[name]) for name in (BARE, LANGGRAPH, FRAMEWORK))
        rows.append([work, f"CPU, to {BARE}", str(bare), bare.at_most(1.15 if in_flight == 1 else 0.9)])
        rows.append([work, f"CPU, to {LANGGRAPH}", str(graph), graph.at_most(0.6)])
        rows.append([work, f"CPU, to {FRAMEWORK}", str(framework), ""])
        if in_flight > 1:
            _, better = max((rate(by[name]), name) for name in (LANGGRAPH, FRAMEWORK))
            speed = Ratio.of(rate, by["Moot"], by[better])
            rows.append([work, f"Requests a second, to {better}", str(speed), speed.at_least(1.3)])
    table(["Work", "Moot's", "Ratio (range of rounds)", "Target"], rows)
