"""How well a search answered, on one scale for code and documents, so that a team can put the better reply first."""

import re
from collections.abc import Sequence
from typing import Literal

from moot_agents.builtin.search.corpus import D
from moot_agents.builtin.search.fusion import is_sure
from moot_agents.builtin.search.ranking import Hit, Search

Material = Literal["code", "docs"]

# The first that fits decides. Somebody who uses a project says "I", and somebody who reads its source asks "where".
_ASKS_FOR: list[tuple[Material, re.Pattern[str]]] = [
    ("docs", re.compile(r"(?i)\b(?:docs|documentation|documented|readme|manual|guide|tutorial|changelog)\b")),
    ("code", re.compile(r"(?i)\b(?:(?:the|which|what|our) code|implement\w*|defined?|definition|function|class)\b")),
    ("docs", re.compile(r"(?i)\b(?:I|my|how to|how do you|is it possible|is there a way)\b")),
    ("code", re.compile(r"(?i)\b(?:where|which|we|calls?|how (?:does|is|are)|what \w{3,}(?<!doe)s)\b")),
]


def relevance(search: Search[D], hits: Sequence[Hit[D]], material: Material) -> float:
    """From 0, for nothing found, to 1."""
    if not hits:
        return 0.0
    best = hits[0]
    fit = len(best.terms & search.major) / max(1, len(search.major))
    if best.similarity is not None:
        fit = (fit + 2 * min(1, max(0, best.similarity) / 0.6)) / 3
    asked_for = next((each for each, wording in _ASKS_FOR if wording.search(search.question)), None)
    if asked_for is None and search.is_for_a_name:
        asked_for = "code"
    return round(0.05 + 0.5 * fit + 0.1 * is_sure(search, best) + 0.35 * (asked_for == material), 3)
