"""Moot's servers, to be killed and started again on the same port."""

import asyncio
import multiprocessing
import os
import socket
from collections.abc import Awaitable, Callable, Mapping, Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypeVar

from moot import Refusal
from tests.support.processes import free_port

T = TypeVar("T")

# The servers are forked from a process that has done their imports, so the time goes into work, not into starting.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["moot.cli", "moot.team", "moot_protocol.a2a.server.app", "moot_coordinator.servers.mcp", "dbos"]
)


def _moot(folder: Path, arguments: Sequence[str], settings: Mapping[str, str]) -> None:
    from moot.cli import run

    os.chdir(folder)
    os.environ.update(settings)
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    run(arguments)


async def persistently(act: Callable[[], Awaitable[T]], patience: float | None = None) -> T:
    """Tries again while the server is away, or takes over `patience` seconds."""
    while True:
        try:
            return await asyncio.wait_for(act(), patience)
        except (Refusal, TimeoutError) as error:
            if not (error.kind == "busy" if isinstance(error, Refusal) else patience):
                raise
            await asyncio.sleep(0.05)


class Service:
    """It logs to the file `log` in its folder."""

    def __init__(self, folder: Path, *arguments: str, **settings: str) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._arguments = (folder, (*arguments, "--port", str(self.port)), settings)
        self._process: BaseProcess | None = None

    def send_signal(self, number: int) -> None:
        assert self._process and self._process.pid
        os.kill(self._process.pid, number)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()

    async def restart(self) -> None:
        self.kill()
        self._process = FORKS.Process(target=_moot, args=self._arguments)
        self._process.start()
        while self._process.is_alive():
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    return
            await asyncio.sleep(0.02)
        raise RuntimeError(f"moot {' '.join(self._arguments[1])} did not start")
