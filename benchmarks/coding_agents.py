"""What Moot adds to a coding agent's first two turns. Usage: python -m benchmarks.coding_agents [ROUNDS [AGENT...]]

The agents are the real programs, on a stand-in model that answers at once. Like their tests, this needs root for a
network namespace, and `.ci/install.d/peers`.
"""

import json
import logging
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import acp
import acp.schema
import uvloop

from benchmarks.support import MOOT, output, scratch, table
from moot import Team
from moot_agents.kinds.acp.known import KNOWN
from tests.support.coding_agents import AGENTS, CodingAgents

ANSWER = "Hello."


class Times(defaultdict[str, list[float]]):
    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self[name].append(time.perf_counter() - started)

    def median(self, name: str) -> float:
        """The first round warms up, and is not counted."""
        return statistics.median(self[name][1:])

    def beside(self, name: str, direct: str) -> str:
        return f"{self.median(name) - self.median(direct):+.2f} s ({self.median(name) / self.median(direct):.2f}x)"


class Listener:
    """The least that a client can be."""

    text = ""

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if isinstance(update, acp.schema.AgentMessageChunk) and isinstance(update.content, acp.schema.TextContentBlock):
            self.text += update.content.text


async def directly(agent: str, folder: Path, env: Mapping[str, str], times: Times) -> None:
    """The bare program, with none of the options that Moot gives it."""
    listener: Any = Listener()
    prompt: list[Any] = [acp.schema.TextContentBlock(type="text", text="Hi")]
    started = time.perf_counter()
    program = acp.spawn_agent_process(listener, *KNOWN[agent].command, env=env, cwd=folder)
    async with program as (connection, _):
        await connection.initialize(acp.PROTOCOL_VERSION)
        session = await connection.new_session(cwd=str(folder), mcp_servers=[])
        await connection.prompt(session_id=session.session_id, prompt=prompt)
        times["direct first"].append(time.perf_counter() - started)
        with times.of("direct second"):
            await connection.prompt(session_id=session.session_id, prompt=prompt)
    assert listener.text.count(ANSWER) == 2, listener.text


async def measure(agent: str, folder: Path, env: Mapping[str, str], rounds: int) -> list[str]:
    times, agents = Times(list), {agent: {"acp": agent}}
    (folder / "moot.yaml").write_text(json.dumps({"agents": agents}))
    async with Team(agents, workspace=folder) as team:
        for number in range(rounds + 1):
            await directly(agent, folder, env, times)
            for turn in ("first", "second"):
                with times.of(turn):
                    run = await team.ask("Hi", to=agent, thread=f"{agent}-{number}")
                assert run.answer == ANSWER, run
            with times.of("command"):
                await output(MOOT, "ask", "--to", agent, "Hi", cwd=folder)
    return [
        agent,
        f"{times.median('direct first'):.2f} s",
        times.beside("first", "direct first"),
        times.beside("command", "direct first"),
        f"{times.median('direct second'):.2f} s",
        times.beside("second", "direct second"),
    ]


async def main(folder: Path, env: Mapping[str, str], rounds: int, names: Sequence[str]) -> None:
    header = ("Agent", "First turn, direct", "In a running team", "By `moot ask`", "Second turn, direct", "In the team")
    table(header, [await measure(agent, folder, env, rounds) for agent in names])


if __name__ == "__main__":
    logging.disable(logging.ERROR)  # The SDK logs each notification that `Listener` does not take.
    with scratch() as scratch_folder, closing(CodingAgents(scratch_folder / "agents")) as installed:
        # Started directly, Gemini CLI would not read the file that has these.
        variables = installed.env | {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": installed.model.url}
        os.environ.update(variables)
        installed.model.always = ANSWER
        project = scratch_folder / "project"
        subprocess.run(["git", "init", "--quiet", project], check=True)
        uvloop.run(main(project, variables, int(sys.argv[1]) if sys.argv[1:] else 7, sys.argv[2:] or AGENTS))
