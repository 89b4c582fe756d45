"""Tells the watchers in this process what happens to a run."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.backlog import Backlog
from moot_coordinator.journal.run_view import RunEvent
from moot_coordinator.journal.store import Stored

# A stored event, a passing one that is never journalled, or None for "read the store again".
News = Stored | RunEvent | None


class EventBus:
    def __init__(self) -> None:
        self._queues: dict[str, set[asyncio.Queue[News]]] = {}
        self._backlogs: defaultdict[str, defaultdict[str, Backlog]] = defaultdict(lambda: defaultdict(Backlog))
        self._last_ids: dict[str, int] = {}

    @property
    def watched(self) -> Collection[str]:
        return self._queues.keys()

    def last_id(self, run_id: str) -> int:
        """Of the events that the run's runner has stored."""
        return self._last_ids.get(run_id, 0)

    def publish(self, run_id: str, news: News) -> None:
        if isinstance(news, RunEvent):
            self._backlogs[run_id][news.path].add(news)
        elif news:
            self._note_stored(run_id, *news)
        for queue in self._queues.get(run_id, ()):
            queue.put_nowait(news)

    def _note_stored(self, run_id: str, event_id: int, event: ev.Event) -> None:
        self._last_ids[run_id] = event_id
        calls = self._backlogs.get(run_id)
        if calls and isinstance(event, ev.Paused | ev.Finished):
            calls.pop(event.path, None)
            if not calls:
                del self._backlogs[run_id]

    def forget(self, run_id: str) -> None:
        """The run's runner has ended."""
        self._backlogs.pop(run_id, None)
        self._last_ids.pop(run_id, None)

    @contextmanager
    def subscribe(self, run_id: str) -> Iterator[asyncio.Queue[News]]:
        """The queue starts with what the calls under way have said so far."""
        queue: asyncio.Queue[News] = asyncio.Queue()
        if run_id in self._backlogs:
            for backlog in self._backlogs[run_id].values():
                for event in backlog.events():
                    queue.put_nowait(event)
        self._queues.setdefault(run_id, set()).add(queue)
        try:
            yield queue
        finally:
            self._queues[run_id].discard(queue)
            if not self._queues[run_id]:
                del self._queues[run_id]
