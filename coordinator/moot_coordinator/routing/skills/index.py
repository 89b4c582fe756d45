"""Scores one team's agents for a text: who suits it best, and who suits it at all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moot_coordinator.routing.skills.bars import Bars
from moot_coordinator.routing.skills.choice import Match
from moot_coordinator.routing.skills.lexical import LexicalIndex
from moot_coordinator.routing.skills.meaning import CardMeaning, Chance, Likeness, MeaningIndex, TopicMeaning
from moot_coordinator.routing.skills.topics import Topic
from moot_coordinator.routing.skills.words import is_identifier, opening
from moot_core.embedding.encoder import Embedding
from moot_core.embedding.networks import Floats

# The parts of a score, which sum to one. Crowding is taken off.
SKILL_WEIGHT, CARD_WEIGHT, SPELLING_WEIGHT, TOKEN_WEIGHT = 0.55, 0.15, 0.15, 0.15
CROWDING_WEIGHT = 0.25
SHORTLIST = 10

# An opening such as "where is" belongs to an agent when this many examples of one skill have it, and no other agent's.
REPEATS = 3
OPENING_FIT = 1.5

SPELLING_CHANCE = Chance(mean=0.02, deviation=0.025)


@dataclass(frozen=True)
class Profile:
    """One agent as the router sees it. It has no `meaning` when there is no model."""

    name: str
    topics: list[Topic]
    meaning: CardMeaning | None


@dataclass(frozen=True)
class Scores:
    """By agent: `score` ranks them, and `fit` is how many deviations of chance each is above its bar."""

    score: Floats
    fit: Floats
    by_topic: Floats
    request: Embedding | None
    owns_opening: int | None


class TeamIndex:
    """Never changes once built, so threads share it."""

    def __init__(self, profiles: Sequence[Profile], chance: Chance) -> None:
        self.names = [profile.name for profile in profiles]
        self.deviation = chance.deviation
        self._topics = [topic for profile in profiles for topic in profile.topics]
        self._edges = np.cumsum([0, *(len(profile.topics) for profile in profiles)])
        self._spelling = LexicalIndex([topic.grams for topic in self._topics])
        self.takes_identifiers = any(is_identifier(text) for topic in self._topics for text in topic.examples)
        self._openings = _owned_openings(profiles)
        meanings = [profile.meaning for profile in profiles if profile.meaning]
        self._meaning = MeaningIndex(meanings) if meanings else None
        self._bars = Bars([profile.topics for profile in profiles], meanings, chance)

    def scores(self, text: str, request: Embedding | None) -> Scores:
        spelling = self._spelling.cosines(text)
        if self._meaning is None or request is None:
            return self._by_agent(text, spelling, spelling - self._bars.floor, None)
        card = self._meaning.agent_cosines(request.vector)
        score = (
            SKILL_WEIGHT * self._meaning.whitened_cosines(request.vector)
            + CARD_WEIGHT * card
            + SPELLING_WEIGHT * spelling
            - CROWDING_WEIGHT * self._meaning.crowding
        )
        shortlist = best_first(score, SHORTLIST)
        tokens = self._meaning.match_tokens(request, shortlist)
        score[shortlist] += TOKEN_WEIGHT * tokens.shares
        # Tokens are slow to compare, so the other topics are taken to match like the shortlist's worst.
        coverage = np.full_like(score, tokens.coverage.min())
        coverage[shortlist] = tokens.coverage
        likeness = Likeness(self._meaning.cosines(request.vector), card, coverage)
        margins = self._bars.margins(likeness) + SPELLING_WEIGHT * spelling
        return self._by_agent(text, score, margins, request)

    def _by_agent(self, text: str, score: Floats, margins: Floats, request: Embedding | None) -> Scores:
        starts = self._edges[:-1]
        fit = np.maximum.reduceat(margins, starts)
        fit /= self.deviation
        owner = self._openings.get(opening(text))
        if owner is not None:
            fit[owner] += OPENING_FIT
        return Scores(np.maximum.reduceat(score, starts), fit, score, request, owner)

    def _best_row(self, agent: int, by_topic: Floats) -> int:
        start, end = self._edges[agent : agent + 2]
        return int(start + by_topic[start:end].argmax())

    def best_topics(self, agents: Sequence[int], by_topic: Floats) -> list[TopicMeaning]:
        """Each agent's best topic; none when there is no model."""
        if self._meaning is None:
            return []
        return [self._meaning.topic(self._best_row(agent, by_topic)) for agent in agents]

    def match(self, agent: int, scores: Scores) -> Match:
        row = self._best_row(agent, scores.by_topic)
        topic = self._topics[row]
        example = None
        if topic.examples and self._meaning and scores.request:
            example = topic.examples[self._meaning.nearest_example(scores.request.vector, row)]
        return Match(self.names[agent], round(float(scores.score[agent]), 4), topic.skill, example)


def best_first(scores: Floats, count: int) -> NDArray[np.intp]:
    return np.argsort(-scores, kind="stable")[:count]


def _owned_openings(profiles: Sequence[Profile]) -> dict[tuple[str, ...], int]:
    """Embeddings weigh a subject far above a phrasing, yet some agents take one kind of question on any subject."""
    users, repeated = defaultdict(set), {}
    for agent, profile in enumerate(profiles):
        for topic in profile.topics:
            for words, count in Counter(map(opening, topic.examples)).items():
                users[words].add(agent)
                if count >= REPEATS:
                    repeated[words] = agent
    return {words: agent for words, agent in repeated.items() if len(users[words]) == 1}
