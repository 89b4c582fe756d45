"""An agent at a URL."""

import asyncio
import hashlib
import time
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from moot_coordinator.directory.agent_info import ReplicaInfo, Status
from moot_coordinator.directory.probe import Probe
from moot_core import Card, Failure
from moot_core.background import Background
from moot_core.files import write_atomically
from moot_core.http.authenticator import origin_of
from moot_protocol.a2a.client import CallError, Link, Peer, discover

_CARD = TypeAdapter(Card)
_DISCOVERY_SECONDS = 5.0
# How long after discovery began a request will still wait for it: with no card at all, and with last time's card.
_WAIT_FOR_FIRST_CARD = 2.0
_WAIT_FOR_NEWER_CARD = 0.3
_REFRESH_SECONDS = 30.0
_LONGEST_RETRY_SECONDS = 2.0


class RemoteEndpoint:
    """It keeps its last card, on disk too, so that requests are routed as usual while it is down."""

    def __init__(self, link: Link, cache: Path) -> None:
        self.id = hashlib.sha256(str(link.url).encode()).hexdigest()[:12]
        self.status: Status = "down"
        self.trouble: str | None = "It has not sent its card yet."
        self.card: Card | None = None
        self._link = link
        self._file = cache / f"{self.id}.json"
        self._peer: Peer | None = None
        self._failure: Failure | None = None
        self._attempt: asyncio.Task[None] | None = None
        self._began = 0.0
        self._stalled = False
        self._background = Background()
        self._probe = Probe(self._background)
        self._went_down = asyncio.Event()
        with suppress(OSError, ValueError):
            self.card = _CARD.validate_json(self._file.read_bytes())

    async def keep_fresh(self) -> None:
        pause = 0.25
        while True:
            await asyncio.wait([self._discovering()])
            self._went_down.clear()
            if self.status == "up":
                pause = 0.25
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._went_down.wait(), _REFRESH_SECONDS)
            else:
                pause = min(pause * 2, _LONGEST_RETRY_SECONDS)
            await asyncio.sleep(pause)

    async def learn_card(self) -> None:
        await self._learn_card(recheck=False)

    async def examine(self, *, needs_card: bool) -> None:
        await self._learn_card(recheck=True)
        if self._peer and self.status == "up":
            await self._probe.run(self._peer)

    def describe(self) -> ReplicaInfo:
        reason = self.trouble or self._probe.trouble
        return ReplicaInfo(address=origin_of(self._link.url), status="down" if reason else "up", reason=reason)

    async def _learn_card(self, *, recheck: bool) -> None:
        if self._stalled or (self.status == "up" and not recheck):
            return
        attempt = self._discovering()
        # A request does not wait for an agent that was tried and found down, beyond a glance at whether it is back.
        patient = recheck or (self.card is None and self._failure is None)
        patience = _WAIT_FOR_FIRST_CARD if patient else _WAIT_FOR_NEWER_CARD
        await asyncio.wait([attempt], timeout=max(0.0, self._began + patience - time.monotonic()))

    async def connect(self) -> Peer:
        if self.status != "up":
            attempt = self._discovering()
            await asyncio.wait([attempt], timeout=_WAIT_FOR_NEWER_CARD if self._stalled else None)
        if self._peer is None or self.status != "up":
            raise CallError(self._failure or Failure("unreachable", self.trouble or "It is down.", "unstarted"))
        return self._peer

    def lost(self, trouble: str) -> None:
        self.status, self.trouble = "down", trouble
        self._probe.forget()
        self._went_down.set()

    def called(self, refusal: str | None) -> None:
        self._probe.called(refusal)

    async def close(self) -> None:
        await self._background.close()

    def _discovering(self) -> asyncio.Task[None]:
        if self._attempt is None or self._attempt.done():
            self._began = time.monotonic()
            self._attempt = self._background.start(self._discover())
        return self._attempt

    async def _discover(self) -> None:
        try:
            await self._link.auth.headers(self._link.url)  # Getting a token has a time limit of its own.
            async with asyncio.timeout(_DISCOVERY_SECONDS):
                peer = await discover(self._link)
        except CallError as error:
            self._stalled, self._failure = False, error.failure
        except TimeoutError:
            message = f"It sent no card within {_DISCOVERY_SECONDS:g} s. Check that it is running and not stuck."
            self._stalled, self._failure = True, Failure("unreachable", message, "unstarted")
        else:
            self._found(peer)
            return
        self.lost(self._failure.message)

    def _found(self, peer: Peer) -> None:
        # The same Peer is kept while it can be, since it has learnt which dialect the agent really speaks.
        if self._peer is None or self.status != "up" or peer.discovery != self._peer.discovery:
            self._peer = peer
        self.status = "up"
        self.trouble = None
        self._failure = None
        self._stalled = False
        if peer.card != self.card:
            self.card = peer.card
            with suppress(OSError):
                write_atomically(self._file, _CARD.dump_json(peer.card))
