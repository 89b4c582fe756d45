"""The owner's side: it copies what its bus has for a run into the mailboxes that others have opened for that run."""

import asyncio
import secrets
from collections.abc import Collection
from contextlib import ExitStack, suppress

from moot_coordinator.engine.relay.items import POLL_SECONDS, Item, pack
from moot_coordinator.journal.event_bus import EventBus
from moot_coordinator.journal.run_view import RunEvent
from moot_coordinator.journal.store.mailboxes import Mailboxes, Parcel
from moot_core.errors import StoreError


class _Feed:
    """A watcher on the bus, which stands in for one that is elsewhere."""

    def __init__(self, mailbox: str, run_id: str, bus: EventBus) -> None:
        self.run_id = run_id
        self._mailbox = mailbox
        self._name = secrets.token_hex(8)
        self._sent = 0
        self._items: list[Item] = [bus.last_id(run_id)]
        self._subscription = ExitStack()
        self._queue = self._subscription.enter_context(bus.subscribe(run_id))

    def take_parcel(self, *, is_last: bool) -> Parcel | None:
        items, self._items = self._items, []
        while not self._queue.empty():
            news = self._queue.get_nowait()
            if isinstance(news, RunEvent):
                items.append(news)
            elif news:
                items.append(news[0])
        if is_last:
            items.append(None)
        if not items:
            return None
        self._sent += 1
        return Parcel(self._mailbox, self._name, self._sent - 1, pack(items))

    def close(self) -> None:
        self._subscription.close()


class Sender:
    """It asks the store nothing while no run is watched from elsewhere, and no run ever waits for it."""

    def __init__(self, mailboxes: Mailboxes, bus: EventBus, owned: Collection[str]) -> None:
        self._mailboxes = mailboxes
        self._bus = bus
        self._owned = owned
        self._feeds: dict[str, _Feed] = {}
        self._unsent: list[Parcel] = []
        self._runs: set[str] = set()
        self._has_work = asyncio.Event()

    def look_at(self, run_id: str) -> None:
        """It may have a new mailbox."""
        self._runs.add(run_id)
        self._has_work.set()

    async def send_for_ever(self) -> None:
        while await self._has_work.wait():
            self._has_work.clear()
            while self._runs or self._feeds or self._unsent:
                with suppress(StoreError):
                    await self._find_watchers()
                    await self.flush()
                await asyncio.sleep(POLL_SECONDS)

    async def _find_watchers(self) -> None:
        run_ids, self._runs = self._runs, set()
        try:
            found = await self._mailboxes.of_runs(run_ids)
        except StoreError:
            self._runs |= run_ids
            raise
        self._runs.update(found.values())  # Also one that has just parked, since an answer may bring it straight back.
        for mailbox in self._feeds.keys() - found.keys():
            self._feeds.pop(mailbox).close()
        for mailbox, run_id in found.items():
            if mailbox not in self._feeds and run_id in self._owned:
                self._feeds[mailbox] = _Feed(mailbox, run_id, self._bus)

    async def flush(self) -> None:
        for mailbox, feed in list(self._feeds.items()):
            is_last = feed.run_id not in self._owned
            parcel = feed.take_parcel(is_last=is_last)
            if parcel:
                self._unsent.append(parcel)
            if is_last:
                self._feeds.pop(mailbox).close()
        if self._unsent:
            await self._mailboxes.put(self._unsent)
            self._unsent = []
