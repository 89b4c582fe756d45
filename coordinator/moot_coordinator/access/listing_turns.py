"""A user's lists of runs are made one at a time.

A rate limit learns what a list cost only from its response, and by then any number of others may have been let in.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from moot_coordinator.access.rate_limit import LONGEST_WAIT_SECONDS
from moot_core.errors import Refusal
from moot_core.users import Caller


class ListingTurns:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def of(self, user: Caller) -> AsyncIterator[None]:
        if not user.name:  # Only named users have limits.
            yield
            return
        lock = self._locks.setdefault(user.name, asyncio.Lock())
        try:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                await lock.acquire()
        except TimeoutError:
            raise Refusal("Your earlier lists of runs are still being made. Ask for fewer at once.", "busy") from None
        try:
            yield
        finally:
            lock.release()
