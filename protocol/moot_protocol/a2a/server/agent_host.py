"""One agent's function as a `TaskService`: takes each message exactly once, and answers for its tasks."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path
from typing import Self

from moot_core.background import Background
from moot_core.card import Card
from moot_core.errors import Refusal, StoreError
from moot_core.http.serving import FAREWELL_SECONDS
from moot_core.job import Handler
from moot_core.limits import Limits
from moot_core.messages import Message
from moot_core.storage.location import Location
from moot_core.users import User
from moot_protocol.a2a.server.task_runner import POLL_SECONDS, HostedAgent, TaskRunner
from moot_protocol.a2a.server.task_store import Claim, TaskStore, are_canceled, once_stopped
from moot_protocol.a2a.server.watchers import Watcher, Watchers
from moot_protocol.a2a.tasks import Task, TaskQuery, Update

log = logging.getLogger(__name__)

_STOPPING = "This agent is stopping, and takes no new tasks. Try again shortly."


class AgentHost:
    """A `TaskService` over one handler.

    With no `workspace`, each request names its own: that is for a server that only its parent process calls.
    It waits `patience` seconds at its start for a store that is out of reach.
    """

    def __init__(
        self,
        handler: Handler,
        card: Card,
        store: Location,
        workspace: Path | None,
        limits: Limits,
        *,
        idempotent: bool = False,
        patience: float = 0,
    ) -> None:
        self.is_draining = False
        self._is_accepting = True
        self._arriving = 0  # Messages that are being stored, and whose work has yet to start.
        self._agent = HostedAgent(card.name, handler, workspace, limits)
        self._card = card
        self._location = store
        self._patience = patience
        self._idempotent = idempotent
        self._watchers = Watchers()
        self._background = Background()

    async def __aenter__(self) -> Self:
        self.store = TaskStore(self._location)
        await self.store.sql.open(self._patience)
        self._runner = TaskRunner(self._agent, self.store, self._watchers, self._background)
        self._background.start(self._runner.stop_lost_tasks())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._background.close()
        await self.store.sql.close()

    async def drain(self, seconds: float) -> None:
        """Begins no more tasks, and waits for those under way. Their questions can still be answered meanwhile."""
        self.is_draining = True
        running = self._runner.running
        if not running:
            return
        log.info("Stopping. The tasks under way (%d) have %g s to end.", len(running), seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while running:
                    await asyncio.sleep(POLL_SECONDS)
        if running:
            log.info("Some (%d) are cut short.", len(running))
        await asyncio.sleep(FAREWELL_SECONDS)

    def stop_accepting(self) -> bool:
        """Takes no more messages, and says whether it has work. Any thread may call it."""
        self._is_accepting = False
        return self._has_work

    @property
    def _has_work(self) -> bool:
        return bool(self._arriving or self._runner.running)  # In this order, for work goes from one to the other.

    @property
    def last_deadline(self) -> float | None:
        """When the time of all the tasks under way is up, or None if there are none. Any thread may read it."""
        return max((execution.deadline for execution in list(self._runner.running.values())), default=None)

    async def is_all_canceled(self) -> bool:
        """Whether it has tasks under way, and none is wanted. It is for another thread, while the loop is blocked."""
        claims = [execution.claim for execution in list(self._runner.running.values())]
        with suppress(StoreError):
            return bool(claims) and await are_canceled(self._location, claims)
        return False

    async def finish_alone(self) -> None:
        """Waits for the tasks under way, whose caller has gone, and stops each when its time is up."""
        while self._has_work:
            await self._runner.stop_overdue_tasks()
            await asyncio.sleep(POLL_SECONDS)
        await self._runner.wind_up()

    @property
    def has_card_per_user(self) -> bool:
        return False

    async def card(self, user: User) -> Card:
        return self._card

    async def send(self, message: Message, user: User) -> str:
        if self.is_draining and not message.task_id:
            with suppress(Refusal):  # A repeat is no new work.
                return await self.task_of(message.id, user)
            raise Refusal(_STOPPING, "stopping")
        return await self._background.finish(self._accept(message, user))

    async def _accept(self, message: Message, user: User) -> str:
        self._arriving += 1  # Before the check, so that `stop_accepting` either counts it or refuses it.
        try:
            if not self._is_accepting:
                raise Refusal(_STOPPING, "stopping")
            task_id, claim = await self.store.accept(message, user.name)
            if claim:
                self._runner.start(claim)
                self._watchers.publish(task_id, claim.task)
            return task_id
        finally:
            self._arriving -= 1

    async def task_of(self, message_id: str, user: User) -> str:
        return await self.store.task_of(message_id, user.name)

    async def get(self, task_id: str, user: User) -> Task:
        record = await self.store.stored(task_id, user.name)
        if record.task.state != "working":
            return record.task
        if task_id in self._runner.running:
            return self._runner.with_usage(record.task)
        if await self.store.sql.is_alive(record.owner):
            return record.task
        await self._background.finish(self._adopt(record))
        return await self._stored_task(task_id, user)

    async def _adopt(self, orphan: Claim) -> None:
        claim = await self.store.adopt(orphan, idempotent=self._idempotent)
        if claim:
            self._runner.start(claim)

    async def _stored_task(self, task_id: str, user: User) -> Task:
        record = await self.store.stored(task_id, user.name)
        return record.task

    async def watch(self, task_id: str, user: User) -> AsyncGenerator[Update]:
        execution = self._runner.running.get(task_id)
        backlog = execution.backlog() if execution else []
        with self._watchers.subscribe(task_id, backlog) as watcher:  # First, for the task may move on while it is read.
            task = await self.get(task_id, user)
            yield task
            while not task.ended:
                for update in await self._next_updates(watcher, task_id, user):
                    if not isinstance(update, Task):
                        yield update
                    elif update.updated > task.updated:
                        task = update
                        yield task

    async def _next_updates(self, watcher: Watcher, task_id: str, user: User) -> list[Update]:
        if task_id in self._runner.running:
            return await watcher.read()
        with suppress(TimeoutError):  # What another process does to the task shows only in the store.
            async with asyncio.timeout(POLL_SECONDS):
                return await watcher.read()
        return [await self.get(task_id, user)]

    async def cancel(self, task_id: str, user: User) -> Task:
        task = await self._background.finish(self._cancel(task_id, user))
        return await once_stopped(self.store, task, user.name)

    async def _cancel(self, task_id: str, user: User) -> Task:
        task = await self.store.cancel(task_id, user.name)
        self._runner.finish(self._runner.with_usage(task), None)
        return task

    async def find(self, query: TaskQuery, user: User) -> tuple[list[Task], int]:
        for task_id in await self.store.orphans(user.name):  # Or they would be listed as working for ever.
            await self.get(task_id, user)
        return await self.store.find(query, user.name)
