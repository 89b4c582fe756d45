"""Measures how long an answer takes, as ratios to work that any such program must do.

    python -m benchmarks.startup [--rounds N] [--only answers|launch] [--before FOLDER]... [--agents N]

The repository is 1,000 source files of installed packages. The embedding model and the cards' vectors are cached.
`launch` times `moot ask` and `moot mcp` on a team of remote agents, beside the checkout in each `--before`.
"""

import argparse
import asyncio
import compileall
import os
import platform
import resource
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.overhead.startup import seconds_to_tools
from benchmarks.plain_agent import PlainAgent
from benchmarks.support import MOOT, interleaved, output, package_folder, scratch, served, table
from moot import Run, Team

FILES = 1000
SOURCES = ("app", "agents", "coordinator", "protocol", "core")
PACKAGES = ("mcp", "a2a", "starlette", "httpx", "aiohttp", "pydantic", "uvicorn", "rich", "huggingface_hub", "numpy")
IMPORTS = "import a2a.server.request_handlers, a2a.server.routes, mcp.server.mcpserver"
MAIN_QUESTION = "Are there any security vulnerabilities in our authentication module?"
# One for each round, so that the running server never sees a question twice. The first is the warm-up.
QUESTIONS = (
    "Where is the login code, and is it secure?",
    "Where is the bearer token validated?",
    "Are there any hard-coded secrets or passwords?",
    "Which function parses multipart form data?",
    "Is the websocket code vulnerable to anything?",
    "Where are HTTP redirects followed?",
    "Find the class that renders a progress bar",
    "Do we use weak hashes or unsafe deserialization anywhere?",
    "Who calls build_middleware_stack?",
    "Where is the retry logic for downloads implemented?",
)
SLEEPER = '''
import asyncio

async def sleep(job):
    """Sleeps for a second."""
    await asyncio.sleep(1)
    return "Awake."
'''
SLEEPERS = """
agents:
  a: {python: "sleeper:sleep"}
  b: {python: "sleeper:sleep"}
  c: {python: "sleeper:sleep"}
flows:
  main: {parallel: [a, b, c], need: all}
"""


