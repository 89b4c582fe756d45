"""What can be told from a text's wording alone. The word lists are English; other languages simply match none."""

import re

from moot_core.embedding.words import FUNCTION_WORDS, WORD

MAX_CHARACTERS = 500
MAX_CLAUSES = 5
MAX_QUESTIONS = 4

_JOINER = r"(?:and|then|but|also|additionally|plus|as well as|along with|&)"
_BOUNDARY = re.compile(
    rf"(?:(?<=[.?!;,])\s+|[。？！；，\n]|\s+(?={_JOINER}\s))(?:{_JOINER},?\s+)*",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"hi|hello|hey|dear|good|great|nice|morning|afternoon|evening|day|many|much|lot|thanks?|advance|please"
    r"|sorry|excuse|bother|best|kind|regards"
)
_OPENER = (
    r"(?:(?:also|and|then|please)\W+)*(?:how|what|where|which|why|when|who|can|is|are|do|does"
    r"|show|find|explain|list|check|scan|summari[sz]e|calculate|tell)\b"
)
_OPENS_REQUEST = re.compile(rf"^\W*{_OPENER}", re.IGNORECASE)
_NEXT_REQUEST = re.compile(rf"(?:[.?!;,]\s|\n|\sand\s)\s*(?={_OPENER})", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z_][\w.:]*(?:\(\))?")
_CODE_MARK = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]|\w\.\w|::|\(\)")
_FILE_ENDING = re.compile(r"\.(?:[a-z0-9]{1,5}|parquet)$")
_LEANS_BACK = re.compile(
    r"^\W*(?:and|but|or|also|so|then|now|ok|okay|yes|no|(?:what|how) about|what if)\b"
    r"|\b(?:it|that|those|them|same|again|instead|more|else|ones?)\b",
    re.IGNORECASE,
)


def gist(text: str) -> str:
    """The text, or both ends of a long one: the question comes before or after whatever was pasted."""
    text = text.strip()
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS // 2]}\n{text[-MAX_CHARACTERS // 2 :]}"
    return text.encode(errors="replace").decode()  # The tokenizer refuses lone surrogates.


def is_identifier(text: str) -> bool:
    name = text.strip("`?")
    return bool(_NAME.fullmatch(name) and _CODE_MARK.search(name) and not _FILE_ENDING.search(name))


def as_identifier(text: str) -> str:
    """Says what a bare identifier is. Otherwise it is read as the words in it, and no two look alike."""
    return f"code identifier {text.strip('`?')}"


def opening(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.casefold())[:2])


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.casefold()) if word not in FUNCTION_WORDS]


def clauses(text: str) -> list[slice]:
    """The parts of a request that might each need an agent of their own; none if it is all one."""
    edges = [0, *(edge for boundary in _BOUNDARY.finditer(text) for edge in boundary.span()), len(text)]
    parts = [slice(*span) for span in zip(edges[::2], edges[1::2], strict=True)]
    parts = [part for part in parts if _may_be_request(text[part])]
    if len(parts) > MAX_CLAUSES:
        parts[MAX_CLAUSES - 1 :] = [slice(parts[MAX_CLAUSES - 1].start, len(text))]
    if len(parts) > 1:
        return parts
    return []


def _may_be_request(clause: str) -> bool:
    """Greetings and thanks are not: "good morning" would call a weather agent."""
    has_subject = not all(map(_COURTESY.fullmatch, content_words(clause)))
    return has_subject and len(WORD.findall(clause)) > 1


def asks(text: str) -> bool:
    return "?" in text or bool(_OPENS_REQUEST.search(text))


def questions(text: str) -> list[str]:
    """The parts that are requests of their own, unlike the end of "Where are users and their roles stored?"."""
    parts = [part.strip(" ,") for part in _NEXT_REQUEST.split(text)]
    return [part for part in parts if _OPENS_REQUEST.search(part) and content_words(part)][:MAX_QUESTIONS]


def may_follow_up(text: str) -> bool:
    """Whether a request is brief and worded as a continuation, or is very short in any language."""
    if _LEANS_BACK.search(text):
        return len(content_words(text)) <= 4
    return len(WORD.findall(text)) <= 3 and len(text) <= 30


def is_fragment(text: str) -> bool:
    """Whether a request says too little to have a subject of its own."""
    most_words = 2 if _LEANS_BACK.search(text) else 1
    return len(content_words(text)) <= most_words
