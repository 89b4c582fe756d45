"""Which of a run's open questions an answer is for."""

from moot_coordinator.access.permissions import check_may_answer
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.closings import Closing, closing_of, closings
from moot_coordinator.journal.run_view import with_choices
from moot_coordinator.journal.state import RunState
from moot_core.errors import Refusal
from moot_core.users import Caller


def open_question(run: RunState, question_id: str | None, caller: Caller) -> ev.Asked:
    """Raises Refusal if the question is not clear, or is not the caller's to answer."""
    asked = _find_question(run, question_id)
    check_may_answer(caller, run, asked)
    return asked


def _find_question(run: RunState, question_id: str | None) -> ev.Asked:
    closing = _closing_meant(run, question_id)
    if closing:
        raise Refusal(too_late(closing), "wrong_state")
    if run.ended or run.canceling:
        status = run.ended.status if run.ended else "canceled"
        raise Refusal(f"Run {run.run_id} is {status}, and asks nothing.", "wrong_state")
    if question_id in run.open:
        return run.open[question_id]
    if not run.open:
        raise Refusal(f"Run {run.run_id} has no open question. Wait for it to go on.", "wrong_state")
    if question_id:
        cause = f"No open question has the id {question_id[:80]!r}."
    elif len(run.open) > 1:
        cause = "Several questions are open."
    else:
        return next(iter(run.open.values()))
    raise Refusal(f"{cause} Say which one this answers, by its id:\n{list_questions(run)}")


def _closing_meant(run: RunState, question_id: str | None) -> Closing | None:
    """With no id and nothing to answer, that is the last question to have closed."""
    if question_id:
        asked = run.asked.get(question_id)
        return closing_of(run, asked) if asked else None
    if not run.asked or (run.open and not run.canceling):
        return None
    _, closing = closings(run)[-1]
    return closing


def too_late(closing: Closing) -> str:
    cause = f"This {closing}" if closing.verdict == "timed out" else f"This was already {closing}"
    return f"{cause}. Your answer was not used."


def list_questions(run: RunState) -> str:
    lines = []
    for asked in run.open.values():
        source = ", ".join(filter(None, (asked.agent or asked.kind, asked.about)))
        lines.append(f"- {asked.id} ({source}): {with_choices(asked.text, asked.choices)}")
    return "\n".join(lines)
