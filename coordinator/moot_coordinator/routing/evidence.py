"""Weighs what the cards' words cannot tell: the request's files, and what the workspace holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from moot_coordinator.routing.attachments import modes_of, readers
from moot_coordinator.routing.everyday import EVERYDAY
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.skills import Choice, SkillRouter, words
from moot_core import Card
from moot_core.card import SEARCHES_WORKSPACE

# A word such as "password" or "monthly" draws a question to a specialist. Above this it is more than that.
_CLEAR = 0.6
# Above this a searcher needs no second beside it.
_CONFIDENT = 0.4
# Below this a choice is little more than a guess.
_WEAK = 0.2
_NAMES_WORKSPACE = re.compile(r"\b(?:project|workspace|repo|repository|codebase)\b", re.IGNORECASE)


class Evidence:
    """One request to one team. `in_workspace` says whether the workspace speaks of a text's subject."""

    def __init__(
        self,
        router: SkillRouter,
        in_workspace: Callable[[str, bool], bool],
        text: str,
        cards: Mapping[str, Card],
        top: int,
        lessons: tuple[Lesson, ...] = (),
    ) -> None:
        self._router = router
        self._in_workspace = in_workspace
        self._text = text
        self._cards = cards
        self._top = top
        self._lessons = lessons
        self._searchers = [name for name, card in cards.items() if _searches_workspace(card)]

    def choose(self, last: str | None, attached: Sequence[str], earlier: Sequence[str]) -> Choice:
        """`attached` are the media types of the request's files, and `earlier` those of the thread's last ones."""
        has_files = self._has_readers(attached)
        if has_files:  # New files are a new subject, whoever served last.
            last = None
        choice = self._router.choose(self._text, self._cards, self._top, last, self._lessons)
        if choice.is_lesson:
            return choice
        if has_files:
            return self._by_files(choice, attached, "the attached")
        if self._has_readers(earlier) and self._may_mean_earlier_files(choice):
            return self._by_files(choice, earlier, "the thread's")
        if not self._searchers:
            return choice
        if choice.taught and choice.sure:
            return self._cover_parts(choice)
        return self._cover_parts(self._by_workspace(choice))

    def _has_readers(self, types: Sequence[str]) -> bool:
        return any(readers(self._cards, media_type) for media_type in types)

    def _may_mean_earlier_files(self, choice: Choice) -> bool:
        if choice.taught or choice.confidence >= _CONFIDENT or _NAMES_WORKSPACE.search(self._text):
            return False
        everyday = self._beside_everyday()
        return not (everyday.agents == [EVERYDAY.name] and everyday.sure)

    def _by_files(self, choice: Choice, types: Sequence[str], whose: str) -> Choice:
        # An agent that names no types may well take any, so the words' clear choice of it stands.
        open_to_any = [name for name in choice.agents if choice.sure and not modes_of(self._cards[name])]
        by_type = [readers(self._cards, media_type) for media_type in types]
        chosen = [name for name in choice.agents if name in open_to_any or any(name in able for able in by_type)]
        if not choice.sure and choice.confidence < _WEAK:
            chosen = []
        added: list[str] = []
        for able in by_type:
            if able and not open_to_any and not set(able) & {*chosen, *added}:
                added.append(self._usual_reader(choice, able))
        agents = [*chosen, *added][: self._top]
        if agents == choice.agents and not added:
            return choice
        reads = "reads" if len(agents) == 1 else "read"
        reason = f"{' and '.join(agents)} {reads} {whose} {', '.join(types)}."
        confidence = max(choice.confidence, 0.5)
        return replace(choice, agents=agents, reason=reason, sure=True, confidence=confidence, taught=False)

    def _usual_reader(self, choice: Choice, able: Sequence[str]) -> str:
        """When the words do not say, an agent that names exact types goes before one that takes a whole family."""
        exact = [name for name in able if not any(mode.endswith("/*") for mode in modes_of(self._cards[name]))]
        return self._ranked(choice, exact or able)[0]

    def _by_workspace(self, choice: Choice) -> Choice:
        text = words.gist(self._text)
        is_search = bool(choice.agents) and set(choice.agents) <= set(self._searchers)
        may_refuse = all(self._is_about_workspace(name) for name in choice.agents)
        if choice.sure and (is_search or not may_refuse or choice.confidence >= _CLEAR):
            return choice
        if choice.agents and not is_search and not words.asks(text):
            return choice
        everyday = self._likeness_to_everyday()
        if everyday != "far" and not self._in_workspace(text, everyday == "fits"):
            if choice.sure or not may_refuse:
                return choice
            return replace(choice, agents=[], confidence=0.0, reason=_not_about_project(choice))
        if is_search and choice.confidence >= _CONFIDENT:
            return choice
        agents = list(dict.fromkeys([*choice.agents, *self._ranked(choice, self._searchers)]))[: self._top]
        if agents == choice.agents:
            return choice
        if everyday == "far" and not is_search and not self._in_workspace(text, False):
            return choice
        added = " and ".join(name for name in agents if name not in choice.agents)
        reason = f"No card fits clearly, but the workspace speaks of this, so {added} will look."
        if choice.agents:
            reason = f"{choice.reason} In doubt, {added} will look too."
        if choice.confidence < _WEAK:
            agents.sort(key=lambda name: name not in self._searchers)
        return replace(choice, agents=agents, reason=reason, in_doubt=True)

    def _is_about_workspace(self, name: str) -> bool:
        """Any other agent may be there for just such everyday things."""
        return name in self._searchers or bool(modes_of(self._cards[name]))

    def _cover_parts(self, choice: Choice) -> Choice:
        """Gives each question of several an agent that it would get alone, and one of its own if two would do."""
        questions = words.questions(words.gist(self._text))
        if self._top == 1 or len(questions) < 2:
            return choice
        wanted: dict[str, str] = {}
        for question in questions:
            alone = Evidence(self._router, self._in_workspace, question, self._cards, 2, self._lessons)
            free = [name for name in alone.choose(None, (), ()).agents if name not in wanted]
            if free:
                wanted[free[0]] = question
        if set(wanted) <= set(choice.agents):
            return replace(choice, in_doubt=choice.in_doubt and len(wanted) < 2)
        agents = list(dict.fromkeys([*wanted, *choice.agents]))[: self._top]
        reason = "; ".join(f'{name} takes "{wanted[name]}"' for name in agents if name in wanted)
        return replace(choice, agents=agents, reason=f"{reason}.", in_doubt=False)

    def _likeness_to_everyday(self) -> Literal["fits", "nearest", "far"]:
        """How the text compares with small talk and general knowledge, beside the agents' work."""
        choice = self._beside_everyday()
        if choice.ranking[0].agent != EVERYDAY.name:
            return "far"
        if choice.agents == [EVERYDAY.name] and choice.confidence >= _WEAK and not choice.why_lexical:
            return "fits"
        return "nearest"

    def _beside_everyday(self) -> Choice:
        return self._router.choose(self._text, {**self._cards, EVERYDAY.name: EVERYDAY})

    def _ranked(self, choice: Choice, names: Sequence[str]) -> list[str]:
        ranked = [match.agent for match in choice.ranking if match.agent in names]
        return list(dict.fromkeys([*ranked, *names]))


def _searches_workspace(card: Card) -> bool:
    return any(SEARCHES_WORKSPACE in skill.tags for skill in card.skills)


def _not_about_project(choice: Choice) -> str:
    if choice.agents:
        return "It reads as small talk or general knowledge, not as a question about the workspace."
    return choice.reason
