"""The processes under test: starting them, and reading their CPU."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.support import MOOT

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TRIO = ("a", "b", "c")
FLOWS = {"fanout": {"parallel": TRIO, "need": "all"}, "chain": {"sequence": TRIO}}
BARE, LANGGRAPH, FRAMEWORK = "Bare SDK", "LangGraph", "Agent Framework"
RIVALS = {BARE: "bare.py", LANGGRAPH: "with_langgraph.py", FRAMEWORK: "with_agent_framework.py"}
# Moot turns the first off for itself.
NO_TRACING = dict.fromkeys(
    ("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "ENABLE_INSTRUMENTATION", "LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"),
    "false",
)

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process

    def cpu_seconds(self) -> float:
        """User and system time of the process and its children, living or ended."""
        times = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # Its parent's times have it now.
                times.append(child.cpu_times())
        times.append(self.process.cpu_times())
        return sum(each.user + each.system + each.children_user + each.children_system for each in times)


@dataclass(frozen=True)
class Bench:
    folder: Path
    agents_url: str
    rounds: int
    quick: bool

    def team_file(self, agents: Sequence[str], flows: Mapping[str, object]) -> Path:
        """In a folder of its own, so that each team starts with an empty journal."""
        path = Path(tempfile.mkdtemp(dir=self.folder), "moot.yaml")
        path.write_text(json.dumps({"agents": {name: f"{self.agents_url}/{name}/" for name in agents}, "flows": flows}))
        return path

    def moot(self, agents: Sequence[str], flows: Mapping[str, object]) -> AbstractAsyncContextManager[Server]:
        return running([MOOT, "up", "--port", "0", "--team", self.team_file(agents, flows)], self.folder)

    def rival_command(self, name: str, transport: str) -> Command:
        return [rivals_python(), HERE / "rivals" / RIVALS[name], transport, self.agents_url]

    def rival(self, name: str) -> AbstractAsyncContextManager[Server]:
        return running(self.rival_command(name, "http"), self.folder, NO_TRACING)


def echo_agents(folder: Path) -> AbstractAsyncContextManager[Server]:
    return running([sys.executable, HERE / "echo.py"], folder)


@asynccontextmanager
async def running(command: Command, cwd: Path, settings: Mapping[str, str] | None = None) -> AsyncIterator[Server]:
    """A server that says on stderr where it is up. If the block fails, the error shows the end of that log."""
    with tempfile.TemporaryFile() as log:
        process = await asyncio.create_subprocess_exec(*command, cwd=cwd, stderr=log, env=os.environ | (settings or {}))

        def said() -> str:
            return os.pread(log.fileno(), 1_000_000, 0).decode(errors="replace")

        try:
            while not (up := re.search(r"is up at (\S+)\s", said())):
                if process.returncode is not None:
                    raise RuntimeError(f"The server exited with {process.returncode}")
                await asyncio.sleep(0.02)
            yield Server(up[1], psutil.Process(process.pid))
        except Exception as error:
            error.add_note(f"The log of {' '.join(map(str, command))}:\n{said()[-3000:]}")
            raise
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()


def rivals_python() -> Path:
    """The Python of the rivals' environment, which is made when it does not match the lock files."""
    environment, lock, own = ROOT / "build/rivals", HERE / "rivals/requirements.lock", ROOT / "requirements.lock"
    stamp, wanted = environment / "installed", f"{sys.executable}\n{lock.read_text()}{own.read_text()}"
    if not stamp.exists() or stamp.read_text() != wanted:
        print("Installing the rivals' libraries into build/rivals ...", file=sys.stderr)
        uv = Path(sys.executable).with_name("uv")
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, environment], check=True)
        # Moot's lock is a constraint, so both sides run the same version of every library that they share.
        install = ["pip", "install", "--quiet", "--compile-bytecode", "--python", environment, "-r", lock, "-c", own]
        if subprocess.run([uv, *install]).returncode:
            raise RuntimeError(f"The install failed. If versions conflict, run the command at the top of {lock}.")
        stamp.write_text(wanted)
    return environment / "bin/python"
