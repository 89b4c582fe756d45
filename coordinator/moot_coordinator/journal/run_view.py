"""The run object that every server and command returns, and the events of a run as its watchers see them."""

import time
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.closings import Closing, Verdict, closings
from moot_coordinator.journal.decisions import STATE_ENTERED
from moot_coordinator.journal.patches import patches_of
from moot_coordinator.journal.shared_state import shared_of
from moot_coordinator.journal.state import CallState, RunState, Status
from moot_core import ErrorCode, File, Reply


class _View(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunError(_View):
    code: ErrorCode
    message: str


class RunStep(_View):
    """One call to an agent. `reused` says that the cache or an earlier run gave the reply."""

    path: str
    agent: str
    status: Status
    text: str
    error: RunError | None
    ms: int
    reused: bool = False
    artifacts: list[dict[str, str]] = []
    tokens: int = Field(0, exclude_if=lambda tokens: not tokens)
    cost: float = Field(0, exclude_if=lambda cost: not cost)


class OpenQuestion(_View):
    """`by` names the users and groups who may answer, where that is not for the requester.

    With `choices`, any other answer is asked again. `about` names the item of a `map`. A `warning` says why nobody
    can answer.
    """

    id: str
    kind: Literal["question", "approval"]
    agent: str | None
    text: str
    by: list[str] = Field([], exclude_if=lambda names: not names)
    choices: list[str] = Field([], exclude_if=lambda choices: not choices)
    about: str = Field("", exclude_if=lambda about: not about)
    warning: str = Field("", exclude_if=lambda warning: not warning)


class RunAnswer(_View):
    """Who answered a question, and when."""

    id: str
    question: str
    about: str = Field("", exclude_if=lambda about: not about)
    verdict: Verdict
    text: str
    user: str | None
    at: datetime


def who_asks(agent: str | None, about: str) -> str:
    """How a question is introduced to a reader who gets only text."""
    words = f"{agent or 'The flow'} asks"
    return f"{words} about {about}" if about else words


def with_choices(text: str, choices: Sequence[str]) -> str:
    """A question for a reader who gets only text."""
    if not choices:
        return text
    return f"{text.rstrip()}\nChoices: {' | '.join(choices)}"


class Routing(_View):
    path: str
    strategy: str
    agents: list[str]
    confidence: float
    reason: str


class RunPatch(_View):
    """What a step has changed in its worktree. `file` is the patch's position among the run's files.

    `name` is the step's `as`, or the agent that it calls.
    """

    step: str
    name: str | None
    summary: str
    file: int


class RunUsage(_View):
    calls: int
    tokens: int
    cost: float


class Run(_View):
    """A request and all that has come of it. `gaps` say why the answer is `partial`.

    `shared` is the thread's state. It is empty for an approver, since it holds more than the run that they may read.
    """

    run_id: str
    thread: str
    status: Status
    partial: bool
    answer: str
    data: Any
    files: list[File]
    error: RunError | None
    gaps: list[str]
    steps: list[RunStep]
    questions: list[OpenQuestion]
    routing: list[Routing]
    states: list[str]
    usage: RunUsage
    request: str
    user: str | None
    started: datetime
    ended: datetime | None
    memory: dict[str, str]
    shared: dict[str, Any] = {}
    retry_of: str | None
    patches: list[RunPatch] = Field([], exclude_if=lambda patches: not patches)
    answers: list[RunAnswer] = Field([], exclude_if=lambda answers: not answers)


class RunEvent(_View):
    """Something that happened in a run. The last is `waiting` or `ended`, and has the `run`.

    A `chunk` is the next piece of an agent's reply; it is `final` when that reply is going to be the run's answer.
    """

    type: Literal[
        "started",
        "queued",
        "routed",
        "state",
        "calling",
        "progress",
        "chunk",
        "replied",
        "failed",
        "question",
        "waiting",
        "ended",
    ]
    run_id: str
    path: str = ""
    agent: str | None = None
    text: str = ""
    final: bool = False
    run: Run | None = None

    def __str__(self) -> str:
        """A line of progress."""
        summary = " ".join(self.text[:300].split())
        match self.type:
            case "routed" | "queued":
                return summary
            case "state":
                return f"State: {summary}"
            case "calling" | "chunk":
                return f"{self.agent} is working"
            case "progress":
                return f"{self.agent}: {summary}"
            case "replied":
                return f"{self.agent} replied"
            case "failed":
                return f"Failed: {summary}"
            case "question":
                return f"{self.agent or 'The flow'} asks: {summary}"
            case _:
                return f"Run {self.run_id} {self.run.status if self.run else 'started'}"


def view(run: RunState, *, with_shared: bool = False) -> Run:
    started, ended = run.started, run.ended
    reply = (ended and ended.reply) or Reply()
    gaps = list(ended.gaps) if ended else []
    stopped = ended or run.parked
    spent = run.spent_under[""]
    waiting = {question.path for question in run.open.values()}
    files = files_of(run)
    return Run(
        run_id=run.run_id,
        thread=started.thread,
        status=run.status,
        partial=bool(gaps),
        answer=reply.text,
        data=reply.data,
        files=files,
        error=_error(ended),
        gaps=gaps,
        steps=[_step(call, _status(call, run, waiting)) for call in run.calls.values()],
        questions=[_question(asked) for asked in run.open.values()],
        routing=[Routing(path=path, **vars(routed.decision)) for path, routed in run.routes.items()],
        states=list(run.all_decided(STATE_ENTERED).values()),
        usage=RunUsage(calls=spent.calls, tokens=spent.tokens, cost=round(spent.cost, 10)),
        request=started.request.text,
        user=started.user or None,
        started=datetime.fromtimestamp(started.at, UTC),
        ended=datetime.fromtimestamp(ended.at, UTC) if ended else None,
        memory=stopped.memory if stopped else run.known_memory,
        shared=shared_of(run) if with_shared else {},
        retry_of=started.retry_of,
        patches=_patches(run, files),
        answers=[_answer(asked, closing) for asked, closing in closings(run) if closing.answer is not None],
    )


def files_of(run: RunState) -> list[File]:
    """A file that an earlier step made reaches the caller even when the last reply is only text."""
    stops = (run.ended, *(call.finished for call in run.calls.values()))
    files = [file for stop in stops if stop and stop.reply for file in stop.reply.files]
    files += filter(None, (patch.file for patch in patches_of(run)))
    return list(dict.fromkeys(files))


def _patches(run: RunState, files: list[File]) -> list[RunPatch]:
    return [
        RunPatch(step=patch.step, name=patch.label, summary=patch.totals, file=files.index(patch.file))
        for patch in patches_of(run)
        if patch.file
    ]


def _question(asked: ev.Asked) -> OpenQuestion:
    return OpenQuestion(
        id=asked.id,
        kind=asked.kind,
        agent=asked.agent,
        text=asked.text,
        by=list(asked.by),
        choices=list(asked.choices),
        about=asked.about,
    )


def _answer(asked: ev.Asked, closing: Closing) -> RunAnswer:
    return RunAnswer(
        id=asked.id,
        question=asked.text,
        about=asked.about,
        verdict=closing.verdict,
        text=closing.answer or "",
        user=closing.user or None,
        at=datetime.fromtimestamp(closing.at, UTC),
    )


def _error(stop: ev.Ended | ev.Finished | None) -> RunError | None:
    if stop is None or stop.failure is None:
        return None
    return RunError(code=stop.failure.code, message=stop.failure.message)


def _status(call: CallState, run: RunState, waiting: Collection[str]) -> Status:
    if call.reply:
        return "completed"
    if call.finished and call.finished.failure:
        return "failed"
    if call.finished or run.ended:
        return "canceled"
    return "input_required" if call.path in waiting else "working"


def _step(call: CallState, status: Status) -> RunStep:
    reply = call.reply or Reply()
    seconds = sum(end - began for began, end in call.working_spans())
    if status == "working" and call.exchanges and not call.is_paused:
        seconds += time.time() - call.exchanges[-1].began
    pauses = (exchange.paused for exchange in call.exchanges if exchange.paused)
    spent = sum((pause.question.usage for pause in pauses), call.used)
    return RunStep(
        path=call.path,
        agent=call.agent,
        status=status,
        text=reply.text,
        error=_error(call.finished),
        ms=round(1000 * seconds),
        reused=bool(call.reply and call.finished and call.finished.instead),
        artifacts=list(reply.artifacts),
        tokens=spent.tokens,
        cost=round(spent.cost, 10),
    )


def announce(run_id: str, event: ev.Event) -> RunEvent | None:
    """None for the journal's own bookkeeping."""
    match event:
        case ev.Started():
            return RunEvent(type="started", run_id=run_id, text=event.request.text)
        case ev.Routed(decision=decision):
            text = f"Chose {', '.join(decision.agents) or 'nobody'}. {decision.reason}"
            return RunEvent(type="routed", run_id=run_id, path=event.path, text=text)
        case ev.Decided() if STATE_ENTERED.is_made_by(event):
            return RunEvent(type="state", run_id=run_id, path=event.path, text=event.value)
        case ev.Calling():
            return RunEvent(type="calling", run_id=run_id, path=event.path, agent=event.agent, text=event.text)
        case ev.Finished(reply=reply) if reply:
            return RunEvent(type="replied", run_id=run_id, path=event.path, agent=event.agent, text=reply.text)
        case ev.Finished(failure=failure) if failure:
            return RunEvent(type="failed", run_id=run_id, path=event.path, agent=event.agent, text=failure.message)
        case ev.Asked():
            return RunEvent(type="question", run_id=run_id, path=event.path, agent=event.agent, text=event.text)
        case _:
            return None
