"""Who asked, which agents were called, and who approved what: a run's journal, as lines that outlive it."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pydantic_core import to_json

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.decisions import APPROVAL_REUSED, REFUSED
from moot_core.text import shorten

# `prune` is for forgetting what was said, so an entry keeps only the start of it.
_QUOTED_CHARACTERS = 1000


class Entry(NamedTuple):
    """`number` is the event's place in its run, and `line` is JSON."""

    at: float
    run_id: str
    number: int
    line: str


def entries_of(run_id: str, events: Sequence[ev.Event]) -> Iterator[Entry]:
    """`user` is whoever acted, and for what the run itself did, its `requester`."""
    started = events[0]
    assert isinstance(started, ev.Started)
    questions = {event.id: event for event in events if isinstance(event, ev.Asked)}
    for number, event in enumerate(events):
        described = _describe(event, questions)
        if described is None:
            continue
        name, details = described
        user = event.user if isinstance(event, ev.Answered | ev.Cancel) else started.user
        line = {
            "time": _iso_time(event.at),
            "event": name,
            "user": user or None,
            "requester": started.user or None,
            "run_id": run_id,
            "thread": started.thread,
        }
        yield Entry(event.at, run_id, number, to_json(line | details).decode())


def lesson_entries(user: str, changes: Sequence[tuple[str, Sequence[str] | None]]) -> list[Entry]:
    """Each change is a text with the agents that it was taught for, or with None if it was forgotten."""
    at = _now()
    entries = []
    for number, (text, agents) in enumerate(changes):
        event = "forgot" if agents is None else "taught"
        entries.append(_entry_without_run(at, number, event, user, {"request": _quoted(text), "agents": agents}))
    return entries


def refusal_entry(user: str, to: str, request: str) -> Entry:
    """For a request that named what the user may not use, and so started no run."""
    return _entry_without_run(_now(), 0, "refused", user, {"to": to, "path": None, "request": _quoted(request)})


def _entry_without_run(at: float, number: int, event: str, user: str, details: dict[str, Any]) -> Entry:
    line = {
        "time": _iso_time(at),
        "event": event,
        "user": user or None,
        "requester": None,
        "run_id": None,
        "thread": None,
    }
    return Entry(at, "", number, to_json(line | details).decode())


def _now() -> float:
    return time.time_ns() // 1000 / 1e6


def _iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="microseconds")


def _describe(event: ev.Event, questions: dict[str, ev.Asked]) -> tuple[str, dict[str, Any]] | None:
    match event:
        case ev.Started():
            request = {"to": event.to, "request": _quoted(event.request.text), "retry_of": event.retry_of}
            return "asked", request | ({"evaluation": True} if event.evaluation else {})
        case ev.Calling():
            return "called", {"agent": event.agent, "path": event.path}
        case ev.Answered(is_settled_elsewhere=False):
            asked = questions[event.id]
            return _kind_of_answer(asked, event), {
                "agent": asked.agent,
                "path": asked.path,
                "question": _quoted(asked.text),
            }
        case ev.Decided() if APPROVAL_REUSED.is_made_by(event):
            approval = {"approved_by": event.value["user"] or None, "approved_in": event.value["run_id"]}
            return "approval_reused", {"path": event.path} | approval
        case ev.Decided() if REFUSED.is_made_by(event):
            return "refused", {"to": event.value, "path": event.path}
        case ev.Cancel():
            return "canceled", {}
        case ev.Ended():
            return "ended", {"status": event.status, "error": event.failure and event.failure.code}
        case _:
            return None


def _kind_of_answer(asked: ev.Asked, answered: ev.Answered) -> str:
    if asked.kind != "approval":
        return "answered"
    return "approved" if is_stored_yes(answered.text) else "rejected"


def _quoted(text: str) -> str:
    return shorten(text, _QUOTED_CHARACTERS)
