"""Judges whether a request fits a topic at all: by chance, and as far as it has examples, by how they fare."""

import math
from collections.abc import Sequence

import numpy as np

from moot_coordinator.routing.skills.meaning import CardMeaning, Chance, Likeness
from moot_coordinator.routing.skills.topics import Topic
from moot_core.embedding.networks import Floats

# Refusing a fair request is the worse mistake, so with two topics the floor is mere chance. More topics give chance
# more tries, and the floor rises with the logarithm of their number.
FLOOR_GROWTH = 0.6

# The parts of what is held against a bar. They sum to one, so that it compares with a cosine.
SKILL_WEIGHT, CARD_WEIGHT, TOKEN_WEIGHT = 0.65, 0.15, 0.2
# This share of the examples would miss the bar on meaning alone.
MISSED = 0.23
# One agent's examples are a small sample, so its bar leans this far towards the one that the whole team's give.
TEAM_SHARE = 0.5
# Where a skill's examples are alike, so are its requests, and its bar is higher.
COHESION_WEIGHT = 0.4
# A few examples cannot show all that an agent does. With 5, its bar counts a quarter against the floor; with 22, half.
TRUST_EXAMPLES, TRUST_POWER = 40, 2 / 3


class Bars:
    """What a request must reach with each of a team's topics. `meanings` is empty when there is no model."""

    def __init__(self, topics: Sequence[Sequence[Topic]], meanings: Sequence[CardMeaning], chance: Chance) -> None:
        count = sum(map(len, topics))
        self.floor = chance.mean + chance.deviation * FLOOR_GROWTH * math.log(count / 2)
        self._bars = np.full(count, self.floor, np.float32)
        self._trust = np.zeros(count, np.float32)
        samples = [_sample(meaning) for meaning in meanings]
        if not any(map(len, samples)):
            return
        team_level = np.quantile(np.concatenate(samples), MISSED)
        start = 0
        for own, meaning, sample in zip(topics, meanings, samples, strict=True):
            rows = slice(start, start + len(own))
            start = rows.stop
            if not len(sample):
                continue
            level = TEAM_SHARE * team_level + (1 - TEAM_SHARE) * np.quantile(sample, MISSED)
            self._bars[rows] = np.maximum(level + COHESION_WEIGHT * meaning.cohesion, self.floor)
            has_evidence = np.array([bool(topic.examples) or topic.is_summary for topic in own])
            self._trust[rows] = has_evidence * (len(sample) / (len(sample) + TRUST_EXAMPLES)) ** TRUST_POWER

    def margins(self, likeness: Likeness) -> Floats:
        """How far a request's meaning is above what each topic asks."""
        # The floor is held against the plain cosine, which is what chance was measured with.
        over_floor = likeness.skill - self.floor
        over_bar = _blend(likeness) - self._bars
        margins: Floats = over_floor + self._trust * (over_bar - over_floor)
        return margins


def _blend(likeness: Likeness) -> Floats:
    blend: Floats = SKILL_WEIGHT * likeness.skill + CARD_WEIGHT * likeness.card + TOKEN_WEIGHT * likeness.tokens
    return blend


def _sample(meaning: CardMeaning) -> Floats:
    """What a card's examples score as requests, less what each owes to its skill's cohesion."""
    cohesion = np.repeat(meaning.cohesion, [len(texts) - 1 for texts in meaning.texts])
    sample: Floats = _blend(meaning.held_out) - COHESION_WEIGHT * cohesion
    return sample
