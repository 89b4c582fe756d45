"""Many runs through one `moot up`, with a tenth of the calls failing, hanging or cut off.

It checks how every run ends, and samples the server's memory, files and tasks. Usage: python -m benchmarks.soak [RUNS]
"""

import asyncio
import json
import random
import re
import signal
import sys
from collections import Counter
from pathlib import Path

import psutil
import uvloop

from benchmarks.plain_agent import PlainAgent
from benchmarks.support import scratch, table
from moot import Team

IN_FLIGHT = 64
SAMPLES = 10
REPLY_BYTES = 5_000
# What each kind of call must come to.
OUTCOMES = {"fine": "completed", "fail": "agent_failed", "hang": "timeout", "cut": "completed", "drop": "interrupted"}
# The real command, which also says how many asyncio tasks it has when it is signalled.
SERVER = """
import asyncio, signal, sys
from moot.cli import main
signal.signal(signal.SIGUSR1, lambda *_: print("tasks", len(asyncio.all_tasks()), file=sys.stderr))
main()
"""


async def said(server: asyncio.subprocess.Process, pattern: str) -> str:
    assert server.stderr
    async for line in server.stderr:
        if found := re.search(pattern, line.decode()):
            return found[1]
        if not line.startswith(b"  "):
            print(line.decode(), end="", file=sys.stderr)
    raise RuntimeError("The server exited.")


async def main(folder: Path, count: int) -> bool:
    chance, agent = random.Random(1), PlainAgent(padding=REPLY_BYTES)
    wrong: Counter[str] = Counter()
    rows = []

    async def load(team: Team, numbers: list[int]) -> None:
        while numbers:
            kind = chance.choice(["fail", "hang", "cut", "drop"]) if chance.random() < 0.1 else "fine"
            text = f"{kind} {numbers.pop()}"
            run = await team.ask(text, to="hasty" if kind == "hang" else "a")
            got = run.error.code if run.error else run.status if run.answer.startswith(f"done {text}.") else "garbled"
            if got != OUTCOMES[kind]:
                wrong[f"{kind} gave {got}: {run.error and run.error.message}"] += 1

    async with agent.served() as url:
        spec = {"agents": {"a": url}, "flows": {"hasty": {"call": "a", "timeout": 1}}}
        (folder / "moot.yaml").write_text(json.dumps(spec))
        argv = (sys.executable, "-c", SERVER, "up", "--port", "0")
        server = await asyncio.create_subprocess_exec(*argv, cwd=folder, stderr=asyncio.subprocess.PIPE)
        try:
            process = psutil.Process(server.pid)
            async with Team.connect(await said(server, r"is up at (\S+)")) as team:
                for sample in range(SAMPLES):
                    numbers = list(range(sample * count // SAMPLES, done := (sample + 1) * count // SAMPLES))
                    await asyncio.gather(*(load(team, numbers) for _ in range(IN_FLIGHT)))
                    await asyncio.sleep(4)  # Idle connections close.
                    server.send_signal(signal.SIGUSR1)
                    tasks = await said(server, r"tasks (\d+)")
                    rows.append(
                        (f"{done:,}", f"{process.memory_info().rss / 1e6:.1f} MB", str(process.num_fds()), tasks)
                    )
        finally:
            server.terminate()
            await server.wait()
    table(("Runs", "Resident memory", "Open files and sockets", "Tasks"), rows)
    repeated = agent.calls.total() - len(agent.calls)
    print(
        f"Wrong endings: {wrong.total()}. Calls repeated: {repeated}. Remote tasks left hanging: {len(agent.hanging)}."
    )
    for what, times in wrong.most_common(10):
        print(times, what, file=sys.stderr)
    return not (wrong or repeated or agent.hanging)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        sys.exit(not uvloop.run(main(scratch_folder, int(sys.argv[1]) if sys.argv[1:] else 50_000)))
