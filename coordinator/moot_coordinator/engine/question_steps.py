"""A run's `question` steps. A retry keeps the answer to the same question about the same input."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from time import time

from moot_coordinator.engine.questions import Asker
from moot_coordinator.engine.run_context import RunContext
from moot_coordinator.flows.kinds.question import read_answer
from moot_coordinator.flows.scope import NotReusable, Scope
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.ids import digest, question_id
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.writer import check_unchanged
from moot_core import Content
from moot_core.text import shorten

_ANSWER_REUSED = Decision[str]("answer reused")
_QUOTED_CHARACTERS = 80


async def obtain_answer(
    context: RunContext, asker: Asker, scope: Scope, text: str, content: Content, choices: Sequence[str]
) -> str:
    run = context.journal.state
    asked = ev.Asked(
        path=scope.path,
        id=question_id(run.run_id, scope.path, 0),
        kind="question",
        agent=None,
        text=text,
        digest=digest(text, content.text, content.data, content.files, choices),
        choices=tuple(choices),
    )
    if asked.id in run.asked:
        check_unchanged(asked.path, run.asked[asked.id].digest, asked.digest)
    else:
        reused = _reuse(context, asked)
        if reused is not None:
            return reused
    if scope.reuse_only:
        raise NotReusable
    numbers = count(1)
    while True:
        answer = await asker.ask(scope, asked)
        choice = read_answer(answer, choices)
        if choice is not None:
            return choice
        reason = f"{shorten(answer.strip(), _QUOTED_CHARACTERS)!r} is not one of the choices."
        next_id = question_id(run.run_id, scope.path, next(numbers))
        asked = replace(asked, id=next_id, text=f"{reason}\n\n{text}", at=time())


def _reuse(context: RunContext, asked: ev.Asked) -> str | None:
    """It is journalled, since the run that it comes from may be pruned."""
    journal = context.journal
    reused = journal.state.decided(asked.path, _ANSWER_REUSED)
    if reused is not None:
        return reused
    for earlier in reversed(context.reusable.runs):
        answer = _answer_in(earlier, asked)
        if answer is not None:
            journal.note(_ANSWER_REUSED.made(asked.path, answer))
            return answer
    return None


def _answer_in(run: RunState, asked: ev.Asked) -> str | None:
    for number in count():
        key = question_id(run.run_id, asked.path, number)
        if key not in run.answers or run.asked[key].digest != asked.digest:
            break
        choice = read_answer(run.answers[key].text, asked.choices)
        if choice is not None:
            return choice
    return None
