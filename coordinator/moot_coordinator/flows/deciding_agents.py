"""Asking an agent to decide. It gets a readable prompt and the same facts as data, so any framework's agent will do."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar

from moot_coordinator.flows.passing_on import files_in_words
from moot_coordinator.flows.scope import Scope
from moot_coordinator.flows.templates import structured, transcript
from moot_coordinator.flows.users_request import UsersRequest
from moot_coordinator.journal.decisions import INVALID_REPLIES
from moot_core import Card, Content, Failure, Reply
from moot_core.hints import Hints
from moot_core.text import find_json

T = TypeVar("T")

_TURNS_SHOWN = 10


class Invalid(Exception):
    """Why a decision cannot be used, in words for the agent that made it."""


async def cards_of(names: Iterable[str], scope: Scope) -> dict[str, Card]:
    """The known cards of these agents and flows, in the order named."""
    order = list(names)
    cards = await scope.run.directory.cards(order)
    for name in order:
        if name in scope.run.flows:
            cards[name] = scope.run.flows[name].card(name)
    return {name: cards[name] for name in order if name in cards}


def available(names: Iterable[str], scope: Scope) -> list[str]:
    """Without the agents that are switched off, and whatever the requester may not use."""
    flows, members, hidden = scope.run.flows, scope.run.directory.members, scope.run.hidden
    return [name for name in names if (name in flows or name in members) and name not in hidden]


def roster(names: Iterable[str], cards: Mapping[str, Card]) -> tuple[str, list[dict[str, Any]]]:
    """Who there is to choose from, as a Markdown list and as data."""
    entries: list[dict[str, Any]] = []
    lines = []
    for name in names:
        card = cards.get(name, Card(name))
        skills = [skill.description or skill.name for skill in card.skills]
        skills = [skill for skill in skills if skill != card.description]
        entries.append({"name": name, "description": card.description, "skills": skills})
        about = f"{card.description} Skills: {'; '.join(skills)}" if skills else card.description
        lines.append(" ".join(f"- {name}: {about or '(no description)'}".split()))
    return "\n".join(lines), entries


def background(scope: Scope, content: Content) -> tuple[str, dict[str, Any]]:
    """The request, and what an agent with no context of its own needs in order to understand it."""
    text = f"# Request\n\n{content.text}"
    facts: dict[str, Any] = {"request": content.text}
    if content.data is not None:
        facts["data"] = content.data
        data_as_text = Content.of_data(content.data).text
        if data_as_text != content.text:
            text += f"\n\nIt came with this data: {data_as_text}"
    text += files_in_words(content.files, scope)
    original = scope.run.request.text
    if original != content.text:
        facts["original_request"] = original
        text = f"# What the user first asked\n\n{original}\n\n{text}"
    history = recent_history(scope, content)
    if history:
        facts["history"] = history
        text = f"# Earlier in this conversation\n\n{transcript(history)}\n\n{text}"
    return text, facts


def recent_history(scope: Scope, content: Content) -> list[dict[str, str]]:
    """None of it behind a step that has rewritten the request, which may have been to keep something back."""
    if not (isinstance(content, UsersRequest) or scope.run.has_first_rules):
        return []
    return list(scope.run.history[-_TURNS_SHOWN:])


def read_decision(reply: Reply, keys: Collection[str], scope: Scope) -> tuple[dict[str, Any], str]:
    """The JSON object in the reply's data or text, and the words beside it. `keys` tell it from other data."""
    if scope.run.has_first_rules:
        return _read_bare_decision(reply)
    try:
        value, words = find_json(reply.text, keys)
    except ValueError:
        value, words = None, reply.text.strip()
    if isinstance(reply.data, dict) and (reply.data.keys() & keys or value is None):
        return reply.data, words
    if value is None and reply.data is None:
        raise Invalid("it is not JSON")
    if not isinstance(value, dict):
        raise Invalid("it is not a JSON object")
    return value, words


def _read_bare_decision(reply: Reply) -> tuple[dict[str, Any], str]:
    try:
        value = structured(reply)
    except ValueError as error:
        raise Invalid("it is not JSON") from error
    if not isinstance(value, dict):
        raise Invalid("it is not a JSON object")
    words = reply.text.strip()
    if words.startswith(("{", "```")):
        return value, ""
    return value, words


async def consult(
    scope: Scope, agent: str, prompt: Content, schema: dict[str, Any], read: Callable[[dict[str, Any]], T]
) -> T | Failure:
    """The agent's decision, as `read` takes it. An invalid one is sent back once."""
    hints = Hints(role=prompt.data["role"], schema=schema)
    for inner in (scope, scope.child("@again")):
        reply = await scope.run.call(inner.child(agent, fresh=True), agent, prompt, hints=hints)
        if isinstance(reply, Failure):
            return reply
        try:
            decision, _ = read_decision(reply, schema["properties"], scope)
            return read(decision)
        except Invalid as invalid:
            reason, reply_text = str(invalid), reply.text
            prompt = sent_back(prompt, reply, reason)
    return await twice_invalid(scope, agent, reply_text, reason)


def sent_back(prompt: Content, reply: Reply, reason: str) -> Content:
    text = f"{prompt.text}\n\n# Your last reply\n\n{reply.text[:2000]}\n\nThat cannot be used: {reason}. Try again."
    return Content(text, prompt.data | {"invalid": {"reply": reply.text[:2000], "reason": reason}}, prompt.files)


async def twice_invalid(scope: Scope, agent: str, reply_text: str, reason: str) -> Failure:
    await scope.run.decide(scope.path, INVALID_REPLIES, True)
    message = (
        f"{agent} twice gave a decision that cannot be used: {reason}. It said {reply_text[:300]!r}. "
        "Have it reply with the JSON that its prompt asks for."
    )
    return Failure("bad_reply", message)
