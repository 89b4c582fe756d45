"""One run's journal, as its owner writes it."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, cast

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.event_bus import EventBus
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunStore, Stored

T = TypeVar("T")


class Diverged(Exception):
    """A replay has come to a step with another input than the journal has for it. The message is for the user."""


def check_unchanged(path: str, journalled: str, fingerprint: str) -> None:
    """What is stored for one input must never stand for another."""
    if journalled != fingerprint:
        raise Diverged(
            f"The run cannot go on as it began: step {path} would now get another input than it had. "
            "Check what it has done, then use `moot retry`."
        )


class Journal:
    """An event enters `state` at once, so that branches see each other's calls, and is stored in that same order.

    `count` is told of each event once it is stored. `wake` is called when the run's outbox has something to send, or a
    write has failed.
    """

    def __init__(
        self,
        state: RunState,
        store: RunStore,
        bus: EventBus,
        count: Callable[[RunState, ev.Event], None],
        wake: Callable[[], None],
    ) -> None:
        self.state = state
        self.store = store
        self.bus = bus
        self.broken: BaseException | None = None
        self._count = count
        self._wake = wake

    def note(self, *events: ev.Event, urgent: bool = False) -> asyncio.Future[list[int]]:
        """Stores the events together, within two milliseconds.

        The run may go on from them at once. Whatever the outside can see (a message, a cancel, the run's end) waits
        for a later write, and no write is made unless all before it were.
        """
        self.check()
        stored = self.store.events.append(self.state.run_id, events, self.check, urgent)
        for event in events:
            self.state.apply(event)
        stored.add_done_callback(lambda _: self._written(stored, events))
        return stored

    def _written(self, stored: asyncio.Future[list[int]], events: tuple[ev.Event, ...]) -> None:
        if stored.cancelled():
            return
        error = stored.exception()
        if error:
            self.broken = self.broken or error
            self._wake()
            return
        for news in zip(stored.result(), events, strict=True):
            self.announce(news)
        if self.state.has_outbox:
            self._wake()

    async def record(self, *events: ev.Event) -> None:
        """Returns once these events, and all before them, are stored."""
        await asyncio.shield(self.note(*events, urgent=True))

    def pinned(self, path: str, decision: Decision[T], read: Callable[[], T]) -> T:
        """What `read` gave when the run first asked."""
        if not self.state.is_decided(path, decision):
            self.note(decision.made(path, read()))
        return cast(T, self.state.decided(path, decision))

    def announce(self, stored: Stored) -> None:
        self.bus.publish(self.state.run_id, stored)
        self._count(self.state, stored[1])

    def check(self) -> None:
        if self.broken:
            raise self.broken
