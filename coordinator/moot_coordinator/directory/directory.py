"""The team's agents by name."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.directory.endpoint import Endpoint
from moot_coordinator.directory.health import describe_departed, describe_member, recent
from moot_coordinator.directory.member import LapsedLease, Member
from moot_core import Card, Usage
from moot_core.background import Background

# Cancels a local agent's task in its store, by their two names, and gives what the task used.
CancelStored = Callable[[str, str], Awaitable[Usage]]

_GLANCE_SECONDS = 10.0


class Roster:
    """The team as it was at one moment."""

    def __init__(self, members: Iterable[Member] = ()) -> None:
        self.members: Mapping[str, Member] = {member.name: member for member in members}
        self.public = [name for name, member in self.members.items() if not member.policy.internal]

    def without(self, names: Collection[str]) -> "Roster":
        if not names:
            return self
        return Roster(member for name, member in self.members.items() if name not in names)

    async def describe(self) -> list[AgentInfo]:
        await asyncio.gather(*(endpoint.examine(needs_card=True) for endpoint in _endpoints(self.members.values())))
        return [describe_member(member) for member in self.members.values()]

    async def cards(self, names: Iterable[str]) -> dict[str, Card]:
        """The cards that are known, of those named."""
        members = [self.members[name] for name in names if name in self.members]
        unsettled = [endpoint for endpoint in _endpoints(members) if endpoint.status == "down" or endpoint.card is None]
        if unsettled:
            await asyncio.gather(*(endpoint.learn_card() for endpoint in unsettled))
        cards = {member.name: member.card for member in members}
        return {name: card for name, card in cards.items() if card}


class Directory(Roster):
    """The team as it is now. Discovery starts for all agents at once, and nothing waits for one it does not need."""

    def __init__(self, cancel_stored: CancelStored | None = None) -> None:
        super().__init__()
        self.cancel_stored = cancel_stored
        self.lapsed: Sequence[LapsedLease] = ()
        self._current = Roster()
        self._held: Counter[Roster] = Counter()
        self._listed: Sequence[Member] = ()
        self._registered: Sequence[Member] = ()
        self._open: dict[Endpoint, asyncio.Task[Any]] = {}
        self._glanced_at = -math.inf
        self._background = Background()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._background.close()
        await asyncio.gather(*(endpoint.close() for endpoint in self._open))

    def replace(self, members: Iterable[Member]) -> None:
        """Those of the team file. A server that is left out is closed once no run holds it."""
        self._listed = list(members)
        self.admit(self._registered)

    def admit(self, registered: Sequence[Member]) -> None:
        """Those that have joined by themselves, in place of the last such."""
        self._registered = registered
        listed = {member.name for member in self._listed}
        self._current = Roster([*self._listed, *(member for member in registered if member.name not in listed)])
        self.members, self.public = self._current.members, self._current.public
        for endpoint in _endpoints(self.members.values()):
            if endpoint not in self._open:
                self._open[endpoint] = self._background.start(endpoint.keep_fresh())
        self._close_unused()

    def glance(self, roster: Roster | None = None) -> list[AgentInfo]:
        """The agents as last found, with no wait. They are examined meanwhile, for the next glance."""
        if time.monotonic() - self._glanced_at > _GLANCE_SECONDS:
            self._glanced_at = time.monotonic()
            for endpoint in _endpoints(self.members.values()):
                self._background.start(endpoint.examine(needs_card=False))
        return [describe_member(member) for member in (roster or self).members.values()]

    def departed(self) -> list[AgentInfo]:
        """The registered agents that have lately dropped out of the team without saying so."""
        leases = [lease for lease in recent(self.lapsed) if lease.name not in self.members]
        names = dict.fromkeys(lease.name for lease in leases)
        return [describe_departed(name, [lease for lease in leases if lease.name == name]) for name in names]

    @contextmanager
    def held(self) -> Iterator[Roster]:
        """Today's members, which stay usable for the length of the block whatever replaces them."""
        roster = self._current
        self._held[roster] += 1
        try:
            yield roster
        finally:
            self._held[roster] -= 1
            if not self._held[roster]:
                del self._held[roster]
                if roster is not self._current:
                    self._close_unused()

    def _close_unused(self) -> None:
        used = {endpoint for roster in (self._current, *self._held) for endpoint in _endpoints(roster.members.values())}
        for endpoint in self._open.keys() - used:
            self._background.start(self._close(endpoint))

    async def _close(self, endpoint: Endpoint) -> None:
        task = self._open.get(endpoint)
        if task:
            task.cancel()
        await endpoint.close()
        self._open.pop(endpoint, None)


def _endpoints(members: Iterable[Member]) -> Sequence[Endpoint]:
    return [replica.endpoint for member in members for replica in member.replicas.values()]
