"""Adjusts a team's scores by the lessons that are nearest to a request.

Lessons count in two ways. One that is plainly like the request decides. Short of that, the nearest lessons and card
texts vote, by kernel ridge regression fitted to their meanings and words. A vote favours whoever has more texts, so
between two agents it counts only as far as both have been taught.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from moot_coordinator.routing.skills.decide import CLEAR, SOLID
from moot_coordinator.routing.skills.index import Profile, Scores
from moot_coordinator.routing.skills.lesson_index import LessonIndex
from moot_coordinator.routing.skills.meaning import Chance
from moot_coordinator.routing.skills.words import content_words
from moot_core.embedding.encoder import unit
from moot_core.embedding.networks import Floats

NEIGHBOURS = 64
SHARPNESS = 2.5
WORD_WEIGHT = 0.5
STEM = 5  # Letters.
RIDGE = 0.2
VOTE_WEIGHT = 6.0
VOTE_SCALE = 2.0  # Votes spread about this much wider than scores, whose margins must keep their meaning.

# Likeness is the cosine, scaled to be 0 at chance and 1 for the same text. A lesson decides when it has this much,
LIKE = 0.48
# and leads every text that has another answer by this much,
LEAD = 0.03
# and the two add up to this much.
LIKE_AND_LEAD = 0.78
# More lessons give chance more tries, so the first and the last rise with the logarithm of their number.
GROWTH = 0.035

Answer = tuple[int, ...]


@dataclass(frozen=True)
class Learned:
    """The adjusted scores, and the agents of the lesson that decides, if one does."""

    scores: Scores
    answer: Answer | None


class TaughtTeam:
    """The lessons that bear on one team. Its rows are the lessons, then the cards' texts. Threads share it."""

    def __init__(self, profiles: Sequence[Profile], lessons: LessonIndex, chance: Chance) -> None:
        self.lessons = lessons
        self._chance = chance
        cards = [np.concatenate(profile.meaning.texts) for profile in profiles if profile.meaning]
        card_sizes = np.array([len(texts) for texts in cards])
        self._cards = np.concatenate(cards)
        self._card_texts = [text for profile in profiles for topic in profile.topics for text in topic.texts]

        agents = {profile.name: agent for agent, profile in enumerate(profiles)}
        here = [tuple(agents[name] for name in names if name in agents) for names in lessons.answers]
        # A lesson for agents that are not in this team says nothing about those that are.
        bears = np.array([bool(answer) or not names for answer, names in zip(here, lessons.answers, strict=True)])
        self._bears = bears[lessons.answer_of]
        self._answers = [*here, *((agent,) for agent in range(len(profiles)))]
        self._answer_of = np.concatenate([lessons.answer_of, len(here) + np.arange(len(cards)).repeat(card_sizes)])

        self._lessons_by_answer = np.bincount(lessons.answer_of)
        taught = np.zeros(len(profiles))
        for answer, count in zip(here, self._lessons_by_answer, strict=True):
            taught[list(answer)] += count
        self._taught_share = taught / (taught + card_sizes)

    def adjust(self, scores: Scores, text: str, *, may_vote: bool) -> Learned:
        if scores.request is None:
            return Learned(scores, None)
        vector = scores.request.vector
        rows, cosines = self._nearest(vector)
        if may_vote:
            scores = self._with_votes(scores, text, vector, rows)
        answer = self._deciding_answer(rows, cosines)
        if answer is None:
            return Learned(scores, None)
        return Learned(self._with_answer(scores, answer), answer)

    def _nearest(self, vector: Floats) -> tuple[NDArray[np.intp], Floats]:
        """The rows and their cosines, nearest first."""
        usable = self._bears & self.lessons.is_embedded
        # Not `@`, which wakes BLAS's threads.
        to_lessons = np.where(usable, np.einsum("ij,j", self.lessons.vectors, vector), -np.inf)
        cosines = np.concatenate([to_lessons, np.einsum("ij,j", self._cards, vector)])
        count = min(NEIGHBOURS, int(usable.sum()) + len(self._cards))
        rows = np.argpartition(-cosines, count - 1)[:count]
        rows = rows[np.argsort(-cosines[rows], kind="stable")]
        return rows, cosines[rows]

    def _row(self, row: int) -> tuple[str, Floats]:
        count = len(self.lessons.texts)
        if row < count:
            return self.lessons.texts[row], self.lessons.vectors[row]
        return self._card_texts[row - count], self._cards[row - count]

    def _with_votes(self, scores: Scores, text: str, vector: Floats, rows: NDArray[np.intp]) -> Scores:
        """Moves each agent against the one that the cards put first."""
        first = int(scores.score.argmax())
        share = self._taught_share[first]
        if not share:
            return scores
        less, more = np.minimum(self._taught_share, share), np.maximum(self._taught_share, share)
        weight = VOTE_WEIGHT * less**3 / more
        votes = self._votes(text, vector, rows)
        lead = scores.score - scores.score[first] + weight * (votes - votes[first])
        score = (scores.score[first] + lead / (1 + VOTE_SCALE * weight)).astype(np.float32)
        # A vote says who fits best, and not whether anyone does.
        fit = scores.fit.copy()
        fit[score.argmax()] = scores.fit[first]
        return replace(scores, score=score, fit=fit)

    def _votes(self, text: str, vector: Floats, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        texts, vectors = zip((text, vector), *map(self._row, rows), strict=True)
        kernel = np.exp(SHARPNESS * (_cosines(np.array(vectors)) - 1)) + WORD_WEIGHT * _shared_words(texts)
        weights = np.linalg.solve(kernel[1:, 1:] + RIDGE * np.eye(len(rows)), kernel[0, 1:])
        votes = np.zeros(len(self._taught_share))
        for number, weight in zip(self._answer_of[rows], weights, strict=True):
            for agent in self._answers[number]:
                votes[agent] += weight
        return votes

    def _deciding_answer(self, rows: NDArray[np.intp], cosines: Floats) -> Answer | None:
        likeness = (cosines - self._chance.mean) / (1 - self._chance.mean)
        answers: list[Answer] = [self._answers[number] for number in self._answer_of[rows]]
        rival = next((at for at, answer in enumerate(answers) if set(answer) != set(answers[0])), len(rows))
        lesson = next((at for at in range(rival) if rows[at] < len(self._bears)), None)
        if lesson is None:
            return None
        like = likeness[lesson]
        lead = like - likeness[min(rival, len(rows) - 1)]
        raised = GROWTH * math.log(self._lessons_by_answer[self._answer_of[rows[lesson]]])
        if like >= LIKE + raised and lead >= LEAD and like + lead >= LIKE_AND_LEAD + raised:
            return answers[lesson]
        return None

    def _with_answer(self, scores: Scores, answer: Answer) -> Scores:
        if not answer:
            return replace(scores, fit=np.minimum(scores.fit, -SOLID))
        agents = list(answer)
        score, fit = scores.score.copy(), scores.fit.copy()
        others = np.delete(score, agents).max(initial=-1)
        score[agents] = max(score.max(), others + 2 * CLEAR * self._chance.deviation)
        fit[agents] = np.maximum(fit[agents], 2 * SOLID)
        return replace(scores, score=score, fit=fit, owns_opening=None)


def _cosines(units: Floats) -> Floats:
    cosines: Floats = np.einsum("ik,jk", units, units)
    return cosines


def _shared_words(texts: Sequence[str]) -> Floats:
    """The cosines between the texts' sets of stems. A stem weighs more the fewer of these texts have it."""
    columns: dict[str, int] = {}
    by_text = [[columns.setdefault(word[:STEM], len(columns)) for word in content_words(text)] for text in texts]
    has = np.zeros((len(texts), len(columns)), np.float32)
    for row, stems in enumerate(by_text):
        has[row, stems] = 1
    spread = has.sum(axis=0)
    cosines = _cosines(unit(has * np.log((len(texts) + 1) / spread))[:, spread > 1])
    np.fill_diagonal(cosines, 1)
    return cosines
