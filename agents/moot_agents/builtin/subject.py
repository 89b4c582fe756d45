"""Whether a workspace speaks of a question's subject. Routing asks this when the cards leave it in doubt."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

from moot_agents.builtin.code.sources import is_source
from moot_agents.builtin.docs.pages import is_page
from moot_agents.builtin.search.terms import Identifier, Term, Text, identifier, word
from moot_agents.builtin.search.vocabulary import FILLER, MINOR
from moot_agents.workspace.files import Workspace

_PASSAGE = 600  # In characters: about a paragraph, or a short function.
_SENTENCE = 60
_SHARE = 0.6
# A few files have few words by chance, so one word of two will do.
_FEW_FILES = 20
_SHARE_IN_FEW_FILES = 0.5
_ENOUGH_WORDS = 3
_FILES_PER_MENTION = 200
_MOST_WORDS = 12
_MOST_BYTES = 40_000_000
_LARGEST_FILE = 300_000
_ASIDE = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|specs?|testdata|fixtures?|vendor|third.?party|dist|min)(?:[/_.-]|$)")
_WORD = re.compile(r"\w{2,}")
_HOW_MUCH = re.compile(r"(?i)\bhow (?:long|often|big|large|far|old|soon|fast)\b")
_NAME = re.compile(r"_|[a-z][A-Z]")


def speaks_of(root: Path, question: str, wholly: bool) -> bool:
    """Whether one passage has most of the question's words, since in a large project nearly any word occurs somewhere.

    With `wholly`, one sentence must have them all, and they must be two or more.
    """
    terms = _terms(question)
    if not terms or (wholly and len(terms) == 1):
        return False
    workspace = Workspace(root)
    entries = [entry for entry in workspace.scan().files if _is_wanted(entry.path) and entry.size <= _LARGEST_FILE]
    entries.sort(key=lambda entry: (not is_page(entry.path), entry.path.count("/")))
    share = _SHARE if len(entries) > _FEW_FILES else _SHARE_IN_FEW_FILES
    needed, span = min(math.ceil(len(terms) * share), _ENOUGH_WORDS), _PASSAGE
    if wholly:
        needed, span = len(terms), _SENTENCE
    files_wanted = 1
    if len(terms) == 1 and not isinstance(terms[0], Identifier):  # One word turns up by chance, so it must recur.
        files_wanted = math.ceil(len(entries) / _FILES_PER_MENTION)
    room = _MOST_BYTES
    for entry in entries:
        room -= entry.size
        if room < 0:
            break
        if _has_together(Text(workspace.read_text(entry) or ""), terms, needed, span):
            files_wanted -= 1
        if files_wanted == 0:
            return True
    return False


def _is_wanted(path: str) -> bool:
    """Tests and other people's code speak of anything."""
    return (is_page(path) or is_source(path)) and not _ASIDE.search(path)


def _terms(question: str) -> list[Term]:
    labels = list(dict.fromkeys(_WORD.findall(_HOW_MUCH.sub("", question))))
    labels = [label for label in labels if label.lower() not in FILLER and label.lower() not in MINOR][:_MOST_WORDS]
    return [identifier(label) if _NAME.search(label) else word(label) for label in labels]


def _has_together(text: Text, terms: Sequence[Term], needed: int, span: int) -> bool:
    likely = [term for term in terms if any(needle in text.lower for needle in term.needles)]
    if len(likely) < needed:
        return False
    places = sorted((at, number) for number, term in enumerate(likely) for at, _ in term.find(text))
    offsets = [at for at, _ in places]
    for first, at in enumerate(offsets):
        near = places[first : bisect_right(offsets, at + span)]
        if len({number for _, number in near}) >= needed:
            return True
    return False
