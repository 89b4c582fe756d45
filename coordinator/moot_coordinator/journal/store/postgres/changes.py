"""The changes that the function `commit` in format_1.sql takes, and what it gives for each. The keys are its own."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, NotRequired, TypedDict

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.store.events import QuestionClosed, QuestionOpened, question_change
from moot_coordinator.journal.store.runs import Gate


class EventRow(TypedDict):
    """With `approvers` it opens its `question`, and without them it closes it. It gives back its `ticket`."""

    type: str
    body: str
    question: NotRequired[str]
    approvers: NotRequired[Sequence[str]]
    ticket: NotRequired[str]


class Staged(TypedDict):
    """Pieces that have been sent ahead of the change."""

    name: str
    count: int


class AddRun(TypedDict):
    """With `errands`, the run needs an owner whatever its status. `said` is the text that a search looks in."""

    do: Literal["add"]
    run: str
    events: list[EventRow]
    pieces: NotRequired[dict[str, str]]
    user: str
    thread: str
    status: str
    at: float
    heard: int
    errands: bool
    left_state: int
    said: str
    own: NotRequired[bool]
    keep: NotRequired[Literal[True]]
    gates: NotRequired[Sequence[Gate]]


class Append(TypedDict):
    do: Literal["append"]
    run: str
    events: list[EventRow]
    pieces: NotRequired[dict[str, str]]
    staged: NotRequired[Staged]


class Stop(TypedDict):
    do: Literal["stop"]
    run: str
    events: list[EventRow]
    pieces: NotRequired[dict[str, str]]
    staged: NotRequired[Staged]
    status: str
    at: float
    left_state: int
    heard: int
    release: bool
    label: NotRequired[str]
    summary: NotRequired[str]


class Post(TypedDict):
    do: Literal["post"]
    run: str
    events: list[EventRow]
    pieces: NotRequired[dict[str, str]]
    at: float
    seen: int


class ChangeOwner(TypedDict):
    """`at` is when a run that is released is next due."""

    do: Literal["claim", "release", "requeue"]
    run: str
    at: NotRequired[float | None]


class Count(TypedDict):
    do: Literal["count"]
    key: str
    locks: list[str]
    expires: float | None
    calls: int
    tokens: int
    cost: float


class Wait(TypedDict):
    """For a ticket. For its first `patience` seconds it gets none while its user holds `share` of them."""

    do: Literal["wait"]
    run: str
    path: str
    agent: str
    share: int
    patience: float


Change = AddRun | Append | Stop | Post | ChangeOwner | Count | Wait
# Sends ahead what is too long for one statement, and then gives the change.
Unready = Callable[[], Awaitable[Change]]


class Result(TypedDict, total=False):
    """`last` is the id of the run's last event, and `due` a run that the change has put in the queue."""

    last: int
    due: str | None
    fenced: bool
    added: bool
    kept: bool
    released: bool
    gate: int
    limit: Literal["runs", "runs_per_minute"]
    busy: str
    total: tuple[int, int, float]


def event_row(event: ev.Event) -> EventRow:
    """Its body is for `PostgresPieces` to fill in."""
    row = EventRow(type=event.type, body="")
    match question_change(event):
        case QuestionOpened(question_id, approvers):
            row["question"] = question_id
            row["approvers"] = approvers
        case QuestionClosed(question_id):
            row["question"] = question_id
    if isinstance(event, ev.Paused | ev.Finished):
        row["ticket"] = event.path
    return row
