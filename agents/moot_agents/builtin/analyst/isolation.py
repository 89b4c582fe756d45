"""Answers each request about data in a process of its own.

DuckDB's memory limit does not cover every function, nor can every one be interrupted, and a spreadsheet may unpack
to any size. A process can always be measured and ended.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from moot_agents.builtin.analyst.sources import save_attachments
from moot_agents.workspace import secret_files
from moot_core import AgentError, File, Reply

SECONDS = 30
MEGABYTES = 2_000
_TURNS = threading.Semaphore(4)


def ask_worker(workspace: Path, request: str, files: Sequence[File], memory: dict[str, Any] | None = None) -> Reply:
    """`memory` is what is kept of the thread's last question, and is brought up to date."""
    with _TURNS, tempfile.TemporaryDirectory(prefix="moot-analyst-") as folder:
        attached = save_attachments(files, Path(folder))
        order = {"workspace": str(workspace.absolute()), "request": request, "attached": attached, "seconds": SECONDS}
        result = json.loads(_run(json.dumps(order | {"memory": memory or {}}).encode(), folder))
    if memory is not None:
        memory.clear()
        memory.update(result.get("memory", {}))
    if "error" in result:
        raise AgentError(result["error"])
    return Reply(result["text"], result["data"])


def _run(order: bytes, folder: str) -> bytes:
    command = [sys.executable, "-P", "-m", "moot_agents.builtin.analyst.worker"]
    environment = os.environ | secret_files.as_variables(secret_files.named())
    output = None
    # From a file, because `communicate` cannot go on sending a long request after a timeout.
    Path(folder, "order").write_bytes(order)
    with (
        Path(folder, "order").open("rb") as stdin,
        subprocess.Popen(command, cwd=folder, env=environment, stdin=stdin, stdout=subprocess.PIPE) as process,
    ):
        while output is None:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.05)[0]
            if output is None and _megabytes(process.pid) > MEGABYTES:
                process.kill()
                raise AgentError(f"That needs over {MEGABYTES:,} MB of memory. Use a smaller file or a simpler query.")
    if process.returncode == -signal.SIGALRM:
        raise AgentError(f"That took over {SECONDS} s, and was stopped. Use a smaller file or a simpler query.")
    if process.returncode:
        raise AgentError("The data engine stopped unexpectedly; the agent's log says why. Try another file or query.")
    return output


def _megabytes(pid: int) -> float:
    try:
        return psutil.Process(pid).memory_info().rss / 1e6
    except psutil.Error:  # macOS may deny access to a process that is ending.
        return 0
