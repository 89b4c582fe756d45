"""Each user's reads of runs that are under way.

A rate limit learns what a read cost only from its response. So it waits for these before it lets in more of a burst.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

from moot_core.users import Caller


class ReadsUnderWay:
    def __init__(self) -> None:
        # By user, each read's end and when it began.
        self._reads: defaultdict[str, dict[asyncio.Future[None], float]] = defaultdict(dict)
        self._listing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextmanager
    def by(self, user: Caller) -> Iterator[None]:
        end = asyncio.get_running_loop().create_future()
        reads = self._reads[user.name]
        reads[end] = time.monotonic()
        try:
            yield
        finally:
            del reads[end]
            end.set_result(None)

    @asynccontextmanager
    async def listing_by(self, user: Caller) -> AsyncIterator[None]:
        """A list takes many turns of the event loop, so a named user's are made one at a time."""
        with self.by(user):
            async with self._listing[user.name] if user.name else nullcontext():
                yield

    async def wait_for(self, user: Caller, older_than: float) -> None:
        """Until the reads that are that many seconds old have ended."""
        began_by = time.monotonic() - older_than
        ends = [end for end, began in self._reads[user.name].items() if began <= began_by]
        if ends:
            await asyncio.wait(ends)
