"""Measures what a worktree costs in a large repository, beside plain `git worktree add` and `remove`.

    python -m benchmarks.worktree [FILES]

The repository has 20,000 files of about 2 kB, of which 20 are edited and 20 more are untracked. Moot's cost is that of
a run whose one call edits a file in a worktree: the snapshot, the checkout, the patch and the removal. Git's is only
a checkout of the last commit and its removal. Each figure is the median of five rounds.
"""

import asyncio
import random
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.support import interleaved, output, scratch, table
from moot import Job, Team

ROUNDS = 5
MORE_CALLS = 10
IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


async def make_repository(folder: Path, count: int) -> None:
    chance = random.Random(0)
    files = [folder / f"package{number // 500}/module{number // 20}/file{number}.py" for number in range(count)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value_{line} = {chance.getrandbits(96)}\n" for line in range(50)))
    await output("git", "init", "-q", cwd=folder)
    await output("git", "add", ".", cwd=folder)
    await output("git", *IDENTITY, "-c", "gc.auto=0", "commit", "-qm", "First", cwd=folder)
    await output("git", "gc", "-q", cwd=folder)
    for file in chance.sample(files, 20):
        file.write_text("edited = True\n")
        file.with_suffix(".txt").write_text("untracked\n")


async def edit(job: Job) -> str:
    (job.workspace / "edited.txt").write_text(f"{time.time_ns()}\n")
    return "Edited."


async def main(folder: Path, count: int) -> None:
    repository = folder / "repository"
    await make_repository(repository, count)
    one = {"call": "edit", "worktree": True}
    flows = {
        "one": one,
        "three": {"parallel": [one] * 3},
        "calls": {"sequence": ["edit"] * (1 + MORE_CALLS), "worktree": True},
    }

    async def with_git(_: int) -> None:
        await output("git", "worktree", "add", "-q", "--detach", "../plain", cwd=repository)
        await output("git", "worktree", "remove", "../plain", cwd=repository)

    async with Team({"edit": edit}, flows, workspace=repository) as team:

        async def ask(to: str) -> None:
            run = await team.ask("Edit.", to=to)
            if not run.patches:
                raise SystemExit(f"The run has no patch: {run.error}")

        work = {"git": with_git} | {name: lambda _, name=name: ask(name) for name in flows}
        seconds = {name: median(times) for name, times in (await interleaved(work, ROUNDS)).items()}
    rows = {
        "`git worktree add` and `remove`": seconds["git"],
        "A step with a worktree": seconds["one"],
        "Three at once": seconds["three"],
        "Each further call in one": (seconds["calls"] - seconds["one"]) / MORE_CALLS,
    }
    header = (f"{count:,} files", "Seconds", "Times git's")
    table(header, [(name, f"{value:.2f}", f"{value / seconds['git']:.2f}") for name, value in rows.items()])


if __name__ == "__main__":
    with scratch() as temporary:
        asyncio.run(main(temporary, int(sys.argv[1]) if sys.argv[1:] else 20_000))
