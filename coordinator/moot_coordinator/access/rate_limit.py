"""Limits the rate of one user's requests, so that there is room for the others'."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

# A user may be this many seconds' requests ahead of their rate before any waits, and a request waits at most so long.
_BURST_SECONDS = 4.0
_LONGEST_WAIT_SECONDS = 10.0
# Further ahead than this, they go one at a time, so that large ones are charged before the whole burst is in.
_PARALLEL_SECONDS = 0.1
# This much, sent or received, counts as one more request.
_REQUEST_BYTES = 10_000

# Waits for the user's reads of runs that are at least so many seconds old.
_WaitForReads = Callable[[float], Awaitable[None]]


class RateLimiter:
    """A request that is early waits, before it is even read. To refuse it would only bring it back sooner."""

    def __init__(self) -> None:
        self._busy_until = 0.0
        self._interval = 0.0
        self._waiting = 0
        self._queue = asyncio.Lock()

    @property
    def _delay(self) -> float:
        return self._busy_until - time.monotonic() - _BURST_SECONDS

    async def take_turn(self, per_second: float, wait_for_reads: _WaitForReads) -> bool:
        """False if the request would wait too long."""
        self._interval = 1 / per_second
        deadline = asyncio.get_running_loop().time() + _LONGEST_WAIT_SECONDS
        with suppress(TimeoutError):  # The time that a long read takes must not earn its user more of them.
            async with asyncio.timeout_at(deadline):
                await wait_for_reads(_PARALLEL_SECONDS)
        must_queue = self._waiting or self._busy_until > time.monotonic() + _PARALLEL_SECONDS
        if must_queue and not await self._wait(wait_for_reads, deadline):
            return False
        self._busy_until = max(self._busy_until, time.monotonic()) + self._interval
        return True

    async def _wait(self, wait_for_reads: _WaitForReads, deadline: float) -> bool:
        if self._delay + self._waiting * self._interval > _LONGEST_WAIT_SECONDS:
            await asyncio.sleep(1)
            return False
        self._waiting += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline), self._queue:
                    await asyncio.sleep(0)
                    await wait_for_reads(0)
                    while self._delay > 0:  # Those ahead may turn out to be large.
                        await asyncio.sleep(self._delay)
                    return True
            return False
        finally:
            self._waiting -= 1

    def charge(self, size: int) -> None:
        """Never so much that one large request has the next refused."""
        now = time.monotonic()
        full_charge = max(self._busy_until, now) + self._interval * size / _REQUEST_BYTES
        ceiling = now + _BURST_SECONDS + _LONGEST_WAIT_SECONDS - 1
        self._busy_until = max(self._busy_until, min(full_charge, ceiling))
