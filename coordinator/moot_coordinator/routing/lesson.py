"""What a person has taught the router."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Lesson:
    """Requests like `text` go to `agents`, or to nobody if there are none."""

    text: str
    agents: tuple[str, ...]


def lesson_key(text: str) -> str:
    """Two texts are the same if only their case, spacing or closing punctuation differs."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.rstrip(".?!。 ") or plain
