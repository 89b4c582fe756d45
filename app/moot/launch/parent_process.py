"""A local agent's process as its parent sees it. `child_process` is the other side."""

import asyncio
import json
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from moot.launch.agent_log import relay
from moot.launch.orders import ORPHANED, Launch, Orders
from moot.launch.spawning import Child, Pipes
from moot_core import AgentError

log = logging.getLogger(__name__)

_START_SECONDS = 120
_STOP_SECONDS = 2.0
_LAST_LINES_SECONDS = 0.5


class NotForked(AgentError):
    """The template ended before it had forked the agent."""


class AgentProcess:
    def __init__(self, launch: Launch, start_child: Callable[[Pipes], Child]) -> None:
        self.stopped = asyncio.Event()
        self._launch = launch
        self._loop = asyncio.get_running_loop()
        self._reports = asyncio.StreamReader()
        self._report_pipe: asyncio.ReadTransport | None = None
        self._log_pipe, stderr = os.pipe()
        stdin, lifeline = os.pipe()
        reports, stdout = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb")
        self._report_file = os.fdopen(reports, "rb")
        try:
            self._child = start_child(Pipes(stdin, stdout, stderr, self._log_pipe))
        except BaseException:
            self._lifeline.close()
            self._report_file.close()
            raise
        finally:
            self._relay = relay(self._log_pipe)
            for file in (stdin, stdout, stderr):
                os.close(file)
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        self._child.wait()
        self._relay.join(_LAST_LINES_SECONDS)
        with suppress(RuntimeError):  # An orphan may outlive the loop.
            self._loop.call_soon_threadsafe(self.stopped.set)

    async def start(self, entry: Any, token: str) -> str:
        """Gives the agent's URL. `entry` is the agent as a team file would give it."""
        protocol = asyncio.StreamReaderProtocol(self._reports)
        self._report_pipe, _ = await self._loop.connect_read_pipe(lambda: protocol, self._report_file)
        verbose = log.isEnabledFor(logging.DEBUG)
        orders = Orders(entry, self._launch, token, self._child.late_variables, verbose, self._log_pipe)
        try:
            async with asyncio.timeout(_START_SECONDS):
                # Long orders fill the pipe, and are not read until the process has loaded its modules.
                await asyncio.to_thread(self._write, to_json(orders) + b"\n")
                line = await self._reports.readline()
                if not line:
                    await self.stopped.wait()
        except TimeoutError as error:
            raise AgentError(
                f"It was not ready after {_START_SECONDS} s. Does its module do slow work on import?"
            ) from error
        if not line and self._child.pid is None:
            raise NotForked("Its process could not be forked.")
        report = json.loads(line or "{}")
        if "url" not in report:
            raise AgentError(report.get("error", "Its process ended at once. Its log has the details."))
        log.debug("Started %s as process %s at %s", self._launch.name, self._child.pid, report["url"])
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
            if not is_orphan:
                self._child.kill()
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
