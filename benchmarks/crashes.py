"""Kills `moot up` again and again under load, and counts the runs lost and the calls repeated.

Each run makes four calls, to an agent of Moot's and to one that drops no duplicates, with a question in the middle.
Every tenth kill takes Moot's agent too. With `local`, that agent is the coordinator's child and is never killed, so
none of its calls may be interrupted. Usage: python -m benchmarks.crashes [KILLS [local]]
"""

import asyncio
import itertools
import json
import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.plain_agent import PlainAgent
from benchmarks.services import Service, persistently
from benchmarks.support import scratch, table
from moot import Refusal, Run
from moot.remote_team import Server, connected
from moot_coordinator.team_client import Request, result_of

IN_FLIGHT = 20
AGENT = """
import asyncio, os, random
from moot import Question

async def work(job):
    calls = os.open(job.workspace / "calls", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(calls, f"{job.text} {job.answer}\\n".encode())
    os.close(calls)
    await asyncio.sleep(random.uniform(0, 0.1))
    return Question("Go on?") if job.text.startswith("ask") and job.answer is None else f"done {job.text}"
"""
FLOW = {
    "sequence": [
        {"call": "own", "input": "first {{ request }}"},
        {"parallel": [{"call": "own", "input": "ask {{ input }}"}, "plain"], "need": "all", "merge": "json"},
        {"call": "own", "input": "last {{ input.data.own }} {{ input.data.plain }}"},
    ]
}


async def one_run(team: Server, text: str) -> Run | None:
    """None if the server forgot a run that it had acknowledged."""
    run_id = await persistently(lambda: team.start(Request(text, id=text)))
    while True:
        try:
            run = await persistently(lambda: result_of(team.watch(run_id)))
            if not run.questions:
                return run
            await persistently(lambda: team.answer(run_id, "yes"))
        except Refusal as refusal:  # An answer that was stored just before a kill is refused the second time.
            if refusal.kind == "not_found":
                return None


async def next_call(calls: Path) -> None:
    size = calls.stat().st_size
    while calls.stat().st_size == size:
        await asyncio.sleep(0.02)


async def main(folder: Path, kills: int, *, local: bool) -> bool:
    chance, plain = random.Random(1), PlainAgent(seconds=0.05)
    (folder / "own.py").write_text(AGENT)
    (folder / "calls").touch()
    own, coordinator = Service(folder, "agent", "own:work"), Service(folder, "up")
    numbers, runs, killing = itertools.count(), {}, True

    async def load(team: Server) -> None:
        while killing:
            text = f"n{next(numbers)}"
            runs[text] = None
            runs[text] = await one_run(team, text)

    async with plain.served() as plain_url, connected(coordinator.url, None) as team:
        agents = {"own": {"python": "own:work"} if local else own.url, "plain": plain_url}
        (folder / "moot.yaml").write_text(json.dumps({"agents": agents, "flows": {"main": FLOW}}))
        try:
            if not local:
                await own.restart()
            await coordinator.restart()
            clients = [asyncio.create_task(load(team)) for _ in range(IN_FLIGHT)]
            for kill in range(1, kills + 1):
                if local:  # Each coordinator must first start it.
                    await next_call(folder / "calls")
                await asyncio.sleep(chance.uniform(0.05, 0.8))
                coordinator.kill()
                if kill % 10 == 0 and not local:
                    await own.restart()
                await coordinator.restart()
            killing = False
            await asyncio.wait(clients, timeout=120)
        finally:
            own.kill()
            coordinator.kill()

    def is_right(text: str, run: Run | None) -> bool:
        if run and run.error:
            return run.error.code == "interrupted"
        return bool(run and run.answer == f"done last done ask done first {text} done done first {text}")

    calls = plain.calls + Counter((folder / "calls").read_text().splitlines())
    lost = sum(not is_right(text, run) for text, run in runs.items())
    repeated = sum(count - 1 for count in calls.values())
    steps = (step for run in runs.values() if run for step in run.steps)
    interrupted = Counter(step.agent for step in steps if step.error and step.error.code == "interrupted")
    figures = {
        "Kills of the coordinator": kills,
        "Kills of Moot's agent": 0 if local else kills // 10,
        "Runs": len(runs),
        "Calls and answers received": calls.total(),
        "Runs lost, stuck or wrong": lost,
        "Calls repeated": repeated,
        "Steps interrupted, to the agent that drops no duplicates": interrupted["plain"],
        "Steps interrupted, because Moot's agent was killed in them": interrupted["own"],
    }
    table(("What", "Count"), ((name, f"{count:,}") for name, count in figures.items()))
    for text, run in runs.items():
        if not is_right(text, run):
            print(text, run and (run.status, run.error, run.answer), file=sys.stderr)
    return not (lost or repeated or (local and interrupted["own"]))


if __name__ == "__main__":
    with scratch() as scratch_folder:
        count = int(sys.argv[1]) if sys.argv[1:] else 200
        sys.exit(not asyncio.run(main(scratch_folder, count, local="local" in sys.argv[2:])))
