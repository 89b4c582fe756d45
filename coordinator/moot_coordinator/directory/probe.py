"""Whether an agent whose card can be read would also take a call."""

import asyncio
import math
import time

from moot_core.background import Background
from moot_protocol.a2a.client import CallError, Peer

_FRESH_SECONDS = 5.0
_ANSWER_SECONDS = 5.0
_WAIT_SECONDS = 2.0
_TELLING_CODES = ("unauthorized", "unreachable")


class Probe:
    """It asks for a task that does not exist, which starts no work. What it finds never keeps a call from the agent.

    Some servers refuse that question and still take messages, so what a real call met counts for more.
    """

    def __init__(self, background: Background) -> None:
        self._background = background
        self._attempt: asyncio.Task[None] | None = None
        self._began = -math.inf
        self._found: str | None = None
        self._call_refusal: str | None = None
        self._is_misleading = False

    @property
    def trouble(self) -> str | None:
        if self._found and not self._is_misleading:
            return self._found
        return self._call_refusal and f"It refused its last call. {self._call_refusal}"

    def called(self, refusal: str | None) -> None:
        self._call_refusal = refusal
        self._is_misleading = bool(self._found) and not refusal

    def forget(self) -> None:
        """The server went away, and may come back as another."""
        self._began = -math.inf
        self._found = self._call_refusal = None
        self._is_misleading = False

    async def run(self, peer: Peer) -> None:
        """All who look share one attempt, and wait only in its first moments."""
        is_stale = time.monotonic() - self._began > _FRESH_SECONDS
        if self._attempt is None or (self._attempt.done() and is_stale):
            self._began = time.monotonic()
            self._attempt = self._background.start(self._ask(peer))
        await asyncio.wait([self._attempt], timeout=max(0.0, self._began + _WAIT_SECONDS - time.monotonic()))

    async def _ask(self, peer: Peer) -> None:
        found = None
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await peer.probe()
        except CallError as error:
            if error.failure.code in _TELLING_CODES:
                found = error.failure.message
            elif error.cause == "broken":
                found = "Its card can be read, but a request to it broke off. Check it, and any gateway in front of it."
        except TimeoutError:
            found = (
                f"It sends its card, but answered no request within {_ANSWER_SECONDS:g} s. Check that it is not stuck."
            )
        if not found:
            self._is_misleading = False
            if self._found:  # It has been mended since any call was refused.
                self._call_refusal = None
        self._found = found
