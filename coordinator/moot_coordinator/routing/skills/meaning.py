"""Compares a request with a team's topics by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from moot_coordinator.routing.skills.topics import Topic
from moot_coordinator.routing.skills.vectors import TOKEN_SCALE, VectorCache
from moot_core.embedding.encoder import Embedding, unit
from moot_core.embedding.networks import Floats

HEADING_WEIGHT = 1.5  # In examples: a heading speaks for the whole skill.
RIDGE = 4.0  # Whitening starts to matter when examples vary this much in one direction.
TEMPERATURE = 0.05
TOKEN_TEMPERATURE = 0.1
BLOCK = 2000

# Sentences with nothing in common. Their cosines show what a model gives by chance.
UNRELATED = (
    "The kettle has a loose handle.",
    "Who painted this portrait?",
    "Glaciers carve deep valleys.",
    "Please fold the blue towels.",
    "Why do owls hunt at night?",
    "The senate postponed its vote.",
    "Tune the violin a little lower.",
    "How tall can bamboo grow?",
    "Her ankle is still swollen.",
    "List the moons of Neptune.",
    "Our goalkeeper arrived late.",
    "Is copper cheaper than brass?",
)


@dataclass(frozen=True)
class Chance:
    """The mean and standard deviation of the similarity between unrelated texts."""

    mean: float
    deviation: float

    @classmethod
    def measure(cls, cache: VectorCache) -> "Chance":
        vectors = cache.embed(UNRELATED).texts
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return cls(float(cosines.mean()), float(cosines.std()))


@dataclass(frozen=True)
class TopicMeaning:
    """A topic's centroid, and the tokens of all its `text_count` texts as `Vectors` holds them."""

    centroid: Floats
    tokens: NDArray[np.int8]
    text_count: int


@dataclass(frozen=True)
class Likeness:
    """Cosines of a request: with a skill, with that skill's whole card, and of its tokens with the skill's nearest."""

    skill: Floats
    card: Floats
    tokens: Floats


@dataclass(frozen=True)
class TokenMatch:
    """By topic: its share of the votes of a request's tokens, and their mean cosine with its nearest ones."""

    shares: Floats
    coverage: Floats


class CardMeaning:
    """The vectors of one card's topics."""

    def __init__(self, topics: Sequence[Topic], cache: VectorCache) -> None:
        vectors = cache.embed([text for topic in topics for text in topic.texts])
        ends = np.cumsum([len(topic.texts) for topic in topics])
        spans = [slice(end - len(topic.texts), end) for topic, end in zip(topics, ends, strict=True)]
        self.texts = [vectors.texts[span] for span in spans]
        self.tokens = [np.concatenate(vectors.tokens[span]) for span in spans]
        sums = np.array([texts[1:].sum(axis=0) + HEADING_WEIGHT * texts[0] for texts in self.texts])
        self.centroids = unit(sums)
        self.cohesion = _cohesion(self.texts)
        by_topic = [self._leave_out(row, sums[row], vectors.tokens[span]) for row, span in enumerate(spans)]
        # How each example fares on a card that lacks it: a sample of how fair requests do.
        self.held_out = Likeness(*np.concatenate(by_topic, axis=1))

    def _leave_out(self, row: int, total: Floats, tokens: Sequence[NDArray[np.int8]]) -> Floats:
        """The three parts of a `Likeness`, for each example of one topic."""
        examples = self.texts[row][1:]
        without = unit(total - examples)
        cosines = examples @ self.centroids.T
        cosines[:, row] = (examples * without).sum(axis=1)
        cards = unit(self.centroids.sum(axis=0) - self.centroids[row] + without)
        return np.array([cosines.max(axis=1), (examples * cards).sum(axis=1), _coverage_by_rest(tokens)], np.float32)


