"""Counting the calls of an agent's orphans toward its `limit`, which a new coordinator knows nothing of.

On PostgreSQL a call keeps its ticket whatever becomes of its coordinator, so this is for SQLite alone.
"""

import asyncio
from contextlib import suppress
from pathlib import Path

from moot_core import Handler, Job, Question, Reply
from moot_core.storage.lock_files import LockFiles

_POLL_SECONDS = 0.1


class OrphanLimit:
    """A handler around another. An orphan holds a lock file beside the agent's store for each of its calls."""

    def __init__(self, handler: Handler, limit: int, store: Path) -> None:
        self._handler = handler
        self._limit = limit
        self._folder = store.with_name(f"{store.name}-orphans")
        self._calls: set[LockFiles] = set()
        self._is_orphan = False

    def become_orphan(self) -> None:
        self._is_orphan = True
        for call in self._calls:
            _hold(call)

    async def __call__(self, job: Job) -> Reply | Question:
        call = LockFiles(self._folder)
        if self._is_full(call):
            job.progress("Waiting for a call that outlived its coordinator, because of this agent's limit")
        while self._is_full(call):
            await asyncio.sleep(_POLL_SECONDS)
        self._calls.add(call)
        try:
            if self._is_orphan:
                _hold(call)
            return await self._handler(job)
        finally:
            self._calls.remove(call)
            call.release()

    def _is_full(self, locks: LockFiles) -> bool:
        own = {call.owner for call in self._calls}
        others = {path.name for path in self._folder.glob("*")} - own
        orphans = sum(map(locks.is_alive, others))
        return orphans > 0 and orphans + len(own) >= self._limit


def _hold(call: LockFiles) -> None:
    with suppress(OSError):  # The call is worth more than the count.
        call.acquire()
