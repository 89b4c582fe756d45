"""An agent's `limit`: how many calls it may have at once, in one process or in a whole cluster.

A free slot goes to the waiting user who holds the fewest, and each user's own calls go in order. No call is stopped to
make room, so room is kept: a user's call beyond their share waits, though slots are free. Once it has waited for
`PATIENCE_SECONDS` it may have any but the spare ones.
"""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol
from weakref import WeakKeyDictionary

from moot_coordinator.directory import Member
from moot_coordinator.journal.store import RunStore

if TYPE_CHECKING:  # It needs the postgres extra.
    from moot_coordinator.journal.store.postgres.tickets import Tickets

# Others who need the whole agent wait 1 / (1 - share) times as long, which must be well under 2.
_SHARE = 0.4
_SPARE = 0.1
PATIENCE_SECONDS = 30.0


class Claim(NamedTuple):
    """A call that needs a slot. Only one that `leaves_room` is held to its user's share."""

    user: str
    run_id: str
    path: str
    leaves_room: bool

    def share_of(self, limit: int) -> int:
        return max(1, round(_SHARE * limit)) if self.leaves_room else limit


def _spare_of(limit: int) -> int:
    return int(_SPARE * limit)


class ConcurrencyLimit(Protocol):
    def slot(self, member: Member, claim: Claim) -> AbstractAsyncContextManager[object]:
        """Waits until the agent's `limit` has room for the call."""


def concurrency_limit_for(store: RunStore) -> ConcurrencyLimit:
    if store.cluster:
        return ClusterLimit(store.cluster.tickets)
    return ProcessLimit()


class ClusterLimit:
    """Counts the calls of every coordinator."""

    def __init__(self, tickets: "Tickets") -> None:
        self._tickets = tickets

    @asynccontextmanager
    async def slot(self, member: Member, claim: Claim) -> AsyncIterator[None]:
        limit = member.policy.limit
        if limit:
            await self._tickets.wait(
                member.name,
                claim.run_id,
                claim.path,
                limit=limit,
                spare=_spare_of(limit),
                share=claim.share_of(limit),
                patience=PATIENCE_SECONDS,
            )
        yield  # The event that pauses or ends the call gives the ticket back.


class ProcessLimit:
    """Counts the calls of this process."""

    def __init__(self) -> None:
        self._slots: WeakKeyDictionary[Member, _FairSlots] = WeakKeyDictionary()

    def slot(self, member: Member, claim: Claim) -> AbstractAsyncContextManager[object]:
        if not member.policy.limit:
            return nullcontext()
        if member not in self._slots:
            self._slots[member] = _FairSlots(member.policy.limit)
        return self._slots[member].taken_by(claim)


@dataclass
class _Waiter:
    turn: asyncio.Future[None]
    share: int
    is_overdue: bool = False


class _FairSlots:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._free = limit
        self._held: Counter[str] = Counter()
        self._lines: dict[str, deque[_Waiter]] = {}

    @asynccontextmanager
    async def taken_by(self, claim: Claim) -> AsyncIterator[None]:
        waiter = _Waiter(asyncio.get_running_loop().create_future(), claim.share_of(self._limit))
        self._lines.setdefault(claim.user, deque()).append(waiter)
        self._hand_out()
        try:
            await self._wait(waiter)
            yield
        finally:
            if not waiter.turn.cancelled():  # A call may be canceled between being given its slot and waking.
                self._free += 1
                self._held[claim.user] -= 1
            self._hand_out()

    async def _wait(self, waiter: _Waiter) -> None:
        if waiter.turn.done():
            return
        timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._on_overdue, waiter)
        try:
            await waiter.turn
        finally:
            timer.cancel()

    def _on_overdue(self, waiter: _Waiter) -> None:
        waiter.is_overdue = True
        self._hand_out()

    def _hand_out(self) -> None:
        while self._free:
            user = min(filter(self._may_move, self._lines), key=self._held.__getitem__, default=None)
            if user is None:
                return
            line = self._lines.pop(user)
            turn = line.popleft().turn
            if line:
                self._lines[user] = line  # At the back, so that equals take turns.
            if not turn.cancelled():
                self._free -= 1
                self._held[user] += 1
                turn.set_result(None)

    def _may_move(self, user: str) -> bool:
        first = self._lines[user][0]
        if first.turn.cancelled() or self._held[user] < first.share:
            return True
        return first.is_overdue and self._free > _spare_of(self._limit)
