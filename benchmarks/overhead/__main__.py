"""Measures what Moot adds to its agents' calls, beside a hand-written server, LangGraph and Agent Framework.

    python -m benchmarks.overhead [--only cpu|scale|startup|stream] [--quick] [--moot-only] [--rounds N] [--busy N]

The first use installs the rivals' libraries into build/rivals. Every answer is checked, and a wrong one ends the run.
"""

import argparse
import os
import platform
import resource
from pathlib import Path

import uvloop

from benchmarks.overhead import cpu, scale, startup, stream
from benchmarks.overhead.servers import Bench, echo_agents
from benchmarks.support import scratch

PARTS = {"cpu": cpu.measure, "scale": scale.measure, "startup": startup.measure, "stream": stream.measure}
# 1,000 runs in flight hold 4,000 sockets.
OPEN_FILES = 8192


async def measure(folder: Path, options: argparse.Namespace) -> None:
    async with echo_agents(folder) as agents:
        bench = Bench(folder, agents.url, options.rounds or (1 if options.quick else 5), options.quick)
        if options.only == "cpu":
            await cpu.measure(bench, rivals=not options.moot_only, busy=options.busy or cpu.BUSY)
            return
        for name in [options.only] if options.only else PARTS:
            await PARTS[name](bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--quick", action="store_true", help="a short trial, too noisy to quote")
    parser.add_argument("--moot-only", action="store_true", help="with --only cpu: no rivals, and the server's pid")
    parser.add_argument("--rounds", type=int, metavar="N", help="5, or 1 with --quick")
    parser.add_argument("--busy", type=int, metavar="N", help=f"with --only cpu: requests in flight, {cpu.BUSY}")
    options = parser.parse_args()
    if options.busy is not None and (options.only != "cpu" or options.busy < 2):
        parser.error("--busy goes with --only cpu, and must be 2 or more")
    if options.moot_only and options.only != "cpu":
        parser.error("--moot-only goes with --only cpu")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(OPEN_FILES, most)), most))
    if not options.moot_only:
        print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.\n")
    with scratch() as folder:
        uvloop.run(measure(folder, options))


main()
