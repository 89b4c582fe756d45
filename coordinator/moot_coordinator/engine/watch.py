"""Following a run as it happens, whichever process owns it."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator
from contextlib import ExitStack, suppress

from moot_coordinator.access.permissions import event_for, visible_run
from moot_coordinator.engine.relay.receiver import Inbox, Relayed
from moot_coordinator.engine.relay.repeats import RepeatFilter
from moot_coordinator.engine.scheduler import Scheduler
from moot_coordinator.engine.services import Services
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.event_bus import News
from moot_coordinator.journal.run_view import RunEvent, announce
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import Stored
from moot_core.errors import StoreError
from moot_core.users import Caller

_OWNER_CHECK_SECONDS = 0.5
# The name of the feed that is this process's own bus.
_HERE = ""


class Watch:
    """`state` is the run as far as the events given so far."""

    def __init__(self, run_id: str, user: Caller, services: Services, scheduler: Scheduler) -> None:
        self.state: RunState
        self._run_id = run_id
        self._user = user
        self._services = services
        self._scheduler = scheduler
        self._seen: set[int] = set()
        self._read_to = 0
        self._followed = run_id in scheduler.runners
        self._inbox: Inbox | None = None
        self._filters: defaultdict[str, RepeatFilter] = defaultdict(RepeatFilter)

    async def events(self, *, past_questions: bool = False) -> AsyncGenerator[RunEvent | None]:
        """What has happened since the run last waited, then what happens until it next stops.

        None comes first, and again whenever the run's status changes.
        """
        with self._services.bus.subscribe(self._run_id) as queue, ExitStack() as stack:
            stack.callback(self._close_inbox)
            with self._services.reads.by(self._user):
                stored = await self._read()
            events = [event for _, event in stored]
            self._seen.update(event_id for event_id, _ in stored)
            self.state = visible_run(self._user, self._run_id, events)
            head = await self._take_up()
            yield None
            waited = max((index for index, event in enumerate(events) if isinstance(event, ev.Parked)), default=0)
            for event in events[waited:]:
                run_event = announce(self._run_id, event_for(self._user, self.state, event))
                if run_event:
                    yield run_event
            if head not in (None, self._run_id):
                yield RunEvent(type="queued", run_id=self._run_id, text=f"Queued in its thread, behind run {head}")
            while self.state.status == "working" or (past_questions and not self.state.ended):
                news = await self._next(queue)
                if isinstance(news, RunEvent):
                    for run_event in self._tell([(_HERE, news)]):
                        yield run_event
                    continue
                for event_id, event in await self._unseen(news):
                    for run_event in self._tell(await self._relayed_before(event_id)):
                        yield run_event
                    for told in self._apply(event_id, event):
                        yield told
                if self._inbox:
                    for run_event in self._tell(self._inbox.take_before(self._read_to + 1)):
                        yield run_event

    def _apply(self, event_id: int, event: ev.Event) -> Iterator[RunEvent | None]:
        self._seen.add(event_id)
        event = event_for(self._user, self.state, event)
        before = self.state.status
        self.state.apply(event)
        if isinstance(event, ev.Paused | ev.Finished):
            self._filters.pop(event.path, None)
        run_event = announce(self._run_id, event)
        if run_event:
            yield run_event
        if self.state.status != before:
            yield None

    def _tell(self, passing: list[Relayed]) -> Iterator[RunEvent]:
        """Progress and chunks, less those that the watcher has had, or that have come after their call's end."""
        for feed, event in passing:
            call = self.state.calls.get(event.path)
            if call and call.finished:
                continue
            new = self._filters[event.path].new_part(feed, event)
            if new:
                yield new

    async def _relayed_before(self, event_id: int) -> list[Relayed]:
        if self._inbox is None:
            return []
        return await self._inbox.wait_for_all_before(event_id)

    def _keep_inbox(self, queue: asyncio.Queue[News]) -> None:
        """There is one for as long as another process is making the run's calls."""
        if self._run_id in self._scheduler.runners or not self.state.is_working:
            self._close_inbox()
        elif self._inbox is None and self.state.unfinished:
            self._inbox = Inbox(self._run_id, lambda: queue.put_nowait(None))
            self._scheduler.receiver.add(self._inbox)

    def _close_inbox(self) -> None:
        if self._inbox:
            self._scheduler.receiver.remove(self._inbox)
            self._inbox = None

    async def _read(self) -> list[Stored]:
        stored = await self._services.store.events.read(self._run_id, self._read_to)
        if stored:
            self._read_to = stored[-1][0]
        runner = self._scheduler.runners.get(self._run_id)
        if runner and runner.unstored:
            stored.append((-1, runner.unstored))
        return stored

    async def _unseen(self, news: Stored | None) -> list[Stored]:
        # Only while this process has owned the run all along is what it publishes sure to be all there is.
        was_followed = self._followed
        self._followed = self._run_id in self._scheduler.runners
        stored = [news] if news and was_followed else await self._read()
        return [each for each in stored if each[0] not in self._seen]

    async def _next(self, queue: asyncio.Queue[News]) -> News:
        if self._run_id in self._scheduler.runners:
            self._close_inbox()
        while queue.empty():
            self._keep_inbox(queue)
            if self._run_id in self._scheduler.runners and not self.state.parked:
                return await queue.get()
            with suppress(TimeoutError):
                async with asyncio.timeout(_OWNER_CHECK_SECONDS):
                    return await queue.get()
            if self._scheduler.needs_watchers:
                await self._take_up()
        return queue.get_nowait()

    async def _take_up(self) -> str | None:
        """A run whose owner died is carried on by whoever waits for it, and so is the run that it is queued behind.

        Gives the run whose turn it is in the thread, if that had to be looked up.
        """
        started, head = self.state.started, None
        if self._run_id not in self._scheduler.runners:
            with suppress(StoreError):
                if not self.state.ended:
                    head = await self._services.store.threads.head(started.thread, started.owner)
                for run_id in {self._run_id, head or self._run_id}:
                    await self._scheduler.take_up(run_id)
        return head
