"""Where a local agent's stderr goes: through a pipe to its parent's stderr, and to a file once it is an orphan.

It never has the parent's stderr itself, for an orphan and its programs would hold an IDE's or a shell's pipe open.
It has both ends of its own pipe, so no write to that breaks.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

_LONGEST_LINE = 65_536
_LARGEST_OLD_LOG = 1_000_000


def relay(pipe: int) -> threading.Thread:
    """Copies the pipe to this process's stderr until it ends, and closes it."""
    thread = threading.Thread(target=_copy_lines, args=(pipe,), daemon=True)
    thread.start()
    return thread


def _copy_lines(pipe: int) -> None:
    """Whole lines, so that two agents' are not mixed."""
    with os.fdopen(pipe, "rb") as source:
        while line := source.readline(_LONGEST_LINE):
            with suppress(OSError):
                while line:
                    line = line[os.write(2, line) :]


def log_to_file(path: Path, pipe: int) -> None:
    """The programs that the agent has started already go on writing to the pipe."""
    try:
        file = _open_log(path)
    except OSError:  # Its work matters more than its log.
        file = os.open(os.devnull, os.O_WRONLY)
    os.dup2(file, 1)
    os.dup2(file, 2)
    relay(pipe)


def _open_log(path: Path) -> int:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    if os.fstat(file).st_size > _LARGEST_OLD_LOG:
        os.ftruncate(file, 0)
    return file
