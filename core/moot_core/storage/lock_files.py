"""Which owners of work in a SQLite store are alive: each holds a lock file, which the system frees when it dies."""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # It is slow to load, and a process that only reads takes no lock.
    from filelock import FileLock

_WAIT_SECONDS = 30
# A younger file may be about to be locked.
_STALE_SECONDS = 60


class LockFiles:
    """`owner` is this process's name, and the name of its file in `folder`. It ends in the `suffix`."""

    def __init__(self, folder: Path, suffix: str = "") -> None:
        self.owner = secrets.token_hex(8) + suffix
        self._folder = folder
        self._lock: FileLock | None = None

    def acquire(self) -> None:
        if self._lock:
            return
        from filelock import FileLock

        self._folder.mkdir(exist_ok=True)
        self._delete_stale()
        lock = FileLock(self._folder / self.owner, thread_local=False)
        lock.acquire(timeout=_WAIT_SECONDS)
        self._lock = lock

    def _delete_stale(self) -> None:
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                is_old = path.stat().st_mtime < time.time() - _STALE_SECONDS
                if is_old and not self.is_alive(path.name):
                    path.unlink()

    def is_alive(self, owner: str | None) -> bool:
        if owner is None:
            return False
        if owner == self.owner:
            return True
        path = self._folder / owner
        if not path.exists():
            return False
        from filelock import FileLock, Timeout

        try:
            with FileLock(path, blocking=False):
                return False
        except Timeout:
            return True

    def release(self) -> None:
        if self._lock:
            with suppress(OSError):
                (self._folder / self.owner).unlink()
            self._lock.release()
