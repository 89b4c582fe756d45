"""Putting a run's question straight to the person, where the client can."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult

from moot_coordinator.access.permissions import may_answer
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.closings import closing_of
from moot_coordinator.journal.consent import answer_to_store
from moot_coordinator.journal.run_view import OpenQuestion, Run, who_asks
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.mcp.callers import caller
from moot_core.errors import Refusal
from moot_core.users import User

_MOST_NOTES = 3
_SCHEMAS: dict[str, Any] = {
    # No default, so that a form accepted untouched approves nothing.
    "approval": {
        "type": "object",
        "properties": {"approve": {"type": "boolean", "title": "Approve"}},
        "required": ["approve"],
    },
    "question": {
        "type": "object",
        "properties": {"answer": {"type": "string", "title": "Answer"}},
        "required": ["answer"],
    },
}


def questions_for(context: ServerRequestContext[Any], run: Run) -> list[OpenQuestion]:
    """Those that this caller can be shown as forms."""
    if not (run.questions and _can_elicit(context)):
        return []
    return [question for question in run.questions if may_answer(caller(context), run.user or "", question.by)]


def _can_elicit(context: ServerRequestContext[Any]) -> bool:
    """A bare `elicitation: {}` means forms; one that names only `url` does not."""
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return False
    return capabilities.elicitation.form is not None or capabilities.elicitation.url is None


def form(question: OpenQuestion) -> ElicitRequestFormParams:
    message = question.text
    if question.agent or question.about:
        message = f"{who_asks(question.agent, question.about)}: {message}"
    return ElicitRequestFormParams(message=message, requested_schema=_schema(question))


def _schema(question: OpenQuestion) -> Any:
    if not question.choices:
        return _SCHEMAS[question.kind]
    answer = {"type": "string", "title": "Answer", "enum": question.choices}
    return _SCHEMAS["question"] | {"properties": {"answer": answer}}


def request(question: OpenQuestion) -> ElicitRequest:
    return ElicitRequest(params=form(question))


async def pass_on(coordinator: Coordinator, run_id: str, question: OpenQuestion, result: object, user: User) -> bool:
    """Gives the run the answer in a form's result. False if it holds none."""
    text = _answer_in(result, question.kind)
    if text is None:
        return False
    with suppress(Refusal):  # It came too late, which `late_note` tells.
        await coordinator.answer(run_id, text, question.id, user)
    return True


def late_note(run: RunState, results: Mapping[str, object], user: User) -> str:
    """What to tell the model of the forms, by their questions' ids, that the person filled in too late."""
    notes = []
    for asked in (run.asked[key] for key in results if key in run.asked):
        text, closing = _answer_in(results[asked.id], asked.kind), closing_of(run, asked)
        if text and closing and (closing.user, closing.answer) != (user.name, answer_to_store(asked, text)):
            notes.append(f"Tell the user that their answer to {asked.id} was not used: it was already {closing}. ")
    return "".join(notes[:_MOST_NOTES])


def _answer_in(result: object, kind: str) -> str | None:
    """None for a prompt that was dismissed, declined or left empty: clients do all three with no person there."""
    if not isinstance(result, ElicitResult) or result.action != "accept" or not result.content:
        return None
    if kind == "approval":
        return _yes_or_no(result.content.get("approve"))
    text = result.content.get("answer")
    if isinstance(text, str) and text.strip():
        return text
    return None


def _yes_or_no(choice: object) -> str | None:
    if not isinstance(choice, bool):
        return None
    return "yes" if choice else "no"
