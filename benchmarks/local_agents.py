"""Measures what one more local agent costs, forked from a template and as a new Python. It needs Linux.

    python -m benchmarks.local_agents [--agents N ...] [--kinds command model] [--calls N]

Each agent is started by one request, in turn. Memory is the proportional set size of all the team's child processes,
templates too, once each agent has answered. A model agent has a token of its own, and calls a scripted server.

The last agent then takes more calls. What that adds is measured as private memory, since a share of the libraries'
files changes whenever another Python starts or ends on the machine.
"""

import argparse
import asyncio
import os
import time
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import psutil

from benchmarks.support import scratch, table
from moot import Team
from tests.support.openai_server import ScriptedModel


@dataclass
class Cost:
    """`first` is of the first agent, and `more` of each later one. `used` is of one that has taken many calls."""

    first_megabytes: float
    more_megabytes: float
    used_megabytes: float
    first_seconds: float
    more_seconds: float
    more_cpu_seconds: float


def children() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def megabytes() -> float:
    return sum(child.memory_full_info().pss for child in children()) / 1e6


def private_megabytes() -> float:
    return sum(part.private_dirty for child in children() for part in child.memory_maps()) / 1e6


def cpu_seconds() -> float:
    return sum(child.cpu_times().user + child.cpu_times().system for child in children())


def agent_of(kind: str, number: int, model_url: str) -> dict[str, Any]:
    if kind == "command":
        return {"command": ["cat"]}
    key = os.environ[f"AGENT_{number}_KEY"] = f"the-key-of-agent-{number}"
    return {"instructions": "Answer.", "model": {"url": model_url, "name": "scripted", "token": key}}


async def seconds_to_answer(team: Team, name: str) -> float:
    started = time.perf_counter()
    run = await team.ask("Hello.", to=name)
    assert run.answer == "Hello.", run.error
    return time.perf_counter() - started


async def measure(agents: dict[str, Any], calls: int, folder: Path) -> Cost:
    first, *others = agents
    async with Team(agents, workspace=folder) as team:
        first_seconds = await seconds_to_answer(team, first)
        first_megabytes, first_cpu = megabytes(), cpu_seconds()
        seconds = [await seconds_to_answer(team, name) for name in others]
        more_megabytes = (megabytes() - first_megabytes) / len(others)
        more_cpu = (cpu_seconds() - first_cpu) / len(others)
        before_calls = private_megabytes()
        for _ in range(calls):
            await seconds_to_answer(team, others[-1])
        used_megabytes = more_megabytes + private_megabytes() - before_calls
    return Cost(first_megabytes, more_megabytes, used_megabytes, first_seconds, median(seconds), more_cpu)


async def compare(kind: str, count: int, calls: int, model_url: str, folder: Path) -> list[list[str]]:
    agents = {f"agent{number}": agent_of(kind, number, model_url) for number in range(count)}
    costs = {}
    never_forked = patch("moot.launch.members.modules_to_share", return_value=None)
    for way, setting in (("A new Python", never_forked), ("Forked", nullcontext())):
        with setting:
            costs[way] = await measure(agents, calls, folder)
    return [
        [
            f"{count} {kind}",
            way,
            f"{cost.first_megabytes:.0f}",
            f"{cost.more_megabytes:.1f}",
            f"{cost.used_megabytes:.1f}",
            f"{cost.first_seconds:.2f}",
            f"{cost.more_seconds:.3f}",
            f"{cost.more_cpu_seconds:.3f}",
            f"{cost.more_seconds / costs['A new Python'].more_seconds:.2f}",
        ]
        for way, cost in costs.items()
    ]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=int, nargs="+", default=[3, 30], metavar="N")
    parser.add_argument("--kinds", nargs="+", choices=["command", "model"], default=["command", "model"])
    parser.add_argument("--calls", type=int, default=300, metavar="N")
    options = parser.parse_args()
    if min(options.agents) < 2:
        parser.error("--agents should be 2 or more")
    rows = []
    with scratch() as folder, ScriptedModel() as model:
        model.always = "Hello."
        for kind in options.kinds:
            for count in options.agents:
                rows += await compare(kind, count, options.calls, model.url, folder)
    memory = ["First, MB", "One more, MB", f"After {options.calls} calls, MB"]
    table(["Agents", "Started as", *memory, "First, s", "One more, s", "One more, CPU s", "Ratio of times"], rows)
    print("The targets for one more are 25 MB, and a ratio of 0.33.")


if __name__ == "__main__":
    asyncio.run(main())
