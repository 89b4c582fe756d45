"""Finds the two agents that together serve a request best, and judges whether it needs both.

They are chosen as a pair because the agent that ranks second is mostly a look-alike of the first, and the one that
ranks first may be a compromise between two subjects. Scores are in deviations of chance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from moot_coordinator.routing.skills.index import Scores, TeamIndex, best_first
from moot_coordinator.routing.skills.vectors import TOKEN_SCALE
from moot_core.embedding.encoder import Embedding, unit
from moot_core.embedding.networks import Floats

FROM_WHOLE, FROM_CLAUSE = 8, 2  # How many of the best agents are tried.
SAME_WORD = 0.4  # Tokens begin to mean the same at this cosine.

# Which pair is best.
KEYWORD_WEIGHT, LIKENESS_WEIGHT = 4.0, 4.0

# Whether both are needed. The weights come from a logistic regression.
GAIN_WEIGHT, CLAUSE_LEAD_WEIGHT, WORD_LEAD_WEIGHT, FIT_WEIGHT, OVERLAP_WEIGHT = 2.4, 0.4, 4.0, 0.4, 3.5
EXAMPLES_WEIGHT = 0.4  # Leads between bare headings are easily won, so they count for less.
# More topics give chance more tries at a pair, so the evidence needed rises with the logarithm of their number.
NEEDED, NEEDED_GROWTH = 2.3, 0.12


@dataclass(frozen=True)
class _Candidates:
    """Each array has a row for each candidate."""

    scores: Floats  # By clause.
    fits: Floats  # By clause.
    words: Floats  # By token of the request: its cosine with the nearest of the candidate's.
    keyword: Floats  # How strongly one token of the request runs through the candidate's texts.
    likeness: Floats  # By candidate.
    has_examples: Floats


def needed_pair(index: TeamIndex, whole: Scores, parts: Sequence[Scores]) -> dict[int, Scores]:
    """Two agents, each with the scores of the part that it fits best; none if one will do, or without a model."""
    if whole.request is None or len(index.names) < 2:
        return {}
    leaders = [best_first(whole.score, FROM_WHOLE), *(best_first(part.score, FROM_CLAUSE) for part in parts)]
    agents = np.unique(np.concatenate(leaders)).tolist()
    clauses = parts or [whole]
    candidates = _compare(index, agents, whole.request, whole, clauses)
    pair = _best_pair(candidates)
    if candidates.fits[pair].max(axis=1).min() < 0:
        return {}
    lengths = np.array([len(clause.request.tokens) for clause in clauses if clause.request])
    if _evidence(candidates, pair, lengths / lengths.sum()) < NEEDED + NEEDED_GROWTH * math.log(len(whole.by_topic)):
        return {}
    return {agents[row]: clauses[candidates.fits[row].argmax()] for row in pair}


def _compare(
    index: TeamIndex, agents: list[int], request: Embedding, whole: Scores, clauses: Sequence[Scores]
) -> _Candidates:
    topics = index.best_topics(agents, np.max([scores.by_topic for scores in (whole, *clauses)], axis=0))
    tokens = unit(request.tokens) / TOKEN_SCALE
    nearest, keyword = [], []
    for topic in topics:
        # Not `@`, which wakes BLAS's threads.
        cosines = np.einsum("ik,jk", topic.tokens.astype(np.float32), tokens)
        nearest.append(cosines.max(axis=0))
        mentions = np.maximum(cosines - SAME_WORD, 0).sum(axis=0)
        keyword.append(math.sqrt(mentions.max() / topic.text_count))
    centroids = np.array([topic.centroid for topic in topics])
    return _Candidates(
        scores=np.column_stack([clause.score[agents] for clause in clauses]) / index.deviation,
        fits=np.column_stack([clause.fit[agents] for clause in clauses]),
        words=np.array(nearest),
        keyword=np.array(keyword),
        likeness=np.einsum("ik,jk", centroids, centroids),
        has_examples=np.array([topic.text_count > 1 for topic in topics], np.float32),
    )


def _best_pair(candidates: _Candidates) -> list[int]:
    """The rows of two candidates that each suit a clause of their own, have a keyword, and are unlike each other."""
    by_clause = candidates.scores.T
    if len(by_clause) == 1:
        merit = 2 * np.maximum.outer(by_clause[0], by_clause[0])
    else:
        merit = np.max([np.add.outer(one, other) for one, other in permutations(by_clause, 2)], axis=0)
    merit += KEYWORD_WEIGHT * np.add.outer(candidates.keyword, candidates.keyword)
    merit -= LIKENESS_WEIGHT * candidates.likeness
    np.fill_diagonal(merit, -np.inf)
    return list(divmod(int(merit.argmax()), len(merit)))


def _evidence(candidates: _Candidates, pair: list[int], shares: Floats) -> float:
    """How strongly the request needs both. `shares` are the clauses' shares of its length."""
    scores = candidates.scores
    gain_over_best_alone = scores[pair].max(axis=0) @ shares - (scores @ shares).max()
    return float(
        GAIN_WEIGHT * gain_over_best_alone
        + CLAUSE_LEAD_WEIGHT * _lesser_lead(scores[pair])
        + WORD_LEAD_WEIGHT * _lesser_lead(candidates.words[pair])
        + FIT_WEIGHT * candidates.fits[pair].max(axis=1).min()
        + EXAMPLES_WEIGHT * candidates.has_examples[pair].mean()
        - OVERLAP_WEIGHT * candidates.likeness[pair[0], pair[1]]
    )


def _lesser_lead(two_rows: Floats) -> float:
    """Each row leads the other most in some column. This is the shorter of those two leads."""
    leads = two_rows[0] - two_rows[1]
    return float(min(leads.max(), -leads.min()))
