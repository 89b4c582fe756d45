"""What a list says of a run. It is small, and is stored, so that a list need not read journals and their files."""

from dataclasses import dataclass, fields
from itertools import islice
from typing import Literal, TypedDict

from pydantic_core import from_json, to_json

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.state import RunState, Status

Label = Literal["queued", "working", "input_required", "canceling", "completed", "partial", "failed", "canceled"]

_CHARACTERS = 300
_QUESTIONS = 3


class QuestionSummary(TypedDict):
    id: str
    kind: Literal["question", "approval"]
    agent: str | None
    text: str
    by: list[str]
    choices: list[str]
    about: str


class ErrorSummary(TypedDict):
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    """Texts are cut short, and `questions` are the first few that are open. This is a stored format."""

    run_id: str
    thread: str
    user: str
    to: str
    request: str
    status: Status
    label: Label
    started: float
    updated: float
    ended: float | None
    agents: list[str]
    tokens: int
    cost: float
    retry_of: str | None
    questions: list[QuestionSummary]
    error: ErrorSummary | None

    def dump(self) -> str:
        return to_json(vars(self)).decode()

    @classmethod
    def load(cls, body: str) -> "RunSummary":
        """A newer coordinator of the cluster may have stored more."""
        stored = from_json(body)
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})


def summary_of(run: RunState, *, is_queued: bool = False, stop: ev.Parked | ev.Ended | None = None) -> RunSummary:
    """With a `stop`, it is of the run as that event is about to leave it."""
    started, spent = run.started, run.spent_under[""]
    ended = stop if isinstance(stop, ev.Ended) else run.ended
    status: Status = "input_required" if stop else run.status
    failure = ended.failure if ended else None
    return RunSummary(
        run_id=run.run_id,
        thread=started.thread,
        user=started.user,
        to=started.to,
        request=started.request.text[:_CHARACTERS],
        status=ended.status if ended else status,
        label=_label(run, ended, is_queued=is_queued),
        started=started.at,
        updated=stop.at if stop else run.updated,
        ended=ended.at if ended else None,
        agents=list(dict.fromkeys(call.agent for call in run.calls.values())),
        tokens=spent.tokens,
        cost=spent.cost,
        retry_of=started.retry_of,
        questions=[] if ended else [_question(asked) for asked in islice(run.open.values(), _QUESTIONS)],
        error={"code": failure.code, "message": failure.message[:_CHARACTERS]} if failure else None,
    )


def _label(run: RunState, ended: ev.Ended | None, *, is_queued: bool) -> Label:
    if ended:
        return "partial" if ended.status == "completed" and ended.gaps else ended.status
    if run.canceling:
        return "canceling"
    if run.open:
        return "input_required"
    return "queued" if is_queued else "working"


def _question(asked: ev.Asked) -> QuestionSummary:
    return QuestionSummary(
        id=asked.id,
        kind=asked.kind,
        agent=asked.agent,
        text=asked.text[:_CHARACTERS],
        by=list(asked.by),
        choices=[choice[:_CHARACTERS] for choice in asked.choices],
        about=asked.about,
    )
