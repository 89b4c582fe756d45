"""The scheduler of a server in a cluster. It keeps the runs that it starts while it has room, and the queue hands it
all others."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import NamedTuple

from moot_coordinator.engine.runner import Fresh
from moot_coordinator.engine.scheduler.base import Scheduler, has_finished
from moot_coordinator.engine.scheduler.queue import serve_queue
from moot_coordinator.engine.services import Services
from moot_coordinator.journal.store import Gate
from moot_coordinator.journal.store.postgres.cluster import Cluster
from moot_core.errors import StoreError

# With this many under way, new runs go to the queue, where a less busy coordinator may come to them first.
_ROOM = 100
# The queue nearly always hands a new run straight back, and its watchers then need no relay.
_HAND_BACK_SECONDS = 0.25


class _NewRun(NamedTuple):
    fresh: Fresh
    is_back: asyncio.Event


class ClusterScheduler(Scheduler):
    needs_watchers = False

    def __init__(self, services: Services, cluster: Cluster) -> None:
        super().__init__(services)
        self._cluster = cluster
        self._new_runs: dict[str, _NewRun] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # In this order, or runs would go on while the queue shuts down.
        async with serve_queue(self._cluster, self._carry_or_requeue), super().running():
            yield

    async def create(self, run_id: str, fresh: Fresh, gates: Sequence[Gate]) -> None:
        if self.is_closing or len(self._tasks) >= _ROOM:
            await self._create_in_queue(run_id, fresh, gates)
        else:
            await self._create_and_keep(run_id, fresh, gates)

    async def _create_and_keep(self, run_id: str, fresh: Fresh, gates: Sequence[Gate]) -> None:
        try:
            is_kept = await self._cluster.runs.create_and_keep(run_id, fresh.started, gates)
        except StoreError:  # It may be stored all the same, as this process's, and nothing else would start it.
            self._background.start(self._carry_or_requeue(run_id))
            raise
        if not is_kept:
            return
        self._start_runner(run_id, fresh)
        task = self._tasks.get(run_id)
        if task:
            task.add_done_callback(partial(self._requeue_if_broken, run_id))
        else:  # A drain has begun meanwhile.
            self._background.start(self._carry_or_requeue(run_id))

    def _start_runner(self, run_id: str, fresh: Fresh | None = None) -> None:
        if not self.is_closing:  # Or else another coordinator has more time for it.
            super()._start_runner(run_id, fresh)

    def _requeue_if_broken(self, run_id: str, task: asyncio.Task[bool]) -> None:
        """A runner is canceled or fenced only as the lease ends, which itself puts the run in the queue."""
        if not task.cancelled() and task.exception():
            self._background.start(self._carry_or_requeue(run_id))

    async def _create_in_queue(self, run_id: str, fresh: Fresh, gates: Sequence[Gate]) -> None:
        is_due = await self._store.runs.create(run_id, fresh.started, gates, own=False)
        if not is_due:
            return
        new_run = _NewRun(fresh, asyncio.Event())
        self._new_runs[run_id] = new_run
        with suppress(TimeoutError):
            async with asyncio.timeout(_HAND_BACK_SECONDS):
                await new_run.is_back.wait()
        del self._new_runs[run_id]

    async def take_up(self, run_id: str) -> None:
        self._poke(run_id)

    def _on_next_in_thread(self, run_id: str) -> None:
        """The commit that ended the run before it has put it in the queue."""

    async def _poll(self) -> None:
        await self._relay_changes()

    async def _carry_or_requeue(self, run_id: str) -> None:
        while True:  # This must not end, even by an error, while it is all that remembers the run.
            with suppress(StoreError):
                if not await self._carry(run_id):
                    await self._requeue(run_id)
                return
            await asyncio.sleep(1)

    async def _requeue(self, run_id: str) -> None:
        await self._cluster.owners.requeue(run_id)
        if self.is_closing and run_id not in self._tasks:  # No other could claim it until this lease ended.
            await self._cluster.owners.disown(run_id)

    async def _carry(self, run_id: str) -> bool:
        """False if this process did not take it as far as it goes."""
        if run_id in self._tasks:
            await asyncio.wait([self._tasks[run_id]])
        if self.is_closing:
            return False
        length = await self._store.owners.claim(run_id)
        if not length:
            return False
        self._start_claimed(run_id, length)
        task = self._tasks.get(run_id)
        if task is None:
            return False
        await asyncio.wait([task])
        return has_finished(task)

    def _start_claimed(self, run_id: str, length: int) -> None:
        new_run = self._new_runs.get(run_id)
        if new_run and length == 1:  # Nothing has been added to it since, so it need not be read back.
            self._start_runner(run_id, new_run.fresh)
        else:
            self._start_runner(run_id)
        if new_run:
            new_run.is_back.set()
