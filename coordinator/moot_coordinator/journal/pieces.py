"""A long text as pieces that are named by their content, so that what it shares with another is stored once.

Where a piece ends depends only on the characters just before, so a reply is cut at the same places in every prompt
that quotes it. The keys are grouped into lists, which are pieces too, so a prompt that has grown adds few of those.

A key's first letter says what it names: some text, a file's bytes in base64, or a JSON list of keys. That is a stored
format. Where texts are cut is not.
"""

import hashlib
import re
from binascii import b2a_base64
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from pydantic_core import from_json, to_json

TEXT, FILE, LIST = "t", "f", "l"

_SHORTEST, _LONGEST = 512, 16_384
_BLOCK = 16 * _LONGEST
# In a block's product with this, each byte is a hash of the 15 up to it: a rolling hash with no loop in Python.
_MIXER = 0x9E3779B97F4A7C15F39CC0605CEDC9
_CUT = re.compile(rb"\x5a[\x40-\x5f]")  # One place in 2,048.
_FEWEST_KEYS, _MOST_KEYS = 4, 64
_ENDS_A_LIST = "ABCD"  # One key in 16 ends in one of these.

Span = tuple[int, int]
# Which files' bytes to fetch: all, none, or those with these keys.
WantedFiles = bool | Set[str]


class Piece(NamedTuple):
    key: str
    body: str


def piece_of(kind: str, body: str) -> Piece:
    digest = hashlib.sha256(body.encode(errors="surrogatepass")).digest()
    return Piece(kind + b2a_base64(digest)[:23].decode(), body)


def _as_it_is(text: str) -> Iterable[str]:
    return (text,)


class Split:
    """Gives a text's pieces one at a time, some perhaps twice. After that, `roots` are the few keys that stand for it.

    `files` are spans of the text, in order, that are each kept as one piece. `expand` gives what the text between them
    stands for, so that a long one need never be held whole.
    """

    def __init__(
        self, text: str, files: Sequence[Span] = (), expand: Callable[[str], Iterable[str]] = _as_it_is
    ) -> None:
        self.roots: list[str] = []
        self._text = text
        self._files = files
        self._expand = expand

    def __iter__(self) -> Iterator[Piece]:
        keys = []
        for piece in self._leaves():
            keys.append(piece.key)
            yield piece
        while len(keys) > _FEWEST_KEYS:
            lists = [piece_of(LIST, to_json(group).decode()) for group in _groups(keys)]
            keys = [piece.key for piece in lists]
            yield from lists
        self.roots = keys

    def _leaves(self) -> Iterator[Piece]:
        position = 0
        for start, end in self._files:
            yield from _cut(self._expand(self._text[position:start]))
            yield piece_of(FILE, self._text[start:end])
            position = end
        yield from _cut(self._expand(self._text[position:]))


def _cut(texts: Iterable[str]) -> Iterator[Piece]:
    """The pieces of all the texts joined."""
    rest = ""
    for text in texts:
        for start in range(0, len(text), _BLOCK):
            rest += text[start : start + _BLOCK]
            if len(rest) >= _BLOCK:
                rest = yield from _cut_block(rest, leave=_LONGEST)
    yield from _cut_block(rest, leave=0)


def _cut_block(block: str, *, leave: int) -> Generator[Piece, None, str]:
    """Stops once no more than `leave` characters remain, and returns them."""
    hashes = _rolling_hashes(block)
    position = 0
    while len(block) - position > leave:
        longest = min(position + _LONGEST, len(block))
        found = _CUT.search(hashes, position + _SHORTEST, longest)
        stop = found.end() if found else longest
        yield piece_of(TEXT, block[position:stop])
        position = stop
    return block[position:]


def _rolling_hashes(block: str) -> bytes:
    """A byte for each character, and a few more."""
    low_bytes = block.encode() if block.isascii() else block.encode("utf-32-le", "surrogatepass")[::4]
    return (int.from_bytes(low_bytes, "little") * _MIXER).to_bytes(len(block) + 16, "little")


def _groups(keys: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for key in keys:
        group.append(key)
        if len(group) == _MOST_KEYS or (len(group) >= _FEWEST_KEYS and key[-1] in _ENDS_A_LIST):
            yield group
            group = []
    if group:
        yield group


class Assembly:
    """Puts texts together again. While any key is `missing`, fetch those pieces and `add` them.

    Where a file is not among the `files`, its key stands in for its bytes.
    """

    def __init__(self, keys: Iterable[str], *, files: WantedFiles = True) -> None:
        self._files = files
        self._texts: dict[str, str] = {}
        self._lists: dict[str, list[str]] = {}
        self.missing = self._lacking(keys)

    def add(self, pieces: Mapping[str, str]) -> None:
        """Raises KeyError if one that was missing is not among them."""
        listed = []
        for key in self.missing:
            if key.startswith(LIST):
                self._lists[key] = from_json(pieces[key])
                listed += self._lists[key]
            else:
                self._texts[key] = pieces[key]
        self.missing = self._lacking(listed)

    def text(self, keys: Iterable[str]) -> str:
        return "".join(self.parts(keys))

    def parts(self, keys: Iterable[str]) -> Iterator[str]:
        for key in keys:
            if key in self._lists:
                yield from self.parts(self._lists[key])
            else:
                yield self._texts[key] if self._is_wanted(key) else key

    def _lacking(self, keys: Iterable[str]) -> list[str]:
        unknown = (key for key in dict.fromkeys(keys) if key not in self._texts and key not in self._lists)
        return list(filter(self._is_wanted, unknown))

    def _is_wanted(self, key: str) -> bool:
        if not key.startswith(FILE):
            return True
        return self._files if isinstance(self._files, bool) else key in self._files
