"""Chooses the places to show, by words and by meaning together."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from moot_agents.builtin.search.corpus import Block, D, Document
from moot_agents.builtin.search.meaning import similarities
from moot_agents.builtin.search.ranking import Hit, Search
from moot_agents.builtin.search.terms import parts
from moot_core.embedding import EmbeddingChoice

# Embedding is most of a first answer's time, so these bound it whatever the workspace's size.
_PASSAGES = 48
_PASSAGE_WORDS = 64
_NEXT_IN_FILE = 0.85
# The weights of a file's words, of a block's own, and of the block's meaning.
_FILE, _BLOCK, _MEANING = 1.0, 0.45, 2.2
# For a name that is nothing but the question's words, and half of them or more.
_NAME = 0.75
# A hit this far below the best is padding.
_MARGIN = 1.1
# Cosines. Below the first, texts have nothing to do with each other. From the second, meaning makes up for words.
_UNRELATED, _RELATED = 0.2, 0.4
_WORD = re.compile(r"[^\W\d]\w+")


def best_hits(
    search: Search[D],
    prior: Callable[[D], float],
    embedding: EmbeddingChoice | None,
    *,
    limit: int,
    per_file: int,
    name_boost: float,
) -> list[Hit[D]]:
    """Best first. `prior` says how much a file matters whatever the question."""
    hits = _by_words(search, search.hits(prior, name_boost), prior)
    hits.sort(key=lambda hit: -hit.score)
    # A rare identifier is what the question is about. A common one, such as the product's name, may not be.
    exact = [hit for hit in hits if not hit.terms.isdisjoint(search.identifiers)]
    if exact and exact[0] is hits[0]:
        hits = exact
    if embedding and search.terms and not search.is_for_a_name:
        hits = _with_meaning(search, hits, prior, embedding)
    hits = [hit for hit in hits if _is_credible(search, hit)]
    if not any(is_sure(search, hit) for hit in hits):
        hits = [hit for hit in hits if _is_near(search, hit)]
        limit = 3
    return _without_repeats(search, hits, limit, per_file)


def _by_words(search: Search[D], hits: list[Hit[D]], prior: Callable[[D], float]) -> list[Hit[D]]:
    """Puts a block's score and its file's on one scale."""
    top_file = max((hit.file_score for hit in hits), default=0) or 1
    top_block = max((hit.score for hit in hits), default=0) or 1
    # The fewer the words, the more the question is about a name and the less about a file's topic.
    block_weight = _BLOCK if len(search.terms) > 3 else 3 * _BLOCK
    scored = []
    for hit in hits:
        score = _FILE * hit.file_score / top_file + block_weight * math.sqrt(hit.score / top_block)
        is_spelled_out = hit.named > 1 and hit.named >= len(parts(hit.block.trail[-1]))
        if is_spelled_out and 2 * hit.named >= len(search.major):
            score += _NAME * prior(hit.document)
        scored.append(replace(hit, score=score))
    return scored


def is_sure(search: Search[D], hit: Hit[D]) -> bool:
    """Whether the hit can pass as an answer, and not just as the nearest thing."""
    if hit.similarity is None:
        return not search.is_partial(hit)
    if search.is_partial(hit):
        return hit.similarity >= _RELATED and not search.lacks_a_name and not search.off_topic
    return hit.similarity >= _UNRELATED or hit.named > 0


def _is_near(search: Search[D], hit: Hit[D]) -> bool:
    """Whether a hit is worth showing when none is sure. One word in a name is not, if the meaning is another."""
    if hit.similarity is None or hit.similarity >= _RELATED:
        return True
    enough_words = len(hit.terms & search.major) >= min(2, len(search.major) / 2)
    return enough_words and hit.similarity >= _UNRELATED and not search.lacks_a_name


def _is_credible(search: Search[D], hit: Hit[D]) -> bool:
    if not search.is_partial(hit):
        return True
    if hit.similarity is not None and hit.similarity >= _RELATED:
        return True
    if search.off_topic or (hit.similarity is not None and hit.similarity < _UNRELATED):
        return hit.named > 0
    return hit.named > 0 or len(hit.terms & search.major) >= min(2, len(search.major) / 2)


def _with_meaning(
    search: Search[D], hits: list[Hit[D]], prior: Callable[[D], float], embedding: EmbeddingChoice
) -> list[Hit[D]]:
    # Each block of a file is less likely than the last to add anything, so more files get a hearing.
    taken: Counter[D] = Counter()
    promise = []
    for hit in hits:
        promise.append((hit.score * _NEXT_IN_FILE ** taken[hit.document], hit))
        taken[hit.document] += 1
    promise.sort(key=lambda pair: -pair[0])
    candidates = [hit for _, hit in promise[:_PASSAGES]]
    candidates += _wordless(search, hits, prior)
    cosines = similarities(embedding, search.question, [_passage(hit.document, hit.block) for hit in candidates])
    if cosines is None:
        return hits
    fused = [
        replace(hit, similarity=cosine, score=hit.score + _MEANING * cosine * min(1, prior(hit.document)))
        for hit, cosine in zip(candidates, cosines, strict=True)
    ]
    return sorted(fused, key=lambda hit: -hit.score)


def _wordless(search: Search[D], hits: list[Hit[D]], prior: Callable[[D], float]) -> list[Hit[D]]:
    """Blocks to fill the room that is left. In a small project, meaning finds what shares no word with the question."""
    matched = {(hit.document, hit.block) for hit in hits}
    blocks = (
        Hit(document, block, 0, frozenset(), {}, 0, 0)
        for document in sorted(search.documents, key=prior, reverse=True)
        for block in document.blocks
        if (document, block) not in matched and "".join(document.lines[block.start : block.end]).strip()
    )
    return list(islice(blocks, max(0, _PASSAGES - len(hits))))


def _passage(document: Document, block: Block) -> str:
    """A block as plain words, after where it is. Punctuation and repeats would use up the model's time."""
    place = " ".join([*document.path.rpartition(".")[0].split("/")[-2:], *block.trail[-2:]])
    body = " ".join(document.lines[block.start : block.end])[:4000]
    words = dict.fromkeys(" ".join(parts(word)).lower() for word in _WORD.findall(body))
    return f"{' '.join(parts(place))}: {' '.join(' '.join(words).split()[:_PASSAGE_WORDS])}"


def _without_repeats(search: Search[D], hits: list[Hit[D]], limit: int, per_file: int) -> list[Hit[D]]:
    """Each file's best place comes before any file's second."""
    firsts: list[Hit[D]] = []
    seconds: list[Hit[D]] = []
    shown_lines: set[str] = set()
    for hit in hits:
        if hit.score < hits[0].score - _MARGIN:
            break
        # A line copied all over a project, such as a parameter's description, is worth showing once.
        lines = {hit.document.lines[line].strip() for line in search.best_lines(hit)}
        if not hit.named and lines <= shown_lines:
            continue
        same_file = [other for other in firsts + seconds if other.document is hit.document]
        if len(same_file) < per_file and not any(hit.block.trail == other.block.trail for other in same_file):
            (seconds if same_file else firsts).append(hit)
            shown_lines |= lines
    rest = sorted(firsts[3:] + seconds, key=lambda hit: -hit.score)
    return (firsts[:3] + rest)[:limit]
