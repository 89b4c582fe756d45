"""How the journal, the export and CPU grow with a run's length.

    python -m benchmarks.growth [TURNS [BYTES]] [--only KIND ...]

Each kind of work is done with a tenth of the turns, and with all of them. CPU includes the agents'.
"""

import argparse
import json
import os
import random
import string
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import uvloop

from benchmarks.support import MOOT, output, scratch, table
from moot import File, Job, Reply, Team

KINDS = ("supervise", "converse", "loop", "thread")
FILE_BYTES = 5_000_000
CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices(string.ascii_lowercase, k=CHANCE.randint(2, 9))) for _ in range(5000)]


class Cost(NamedTuple):
    said: int
    sent: int
    journal: int
    tasks: int
    export: int
    cpu: float


class Agents:
    """They count the bytes that they say and are sent."""

    def __init__(self, turns: int, size: int) -> None:
        self.turns = turns
        self.said = self.sent = 0
        self._replies = [" ".join(CHANCE.choices(WORDS, k=size // 5))[:size] for _ in range(turns)]

    def writer(self, job: Job) -> str:
        self._count(job)
        self.said += len(self._replies[-1])
        return self._replies.pop()

    def boss(self, job: Job) -> str:
        self._count(job)
        orders = {"calls": [{"agent": "a", "instruction": "Write on."}]} if self._replies else {"answer": "Done."}
        return json.dumps(orders)

    def carrier(self, job: Job) -> Reply:
        self._count(job)
        return Reply("Here.", files=job.files)

    def _count(self, job: Job) -> None:
        self.sent += len(job.text) + len(json.dumps(job.data)) + sum(len(file.uri) for file in job.files)


Work = Callable[[Team, Agents], Awaitable[None]]


def flow(name: str) -> Work:
    async def work(team: Team, agents: Agents) -> None:
        run = await team.ask("Write.", to=name)
        assert run.status == "completed", run.error

    return work


async def thread(team: Team, agents: Agents) -> None:
    for _ in range(agents.turns):
        run = await team.ask("Write on.", to="a", thread="chat")
        assert run.status == "completed", run.error


async def carry_file(team: Team, agents: Agents) -> None:
    file = File.of("scan.bin", CHANCE.randbytes(FILE_BYTES))
    agents.said = len(file.uri)
    run = await team.ask("Pass it on.", to="carry", files=[file])
    assert list(run.files) == [file]


async def measure(folder: Path, work: Work, turns: int, size: int) -> Cost:
    folder.mkdir()
    os.chdir(folder)
    os.environ["MOOT_HOME"] = str(folder)
    agents = Agents(turns, size)
    flows = {
        "supervise": {"supervise": ["a"], "by": "boss", "max": turns + 1},
        "converse": {"converse": ["a", "b", "c"], "max": turns},
        "loop": {"loop": "a", "max": turns},
        "carry": {"sequence": ["carrier"] * 3},
    }
    members = dict.fromkeys("abc", agents.writer) | {"boss": agents.boss, "carrier": agents.carrier}
    async with Team(members, flows, limits={"runs_per_minute": 10**9}, budget={"calls": 10**9}) as team:
        began = time.process_time()
        await work(team, agents)
        cpu = time.process_time() - began
    journal, tasks = size_of(folder, "runs.db*"), size_of(folder, "agents/*.db*")
    await output(MOOT, "export", "runs.jsonl", cwd=folder)
    return Cost(agents.said, agents.sent, journal, tasks, size_of(folder, "runs.jsonl"), cpu)


def size_of(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())


def growth(few: int, many: int) -> str:
    return f"{few / 1e6:.1f} to {many / 1e6:.1f} MB, {many / few:.1f} times"


async def main(folder: Path, turns: int, size: int, kinds: Sequence[str]) -> None:
    await measure(folder / "warm", flow("supervise"), 1, size)
    rows = []
    for name in kinds:
        work = thread if name == "thread" else flow(name)
        few, many = [await measure(folder / f"{name}{count}", work, count, size) for count in (turns // 10, turns)]
        stores = (growth(few.journal, many.journal), f"{many.journal / many.said:.2f}")
        others = (growth(few.export, many.export), growth(few.tasks, many.tasks), growth(few.sent, many.sent))
        rows.append((name, *stores, *others, f"{few.cpu:.2f} to {many.cpu:.2f} s, {many.cpu / few.cpu:.1f} times"))
    header = ("Journal", "To what was said", "Export", "Agents' own stores", "Sent", "CPU")
    table((f"{turns // 10} to {turns} turns of {size:,} bytes", *header), rows)

    cost = await measure(folder / "file", carry_file, 1, size)
    copies = (f"{stored / cost.said:.2f}" for stored in (cost.journal, cost.export))
    table(("Copies of", "In the journal", "In the export"), [("A 5 MB file through three steps", *copies)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("turns", type=int, nargs="?", default=100)
    parser.add_argument("bytes", type=int, nargs="?", default=50_000)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args()
    with scratch() as scratch_folder:
        uvloop.run(main(scratch_folder, options.turns, options.bytes, options.only))
