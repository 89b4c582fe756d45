"""What both schedulers do: keep a runner for each run that this process owns, and pass on what others write."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import ClassVar

from moot_coordinator.engine.relay.opening import relaying
from moot_coordinator.engine.relay.receiver import Receiver
from moot_coordinator.engine.relay.sender import Sender
from moot_coordinator.engine.runner import Fresh, Runner
from moot_coordinator.engine.services import Services
from moot_coordinator.journal.store import Gate
from moot_core.background import Background
from moot_core.errors import StoreError

log = logging.getLogger(__name__)

# How often to look for what other processes have written.
_POLL_SECONDS = 0.05
# How long the end of the process waits for a stopped run's outbox.
_CLOSING_SECONDS = 3.0


class Scheduler(ABC):
    # Whether whoever waits for a run must see to it that the run has an owner.
    needs_watchers: ClassVar[bool]

    def __init__(self, services: Services) -> None:
        self.runners: dict[str, Runner] = {}
        self.takeover_seconds = services.store.owners.takeover_seconds
        self.is_closing = False
        self.receiver = Receiver(services.store.mailboxes)
        self._sender = Sender(services.store.mailboxes, services.bus, self.runners)
        self._is_closed = False
        self._tasks: dict[str, asyncio.Task[bool]] = {}
        self._services = services
        self._store = services.store
        self._background = Background()

    @abstractmethod
    async def create(self, run_id: str, fresh: Fresh, gates: Sequence[Gate]) -> None:
        """Stores a new run, and sees that it starts when its turn comes. Raises ThreadBusy, or a gate's refusal."""

    @abstractmethod
    async def take_up(self, run_id: str) -> None:
        """Sees that the run is carried on if it can move, as after an answer or a cancel."""

    @abstractmethod
    def _on_next_in_thread(self, run_id: str) -> None:
        """A run of this process's has ended, and it is now this one's turn."""

    @abstractmethod
    async def _poll(self) -> None:
        """One look at the store."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._background.start(self._poll_for_ever())
        async with relaying(self._sender, self.receiver):
            try:
                yield
            finally:
                await self._close()

    async def drain(self, seconds: float) -> None:
        """Takes no more runs, and waits for those under way to stop. So it does for one that was being stored."""
        self.is_closing = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks.values())

    async def _close(self) -> None:
        """Runs under way are left as they stand, for whoever takes them up."""
        self._is_closed = True
        for run_id, task in self._tasks.items():
            if not self.runners[run_id].stopped.is_set():
                task.cancel()
        await self.drain(_CLOSING_SECONDS)
        await self._background.close()

    def drop_all(self) -> None:
        """This process's runs have gone to others."""
        for task in self._tasks.values():
            task.cancel()

    def _start_runner(self, run_id: str, fresh: Fresh | None = None) -> None:
        if run_id in self.runners or self._is_closed:
            return
        runner = Runner(run_id, self._services, self._on_next_in_thread)
        task = self._background.start(runner.carry(fresh))
        task.add_done_callback(partial(self._forget_runner, run_id))
        self.runners[run_id] = runner
        self._tasks[run_id] = task

    def _forget_runner(self, run_id: str, task: asyncio.Task[bool]) -> None:
        del self.runners[run_id]
        del self._tasks[run_id]
        self._services.bus.forget(run_id)
        if not has_finished(task):
            self._services.bus.publish(run_id, None)  # Its watchers must go by the store from now on.

    def _poke(self, run_id: str) -> None:
        runner = self.runners.get(run_id)
        if runner:
            runner.poke()

    async def _relay_changes(self) -> bool:
        """Tells runners and watchers of what other processes have written. False if none of it can matter here."""
        run_ids = await self._store.owners.changes(self.runners, self._services.bus.watched)
        if run_ids is None:
            return False
        for run_id in run_ids:
            self._services.bus.publish(run_id, None)
            self._poke(run_id)
            if run_id in self.runners:
                self._sender.look_at(run_id)
        return True

    async def _poll_for_ever(self) -> None:
        has_logged = False
        while True:
            try:
                await self._poll()
            except StoreError as error:
                if not has_logged:
                    log.error("%s", error)
                has_logged = True
            await asyncio.sleep(_POLL_SECONDS)


def has_finished(task: asyncio.Task[bool]) -> bool:
    """Whether a runner's task, which is done, took its run as far as it goes."""
    if task.cancelled() or task.exception():
        return False
    return task.result()
