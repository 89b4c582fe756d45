"""What a deciding agent says, as text for people. Asked for a string, a model may give a list or an object."""

import json
from contextlib import suppress
from typing import Any

_DEEPEST = 10


def as_words(value: Any, depth: int = 0) -> str:
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return _joined([as_words(each, depth + 1) for each in value])
        case dict():
            said = {key: as_words(each, depth + 1) for key, each in value.items()}
            return _joined([f"{key}: {words}" for key, words in said.items() if words])
        case _:
            return str(value)


def _joined(parts: list[str]) -> str:
    parts = [part for part in parts if part]
    ended = [part if part.endswith((".", "!", "?")) else f"{part};" for part in parts[:-1]]
    return " ".join([*ended, *parts[-1:]])
