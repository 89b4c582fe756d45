"""Each run's events: appending them, and reading them back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.pieces import WantedFiles
from moot_coordinator.journal.store.bodies import REFERENCE, LostPieces, whole
from moot_coordinator.journal.store.query import ASKED_EARLIER, UNFINISHED
from moot_coordinator.journal.summary import RunSummary
from moot_core.long_json import LONG
from moot_core.storage.sql import Parameters, Sql

Stored = tuple[int, ev.Event]
Posted = ev.Answered | ev.Cancel

IS_POSTED = "type IN ('answered', 'cancel')"
_PAGE = 200


class Stopped(NamedTuple):
    """`next_run` is the run whose turn in the thread has now come."""

    event_id: int
    next_run: str | None


class Events(ABC):
    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        # Long replies that this process wrote and still holds, by their rows. A reader is spared a second copy.
        self._in_memory: WeakValueDictionary[str, ev.Event] = WeakValueDictionary()
        self._long_events = asyncio.Lock()

    @abstractmethod
    def append(
        self, run_id: str, events: Sequence[ev.Event], check: Callable[[], None], urgent: bool
    ) -> asyncio.Future[list[int]]:
        """Queued at once, so events are stored in the order of these calls. `check` may refuse them by raising."""

    @abstractmethod
    async def stop(
        self,
        run_id: str,
        event: ev.Parked | ev.Ended,
        heard: int,
        check: Callable[[], None],
        release: bool,
        summary: RunSummary | None = None,
    ) -> Stopped | None:
        """Parks or ends the run. It may `release` the run too, and store its `summary`.

        Does nothing, and gives None, if an answer or cancel has come beyond the `heard` that the owner knows of.
        """

    @abstractmethod
    async def post(self, run_id: str, decide: Callable[[list[ev.Event]], Posted | None]) -> None:
        """Appends what `decide` makes of the run's events, with no answer, cancel or end in between. It becomes due."""

    async def read(self, run_id: str, after: int = 0) -> list[Stored]:
        query = "SELECT id, body FROM events WHERE run = :run AND id > :after ORDER BY id"
        rows = await self._sql.read(query, {"run": run_id, "after": after})
        events = await self._load(run_id, [body for _, body in rows])
        return [(event_id, event) for (event_id, _), event in zip(rows, events, strict=False)]

    async def read_many(self, run_ids: Sequence[str], *, files: WantedFiles = True) -> dict[str, list[ev.Event]]:
        """In the order given, without those that have been pruned.

        A large file that is not among the `files` may have in place of its bytes a short key that stands for them.
        """
        rows: dict[str, list[str]] = {run_id: [] for run_id in run_ids}
        for start in range(0, len(run_ids), _PAGE):
            parameters = Parameters()
            page = parameters.add(*run_ids[start : start + _PAGE])
            query = f"SELECT run, body FROM events WHERE run IN ({page}) ORDER BY run, id"
            for run_id, body in await self._sql.read(query, parameters.values):
                rows[run_id].append(body)
        journals = {run_id: await self._load(run_id, rows.pop(run_id), files=files) for run_id in list(rows)}
        return {run_id: events for run_id, events in journals.items() if events}

    async def journals(self, since: float = 0.0) -> AsyncIterator[tuple[str, list[ev.Event]]]:
        """Of the runs that had not ended by then, oldest first."""
        query = f"SELECT seq, id FROM runs WHERE seq > :last AND (updated >= :since OR {UNFINISHED}) ORDER BY seq"
        last = 0
        while True:
            rows = await self._sql.read(f"{query} LIMIT 20", {"last": last, "since": since})
            if not rows:
                return
            journals = await self.read_many([run_id for _, run_id in rows])
            for journal in journals.items():
                yield journal
            last = rows[-1][0]

    async def inbox(self, run_id: str, heard: int) -> list[ev.Event]:
        """The answers and cancels after the first `heard`."""
        query = f"SELECT body FROM events WHERE run = :run AND {IS_POSTED} ORDER BY id"
        rows = await self._sql.read(query, {"run": run_id})
        return await self._load(run_id, [body for (body,) in rows[heard:]])

    def _hold(self, row: str, event: ev.Event) -> None:
        if row.startswith(REFERENCE):
            self._in_memory[row] = event

    def _held_among(self, rows: Sequence[str]) -> dict[str, ev.Event]:
        found = {row: self._in_memory.get(row) for row in rows if row.startswith(REFERENCE)}
        return {row: event for row, event in found.items() if event}

    async def _load(self, run_id: str, rows: Sequence[str], *, files: WantedFiles = True) -> list[ev.Event]:
        """Nothing, if the run has been pruned since its rows were read."""
        held = self._held_among(rows)
        try:
            bodies = await whole(self._sql, run_id, [row for row in rows if row not in held], files=files)
        except LostPieces:
            if await self._sql.read("SELECT 1 FROM runs WHERE id = :run", {"run": run_id}):
                raise
            return []
        events = []
        for row in rows:
            if row in held:
                events.append(held[row])
                continue
            body = next(bodies)
            if len(body) >= LONG:
                await self._turn_for_long_event()
            events.append(ev.load(body))
        return events

    async def _turn_for_long_event(self) -> None:
        """However many readers there are, other tasks move between any two."""
        async with self._long_events:
            await asyncio.sleep(0)


class QuestionOpened(NamedTuple):
    """Among the `approvers`, "" is the requester."""

    id: str
    approvers: Sequence[str]


class QuestionClosed(NamedTuple):
    id: str


def question_change(event: ev.Event) -> QuestionOpened | QuestionClosed | None:
    """What the event does to the table `questions`."""
    if isinstance(event, ev.Started) and event.approvers:
        return QuestionOpened(ASKED_EARLIER, event.approvers)
    if isinstance(event, ev.Asked):
        return QuestionOpened(event.id, sorted(set(event.by)) or [""])
    if isinstance(event, ev.Answered | ev.Withdrawn):
        return QuestionClosed(event.id)
    return None


def status_after(event: ev.Parked | ev.Ended) -> str:
    if isinstance(event, ev.Ended):
        return event.status
    return "input_required"


def leaves_state(event: ev.Event | None) -> int:
    """For the column `left_state`: whether this ends a run with something for the thread's next."""
    return int(isinstance(event, ev.Ended) and event.thread is not None)
