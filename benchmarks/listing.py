"""Whether attached files slow a list of runs. Usage: python -m benchmarks.listing [MEGABYTES]"""

import json
import statistics
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path

import httpx
import uvloop

from benchmarks.plain_agent import PlainAgent
from benchmarks.support import interleaved, scratch, served, table
from moot import File, Team

RUNS = 20
ROUNDS = 30


async def filled(folder: Path, agent_url: str, size: int) -> Path:
    folder.mkdir()
    team_file = folder / "moot.yaml"
    team_file.write_text(json.dumps({"agents": {"a": agent_url}, "flows": {"main": {"approve": "Go on?"}}}))
    files = [File.of("big.bin", bytes(size))] if size else []
    async with Team.load(team_file) as team:
        for _ in range(RUNS):
            run = await team.ask("x", files=files)
            assert run.status == "input_required", run.error
    return team_file


def listing(http: httpx.AsyncClient, url: str) -> Callable[[int], Awaitable[None]]:
    async def list_runs(_round: int) -> None:
        response = await http.get(f"{url.rstrip('/')}/console/runs")
        assert response.text.count('<li id="r_') == RUNS

    return list_runs


async def main(folder: Path, megabytes: float) -> None:
    async with AsyncExitStack() as stack:
        agent_url = await stack.enter_async_context(PlainAgent().served())
        http = await stack.enter_async_context(httpx.AsyncClient(trust_env=False))
        work = {}
        for name, size in {"None": 0, f"{megabytes:g} MB": int(megabytes * 1e6)}.items():
            team_file = await filled(folder / str(size), agent_url, size)
            url = await stack.enter_async_context(served("up", "--team", team_file, cwd=team_file.parent))
            work[name] = listing(http, url)
        seconds = await interleaved(work, ROUNDS)
    base = statistics.median(seconds["None"])
    rows = [
        [
            name,
            f"{1000 * statistics.median(each):.1f} ms",
            f"{1000 * max(each):.1f} ms",
            f"{statistics.median(each) / base:.2f}",
        ]
        for name, each in seconds.items()
    ]
    table(("File in each run", "Median", "Slowest", "Ratio"), rows)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        uvloop.run(main(scratch_folder, float(sys.argv[1]) if sys.argv[1:] else 5))