class MeaningIndex:
    """The topics of a team's cards, one row each."""

    def __init__(self, cards: Sequence[CardMeaning]) -> None:
        self._texts = [texts for card in cards for texts in card.texts]
        self._tokens = [tokens for card in cards for tokens in card.tokens]
        self._centroids = np.concatenate([card.centroids for card in cards])
        self._agents = unit(np.array([card.centroids.sum(axis=0) for card in cards]))
        self._owners = np.repeat(np.arange(len(cards)), [len(card.texts) for card in cards])
        self._whiten = _whitening(self._texts)
        self._whitened = unit(self._centroids @ self._whiten)
        self.crowding = _crowding(self._centroids, np.concatenate(self._texts))

    def cosines(self, vector: Floats) -> Floats:
        return _dots(self._centroids, vector)

    def whitened_cosines(self, vector: Floats) -> Floats:
        return _dots(self._whitened, unit(_dots(self._whiten.T, vector)))

    def agent_cosines(self, vector: Floats) -> Floats:
        """For each topic, the cosine with its agent's card as a whole."""
        return _dots(self._agents, vector)[self._owners]

    def match_tokens(self, request: Embedding, rows: NDArray[np.intp]) -> TokenMatch:
        """Each token of the request votes for those of the rows that hold a token like it."""
        tokens = unit(request.tokens) / TOKEN_SCALE
        nearest = np.array(
            [np.einsum("ik,jk", self._tokens[row].astype(np.float32), tokens).max(axis=0) for row in rows]
        )
        votes = np.exp(nearest / TOKEN_TEMPERATURE)
        weights = (request.tokens**2).sum(axis=1)  # The model gives telling words longer vectors.
        weights /= weights.sum()
        return TokenMatch((votes / votes.sum(axis=0)) @ weights, nearest @ weights)

    def topic(self, row: int) -> TopicMeaning:
        return TopicMeaning(self._centroids[row], self._tokens[row], len(self._texts[row]))

    def nearest_example(self, vector: Floats, row: int) -> int:
        return int((self._texts[row][1:] @ vector).argmax())


def _dots(rows: Floats, vector: Floats) -> Floats:
    # Not `@`, which wakes BLAS's threads: they then spin between requests, and stall on a busy machine.
    dots: Floats = np.einsum("ij,j", rows, vector)
    return dots


def _cohesion(groups: Sequence[Floats]) -> Floats:
    """The mean cosine between each topic's texts. A topic without examples gets that of the card's others."""
    pairs = np.array([len(texts) * (len(texts) - 1) for texts in groups])
    sums = np.array([(texts.sum(axis=0) ** 2).sum() - len(texts) for texts in groups])
    cohesion: Floats = (sums / np.maximum(pairs, 1)).astype(np.float32)
    if pairs.any():
        cohesion[pairs == 0] = cohesion[pairs > 0].mean()
    return cohesion


def _coverage_by_rest(texts: Sequence[NDArray[np.int8]]) -> list[float]:
    """For each text after the heading, the mean cosine of its tokens with the nearest ones of the other texts."""
    tokens = np.concatenate(texts).astype(np.float32) / TOKEN_SCALE
    coverage = []
    for start, end in pairwise(np.cumsum([len(text) for text in texts])):
        cosines = tokens @ tokens[start:end].T
        cosines[start:end] = -1
        coverage.append(float(cosines.max(axis=0).mean()))
    return coverage


def _whitening(groups: Sequence[Floats]) -> Floats:
    """Shrinks the directions in which examples of one skill differ: they are phrasing, not subject."""
    residuals = np.concatenate([texts - texts.mean(axis=0) for texts in groups])
    scatter = residuals.T @ residuals
    # The ridge grows with a large team's scatter, or the directions of least spread would drown the rest.
    scatter[np.diag_indices_from(scatter)] += max(RIDGE, scatter.diagonal().mean())
    whitening: Floats = np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32)
    return whitening


def _crowding(centroids: Floats, texts: Floats) -> Floats:
    """How much more than the usual topic each one attracts the team's texts. Such topics win too often."""
    pull = np.zeros(len(centroids))
    for block in np.array_split(texts, len(texts) // BLOCK + 1):
        pull += np.exp(centroids @ block.T / TEMPERATURE).sum(axis=1)
    soft_maximum = TEMPERATURE * np.log(pull)
    crowding: Floats = (soft_maximum - np.median(soft_maximum)).astype(np.float32)
    return crowding
