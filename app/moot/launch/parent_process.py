"""A local agent's process as its parent sees it. `child_process` is the other side."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from moot.launch.agent_log import relay
from moot.launch.orders import ORPHANED, Launch, Orders
from moot_core import AgentError

log = logging.getLogger(__name__)

_START_SECONDS = 120
_STOP_SECONDS = 2.0
_LAST_LINES_SECONDS = 0.5


class AgentProcess:
    """It is not one of asyncio's subprocesses, since a loop that closes kills those."""

    def __init__(self, launch: Launch, environment: Mapping[str, str]) -> None:
        self.stopped = asyncio.Event()
        self._launch = launch
        self._loop = asyncio.get_running_loop()
        self._reports = asyncio.StreamReader()
        self._report_pipe: asyncio.ReadTransport | None = None
        self._log_pipe, stderr = os.pipe()
        self._relay = relay(self._log_pipe)
        try:
            self._process = subprocess.Popen(
                # -P keeps the current folder, which may be a stranger's repository, off the module path.
                [sys.executable, "-P", "-m", "moot.launch", launch.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                pass_fds=[self._log_pipe],
                env=environment,
                start_new_session=True,
            )
        finally:
            os.close(stderr)
        assert self._process.stdin
        self._lifeline = self._process.stdin
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        self._process.wait()
        with suppress(OSError):  # Whatever it started, if it was killed before it could end them.
            os.killpg(self._process.pid, signal.SIGKILL)
        self._relay.join(_LAST_LINES_SECONDS)
        with suppress(RuntimeError):  # An orphan may outlive the loop.
            self._loop.call_soon_threadsafe(self.stopped.set)

    async def start(self, entry: Any, token: str) -> str:
        """Gives the agent's URL. `entry` is the agent as a team file would give it."""
        protocol = asyncio.StreamReaderProtocol(self._reports)
        self._report_pipe, _ = await self._loop.connect_read_pipe(lambda: protocol, self._process.stdout)
        orders = Orders(entry, self._launch, token, log.isEnabledFor(logging.DEBUG), self._log_pipe)
        try:
            async with asyncio.timeout(_START_SECONDS):
                # Long orders fill the pipe, and are not read until the process has loaded its modules.
                await asyncio.to_thread(self._write, to_json(orders) + b"\n")
                line = await self._reports.readline()
        except TimeoutError as error:
            raise AgentError(
                f"It was not ready after {_START_SECONDS} s. Does its module do slow work on import?"
            ) from error
        report = json.loads(line or "{}")
        if "url" not in report:
            raise AgentError(report.get("error", "Its process ended at once. Its log has the details."))
        log.debug("Started %s as process %d at %s", self._launch.name, self._process.pid, report["url"])
        return str(report["url"])

    def _write(self, line: bytes) -> None:
        with suppress(BrokenPipeError, ValueError):  # It has ended, or has been let go of.
            self._lifeline.write(line)
            self._lifeline.flush()

    def tie(self) -> None:
        """It is to end with this process, whatever it is doing."""
        self._write(b"tied\n")

    async def let_go(self) -> None:
        """It ends, unless it has calls under way."""
        is_orphan = False
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_STOP_SECONDS):
                    is_orphan = await self._close_lifeline()
        finally:
            if not is_orphan and self._process.returncode is None:
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            if self._report_pipe:
                self._report_pipe.close()
        if is_orphan:
            log.info("%s goes on until its calls have ended. Cancel their runs to stop it.", self._launch.name)
        else:
            await self.stopped.wait()

    async def _close_lifeline(self) -> bool:
        """Whether it is now an orphan. Otherwise it has ended."""
        with suppress(BrokenPipeError):
            self._lifeline.close()
        if not self.stopped.is_set() and await self._reports.readline() == ORPHANED:
            return True
        await self.stopped.wait()
        return False
