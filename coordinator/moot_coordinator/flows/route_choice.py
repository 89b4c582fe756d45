"""Routing that needs the run: by skills with a second opinion, and by a deciding agent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from moot_coordinator.flows.candidates import CARDS, pinned_cards
from moot_coordinator.flows.deciding_agents import Invalid, background, cards_of, consult, roster
from moot_coordinator.flows.reasons import as_words
from moot_coordinator.flows.scope import Scope
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.routing.attachments import media_types
from moot_coordinator.routing.teaching import taught_choice
from moot_core import Content, Failure

# Whether nobody was chosen only because no agent could be reached.
NO_CARDS = Decision[bool]("no cards")
# The strategy of a choice by skills to which searchers of the workspace were added in case.
IN_DOUBT = "workspace"
_SHOWN_WHEN_UNSURE = 5
_SEES_FILES_SINCE = 4


@dataclass(frozen=True)
class FilesSeen:
    """The media types of a route's files or, if it has none, of the last that came to it in the thread."""

    attached: Sequence[str] = ()
    earlier: Sequence[str] = ()

    @classmethod
    def at(cls, scope: Scope, content: Content) -> Self:
        """Also leaves them for the thread's next run."""
        run, note = scope.run, f"files {scope.path}"
        if run.flow_rules < _SEES_FILES_SINCE:
            return cls()
        if not content.files:
            return cls(earlier=run.earlier_notes.get(note, "").split())
        attached = media_types(content.files)
        run.notes[note] = " ".join(attached)
        return cls(attached)

    def with_text(self, content: Content) -> Content:
        """All that the choice depends on, for its digest."""
        if not (self.attached or self.earlier):
            return content
        return Content.of_data([content.text, self.attached, self.earlier])


async def by_lesson(scope: Scope, content: Content, names: Sequence[str], top: int) -> RoutingChoice | None:
    """For a text that was itself taught. It needs no cards, so it holds for an agent that is down too."""
    lessons = await scope.run.lessons.current(insist=True)
    return taught_choice(lessons.for_text(content.text), names, top)


async def by_skills(
    scope: Scope, content: Content, names: Sequence[str], top: int, unsure: str | None, last: str | None
) -> RoutingChoice | Failure:
    cards = await cards_of(names, scope)
    if not cards:
        members = scope.run.directory.members
        down = " ".join(f"{name}: {members[name].trouble}" for name in names[:5])
        await scope.run.decide(scope.path, NO_CARDS, True)
        return RoutingChoice("skills", (), 0.0, f"No agent has sent its card, so none can be chosen. {down}")
    files = FilesSeen.at(scope, content)
    lessons = (await scope.run.lessons.current(insist=True)).in_order
    choice = await scope.run.matcher.choose(content.text, cards, top, last, files.attached, files.earlier, lessons)
    if unsure and not (choice.sure or choice.taught):
        best = [match.agent for match in choice.ranking[: max(top, _SHOWN_WHEN_UNSURE)]]
        return await by_agent(scope, content, best or list(cards), top, unsure)
    strategy = IN_DOUBT if choice.in_doubt else "skills"
    return RoutingChoice(strategy, tuple(choice.agents), choice.confidence, choice.reason)


def has_asked_router(scope: Scope) -> bool:
    """If so the router's word stands, whoever the team has by now."""
    return scope.run.decided(scope.path, CARDS) is not None


async def by_agent(
    scope: Scope, content: Content, names: Sequence[str], top: int, router: str
) -> RoutingChoice | Failure:
    cards = await pinned_cards(names, scope)
    names = list(cards)

    def read(reply: dict[str, Any]) -> RoutingChoice:
        chosen, confidence = reply.get("agents"), reply.get("confidence")
        if not isinstance(chosen, list):
            raise Invalid('"agents" must be a list of names, which is empty if nobody fits')
        for name in chosen:
            if name not in names:
                raise Invalid(f"{name!r} is not one of {', '.join(names)}")
        stated = float(min(max(confidence, 0), 1)) if isinstance(confidence, int | float) else 1.0
        return RoutingChoice(
            "agent", tuple(dict.fromkeys(chosen))[:top], stated, as_words(reply.get("reason")) or f"{router} chose."
        )

    listed, entries = roster(names, cards)
    context, facts = background(scope, content)
    how_many = "the one agent" if top == 1 else f"up to {top} agents"
    prompt = (
        f"Choose {how_many} that should handle the request, or none if nobody fits. Do not answer it yourself.\n\n"
        f"# Agents\n\n{listed}\n\n{context}\n\n# Your reply\n\n"
        'Only JSON: {"agents": ["name"], "reason": "why", "confidence": 0.9}'
    )
    schema = {
        "type": "object",
        "properties": {
            "agents": {"type": "array", "items": {"type": "string", "enum": list(names)}, "maxItems": top},
            "reason": {"type": "string", "maxLength": 300},
            "confidence": {"type": "number"},
        },
        "required": ["agents", "reason", "confidence"],
        "additionalProperties": False,
    }
    facts |= {"role": "router", "agents": entries, "top": top}
    return await consult(scope.child("@by"), router, Content(prompt, facts), schema, read)
