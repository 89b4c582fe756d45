"""What a case must say in order to do again what a past run did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from moot_agents.workspace.masking import MASK, mask
from moot_agents.workspace.secret_names import is_secret
from moot_coordinator.access.permissions import visible_run
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery, RunStore
from moot_coordinator.team_client import Request
from moot_core.errors import Refusal
from moot_core.text import shorten
from moot_core.users import OPERATOR

MOST_TURNS = 200
# An inner team passes a sign-in on as a plain question, so the words count too.
_ASKS_FOR_SECRET = re.compile(
    r"(?i)\b(authori[sz]e|authenticat\w+|(sign|log)[ -]?in|pass(word|code|phrase)|token|secret|credentials?|pin|otp|2fa"
    r"|(api|access|private)[ _-]?key|(one-time|verification|security|authori[sz]ation) code)\b"
)


@dataclass
class PastTurn:
    """`notes` tell the user where the case falls short of the run."""

    run_id: str
    request: Request
    answers: list[str] = field(default_factory=list)
    expect: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_whole: bool = False


@dataclass(frozen=True)
class _Question:
    asked: ev.Asked
    answer: ev.Answered | None


async def turns_up_to(store: RunStore, run_id: str) -> list[PastTurn]:
    """The run's thread as far as the run, with a line of retries as one turn. Raises Refusal."""
    last = visible_run(OPERATOR, run_id, [event for _, event in await store.events.read(run_id)])
    if last.is_working:
        raise Refusal(f"Run {run_id} is still working. Add it once it has ended.", "wrong_state")
    earlier = await store.runs.find(RunQuery(MOST_TURNS, thread=last.started.thread, older_than=run_id))
    if len(earlier) == MOST_TURNS:
        raise Refusal(f"The thread of {run_id} has over {MOST_TURNS} runs, too many for a case. Ask in a new thread.")
    journals = await store.events.read_many(earlier[::-1])
    runs = [RunState(each, journals[each]) for each in reversed(earlier) if each in journals]
    # One that was refused, or canceled in the queue, was no turn.
    runs = [run for run in runs if run.started.owner == last.started.owner and run.ended and run.ended.thread]
    lines: dict[str, list[RunState]] = {}
    for run in [*runs, last]:
        lines[run.run_id] = [*lines.pop(run.started.retry_of or "", []), run]
    return [_turn_of(line) for line in lines.values()]


def _turn_of(line: Sequence[RunState]) -> PastTurn:
    run = line[-1]
    request = Request.of_run(run.started)
    to = None if request.to == "main" else request.to
    hidden = Request(
        mask(request.text), to, None, _masked(request.data), tuple(request.files), shared=_masked(request.shared)
    )
    turn = PastTurn(run.run_id, hidden, is_whole=run.is_whole)
    if (hidden.text, hidden.data, hidden.shared) != (request.text, request.data, request.shared):
        turn.notes.append(f"The request held what looks like a secret, which is written as {MASK}.")
    questions = _in_order(_questions_of(line), run)
    stop = next((question for question in questions if _stops_a_case(question, run)), None)
    for question in questions[: questions.index(stop) if stop else None]:
        _note_answer(turn, question)
    if stop:
        turn.is_whole = False
        turn.expect = {"agents": _agents(run, stop.answer.at if stop.answer else None), "status": "input_required"}
        turn.notes.append(f"The case expects the run to wait at {_quoted(stop.asked)}, and goes no further.")
    elif run.status == "canceled" or not (run.ended and run.ended.thread):
        turn.expect = {"status": "completed"}
        turn.notes.append(f"Run {run.run_id} was stopped early, so the case expects only that it completes.")
    else:
        turn.expect = {"agents": _agents(run, None), "status": run.status}
    return turn


def _masked(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _masked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, key) for item in value]
    if not isinstance(value, str):
        return value
    return MASK if is_secret(key, value) else mask(value)


def _questions_of(line: Sequence[RunState]) -> list[list[_Question]]:
    """Those of each step. A retry reuses answers and replies, so a step's questions may be in an earlier run."""
    by_path: dict[str, list[_Question]] = {}
    for run in line:
        asked_here: dict[str, list[_Question]] = {}
        for asked in run.asked.values():
            asked_here.setdefault(asked.path, []).append(_Question(asked, run.answers.get(asked.id)))
        redone = {path for path, call in run.calls.items() if call.calling}
        by_path = {path: each for path, each in by_path.items() if each[-1].answer and path not in redone}
        by_path |= asked_here
    return list(by_path.values())


def _in_order(steps: list[list[_Question]], run: RunState) -> list[_Question]:
    """As a case meets them. Of those open at once, the flow's come first, then agents' in the order of calls."""
    calls = {path: position for position, path in enumerate(run.calls)}
    left = sorted(steps, key=lambda step: step[0].asked.at)
    ordered: list[_Question] = []
    while left:
        first_answer = min((step[0].answer.at for step in left if step[0].answer), default=float("inf"))
        open_at_once = [step for step in left if step[0].asked.at <= first_answer] or left
        step = min(open_at_once, key=lambda step: (step[0].answer is None, calls.get(step[0].asked.path, -1)))
        left.remove(step)
        ordered += step
    return ordered


def _stops_a_case(question: _Question, run: RunState) -> bool:
    """A case never rejects, and never approves for the people named in `by`."""
    if question.answer is None:
        return run.status in ("input_required", "canceled")
    if question.asked.kind != "approval":
        return False
    return bool(question.asked.by) or not is_stored_yes(question.answer.text)


def _note_answer(turn: PastTurn, question: _Question) -> None:
    asked, answer = question.asked, question.answer
    if answer is None or answer.is_settled_elsewhere:
        return
    if asked.kind == "approval":
        turn.notes.append(
            f"The run was approved at {_quoted(asked)}. The case fails there until you put part of that text "
            "in its `approve`, and the agents then really act."
        )
    elif _may_be_secret(asked, answer.text):
        turn.answers.append(MASK)
        turn.notes.append(f"The answer to {_quoted(asked)} may be a secret, so it is written as {MASK}.")
    else:
        turn.answers.append(answer.text)


def _may_be_secret(asked: ev.Asked, answer: str) -> bool:
    if answer in asked.choices:
        return False
    return asked.may_settle_itself or bool(_ASKS_FOR_SECRET.search(asked.text)) or mask(answer) != answer


def _agents(run: RunState, before: float | None) -> list[str]:
    return sorted({call.agent for call in run.calls.values() if before is None or call.began <= before})


def _quoted(asked: ev.Asked) -> str:
    return '"' + shorten(" ".join(asked.text.split()), 80) + '"'
