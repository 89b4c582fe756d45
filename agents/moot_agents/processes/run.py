"""Running a program with no shell, so that neither it nor anything it starts outlives the call."""

import asyncio
import atexit
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

import psutil

from moot_agents.processes import reaper
from moot_core import AgentError

_TAIL_BYTES = 64_000
_DRAIN_SECONDS = 1.0
_PRCTL = getattr(ctypes.CDLL(None), "prctl", None)  # Only Linux has it.
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Exit:
    """`stderr` is only its tail."""

    code: int
    stdout: str
    stderr: str


class _Output(asyncio.SubprocessProtocol):
    def __init__(self, limit: int) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.over = asyncio.Event()
        self.drained = asyncio.Event()
        self._limit = limit

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 2:
            self.stderr = (self.stderr + data)[-_TAIL_BYTES:]
        elif len(self.stdout) <= self._limit:
            self.stdout += data
        if len(self.stdout) > self._limit:
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


@cache
def _reaper() -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", reaper.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
    atexit.register(process.communicate)
    return process


def _tell_reaper(group: int) -> None:
    pipe = _reaper().stdin
    if pipe:
        with suppress(OSError):
            os.write(pipe.fileno(), b"%d\n" % group)


def _before_exec() -> None:
    """The program names itself to the reaper before it runs, so there is no instant in which it is unknown.

    It also adopts its orphans, so that one which has left its group, as a daemon does, is still in its tree.
    """
    _tell_reaper(os.getpid())
    if _PRCTL:
        _PRCTL(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def descendants_of(program: asyncio.SubprocessTransport) -> list[psutil.Process]:
    with suppress(psutil.Error):
        if program.get_returncode() is None:
            return psutil.Process(program.get_pid()).children(recursive=True)
    return []


def kill_tree(program: asyncio.SubprocessTransport, seen_earlier: Sequence[psutil.Process] = ()) -> None:
    """The group catches descendants whose parent is gone, and the tree catches those that left the group."""
    pid, descendants = program.get_pid(), [*descendants_of(program), *seen_earlier]
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
    _tell_reaper(-pid)


def _abandon(started: asyncio.Task[tuple[asyncio.SubprocessTransport, Any]]) -> None:
    if not (started.cancelled() or started.exception()):
        program, _ = started.result()
        kill_tree(program)
        program.close()


async def start_program(
    protocol: asyncio.SubprocessProtocol, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
) -> asyncio.SubprocessTransport:
    """The caller ends it with `kill_tree`. Raises AgentError if it cannot start."""
    _reaper()
    starting = asyncio.create_task(
        asyncio.get_running_loop().subprocess_exec(
            lambda: protocol, *argv, cwd=cwd, env=dict(env), start_new_session=True, preexec_fn=_before_exec
        )
    )
    try:
        # Canceled here, asyncio would kill only the program, and then wait for whatever that had started.
        transport, _ = await asyncio.shield(starting)
    except asyncio.CancelledError:
        starting.add_done_callback(_abandon)
        raise
    except OSError as error:
        reason = error.strerror if cwd.is_dir() else f"its folder {cwd} does not exist"
        raise AgentError(f"Cannot run {argv[0]}: {reason}. Install it, or correct the command.") from error
    return transport


async def run_program(argv: Sequence[str], stdin: str, cwd: Path, env: Mapping[str, str], limit: int) -> Exit:
    """Raises AgentError if it cannot start, or prints more than `limit` bytes."""
    output = _Output(limit)
    transport = await start_program(output, argv, cwd, env)
    try:
        try:
            pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
            with suppress(RuntimeError):  # It has exited already.
                pipe.write(stdin.encode())
                pipe.close()
            await output.over.wait()
        finally:
            kill_tree(transport)
        with suppress(TimeoutError):
            await asyncio.wait_for(output.drained.wait(), _DRAIN_SECONDS)
    finally:
        transport.close()
    if len(output.stdout) > limit:
        raise AgentError(f"It printed over {limit:,} bytes. Print less, or raise limits.reply_bytes.", code="too_large")
    return Exit(
        transport.get_returncode() or 0, output.stdout.decode(errors="replace"), output.stderr.decode(errors="replace")
    )
