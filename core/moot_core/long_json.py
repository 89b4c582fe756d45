"""JSON in pieces, so that a long value is never held a second time, and never holds up the event loop."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic_core import to_json

LONG = 256_000
_AT_ONCE = 500
_BYTES_A_VALUE = 16


@dataclass(frozen=True)
class Tail:
    """A text from `start` on, without the copy that a slice makes."""

    text: str
    start: int = 0


@dataclass(frozen=True)
class Written:
    """A value whose JSON has been made already."""

    pieces: list[bytes]


def is_long(value: Any) -> bool:
    """Whether its JSON is about LONG bytes or more. It looks no further than that."""
    room = LONG
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            room -= len(value)
        elif isinstance(value, (dict, list)):
            room -= _BYTES_A_VALUE * len(value)
            if room > 0:
                waiting += value.values() if isinstance(value, dict) else value
        if room <= 0:
            return True
    return False


def pieces(value: Any) -> Iterator[bytes]:
    """Its compact JSON. Each piece is whole characters."""
    if isinstance(value, str):
        value = Tail(value)
    if isinstance(value, Tail):
        yield from quoted(value.text[start : start + LONG] for start in range(value.start, len(value.text), LONG))
    elif isinstance(value, Written):
        yield from value.pieces
    elif not is_long(value):
        yield _dump(value)
    elif isinstance(value, list):
        yield b"["
        yield from _members(value)
        yield b"]"
    else:
        yield b"{"
        yield from _members(value)
        yield b"}"


def check_writable(text: str) -> None:
    """Raises what `pieces` would, as for half a surrogate pair."""
    if not text.isascii():
        for _ in pieces(text):
            pass


def quoted(texts: Iterable[str]) -> Iterator[bytes]:
    """One JSON string that holds all the texts."""
    yield b'"'
    for text in texts:
        yield to_json(text)[1:-1]
    yield b'"'


def _members(whole: list[Any] | dict[Any, Any]) -> Iterator[bytes]:
    """What stands between its brackets."""
    if len(whole) == 1 and isinstance(whole, list):
        yield from pieces(whole[0])
        return
    if len(whole) == 1 and isinstance(whole, dict):
        ((key, member),) = whole.items()
        yield to_json({key: 0})[1:-2]
        yield from pieces(member)
        return
    count = min(_AT_ONCE, len(whole) // 2)
    members = iter(whole.items() if isinstance(whole, dict) else whole)
    for start in range(0, len(whole), count):
        if start:
            yield b","
        some = dict(islice(members, count)) if isinstance(whole, dict) else list(islice(members, count))
        if is_long(some):
            yield from _members(some)
        else:
            yield _dump(some)[1:-1]


def _dump(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")
