"""Keeping long values away from a serializer that would copy them several times."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Iterator
from typing import Any

from moot_core.long_json import LONG, Tail, pieces, quoted
from moot_core.messages import File

# Base64 gives these characters back as they are, so one can stand in a field of bytes too.
_MARK = "MootLong"
# The second form is the JSON of a stand-in, itself in a string.
_STAND_IN = re.compile(rf'"({_MARK}[0-9a-f]{{32}})"|"\\"({_MARK}[0-9a-f]{{32}})\\""'.encode())
_LONGEST_HEADER = 1_000
_BASE64 = ";base64,"


class StandIns:
    """The serializer is given a short, random string for each long value, and `fill` writes the value in its place."""

    def __init__(self) -> None:
        self.is_used = False
        self._values: dict[bytes, Any] = {}

    def add(self, value: Any) -> str:
        name = _MARK + secrets.token_hex(16)
        self._values[name.encode()] = value
        self.is_used = True
        return name

    def for_text(self, text: str) -> str:
        return self.add(text) if len(text) >= LONG else text

    def for_bytes(self, file: File) -> File:
        """The file with a stand-in for its base64, if that is long."""
        if len(file.uri) < LONG or not file.uri.startswith("data:"):
            return file
        start = file.uri.find(_BASE64, 0, _LONGEST_HEADER)
        if start < 0:
            return file
        return File.of_base64(file.name, self.add(Tail(file.uri, start + len(_BASE64))), file.media_type)

    async def fill(self, body: bytes) -> AsyncIterator[bytes]:
        """Other tasks get a turn between pieces. A stand-in serves for one body only."""
        for piece in self._joined_pieces(body):
            yield piece
            if len(piece) >= LONG:
                await asyncio.sleep(0)

    def filled(self, body: bytes) -> str:
        whole = ""
        for text in self.texts(body):
            whole += text  # CPython grows it in place, whereas a `join` would hold it twice.
        return whole

    def texts(self, body: bytes) -> Iterator[str]:
        """What `filled` gives, a piece at a time."""
        return (piece.decode() for piece in self._joined_pieces(body))

    def _joined_pieces(self, body: bytes) -> Iterator[bytes]:
        ready = bytearray()
        for piece in self._pieces(body):
            ready += piece
            if len(ready) >= LONG:
                yield bytes(ready)
                ready.clear()
        if ready:
            yield bytes(ready)

    def _pieces(self, body: bytes) -> Iterator[bytes]:
        end, used = 0, set()
        for found in _STAND_IN.finditer(body) if self._values else ():
            name = found[1] or found[2]
            if name not in self._values:
                continue
            yield body[end : found.start()]
            written = pieces(self._values[name])
            yield from written if found[1] else quoted(piece.decode() for piece in written)
            end = found.end()
            used.add(name)
        yield body[end:]
        for name in used:
            del self._values[name]
