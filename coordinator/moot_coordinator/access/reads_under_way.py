"""Each user's reads of runs that are under way.

A rate limit learns what a read cost only from its response. So it waits for these before it lets in more of a burst.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

from moot_core.users import Caller


class ReadsUnderWay:
    def __init__(self) -> None:
        self._ends: defaultdict[str, set[asyncio.Future[None]]] = defaultdict(set)
        self._listing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextmanager
    def by(self, user: Caller) -> Iterator[None]:
        end = asyncio.get_running_loop().create_future()
        ends = self._ends[user.name]
        ends.add(end)
        try:
            yield
        finally:
            ends.remove(end)
            end.set_result(None)

    @asynccontextmanager
    async def listing_by(self, user: Caller) -> AsyncIterator[None]:
        """A list takes many turns of the event loop, so a named user's are made one at a time."""
        with self.by(user):
            async with self._listing[user.name] if user.name else nullcontext():
                yield

    async def wait_for(self, user: Caller) -> None:
        """Those that begin meanwhile are not waited for."""
        ends = self._ends[user.name]
        if ends:
            await asyncio.wait(ends)
