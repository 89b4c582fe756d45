"""The runs that this process owns, and how it comes to own them."""

import asyncio
import logging
import time
from collections.abc import Mapping

from moot_coordinator.flows import Step
from moot_coordinator.runs import events as ev
from moot_coordinator.runs.runner import Runner
from moot_coordinator.runs.walk import Services
from moot_protocol.background import Background
from moot_protocol.database import StoreError

log = logging.getLogger(__name__)

# How often to look for what other processes have written, and for runs whose owner died.
_POLL_SECONDS = 0.05
_ORPHAN_SECONDS = 1.0
# How long the end of the process waits for a stopped run's cancels to be acknowledged.
_CLOSING_SECONDS = 3.0


class Owner:
    """With `orphans`, it takes up every run that no living process owns, and not only those it is asked about."""

    def __init__(self, services: Services, *, orphans: bool) -> None:
        self.runners: dict[str, Runner] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._services = services
        self._orphans = orphans
        self._closing = False
        self._background = Background()
        self._background.start(self._poll())

    async def close(self) -> None:
        """Runs under way are left as they stand, for whoever takes them up."""
        self._closing = True
        for run_id, task in self._tasks.items():
            if not self.runners[run_id].stopped.is_set():
                task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=_CLOSING_SECONDS)
        await self._background.close()

    def has_room(self, limit: int) -> bool:
        """For one more run. One that has stopped, and is only being let go of, takes none."""
        return len(self.runners) < limit or sum(not runner.stopped.is_set() for runner in self.runners.values()) < limit

    def begin(self, run_id: str, fresh: tuple[ev.Started, Mapping[str, Step]] | None = None) -> None:
        async def carry() -> None:
            try:
                await runner.carry(fresh)
            finally:
                del self.runners[run_id], self._tasks[run_id]

        if run_id not in self.runners and not self._closing:
            runner = self.runners[run_id] = Runner(run_id, self._services, self._passed_on)
            self._tasks[run_id] = self._background.start(carry())

    async def take_up(self, run_id: str) -> None:
        """Carries the run on if it can move and nobody else is doing so."""

        async def claim() -> None:
            if await self._services.store.claim(run_id):
                self.begin(run_id)

        if runner := self.runners.get(run_id):
            runner.poke()
        elif not self._closing:
            await self._background.finish(claim())

    def _passed_on(self, run_id: str) -> None:
        self._background.start(self._take_up_due(orphans=self._orphans))

    async def _take_up_due(self, *, orphans: bool) -> None:
        due = await self._services.store.due(orphans=orphans)
        await asyncio.gather(*(self.take_up(run_id) for run_id in due if run_id not in self.runners))

    async def _poll(self) -> None:
        swept, complained = 0.0, False
        while True:
            try:
                changed = await self._services.store.changes()
                for run_id in changed or ():
                    self._services.hub.publish(run_id, None)
                    if runner := self.runners.get(run_id):
                        runner.poke()
                if sweep := self._orphans and time.monotonic() - swept > _ORPHAN_SECONDS:
                    swept = time.monotonic()
                if sweep or changed is not None:
                    await self._take_up_due(orphans=sweep)
            except StoreError as error:
                if not complained:
                    log.error("%s", error)
                complained = True
            await asyncio.sleep(_POLL_SECONDS)
