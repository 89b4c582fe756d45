"""Finds code and shows it."""

import re
import textwrap
from pathlib import Path
from typing import Any

from moot_agents.builtin.code.sources import Role, Source, is_source, role_weights
from moot_agents.builtin.code.uses import UseKind, subject, uses
from moot_agents.builtin.markup import code, count, fenced
from moot_agents.builtin.search import report
from moot_agents.builtin.search.corpus import Corpus
from moot_agents.builtin.search.fusion import best_hits
from moot_agents.builtin.search.meaning import embedding_in
from moot_agents.builtin.search.ranking import Hit, Search
from moot_agents.builtin.search.relevance import relevance
from moot_core import Job, Reply
from moot_core.embedding import EmbeddingChoice

_corpus = Corpus(Source, is_source)
_SNIPPET_LINES = 6
_WIDTH = 160
_MAX_USES = 20
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.\w+")


def handle(job: Job, embedding: EmbeddingChoice | None = None) -> Reply:
    return search_code(job.workspace, job.text, embedding)


def search_code(workspace: Path, query: str, embedding: EmbeddingChoice | None = None) -> Reply:
    """Search the project's source code, in any language, and show the best places with file, line and a snippet.

    Give an identifier (`parse_header`), or say what the code does, best in words that it would use ("retry with
    backoff"). Definitions come first. Ask "who calls NAME" to list a name's uses, say "tests" to prefer tests, and
    name a file to search only that file.
    """
    sources, skipped = _corpus.read(workspace)
    sources, query, scope = _narrow(sources, query)
    weights = role_weights(query)
    name = subject(query[-300:])
    answer = _list_uses(name, sources, weights) if name else None
    found = answer or _rank(query, sources, weights, embedding_in(workspace, embedding))
    return Reply("\n\n".join(filter(None, [scope, found.text, report.not_searched(skipped)])), found.data)


def _narrow(sources: list[Source], query: str) -> tuple[list[Source], str, str]:
    """Keeps to the files that the question names, if it names any."""
    chosen: dict[Source, None] = {}
    names = []
    for name in dict.fromkeys(_FILE_NAME.findall(query)[:10]):
        named = [source for source in sources if f"/{source.path}".endswith("/" + name.removeprefix("./"))]
        if named:
            chosen |= dict.fromkeys(named)
            names.append(name)
    if not chosen:
        return sources, query, ""
    rest = _FILE_NAME.sub(lambda match: "" if match[0] in names else match[0], query)
    if not Search(rest, []).terms:
        rest = " ".join(Path(name).stem for name in names)
    return list(chosen), rest, f"Looking only in {', '.join(map(code, names))}."


def _rank(query: str, sources: list[Source], weights: dict[Role, float], embedding: EmbeddingChoice | None) -> Reply:
    search = Search(query, sources)
    per_file = 3 if len(sources) > 3 else 6
    hits = best_hits(search, lambda source: weights[source.role], embedding, limit=6, per_file=per_file, name_boost=2)
    # However well named, a test or a vendored copy follows the code itself.
    hits.sort(key=lambda hit: (weights[hit.document.role] < 0.5, not _defines_the_name(search, hit)))
    places = [_place(search, hit) for hit in hits]
    sections = [report.summary(search, hits, "source file")]
    if hits:
        sections[0] += _respelled(search)
    for hit, place in zip(hits, places, strict=True):
        title = _title(place) + report.only(search, hit)
        sections.append(f"{title}\n{fenced(place['snippet'], hit.document.suffix)}")
    return Reply("\n\n".join(sections), {"hits": places, "relevance": relevance(search, hits, "code")})


def _defines_the_name(search: Search[Source], hit: Hit[Source]) -> bool:
    return search.is_for_a_name and hit.block.opens and any(hit.block.trail[-1] == term.label for term in search.major)


def _respelled(search: Search[Source]) -> str:
    """Says which names occur only in another style, as `sendalerts` does for `send_alerts`."""
    absent = [
        code(term.label)
        for term in search.identifiers
        if not any(strength == 1 for source in search.containing(term) for _, strength in term.find(source.text))
    ]
    if not absent:
        return ""
    return f" Nothing is named exactly {' or '.join(absent)}, so these places have another spelling, or other words."


def _place(search: Search[Source], hit: Hit[Source]) -> dict[str, Any]:
    source, block = hit.document, hit.block
    line = min(search.best_lines(hit), key=source.is_remark)
    kind: UseKind = "use"
    if block.opens and (hit.named or line <= source.definition_line(block)):
        kind = "definition"
        start = line = source.definition_line(block)
    else:
        start = max(block.start, line - 2)
    shown = report.excerpt(source, start, min(start + _SNIPPET_LINES, block.end), search.terms, _WIDTH)
    snippet = textwrap.dedent("\n".join(shown)).strip("\n")
    return _hit(source, line, kind, block.trail, snippet)


def _list_uses(name: str, sources: list[Source], weights: dict[Role, float]) -> Reply | None:
    search = Search(f"`{name}`", sources)
    if not search.identifiers:
        return None
    term = search.identifiers[0]
    found = [use for source in search.containing(term) for use in uses(term, source)]
    if not found:
        return None
    found.sort(key=lambda use: (-weights[use.source.role], use.kind != "call"))
    used = [use for use in found if use.kind in ("call", "use")]
    defined = [use for use in found if use.kind == "definition"]
    mentions = [use for use in found if use.kind == "mention"]
    summary = f"Searched {count(len(sources), 'source file')} for the name {code(name)}: "
    summary += f"used on {count(len(used), 'line')}." if used else "no use found."
    if used and mentions:
        summary += f" Left out: {count(len(mentions), 'line')} of imports, comments or strings."
    sections, hits = [summary], []
    for group, limit in ((used or mentions, _MAX_USES), (defined, 3)):
        rows = []
        for use in group[:limit]:
            snippet = report.excerpt(use.source, use.line, use.line + 1, [term], _WIDTH)[0].strip()
            hits.append(_hit(use.source, use.line, use.kind, use.trail, snippet))
            rows.append(f"- {_title(hits[-1])}: {code(snippet)}")
        if len(group) > limit:
            rows.append(f"- and {len(group) - limit:,} more. Name a file to see those in it.")
        sections.append("\n".join(rows))
    return Reply("\n\n".join(filter(None, sections)), {"hits": hits, "relevance": 1.0})


def _hit(source: Source, line: int, kind: UseKind, trail: tuple[str, ...], snippet: str) -> dict[str, Any]:
    return {"file": source.path, "line": line + 1, "kind": kind, "symbol": ".".join(trail) or None, "snippet": snippet}


def _title(hit: dict[str, Any]) -> str:
    place = code(f"{hit['file']}:{hit['line']}")
    if not hit["symbol"]:
        return place
    relation = "defines" if hit["kind"] == "definition" else "in"
    return f"{place} {relation} {code(hit['symbol'])}"
