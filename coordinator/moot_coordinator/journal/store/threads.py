"""What a run needs to know of the others in its thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.store.bodies import LostPieces, whole
from moot_coordinator.journal.store.query import UNFINISHED
from moot_core import File
from moot_core.storage.sql import Sql

_HISTORY_TURNS = 50
_ATTACHING_RUNS = 20
_THREAD_STATE = TypeAdapter(ev.ThreadState)

_IN_THREAD = 'thread = :thread AND "user" = :user'
_HEAD = f"SELECT id FROM runs WHERE {_IN_THREAD} AND {UNFINISHED} ORDER BY seq LIMIT 1"
_IS_EARLIER = "seq < (SELECT seq FROM runs WHERE id = :run)"
_EARLIER = f"FROM runs WHERE {_IN_THREAD} AND {_IS_EARLIER}"
_STARTED = "(SELECT body FROM events WHERE run = runs.id AND type = 'started')"
_ENDED = "(SELECT body FROM events WHERE run = runs.id AND type = 'ended')"
# A run that was refused, or canceled in the queue, leaves no state.
_LAST_STATE = f"SELECT {_ENDED} {_EARLIER} AND left_state = 1 ORDER BY seq DESC LIMIT 1"
_TURNS = f"SELECT {_STARTED}, {_ENDED} {_EARLIER} AND status = 'completed' ORDER BY seq DESC LIMIT {_HISTORY_TURNS}"
_ATTACHING = f"""SELECT id {_EARLIER} AND left_state = 1 AND {_STARTED} LIKE :pattern
    ORDER BY seq DESC LIMIT {_ATTACHING_RUNS}"""
# The id of a run that was pruned may since have gone to another. `|| ''` keeps the planner off the thread's index.
_ATTACHED = f"""SELECT {_STARTED}, {_ENDED} FROM runs WHERE id {{}} AND thread || '' = :thread AND "user" || '' = :user
    AND {_IS_EARLIER} AND left_state = 1 ORDER BY seq"""
_RETRIES = f"""SELECT runs.id, body FROM runs JOIN events ON run = runs.id
    WHERE {_IN_THREAD} AND type = 'started' AND body LIKE :pattern ORDER BY seq"""


@dataclass(frozen=True)
class Turn:
    """A completed run of the thread. `roles` is None if the run did not record them."""

    request: str
    answer: str
    roles: dict[str, ev.Role] | None

    def as_pair(self) -> dict[str, str]:
        return {"request": self.request, "answer": self.answer}


@dataclass(frozen=True)
class Attachment:
    """A file that came with an earlier request, whatever became of its run. `roles` are as that run's."""

    file: File
    roles: dict[str, ev.Role]


@dataclass(frozen=True)
class Before:
    """The thread's latest turns and attachments, oldest first, and what its last run left behind."""

    turns: list[Turn]
    attachments: list[Attachment]
    state: ev.ThreadState


class Threads:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def head(self, thread: str, user: str) -> str | None:
        """The run whose turn it is."""
        rows = await self._sql.read(_HEAD, {"thread": thread, "user": user})
        return rows[0][0] if rows else None

    async def thread_before(self, run_id: str, started: ev.Started) -> Before:
        try:
            return await self._thread_before(run_id, started)
        except LostPieces:  # A prune that chose its runs before this one came may have just deleted them.
            return await self._thread_before(run_id, started)

    async def _thread_before(self, run_id: str, started: ev.Started) -> Before:
        values = {"thread": started.thread, "user": started.owner, "run": run_id}
        last = await self._sql.read(_LAST_STATE, values)
        if not last:
            return Before([], [], ev.ThreadState())
        (ended,) = await whole(self._sql, run_id, last[0], files=False)
        state = _THREAD_STATE.validate_python(from_json(ended)["thread"])
        if state.attaching is None:  # An older Moot ended that run.
            found = await self._sql.read(_ATTACHING, values | {"pattern": '%"files":[{%'})
            state = replace(state, attaching=tuple(each for (each,) in reversed(found)))
        turns = await self._turns(run_id, values)
        return Before(turns, await self._attachments(run_id, values, state.attaching), state)

    async def _turns(self, run_id: str, values: dict[str, str]) -> list[Turn]:
        rows = await self._sql.read(_TURNS, values)
        bodies = await whole(self._sql, run_id, [body for row in reversed(rows) for body in row], files=False)
        return [_turn(next(bodies), next(bodies)) for _ in rows]

    async def _attachments(
        self, run_id: str, values: dict[str, str], attaching: Sequence[str] | None
    ) -> list[Attachment]:
        if not attaching:
            return []
        rows = await self._sql.read(_ATTACHED.format(self._sql.among), values | {"among": to_json(attaching).decode()})
        starts = await whole(self._sql, run_id, [started for started, _ in rows])
        ends = await whole(self._sql, run_id, [ended for _, ended in rows], files=False)
        return [each for bodies in zip(starts, ends, strict=True) for each in _attachments(*bodies)]

    async def line_of(self, run_id: str, started: ev.Started) -> list[str]:
        """The first run that this one retries, or else this one, and every retry that comes from that, oldest first."""
        values = {"thread": started.thread, "user": started.owner, "pattern": '%"retry_of":"%'}
        rows = await self._sql.read(_RETRIES, values)
        retry_of = {retry: from_json(body)["retry_of"] for retry, body in rows}
        first = run_id
        while retry_of.get(first):
            first = retry_of[first]
        line = [first]
        for retry, earlier in retry_of.items():
            if earlier in line:
                line.append(retry)
        return line


def attaching_after(run_id: str, started: ev.Started, before: ev.ThreadState) -> tuple[str, ...]:
    """Each run hands this list on, so that none has to search its thread for files."""
    attaching = before.attaching or ()
    if not started.request.files:
        return attaching
    return (*attaching, run_id)[-_ATTACHING_RUNS:]


def _attachments(started: str, ended: str) -> list[Attachment]:
    roles = from_json(ended).get("roles")
    if roles is None:
        return []
    return [Attachment(File(**file), roles) for file in from_json(started)["request"]["files"]]


def _turn(started: str, ended: str) -> Turn:
    ending = from_json(ended)
    return Turn(from_json(started)["request"]["text"], ending["reply"]["text"], ending.get("roles"))
