"""A run's open questions: who may answer them, which one an answer is for, and what they keep from starting."""

from collections.abc import Sequence

from moot_coordinator.runs import events as ev
from moot_coordinator.runs.log import RunLog
from moot_protocol import Failure
from moot_protocol.tasks import Refusal
from moot_protocol.users import names_of


def may_answer(user: str | None, requester: str, by: Sequence[str]) -> bool:
    """None is whoever holds the store itself, who is nobody in particular."""
    if not by:
        return user in (None, requester)
    return user is not None and user != requester and not names_of(user).isdisjoint(by)


def open_question(log: RunLog, question_id: str | None, user: str | None) -> ev.Asked:
    """The question that the user's answer is for. Raises Refusal if that is not clear, or it is not theirs."""
    asked = _meant(log, question_id)
    if may_answer(user, log.started.user, asked.by):
        return asked
    if not asked.by:
        raise Refusal(f"Only {log.started.user or 'whoever made the request'} can answer that question.", "forbidden")
    raise Refusal(
        f"This needs the approval of {' or '.join(asked.by)}, and never of whoever made the request. "
        "They can give it in the console, or with `moot answer --server URL` and their own MOOT_TOKEN.",
        "forbidden",
    )


def _meant(log: RunLog, question_id: str | None) -> ev.Asked:
    if log.ended or log.canceling:
        raise Refusal(
            f"Run {log.run_id} is {log.ended.status if log.ended else 'canceled'}, and asks nothing.", "wrong_state"
        )
    if question_id in log.open:
        return log.open[question_id]
    if question_id in log.answers:
        raise Refusal(f"Question {question_id} has been answered already. The first answer stands.", "wrong_state")
    if not log.open:
        raise Refusal(f"Run {log.run_id} has no open question. Wait for it to go on.", "wrong_state")
    if not question_id and len(log.open) == 1:
        return next(iter(log.open.values()))
    cause = f"No open question has the id {question_id[:80]!r}." if question_id else "Several questions are open."
    raise Refusal(f"{cause} Say which one this answers, by its id:\n{list_questions(log)}")


def list_questions(log: RunLog) -> str:
    return "\n".join(f"- {asked.id} ({asked.agent or 'approval'}): {asked.text}" for asked in log.open.values())


def thread_busy(head: RunLog) -> ev.Ended:
    message = f"This thread's run {head.run_id} waits for an answer. Answer or cancel it, or use another thread.\n"
    return ev.Ended(status="failed", failure=Failure("thread_busy", message + list_questions(head), "unstarted"))
