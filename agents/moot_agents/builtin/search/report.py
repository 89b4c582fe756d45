"""The Markdown of a search's answer. What is quoted from a file or a question stays text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from moot_agents.builtin.markup import code, count, some
from moot_agents.builtin.search.corpus import D, Document
from moot_agents.builtin.search.fusion import is_sure
from moot_agents.builtin.search.ranking import Hit, Search
from moot_agents.builtin.search.terms import Term, Text
from moot_core.text import shorten

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def excerpt(document: Document, start: int, end: int, terms: Iterable[Term], width: int) -> list[str]:
    """Lines fit to show: secrets masked, and each cut to `width` around its first match."""
    masked = document.masked_lines[start:end]
    return [_clip(unicodedata.normalize("NFC", _CONTROL.sub(" ", line)).rstrip(), terms, width) for line in masked]


def _clip(line: str, terms: Iterable[Term], width: int) -> str:
    if len(line) <= width:
        return line
    text = Text(line)
    first = min((next(term.find(text), (len(line), 0.0))[0] for term in terms), default=len(line))
    if width * 2 // 3 < first < len(line):
        return "…" + shorten(line[first - width // 3 :], width)
    return shorten(line, width)


def summary(search: Search[D], hits: Sequence[Hit[D]], noun: str) -> str:
    """What was looked for, what was not there, and how far to trust the hits that follow."""
    if not search.documents:
        return f"The workspace has no readable {noun}s. Check that it is the right folder, and its .gitignore."
    if not search.terms:
        return "The question has no word to search for. Name a topic or an identifier."
    searched = f"Searched {count(len(search.documents), noun)} for {_labels(search.terms)}"
    if search.cut_short:
        searched += " (the question has more words than are searched for)"
    sentences = [f"{searched}."]
    if search.missing and search.missing != search.terms:
        sentences.append(f"No match for {_labels(search.missing)}.")
    if not hits:
        if search.missing != search.terms:
            sentences.append("The words that do occur are never found with enough of the others.")
        return f"Nothing found. {' '.join(sentences)} Try other words."
    if not any(is_sure(search, hit) for hit in hits):
        sentences.append("Nothing matches well, so what follows is only the nearest, and may not be the answer.")
    return " ".join(sentences)


def only(search: Search[D], hit: Hit[D]) -> str:
    """Marks a hit that has few of the question's words."""
    if not search.is_partial(hit):
        return ""
    if not hit.terms:
        return " (near in meaning, with none of the words)"
    return f" (only {_labels(term for term in search.terms if term in hit.terms)})"


def not_searched(paths: Sequence[str]) -> str:
    if not paths:
        return ""
    return f"Not searched (not text, too large or unreadable): {some(paths, 3)}."


def _labels(terms: Iterable[Term]) -> str:
    return ", ".join(code(term.label[:60]) for term in terms)
