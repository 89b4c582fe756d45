"""A token that expires, read once for all who need it, and again when it is old or refused."""

import asyncio
import math
import time
from collections import deque

from moot_core.http.credentials import Issued, NoCredentials, TokenSource

# Calls that left together are refused together. A source that has just repeated itself is not asked for each.
_REPEAT_STANDS_SECONDS = 1


class TokenCache:
    def __init__(self, source: TokenSource) -> None:
        self._source = source
        self._reading: asyncio.Task[str | NoCredentials] | None = None
        self._fresh_until = self._valid_until = self._repeated_at = -math.inf
        self._failure: NoCredentials | None = None
        self._failed_at = 0.0
        self.recent: deque[str] = deque(maxlen=8)  # A call under way may still carry an earlier one.

    async def token(self) -> str:
        """Raises NoCredentials."""
        if time.monotonic() < self._fresh_until:
            return self.recent[-1]
        outcome = self._standing_failure() or await self._shared_read()
        if isinstance(outcome, str):
            return outcome
        if time.monotonic() < self._valid_until:
            return self.recent[-1]
        raise NoCredentials(str(outcome), code=outcome.failure.code)

    def expire(self, refused: str) -> None:
        """Forgets this token, unless another call has replaced it already."""
        if refused == self.recent[-1] and time.monotonic() - self._repeated_at > _REPEAT_STANDS_SECONDS:
            self._fresh_until = self._valid_until = -math.inf

    def _standing_failure(self) -> NoCredentials | None:
        if self._failure and time.monotonic() - self._failed_at < self._failure.stands_seconds:
            return self._failure
        return None

    async def _shared_read(self) -> str | NoCredentials:
        """It outlasts a caller that gives up, since others wait for it too. Each source has a time limit."""
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(self._read())
        return await asyncio.shield(self._reading)

    async def _read(self) -> str | NoCredentials:
        try:
            issued = await self._source.read()
        except NoCredentials as error:
            self._failure, self._failed_at = error, time.monotonic()
            return error
        self._keep(issued)
        return issued.token

    def _keep(self, issued: Issued) -> None:
        now = time.monotonic()
        self._fresh_until, self._valid_until = now + issued.fresh_seconds, now + issued.valid_seconds
        if self.recent and self.recent[-1] == issued.token:
            self._repeated_at = now
        else:
            self._repeated_at = -math.inf
            self.recent.append(issued.token)
