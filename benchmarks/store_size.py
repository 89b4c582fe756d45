"""What waiting runs hold, and whether a large store slows anything. Usage: python -m benchmarks.store_size"""

import asyncio
import json
import statistics
from pathlib import Path

import psutil
import uvloop

from benchmarks.plain_agent import PlainAgent
from benchmarks.support import MOOT, interleaved, output, scratch, table
from moot import Team

WAITING = 10_000
SIZES = (100, 100_000)
AT_ONCE = 100


def write_team(folder: Path, url: str) -> Path:
    flows = {"main": "a", "gate": {"sequence": ["a", {"approve": "Go on?"}]}}
    folder.mkdir()
    team = {"agents": {"a": url}, "flows": flows, "limits": {"runs_per_minute": 10**9}}
    (folder / "moot.yaml").write_text(json.dumps(team))
    return folder / "moot.yaml"


async def fill(team: Team, count: int, to: str, status: str) -> str:
    for _ in range(count // AT_ONCE):
        runs = await asyncio.gather(*(team.ask("x", to=to) for _ in range(AT_ONCE)))
        assert {run.status for run in runs} == {status}
    return runs[0].run_id


async def held() -> list[str]:
    await asyncio.sleep(4)  # Idle connections close.
    process = psutil.Process()
    return [str(len(asyncio.all_tasks())), str(process.num_fds()), str(process.num_threads())]


async def main(folder: Path) -> None:
    async with PlainAgent().served() as url:
        async with Team.load(write_team(folder / "waiting", url)) as team:
            await team.ask("warm up")
            before = await held()
            run_id = await fill(team, WAITING, "gate", "input_required")
            table(
                ("Runs waiting", "Tasks", "Open files and sockets", "Threads"),
                [["0", *before], [f"{WAITING:,}", *await held()]],
            )
            assert (await team.answer(run_id, "yes")).status == "completed"

        files = {size: write_team(folder / str(size), url) for size in SIZES}
        async with Team.load(files[SIZES[0]]) as small, Team.load(files[SIZES[1]]) as large:
            teams = dict(zip(SIZES, (small, large), strict=True))
            for size, team in teams.items():
                await fill(team, size, "main", "completed")
            jobs = {
                "`moot runs`": (7, lambda size: output(MOOT, "runs", cwd=files[size].parent)),
                "`moot ask`": (7, lambda size: output(MOOT, "ask", "x", cwd=files[size].parent)),
                "A run in an open team": (50, lambda size: teams[size].ask("x")),
            }
            rows = []
            for name, (rounds, job) in jobs.items():
                seconds = await interleaved({str(size): lambda _, s=size, j=job: j(s) for size in SIZES}, rounds)
                few, many = (1000 * statistics.median(times) for times in seconds.values())
                rows.append((name, f"{few:.1f} ms", f"{many:.1f} ms", f"{many / few:.2f}"))
            table(("Median time of", *(f"{size:,} stored runs" for size in SIZES), "Ratio"), rows)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        uvloop.run(main(scratch_folder))
