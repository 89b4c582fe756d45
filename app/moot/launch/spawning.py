"""Starting a local agent's process as a new Python. `forking` has the other way."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

# -P keeps the current folder, which may be a stranger's repository, off the module path.
RUN_MODULE = (sys.executable, "-P", "-m")


class Pipes(NamedTuple):
    """The ends that the agent gets. `log_pipe` is the one from which its stderr is read."""

    stdin: int
    stdout: int
    stderr: int
    log_pipe: int


class Child(Protocol):
    """A process that leads its own group. It may have no `pid` until it has started."""

    pid: int | None
    # Those of its variables that it must be sent with its orders.
    late_variables: dict[str, str]

    def wait(self) -> None:
        """Blocks until it has ended, and then ends whatever it left running."""

    def kill(self) -> None: ...


def kill_group(pid: int) -> None:
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)


class SpawnedChild:
    """It is not one of asyncio's subprocesses, since a loop that closes kills those."""

    def __init__(self, name: str, environment: Mapping[str, str], pipes: Pipes) -> None:
        self._process = subprocess.Popen(
            [*RUN_MODULE, "moot.launch", name],
            stdin=pipes.stdin,
            stdout=pipes.stdout,
            stderr=pipes.stderr,
            pass_fds=[pipes.log_pipe],
            env=environment,
            start_new_session=True,
        )
        self.pid: int | None = self._process.pid
        self.late_variables: dict[str, str] = {}

    def wait(self) -> None:
        self._process.wait()
        kill_group(self._process.pid)

    def kill(self) -> None:
        if self._process.returncode is None:
            kill_group(self._process.pid)
