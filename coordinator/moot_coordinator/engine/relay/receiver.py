"""The watcher's side: a mailbox for each watcher of a run that another process has, and one poll for them all."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from moot_coordinator.engine.relay.items import POLL_SECONDS, unpack
from moot_coordinator.journal.run_view import RunEvent
from moot_coordinator.journal.store.mailboxes import LEASE_SECONDS, Mailboxes, Parcel
from moot_core.errors import StoreError

_RENEW_SECONDS = LEASE_SECONDS / 6
# How long the journal's events wait for a feed that is behind them. Its owner may have died.
_LAG_SECONDS = 2.0

# A passing event, with the name of the feed that brought it.
Relayed = tuple[str, RunEvent]


class Inbox:
    """What has come for one watcher and is not yet told. `wake` is called when more comes."""

    def __init__(self, run_id: str, wake: Callable[[], None]) -> None:
        self.run_id = run_id
        self.is_fed = False
        self._wake = wake
        self._items: deque[Relayed | int] = deque()
        self._arrival = asyncio.Event()
        self._feed = ""
        self._expected: dict[str, int] = {}

    def accept(self, parcel: Parcel) -> bool:
        """False if a parcel before it was lost, as when the database crashes."""
        expected = self._expected.get(parcel.feed, 0)
        if parcel.number != expected:
            return parcel.number < expected
        self._expected[parcel.feed] = expected + 1
        if parcel.number == 0:
            self._feed = parcel.feed
        if parcel.feed == self._feed:  # An owner that has been replaced may send a little more.
            self._add(parcel)
        return True

    def _add(self, parcel: Parcel) -> None:
        for item in unpack(parcel.body):
            self.is_fed = item is not None
            if isinstance(item, RunEvent):
                self._items.append((parcel.feed, item))
            elif item is not None:
                self._items.append(item)
        self._arrival.set()
        self._wake()

    def take_before(self, event_id: int) -> list[Relayed]:
        """What has arrived of all that came before that event of the journal."""
        taken = []
        while self._items:
            item = self._items[0]
            if not isinstance(item, int):
                taken.append(item)
            elif item >= event_id:
                break
            self._items.popleft()
        return taken

    async def wait_for_all_before(self, event_id: int) -> list[Relayed]:
        taken = self.take_before(event_id)
        while self.is_fed and not self._items:
            self._arrival.clear()
            try:
                async with asyncio.timeout(_LAG_SECONDS):
                    await self._arrival.wait()
            except TimeoutError:
                self.is_fed = False
            taken += self.take_before(event_id)
        return taken


class Receiver:
    """It asks the store nothing while it has no inbox, except to clear up after processes that died."""

    def __init__(self, mailboxes: Mailboxes) -> None:
        self._mailboxes = mailboxes
        self._wanted: dict[Inbox, str] = {}
        self._opened: set[str] = set()
        self._renewed_at = 0.0
        self._has_work = asyncio.Event()

    def add(self, inbox: Inbox) -> None:
        """Gives it a new mailbox, so that its feed starts afresh."""
        self._wanted[inbox] = secrets.token_hex(8)
        self._has_work.set()

    def remove(self, inbox: Inbox) -> None:
        del self._wanted[inbox]

    async def receive_for_ever(self) -> None:
        while await self._has_work.wait():
            self._has_work.clear()
            while self._wanted or self._opened:
                with suppress(StoreError):
                    await self._keep_mailboxes()
                    await self._collect()
                await asyncio.sleep(POLL_SECONDS)

    async def sweep_for_ever(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS)
            with suppress(StoreError):
                await self._mailboxes.close_expired()

    async def close(self) -> None:
        if self._opened:
            await self._mailboxes.close(self._opened)

    async def _keep_mailboxes(self) -> None:
        runs = {mailbox: inbox.run_id for inbox, mailbox in self._wanted.items()}
        unwanted = self._opened - runs.keys()
        if time.monotonic() - self._renewed_at > _RENEW_SECONDS:
            self._renewed_at = time.monotonic()
        else:
            runs = {mailbox: run_id for mailbox, run_id in runs.items() if mailbox not in self._opened}
        if runs:
            self._opened.update(runs)  # First, since a write that fails may have been made. If not, a renewal makes it.
            await self._mailboxes.open(runs)
        if unwanted:
            await self._mailboxes.close(unwanted)
            self._opened -= unwanted

    async def _collect(self) -> None:
        if not self._opened:
            return
        parcels = await self._mailboxes.read(self._opened)
        inboxes = {mailbox: inbox for inbox, mailbox in self._wanted.items()}
        for parcel in parcels:
            inbox = inboxes.get(parcel.mailbox)
            if inbox and not inbox.accept(parcel):
                self.add(inboxes.pop(parcel.mailbox))
        if parcels:
            await self._mailboxes.discard(parcels)
