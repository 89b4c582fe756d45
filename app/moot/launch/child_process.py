"""The process of one local agent.

Its parent writes one line of JSON to stdin and reads one back. Stdin then stays open as a lifeline: however the
parent ends, the pipe closes. An idle agent then ends at once, with everything that it started. One with calls under
way is an orphan: it says so in a second line, and ends when they have, or when their time is up.
"""

import asyncio
import faulthandler
import json
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import uvloop
from pydantic import TypeAdapter

from moot.launch.agent_log import log_to_file
from moot.launch.hosting import Launched, launched
from moot.launch.orders import ORPHANED, Orders
from moot.logs import configure_logging
from moot.teamfile.kinds import parse_agent
from moot.trace_export import exporting
from moot_agents.kinds.base import LocalAgent
from moot_core import AgentError
from moot_core.errors import StoreError

log = logging.getLogger(__name__)

_GRACE_SECONDS = 1.0
# How long after its deadline an orphan may take to stop a call and store that.
_OVERTIME_SECONDS = 3.0
_POLL_SECONDS = 0.5
_LONGEST_ALARM_SECONDS = 1e9
_ORDERS = TypeAdapter(Orders)


def _die() -> None:
    os.killpg(0, signal.SIGKILL)


class _Lifeline:
    """A thread holds it, since the agent's own code may be blocking the loop.

    `agent` is set once it is served, and `is_orphan` before `closed` is.
    """

    def __init__(self, orders: Orders, pipe: BinaryIO, report: BinaryIO) -> None:
        self.agent: Launched | None = None
        self.is_orphan = False
        self.closed = asyncio.Event()
        self._log_file = Path(os.environ["MOOT_HOME"], "logs", f"{orders.launch.name}.log")
        self._log_pipe = orders.log_pipe
        self._pipe = pipe
        self._report = report
        self._loop = asyncio.get_running_loop()

    def hold(self) -> None:
        try:
            is_tied = bool(self._pipe.read())
            if self.agent and not is_tied and self.agent.host.stop_accepting():
                self._outlive(self.agent)
            else:
                self._tell_loop()
            time.sleep(_GRACE_SECONDS)
        finally:
            _die()

    def _tell_loop(self) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self.closed.set)

    def _outlive(self, agent: Launched) -> None:
        self.is_orphan = True
        with suppress(BrokenPipeError):
            self._report.write(ORPHANED)
        log_to_file(self._log_file, self._log_pipe)
        self._tell_loop()
        self._watch(agent)

    def _watch(self, agent: Launched) -> None:
        """Until the loop has seen to the calls, or it is blocked and none of them is wanted any more."""
        since = deadline = time.time()
        while not agent.has_finished:
            deadline = max(since, agent.host.last_deadline or deadline)
            left = deadline + _OVERTIME_SECONDS - time.time()
            if left <= 0:
                return
            # This watchdog needs no GIL, which a call may hold for ever.
            faulthandler.dump_traceback_later(min(left + _OVERTIME_SECONDS, _LONGEST_ALARM_SECONDS), exit=True)
            if self._is_blocked() and asyncio.run(agent.host.is_all_canceled()):
                return

    def _is_blocked(self) -> bool:
        has_run = threading.Event()
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(has_run.set)
        time.sleep(_POLL_SECONDS)
        return not has_run.is_set()


async def _serve(orders: Orders, pipe: BinaryIO, report: BinaryIO) -> None:
    lifeline = _Lifeline(orders, pipe, report)
    threading.Thread(target=lifeline.hold, daemon=True).start()
    agent = parse_agent(orders.agent)
    assert isinstance(agent, LocalAgent)
    try:
        async with launched(agent, orders.launch, orders.token) as served:
            lifeline.agent = served
            report.write(json.dumps({"url": served.url}).encode() + b"\n")
            await lifeline.closed.wait()
            if lifeline.is_orphan:
                await served.finish_alone()
    except (AgentError, StoreError) as error:
        report.write(json.dumps({"error": str(error)}).encode() + b"\n")


def main(log_pipe: int | None = None) -> None:
    """A forked process has its `log_pipe` under another number than its orders give."""
    # The agent's own code gets an empty stdin, and what it prints goes to stderr.
    lifeline, report = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        line = lifeline.readline()
        if line:
            orders = _ORDERS.validate_python(json.loads(line))
            orders = replace(orders, log_pipe=log_pipe or orders.log_pipe)
            os.environ.update(orders.variables)
            os.set_inheritable(orders.log_pipe, False)
            configure_logging(verbose=orders.verbose)
            with exporting(f"moot-{orders.launch.name}"):
                uvloop.run(_serve(orders, lifeline, report))
    except BrokenPipeError:
        pass
    except BaseException:
        log.exception("The agent's process failed.")
    _die()
