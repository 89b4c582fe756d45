"""The time from launch to the answer to `tools/list` on stdio."""

import asyncio
import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from benchmarks.overhead.figures import Ratio
from benchmarks.overhead.load import CLIENT
from benchmarks.overhead.servers import BARE, FLOWS, NO_TRACING, TRIO, Bench, Command
from benchmarks.support import MOOT, table

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}


async def seconds_to_tools(command: Command, cwd: Path, settings: Mapping[str, str]) -> float:
    pipe, started = asyncio.subprocess.PIPE, time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command, cwd=cwd, stdin=pipe, stdout=pipe, env=os.environ | settings
    )
    stdin, stdout = process.stdin, process.stdout
    assert stdin and stdout

    def send(**message: object) -> None:
        stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    try:
        async with asyncio.timeout(60):
            send(id=1, method="initialize", params=HELLO)
            await stdout.readline()
            send(method="notifications/initialized")
            send(id=2, method="tools/list")
            line = await stdout.readline()
        seconds = time.perf_counter() - started
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()
    if "ask" not in [tool["name"] for tool in json.loads(line or "{}").get("result", {}).get("tools", ())]:
        raise RuntimeError(f"{command} did not list the tool `ask`. It gave {line[:1000]!r}")
    return seconds


async def measure(bench: Bench) -> None:
    launches: dict[str, tuple[Command, Mapping[str, str]]] = {
        BARE: (bench.rival_command(BARE, "stdio"), NO_TRACING),
        "`moot mcp`, the same three agents": ([MOOT, "mcp", "--team", bench.team_file(TRIO, FLOWS)], {}),
        "`moot mcp`, the built-in team": ([MOOT, "mcp"], {}),
    }
    seconds: dict[str, list[float]] = {name: [] for name in launches}
    for _ in range(1 + 2 * bench.rounds):
        for name, (command, settings) in launches.items():
            seconds[name].append(await seconds_to_tools(command, bench.folder, settings))
    counted = {name: times[1:] for name, times in seconds.items()}  # The first launch warms up.
    base = counted.pop(BARE)
    rows = [[BARE, f"{median(base):.3f}", "", ""]]
    for name, times in counted.items():
        ratio = Ratio(median(times) / median(base), [this / other for this, other in zip(times, base, strict=True)])
        rows.append([name, f"{median(times):.3f}", str(ratio), ratio.at_most(1.3)])
    table(["From launch to `tools/list`", "Median, s", "Ratio (range of rounds)", "Target"], rows)
