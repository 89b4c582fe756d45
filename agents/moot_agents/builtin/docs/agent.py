"""Finds passages and quotes them."""

import re
import textwrap
from pathlib import Path
from typing import Any

from moot_agents.builtin.docs.overview import is_general, opening, top_readme
from moot_agents.builtin.docs.pages import Page, is_page
from moot_agents.builtin.markup import code, fenced
from moot_agents.builtin.search import report
from moot_agents.builtin.search.corpus import Corpus
from moot_agents.builtin.search.fusion import best_hits
from moot_agents.builtin.search.meaning import embedding_in
from moot_agents.builtin.search.ranking import Hit, Search
from moot_agents.builtin.search.relevance import relevance
from moot_agents.workspace.masking import mask
from moot_core import Job, Reply
from moot_core.embedding import EmbeddingChoice

_corpus = Corpus(Page, is_page)
_QUOTE_LINES = 14
_QUOTE_CHARACTERS = 900

# Files that mention everything and explain little, each with the words that ask for it.
_BACKGROUND = [
    (
        re.compile(r"(?i)(?:^|/)(?:change(?:log|s)|history|news|release(?:s|[-_ ]?notes)?)\b"),
        re.compile(r"(?i)\b(?:chang|release|version|history|new\b|deprecat|fixed|added|removed|\d+\.\d)"),
    ),
    (
        re.compile(r"(?i)(?:^|/)(?:licen[cs]es?|copying|notice|third_?party_?notices)\b"),
        re.compile(r"(?i)licen[cs]|copyright|warrant"),
    ),
    (
        re.compile(r"(?i)(?:^|/)(?:_?vendor(?:ed)?|third[-_]?party|fixtures|testdata|[^/]*\.(?:egg|dist)-info)/"),
        re.compile(r"(?i)vendor|third.party|fixture"),
    ),
]


def handle(job: Job, embedding: EmbeddingChoice | None = None) -> Reply:
    return search_docs(job.workspace, job.text, embedding)


def search_docs(workspace: Path, query: str, embedding: EmbeddingChoice | None = None) -> Reply:
    """Search the project's documentation (Markdown, reStructuredText and text files) and quote the best passages.

    Each passage comes with its file, line and heading. Ask a question, best in words that the text would use, and try
    others if it reports no match.
    """
    pages, skipped = _corpus.read(workspace)
    search = Search(query, pages)
    readme = top_readme(pages)
    parts = []
    if readme and is_general(query, search.terms, readme):
        parts = opening(readme)
    if readme and parts:
        quotes = [_quote(search, readme, trail, lines, lines.start) for trail, lines in parts]
        shown = [_section(quote, trail) for quote, (trail, _) in zip(quotes, parts, strict=True)]
        intro = "The question is a general one, so this is how the README introduces the project."
        return Reply("\n\n".join([intro, *shown]), {"hits": quotes, "relevance": 1.0})
    unasked = [paths for paths, asking in _BACKGROUND if not asking.search(query)]

    def prior(page: Page) -> float:
        if any(paths.search(page.path) for paths in unasked):
            return 0.5
        return 1.0

    hits = best_hits(search, prior, embedding_in(workspace, embedding), limit=4, per_file=3, name_boost=1.2)
    passages: list[dict[str, Any]] = []
    sections = [report.summary(search, hits, "document")]
    for hit in hits:
        passage = _passage(search, hit)
        if any(passage["text"] == earlier["text"] for earlier in passages):
            continue
        passages.append(passage)
        sections.append(_section(passage, hit.block.trail, report.only(search, hit)))
    sections.append(report.not_searched(skipped))
    return Reply("\n\n".join(filter(None, sections)), {"hits": passages, "relevance": relevance(search, hits, "docs")})


def _section(passage: dict[str, Any], trail: tuple[str, ...], remark: str = "") -> str:
    place = code(f"{passage['file']}:{passage['line']}")
    if trail:
        place += f" under {code(' > '.join(map(_title, trail[-3:])))}"
    # A fence keeps the passage's own headings, images and half-open fences from acting on the answer.
    return f"{place}{remark}\n{fenced(passage['text'], 'text')}"


def _title(title: str) -> str:
    return mask(title).replace("`", "")[:120]


def _passage(search: Search[Page], hit: Hit[Page]) -> dict[str, Any]:
    page, block = hit.document, hit.block
    # A heading with nothing of its own introduces what follows it.
    first = max(block.start, min(page.front_matter.stop, len(page.lines) - 1))
    body = page.body(block) or range(first, min(len(page.lines), first + _QUOTE_LINES))
    best = search.best_lines(hit)[0]
    # When no line says more than the heading does, the section is best read from its start.
    if hit.lines.get(block.start, {}).keys() >= hit.lines.get(best, {}).keys():
        best = block.start
    return _quote(search, page, block.trail, body, min(max(best, body.start), body.stop - 1))


def _quote(search: Search[Page], page: Page, trail: tuple[str, ...], body: range, focus: int) -> dict[str, Any]:
    """As much of the body as fits, with the line `focus` in it."""

    def fits(start: int, end: int) -> bool:
        return end - start <= _QUOTE_LINES and sum(len(line) for line in page.lines[start:end]) <= _QUOTE_CHARACTERS

    start = body.start
    if not fits(start, min(focus + 3, body.stop)):
        start = focus
        while start > max(body.start, focus - 4) and page.lines[start - 1].strip() and fits(start - 1, focus + 1):
            start -= 1
    end = focus + 1
    while end < body.stop and fits(start, end + 1):
        end += 1
    text = textwrap.dedent("\n".join(report.excerpt(page, start, end, search.terms, _QUOTE_CHARACTERS))).rstrip()
    if end < body.stop:
        text += "\n…"
    return {
        "file": page.path,
        "line": start + 1,
        "heading": _title(trail[-1]) if trail else None,
        "text": text,
    }
