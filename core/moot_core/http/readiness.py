"""Whether a server should be sent new work."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Literal

from moot_core.background import Background
from moot_core.errors import StoreError

Status = Literal["ok", "draining", "store_unreachable"]

_PATIENCE_SECONDS = 1.0
_FRESH_SECONDS = 0.5


class Readiness:
    """However many ask, one ping of the store is under way at a time, and its result stands for half a second."""

    def __init__(
        self, ping: Callable[[], Awaitable[None]], is_draining: Callable[[], bool], background: Background
    ) -> None:
        self.is_draining = is_draining
        self._ping = ping
        self._background = background
        self._check: asyncio.Task[bool] | None = None
        self._overdue_at = 0.0
        self._stale_at = 0.0

    async def status(self) -> Status:
        if self.is_draining():
            return "draining"
        if await self._has_store():
            return "ok"
        return "store_unreachable"

    async def _has_store(self) -> bool:
        now = time.monotonic()
        if self._check is None or now >= self._stale_at:
            self._overdue_at, self._stale_at = now + _PATIENCE_SECONDS, math.inf
            self._check = self._background.start(self._check_store())
        check = self._check
        if not check.done():
            # A ping that is overdue is left to go on: to cancel a statement is to wait for the same server.
            await asyncio.wait([check], timeout=self._overdue_at - now)
        return check.done() and check.result()

    async def _check_store(self) -> bool:
        try:
            await self._ping()
        except StoreError:
            return False
        finally:
            self._stale_at = time.monotonic() + _FRESH_SECONDS
        return True


@asynccontextmanager
async def open_readiness(
    ping: Callable[[], Awaitable[None]], is_draining: Callable[[], bool]
) -> AsyncIterator[Readiness]:
    background = Background()
    try:
        yield Readiness(ping, is_draining, background)
    finally:
        await background.close()