def build_repository(folder: Path) -> Path:
    sources = ((root, path) for root in map(package_folder, PACKAGES) for path in sorted(root.rglob("*.py")))
    chosen = list(islice(sources, FILES))
    assert len(chosen) == FILES, f"The packages have only {len(chosen)} source files"
    for root, path in chosen:
        copy = folder / path.relative_to(root.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    return folder


def check(run: Run) -> None:
    assert run.status == "completed" and not run.partial, f"{run.request}: {run.error or run.answer}"
    assert not any("lexical match only" in choice.reason for choice in run.routing), "The embedding model is missing"


def report(seconds: dict[str, list[float]], targets: dict[str, float]) -> None:
    """Each job against the first."""
    base = median(next(iter(seconds.values())))
    rows = []
    for name, times in seconds.items():
        ratio, target = median(times) / base, targets.get(name)
        verdict = f"under {target}: {'met' if ratio < target else 'missed'}" if target else ""
        rows.append([name, f"{median(times):.3f}", f"{min(times):.3f} to {max(times):.3f}", f"{ratio:.2f}", verdict])
    table(["Work", "Median, s", "Range, s", "Ratio", "Target"], rows)


async def measure_questions(folder: Path, rounds: int) -> None:
    repository = build_repository(folder / "repository")

    async def command(question: str, *options: str) -> None:
        check(Run.model_validate_json(await output(MOOT, "ask", question, "--json", *options, cwd=repository)))

    # Two servers, or the second client would repeat the first one's question.
    async with (
        served("up", cwd=repository) as url,
        served("up", cwd=repository) as other,
        Team.connect(url) as team,
    ):

        async def connected(number: int) -> None:
            check(await team.ask(QUESTIONS[number]))

        cold = {
            "`moot ask`, the security question": lambda _: command(MAIN_QUESTION),
            "`moot ask`, other questions": lambda number: command(QUESTIONS[number]),
        }
        warm = {
            "A further question to `moot up`, from a running client": connected,
            "The same, from `moot ask --server`": lambda number: command(QUESTIONS[number], "--server", other),
        }
        base = {"Importing both SDKs' servers": lambda _: output(sys.executable, "-c", IMPORTS, cwd=folder)}
        report(await interleaved({**base, **cold, **warm}, rounds), dict.fromkeys(cold, 3) | dict.fromkeys(warm, 0.5))


async def measure_sleepers(folder: Path, rounds: int) -> None:
    (folder / "sleeper.py").write_text(SLEEPER)
    (folder / "sleepers.yaml").write_text(SLEEPERS)
    async with Team.load(folder / "sleepers.yaml", workspace=folder) as team:

        async def together(_: int) -> None:
            check(await team.ask("Sleep."))

        name = "Three running agents that each sleep 1 s"
        report(await interleaved({"Sleeping 1 s": lambda _: asyncio.sleep(1), name: together}, rounds), {name: 1.1})


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def measure_launch(folder: Path, rounds: int, earlier: Sequence[Path], agents: int) -> None:
    checkouts = [package_folder("moot").parents[1], *earlier]
    commands = []
    for number, checkout in enumerate(checkouts):
        sources = [checkout / name for name in SOURCES if (checkout / name).is_dir()]
        assert sources, f"{checkout} is not a checkout of Moot"
        for source in sources:
            compileall.compile_dir(source, quiet=2)
        settings = [f"PYTHONPATH={os.pathsep.join(map(str, sources))}", f"MOOT_HOME={folder / f'home-{number}'}"]
        commands.append(["env", *settings, sys.executable, "-m", "moot"])

    async def ask(moot: list[str]) -> None:
        assert await output(*moot, "ask", "it", "--team", "remote.yaml", cwd=folder) == "done it\n"

    async def list_tools(moot: list[str]) -> None:
        await seconds_to_tools([*moot, "mcp", "--team", "remote.yaml"], folder, {})

    async def counted(work, moot: list[str], cpu: list[float], _: int) -> None:
        started = children_cpu()
        await work(moot)
        cpu.append(children_cpu() - started)

    rows = []
    async with PlainAgent().served() as url:
        members = "".join(f"  far{number}: {url}\n" for number in range(agents))
        (folder / "remote.yaml").write_text(f"agents:\n{members}flows:\n  main: far0\n")
        for title, work in {"`moot ask` to a remote agent": ask, "`moot mcp` to its tool list": list_tools}.items():
            cpu = {name: [] for name in ("This one", *map(str, earlier))}
            jobs = {name: partial(counted, work, moot, cpu[name]) for name, moot in zip(cpu, commands, strict=True)}
            seconds = await interleaved(jobs, rounds)
            own_wall, own_cpu = median(seconds["This one"]), median(cpu["This one"][1:])
            for name in jobs:
                wall, used = median(seconds[name]), median(cpu[name][1:])
                rows.append([title, name, *(f"{each:.2f}" for each in (wall, own_wall / wall, used, own_cpu / used))])
    table(["Work", "Checkout", "Median, s", "This one to it", "CPU, s", "This one to it"], rows)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, choices=range(1, len(QUESTIONS)), default=len(QUESTIONS) - 1)
    parser.add_argument("--only", choices=("answers", "launch"))
    parser.add_argument("--before", type=Path, action="append", default=[], metavar="FOLDER")
    parser.add_argument("--agents", type=int, default=3)
    arguments = parser.parse_args()
    rounds = arguments.rounds
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.\n")
    with scratch() as folder:
        if arguments.only != "answers":
            await measure_launch(folder, rounds, [path.resolve() for path in arguments.before], arguments.agents)
        if arguments.only != "launch":
            await measure_questions(folder, rounds)
            await measure_sleepers(folder, rounds)


if __name__ == "__main__":
    asyncio.run(main())
