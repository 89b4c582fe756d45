"""A process that loads the libraries once, and forks local agents that share them. `forking` is the other side.

Its stdin is a socket. The first message names the modules to load. Each later one is an agent's name, with that agent's
pipes and a socket. The new process writes its id to that socket, which closes when it has ended.

An agent's orders and keys go through its own pipe, so nothing of them is here for the next agent to inherit.
"""

import gc
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import NamedTuple

from moot.lazy_packages import defer_a2a_extras
from moot.process_settings import tune_process

_LONGEST_MESSAGE = 65_536
# Where /proc/PID/stat gives the end of the command line, counted from the field after the program's name.
_ARGUMENTS_END = 46
# Each call leaves cycles in the libraries, which would pile up to 10 MB. A collection skips what the template loaded.
_OBJECTS_BETWEEN_COLLECTIONS = 5_000


class _Request(NamedTuple):
    name: str
    stdin: int
    stdout: int
    stderr: int
    log_pipe: int
    status: int


class _Forker:
    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._statuses: dict[int, int] = {}
        self._signals, self._wakeup = os.pipe()
        os.set_blocking(self._wakeup, False)
        signal.set_wakeup_fd(self._wakeup)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> _Request | None:
        """It returns in each new process with its request, and in the template with None once its parent has gone."""
        poller = select.poll()
        poller.register(self._control, select.POLLIN)
        poller.register(self._signals, select.POLLIN)
        while True:
            if self._signals in dict(poller.poll()):
                self._reap()
                continue
            name, files, _, _ = socket.recv_fds(self._control, _LONGEST_MESSAGE, len(_Request._fields) - 1)
            if not name:
                return None
            request = _Request(name.decode(), *files)
            pid = os.fork()
            if pid == 0:
                self._close()
                return request
            self._statuses[pid] = request.status
            for file in set(files) - {request.status}:
                os.close(file)

    def _reap(self) -> None:
        os.read(self._signals, _LONGEST_MESSAGE)
        for pid in list(self._statuses):
            ended, _ = os.waitpid(pid, os.WNOHANG)
            if ended:
                os.close(self._statuses.pop(pid))

    def _close(self) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        self._control.close()
        for file in (self._signals, self._wakeup, *self._statuses.values()):
            os.close(file)


def _load(modules: list[str]) -> None:
    """The collector is kept off what is loaded, since each page that it marks would be copied."""
    gc.disable()
    defer_a2a_extras()
    import_module("moot.launch.child_process")
    for module in modules:
        with suppress(ImportError):  # The agent that needs it says what to install.
            import_module(module)
    import_module("moot.launch.validators").build_validators()
    invalidate_caches()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    sys.stdout.flush()


def _become_agent(request: _Request) -> None:
    os.setsid()
    for number, file in enumerate((request.stdin, request.stdout, request.stderr)):
        os.dup2(file, number)
        os.close(file)
    with suppress(OSError):
        _show_in_ps(request.name)
    sys.argv[1:] = [request.name]
    try:
        os.write(request.status, str(os.getpid()).encode())
    except OSError:  # It is no longer wanted.
        os._exit(0)
    os.close(request.status)
    import_module("moot.launch.child_process").main(request.log_pipe)


def _show_in_ps(name: str) -> None:
    """Writes over the last two arguments, so that the command line is that of an agent that was not forked."""
    room = len(os.fsencode("\0".join(sys.orig_argv[-2:])))
    end = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[_ARGUMENTS_END])
    with Path("/proc/self/mem").open("r+b", buffering=0) as memory:
        memory.seek(end - room - 1)
        memory.write(f"moot.launch\0{name}".encode()[:room].ljust(room, b"\0"))


def main() -> None:
    tune_process()
    control = socket.socket(fileno=os.dup(0))
    _load(control.recv(_LONGEST_MESSAGE).decode().split())
    # Something that Python loads at its start, such as a profiler, may have a thread, which no fork would have.
    if len(list(Path("/proc/self/task").glob("*"))) == 1:
        request = _Forker(control).serve()
        if request:
            _become_agent(request)
    os._exit(0)


if __name__ == "__main__":
    main()
