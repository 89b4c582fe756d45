"""Starting a local agent's process as a fork of a template. `template` is the other side.

Agents share a template only if their environments are the same but for keys, which no template has. So whatever Python
or a library read as it loaded is the agent's own, and a fork inherits no variable that it is not to have.
"""

import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from moot.launch.agent_log import relay
from moot.launch.spawning import RUN_MODULE, Pipes, kill_group

_KEY = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)(_|$)")
# Each agent writes its name over this.
_TITLE = "(forks local agents)".ljust(80)
_POLL_SECONDS = 0.05
_LONGEST_PID = 32

_templates: dict[Hashable, "_Template"] = {}
_lock = threading.Lock()


class _Template:
    """It ends after its last agent, or with this process."""

    def __init__(self, identity: Hashable, modules: Sequence[str], environment: Mapping[str, str]) -> None:
        self._identity = identity
        self._agents = 0
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        log_pipe, stderr = os.pipe()
        relay(log_pipe)
        try:
            self._control.send(f"{' '.join(modules)}\n".encode())
            self._process = subprocess.Popen(
                [*RUN_MODULE, "moot.launch.template", _TITLE],
                stdin=theirs.fileno(),
                stdout=stderr,
                stderr=stderr,
                env=environment,
                start_new_session=True,
            )
        except BaseException:
            self._control.close()
            raise
        finally:
            theirs.close()
            os.close(stderr)

    @classmethod
    def acquire(cls, modules: Sequence[str], environment: Mapping[str, str]) -> "_Template":
        identity = tuple(modules), frozenset(environment.items()), _surroundings()
        with _lock:
            template = _templates.get(identity)
            if template is None or template._process.poll() is not None:
                template = _templates[identity] = cls(identity, modules, environment)
            template._agents += 1
        return template

    def fork(self, name: str, files: Sequence[int]) -> None:
        with suppress(OSError):  # The agent's socket then closes with no process id.
            socket.send_fds(self._control, [name.encode()], files)

    def release(self) -> None:
        with _lock:
            self._agents -= 1
            if self._agents:
                return
            if _templates.get(self._identity) is self:
                del _templates[self._identity]
        self._control.close()
        self._process.kill()
        self._process.wait()


def _surroundings() -> Hashable:
    """What else a new Python would take from this moment: its parent, its folder, and the packages installed."""
    folder = Path().stat()
    packages = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    installed_at = tuple(each.stat().st_mtime_ns for each in packages if each.exists())
    return os.getpid(), folder.st_dev, folder.st_ino, installed_at


def _keys_in(environment: Mapping[str, str]) -> dict[str, str]:
    """The libraries read these only when they are used. A `sitecustomize` on PYTHONPATH may want one sooner."""
    folders = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    if any(any(Path(folder).glob("sitecustomize*")) for folder in folders):
        return {}
    return {name: value for name, value in environment.items() if _KEY.search(name) and (name + value).isascii()}


class ForkedChild:
    """It ends with no `pid` if the template could not fork it."""

    def __init__(self, name: str, environment: Mapping[str, str], modules: Sequence[str], pipes: Pipes) -> None:
        self.pid: int | None = None
        self.late_variables = _keys_in(environment)
        self._has_ended = False
        shared = {variable: value for variable, value in environment.items() if variable not in self.late_variables}
        self._status, theirs = socket.socketpair()
        with theirs:
            self._status.setblocking(True)  # Whatever the program's default timeout is.
            theirs.setblocking(True)
            self._template = _Template.acquire(modules, shared)
            self._template.fork(name, [*pipes, theirs.fileno()])

    def wait(self) -> None:
        try:
            pid = self._status.recv(_LONGEST_PID)
            if pid:
                self.pid = int(pid)
                self._wait_for_end(self.pid)
                kill_group(self.pid)
        finally:
            self._has_ended = True
            self._status.close()
            self._template.release()

    def _wait_for_end(self, pid: int) -> None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            self._status.recv(1)
            # The socket closes too if the template dies, and the agent goes on without it.
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)

    def kill(self) -> None:
        if self._has_ended:
            return
        if self.pid:
            kill_group(self.pid)
        else:
            with suppress(OSError):  # A process that cannot give its id ends at once.
                self._status.shutdown(socket.SHUT_RD)
