"""Scores blocks by a question's words: a quick count of letters shortlists files, and only those are read as words."""

import heapq
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic

from moot_agents.builtin.search.corpus import Block, D, Document
from moot_agents.builtin.search.terms import Identifier, Term, Text, distinct, parse, parts, words

_MAX_TERMS = 16
_MAX_QUESTION = 10_000
_SHORTLIST = 30
# Common words occur so often that, to stay quick, a search for them ends after fewer files.
_LEAST_FILES = 15
_MAX_OCCURRENCES = 20_000
# BM25's saturation, and how much a file's length counts against it.
_K1, _B = 1.5, 0.6
_IN_PATH = 1.0


@dataclass(frozen=True)
class Hit(Generic[D]):
    """`lines` has the terms on each matching line. `named` counts the main words in the block's own name.

    `similarity` is the block's cosine with the question, if meaning was used.
    """

    document: D
    block: Block
    score: float
    terms: frozenset[Term]
    lines: dict[int, dict[Term, float]]
    named: int
    file_score: float
    similarity: float | None = None


class Search(Generic[D]):
    """One question put to some documents. `terms` are looked for; those in `missing` occur nowhere."""

    def __init__(self, question: str, documents: Sequence[D]) -> None:
        self.question = question[:_MAX_QUESTION]
        self.documents = documents
        self._usual_size = max(1, sum(len(each.source) for each in documents) / max(1, len(documents)), 4000)
        self.terms: list[Term] = []
        self.missing: list[Term] = []
        self._counts: dict[Term, dict[D, int]] = {}
        self._weights: dict[Term, float] = {}
        asked = parse(question[:_MAX_QUESTION])
        self.cut_short = len(asked) > _MAX_TERMS or len(question) > _MAX_QUESTION
        foremost = set(sorted(asked, key=lambda term: (not isinstance(term, Identifier), term.minor))[:_MAX_TERMS])
        for term in filter(foremost.__contains__, asked):
            if not self._add(term) and isinstance(term, Identifier):
                for part in words(parts(term.label))[:6]:
                    self._add(part)
        self.identifiers = [term for term in self._counts if isinstance(term, Identifier)]
        # A missing identifier is already stood for by its parts.
        candidates = [term for term in self.terms if term in self._counts or not isinstance(term, Identifier)]
        self.major = frozenset([term for term in candidates if not term.minor] or candidates)

    def _add(self, term: Term) -> bool:
        if distinct([*self.terms, term]) == self.terms:
            return True
        self.terms.append(term)
        counts = {}
        for document in self.documents:
            count = 0
            for needle in term.needles:
                count += document.text.lower.count(needle) + (needle in document.path_text.lower)
            if count:
                counts[document] = count
        sample = list(counts)[:: max(1, len(counts) // 20)]
        if not any(_occurs(term, document) for document in counts):
            self.missing.append(term)
            return False
        # Letters overstate how common a word is ("port" is in every "import"), so a sample corrects the count.
        spread = len(counts) * max(1, sum(_occurs(term, document) for document in sample)) / len(sample)
        rarity = 0.3 + math.log((len(self.documents) + 1) / spread)
        self._counts[term] = counts
        self._weights[term] = rarity * _importance(term)
        return True

    def containing(self, term: Term) -> list[D]:
        """The documents that may hold the term."""
        return list(self._counts[term])

    @property
    def off_topic(self) -> bool:
        """Whether most of the question's words occur nowhere."""
        return not self.identifiers and 2 * len(self.major.intersection(self.missing)) > len(self.major)

    @property
    def is_for_a_name(self) -> bool:
        """Whether the question is no more than identifiers that occur."""
        return bool(self.identifiers) and self.major.issubset(self.identifiers)

    @property
    def lacks_a_name(self) -> bool:
        """Whether something that the question names, such as `Kafka` or `parse_header`, occurs nowhere."""
        return any(isinstance(term, Identifier) or term.label[0].isupper() for term in self.missing)

    def is_partial(self, hit: Hit[D]) -> bool:
        """Whether the hit has too few of the question's words to pass as an answer."""
        return 2 * len(hit.terms & self.major) <= len(self.major) and hit.terms.isdisjoint(self.identifiers)

    def hits(self, prior: Callable[[D], float], name_boost: float) -> list[Hit[D]]:
        """Every matching block of the most promising files."""
        rough = self._rough_scores()
        shortlist = heapq.nlargest(_SHORTLIST, rough, key=lambda document: rough[document] * prior(document))
        in_name = cache(lambda name: self._strengths(Text(name)))
        hits = []
        occurrences = 0
        for index, document in enumerate(shortlist):
            occurrences += sum(counts.get(document, 0) for counts in self._counts.values())
            if occurrences > _MAX_OCCURRENCES and index >= _LEAST_FILES:
                break
            hits += self._hits(document, prior(document), in_name, name_boost)
        return hits

    def best_lines(self, hit: Hit[D]) -> list[int]:
        """The hit's lines that say most about the question, in order. Its first line, if only its path matched."""
        worth = {line: self._worth(strengths) for line, strengths in sorted(hit.lines.items())}
        most = max(worth.values(), default=0)
        return [line for line in worth if worth[line] == most] or [hit.block.start]

    def _worth(self, strengths: dict[Term, float]) -> float:
        return sum(self._weights[term] * strength for term, strength in strengths.items())

    def _strengths(self, text: Text) -> dict[Term, float]:
        strengths = {}
        for term in self._counts:
            strength = term.strength_in(text)
            if strength:
                strengths[term] = strength
        return strengths

    def _bm25(self, term: Term, count: float, document: D) -> float:
        saturated = count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * len(document.source) / self._usual_size))
        return self._weights[term] * (saturated + _IN_PATH * term.strength_in(document.path_text))

    def _rough_scores(self) -> dict[D, float]:
        scores: dict[D, float] = defaultdict(float)
        for term, counts in self._counts.items():
            # A much-used name is defined in one file, which no count would single out.
            may_be_name = isinstance(term, Identifier) or len(self.major) <= 2
            for document, count in counts.items():
                scores[document] += self._bm25(term, count, document)
                if may_be_name and any(needle in document.names for needle in term.needles):
                    scores[document] += self._weights[term] * (1 + 2 * (f"\n{term.label.lower()}\n" in document.names))
        return scores

    def _hits(
        self, document: D, prior: float, in_name: Callable[[str], dict[Term, float]], name_boost: float
    ) -> list[Hit[D]]:
        starts = [block.start for block in document.blocks]
        in_path = self._strengths(document.path_text)
        by_block: dict[int, dict[int, dict[Term, float]]] = defaultdict(lambda: defaultdict(dict))
        file_score = 0.0
        for term, counts in self._counts.items():
            if document in counts:
                matches = matching_lines(term, document)
                file_score += prior * self._bm25(term, sum(matches.values()), document)
                for line, strength in matches.items():
                    by_block[bisect_right(starts, line) - 1][line][term] = strength
        if in_path and not by_block and document.source.strip():
            by_block[next((index for index, block in enumerate(document.blocks) if block.opens), 0)] = {}
        total = sum(self._weights.get(term, 0.0) for term in self.major)
        hits = []
        for index, lines in by_block.items():
            block = document.blocks[index]
            name, outer_names = "", block.trail
            if block.opens:
                name, outer_names = block.trail[-1], block.trail[:-1]
            own = in_name(name)
            counted: dict[Term, float] = defaultdict(float)
            for strengths in lines.values():
                for term, strength in strengths.items():
                    counted[term] += strength
            evidence = {term: 1.5 * count / (count + 1) for term, count in counted.items()}
            in_outer = [in_name(outer) for outer in outer_names]
            for term in self._counts:
                extra = 0.0
                if term in own:
                    # A name that says little else is more surely about the term.
                    extra = name_boost * own[term] * (0.5 + min(1, len(own) / max(1, len(parts(name)))))
                extra += 0.8 * in_path.get(term, 0) + 0.6 * max((each.get(term, 0) for each in in_outer), default=0)
                if extra:
                    evidence[term] = evidence.get(term, 0) + extra
            covered = sum(self._weights[term] for term in evidence if term in self.major)
            if not covered:
                continue
            together = max((self._worth(each) for each in lines.values() if len(each) > 1), default=0)
            named = len(self.major.intersection(own))
            focus = 1.0
            if named > 1:
                # Any long block mentions several of the words. A short name that joins them is about them.
                focus += 3 * (named - 1) * min(1, named / len(parts(name)))
            score = (self._worth(evidence) + 0.5 * together) * (covered / total) * prior * focus
            hits.append(Hit(document, block, score, frozenset(evidence), lines, named, file_score))
        return hits


def matching_lines(term: Term, document: Document) -> dict[int, float]:
    """The lines that hold the term, counted from 0, with its strength on each."""
    lines: dict[int, float] = {}
    line = previous = 0
    for at, strength in sorted(term.find(document.text)):
        line += document.text.lower.count("\n", previous, at)
        previous = at
        lines[line] = max(strength, lines.get(line, 0.0))
    return lines


def _importance(term: Term) -> float:
    if term.minor:
        return 0.3
    if isinstance(term, Identifier):
        return 2
    return 1


def _occurs(term: Term, document: Document) -> bool:
    return any(term.find(document.text)) or any(term.find(document.path_text))
