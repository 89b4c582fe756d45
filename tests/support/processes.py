"""The real `moot` command, as a user runs it."""

import asyncio
import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil

MOOT = str(Path(sys.executable).with_name("moot"))
PATIENCE = 60  # Only a test that is going to fail waits this long.


def eventually(check, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := check()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return found


async def soon(check, what="the condition"):
    """`eventually`, leaving the event loop free."""
    return await asyncio.to_thread(eventually, check, what)


def free_port():
    """For a server whose address must be known before it starts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def local_agents(variable, value):
    """The agents' processes that have this in their environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if "moot.launch" in process.cmdline() and process.environ().get(variable) == value:
                found.append(process)
    return found


def kill_groups(processes):
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


class Process(subprocess.Popen):
    """Its stderr goes to a file, so it can be read while the process runs."""

    url = ""

    def __init__(self, argv, **options):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        super().__init__(argv, stderr=self._log, text=True, **options)

    @property
    def log(self):
        return os.pread(self._log.fileno(), 10_000_000, 0).decode(errors="replace")

    def says(self, pattern):
        """Waits for stderr to match."""

        def matched():
            running = self.poll() is None
            found = re.search(pattern, self.log)
            assert found or running, f"It exited with {self.returncode}:\n{self.log}"
            return found

        return eventually(matched, pattern)

    def close(self):
        self.kill()
        with self, self._log:
            pass


class Moot:
    def __init__(self, folder):
        self.folder = folder
        self._started = []
        self._mark = secrets.token_hex(8)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def _options(self, env, cwd):
        return {"env": os.environ | {"STARTED_BY": self._mark} | (env or {}), "cwd": cwd or self.folder}

    def run(self, *arguments, code=0, stdin="", env=None, cwd=None):
        """Runs to the end, and checks the exit code."""
        argv, options = [MOOT, *map(str, arguments)], self._options(env, cwd)
        done = subprocess.run(argv, input=stdin, capture_output=True, text=True, timeout=2 * PATIENCE, **options)
        assert done.returncode == code, f"Exit code {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, env=None, cwd=None):
        """In the background, with pipes for stdin and stdout, until the test ends."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._started.append(process := Process([MOOT, *map(str, arguments)], **pipes, **self._options(env, cwd)))
        return process

    def serve(self, *arguments, port=0, **options):
        """`up` or `agent NAME`, once it is listening at its `url`."""
        process = self.start(*arguments, "--port", port, **options)
        process.url = process.says(r'is up at ([^\s"]+)[\s"]')[1]
        return process

    def agents(self):
        """The processes of the local agents that this test's commands have started, whose parents may have gone."""
        return local_agents("STARTED_BY", self._mark)

    def close(self):
        for process in self._started:
            process.close()
        if self._started:
            kill_groups(self.agents())
