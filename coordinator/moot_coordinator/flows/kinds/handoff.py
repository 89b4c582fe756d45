"""`handoff`: agents pass a request among themselves until one answers it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import PositiveInt

from moot_coordinator.flows.candidates import Listed, all_or_list, drawn_names, pinned_cards, pinned_names, too_few
from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.deciding_agents import (
    Invalid,
    read_decision,
    recent_history,
    roster,
    sent_back,
    twice_invalid,
)
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.passing_on import attachments, in_words
from moot_coordinator.flows.reasons import as_words
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.templates import transcript
from moot_coordinator.flows.users_request import UsersRequest
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_core import Card, Content, Failure, Reply
from moot_core.config import Place

_NAMES_A_TARGET = re.compile(r"""\{\s*["']?handoff["']?\s*:\s*["']([^"']+)["']""")
_ANSWER_KEYS = ("answer", "response", "reply", "message")
_REASONS_AS_WORDS_SINCE = 5


@dataclass(frozen=True)
class _Pass:
    """One agent's passing of the request. `said` and `data` are what it gave beside that decision."""

    holder: str
    target: str
    reason: str
    said: str
    data: Any
    reply: Reply

    def as_fact(self) -> dict[str, str]:
        fact = {"from": self.holder, "to": self.target, "reason": self.reason}
        if self.said:
            fact["said"] = self.said
        return fact

    def in_words(self, scope: Scope) -> str:
        words = f"{self.holder} passed this to {self.target}: {self.reason or 'no reason given'}"
        if self.said:
            words += f"\n\n{self.holder} said: {self.said}"
        return words + in_words(Content("", self.data, self.reply.files), scope)


class Handoff(Step):
    kind = "handoff"
    child_word = "turn"

    handoff: Annotated[Listed, all_or_list(str, 1)]
    max: PositiveInt = 10

    @property
    def takes_everyone(self) -> bool:
        return self.handoff == "all"

    def parts(self) -> Iterator[tuple[Place, str]]:
        if self.handoff != "all":
            for index, name in enumerate(self.handoff):
                yield ("handoff", index), name

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        first, *others = drawn_names(self.handoff, self, chart)
        nodes = [chart.member(first, before), *map(chart.member, others)]
        for index, node in enumerate(nodes):
            chart.link([End(other) for other in nodes[:index]], node, "maybe both ways")
        return [End(node) for node in nodes]

    async def run(self, scope: Scope, content: Content) -> Outcome:
        names = pinned_names(self.handoff, self, scope)
        note = "holder all"
        if self.handoff != "all":
            names = names or self.handoff
            note = f"holder {' '.join(self.handoff)}"
        elif not names:
            return too_few(names, 1, scope)
        cards = await pinned_cards(names, scope)
        # The items of a map are not the thread's conversation, so each starts at the first and leaves no holder.
        is_map_item = "item" in scope.names
        holder = scope.run.earlier_notes.get(note, "")
        if is_map_item or holder not in names:
            holder = names[0]
        passes: list[_Pass] = []
        for turn in range(self.max):
            inner, others = scope.child(turn), [name for name in names if name != holder]
            if not is_map_item:
                scope.run.notes[note] = holder
            prompt = _prompt(scope, content, others, cards, passes)
            passed = await _hear(inner, holder, prompt, others)
            if not isinstance(passed, _Pass):
                return passed
            scope.run.route(inner.path, content, RoutingChoice("handoff", (passed.target,), 1.0, passed.reason))
            passes.append(passed)
            holder = passed.target
        scope.stop_at_max(self.max, "turns")
        if scope.run.has_first_rules:
            return passes[-1].reply
        return Reply("\n\n".join(["Nobody answered the request.", *(each.in_words(scope) for each in passes)]))


async def _hear(scope: Scope, holder: str, prompt: Content, others: Sequence[str]) -> Outcome | _Pass:
    """The holder's answer, or its passing of the request. An invalid decision is sent back once."""
    for inner in (scope, scope.child("@again")):
        reply = await call_of(holder).execute(inner, prompt)
        if isinstance(reply, Failure):
            return reply
        try:
            return _read(scope, holder, reply, others)
        except Invalid as invalid:
            reason = str(invalid)
        prompt, reply_text = sent_back(prompt, reply, reason), reply.text
    return await twice_invalid(scope, holder, reply_text, reason)


def _read(scope: Scope, holder: str, reply: Reply, others: Sequence[str]) -> Reply | _Pass:
    try:
        decision, said = read_decision(reply, ["handoff"], scope)
    except Invalid:
        decision, said = {}, ""
    target = decision.get("handoff")
    if isinstance(target, str) and target in others:
        reason = decision.get("reason") or ""
        # It goes into the next prompt, which a run must send as it did before.
        reason = as_words(reason) if scope.run.flow_rules >= _REASONS_AS_WORDS_SINCE else str(reason)
        return _Pass(holder, target, reason, said, _other_data(reply, decision), reply)
    if scope.run.has_first_rules and not target:
        return reply
    if "handoff" not in decision:
        meant = _NAMES_A_TARGET.search(reply.text)
        if meant and meant[1] in others:
            raise Invalid('its JSON cannot be read. Reply with only {"handoff": "name", "reason": "why"}')
        return reply
    if not target:
        return _without_the_decision(reply, decision, said)
    if said and not isinstance(target, str) and decision is not reply.data and not scope.run.has_first_rules:
        return reply  # An answer that shows some JSON with such a key.
    choices = f"Choose from {', '.join(others)}, or answer" if others else "There is nobody else, so answer"
    raise Invalid(f"{target!r} is not a colleague. {choices} the request")


def _without_the_decision(reply: Reply, decision: dict[str, Any], said: str) -> Reply:
    """Some models say `"handoff": null` beside their answer, or around it."""
    rest = {key: value for key, value in decision.items() if key not in ("handoff", "reason")}
    if said and not rest:
        return replace(reply, text=said)
    if not said and len(rest) == 1:
        [(key, value)] = rest.items()
        if key in _ANSWER_KEYS and isinstance(value, str):
            return replace(reply, text=value)
    return reply


def _other_data(reply: Reply, decision: dict[str, Any]) -> Any:
    if reply.data is not None and reply.data is not decision:
        return reply.data
    return {key: value for key, value in decision.items() if key not in ("handoff", "reason")} or None


def _prompt(
    scope: Scope, content: Content, others: Sequence[str], cards: Mapping[str, Card], passes: Sequence[_Pass]
) -> Content:
    listed, entries = roster(others, cards)
    parts = [content.text, "---"]
    facts: dict[str, Any] = {
        "role": "handoff",
        "request": content.text,
        "agents": entries,
        "handoffs": [each.as_fact() for each in passes],
    }
    if content.data is not None:
        facts["data"] = content.data
    if passes:
        # Whoever had the conversation has it in their own context; a newcomer does not.
        history = recent_history(scope, content)
        if history:
            facts["history"] = history
            parts.append(f"Earlier in this conversation:\n{transcript(history)}")
        parts += [each.in_words(scope) for each in passes]
    request = "Answer the request above."
    if others:
        request += ' If a colleague fits it better, reply with only {"handoff": "name", "reason": "why"}.'
        request += f" Your colleagues:\n{listed}"
    parts.append(request)
    files = attachments((file for each in passes for file in each.reply.files), scope)
    # The first to hold the user's request is told what others answered before. A later one has that in its prompt.
    kind = UsersRequest if isinstance(content, UsersRequest) and not passes else Content
    return kind("\n\n".join(parts), facts, tuple(dict.fromkeys((*content.files, *files))))
