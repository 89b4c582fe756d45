"""Ordering the replies of searchers that were all asked because it was not clear which would know."""

from collections.abc import Sequence

from moot_coordinator.flows.merging import Section
from moot_core import Reply

# The relevance of a search that the wording asked for, and that matched well.
_ANSWERED = 0.75


def best_first(sections: Sequence[Section]) -> list[Section]:
    """Searches that answered come first, and those that found nothing are left out, unless no other reply is there."""
    kept = [section for section in sections if _data(section).get("hits") != []]
    if not any(isinstance(section.outcome, Reply) for section in kept):
        return list(sections)
    searches = [section for section in kept if _relevance(section) is not None]
    ordered = iter(sorted(searches, key=lambda section: -(_relevance(section) or 0)))
    placed = [section if _relevance(section) is None else next(ordered) for section in kept]
    return sorted(placed, key=lambda section: (_relevance(section) or 0) < _ANSWERED)


def _data(section: Section) -> dict[str, object]:
    if isinstance(section.outcome, Reply) and isinstance(section.outcome.data, dict):
        return section.outcome.data
    return {}


def _relevance(section: Section) -> float | None:
    relevance = _data(section).get("relevance")
    return relevance if isinstance(relevance, int | float) else None
