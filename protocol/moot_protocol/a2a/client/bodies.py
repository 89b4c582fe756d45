"""Reading a response, whole or as server-sent events, in bounded memory."""

import asyncio
import re
from collections.abc import AsyncGenerator
from typing import Any

import aiohttp
from pydantic_core import from_json

from moot_core.limits import MB, Limits
from moot_core.messages import Failure
from moot_protocol.a2a.client.errors import CallError, bad_reply, too_large

_BOM = b"\xef\xbb\xbf"
_LINE_END = re.compile(rb"\r\n|\r|\n")
_KEEP_ALIVES = (b"ping", b"heartbeat", b"keepalive", b"keep-alive")
# What a line, an object or a list counts as at least. Each costs far more time and memory than its one or two bytes.
_LEAST_BYTES = 16
# An agent that floods its stream takes turns with the others.
_BYTES_A_TURN = 4096


def parse(content: bytes) -> Any:
    try:
        return from_json(content.removeprefix(_BOM))
    except ValueError as error:
        if "recursion limit" in str(error):
            message = "Its JSON is nested too deeply, far past limits.nesting."
            raise CallError(Failure("too_large", message, "unknown")) from error
        raise bad_reply(f"Its response is not JSON ({error})") from error


class Allowance:
    """What one response may hold. `echo` is the size of the request, which a task's history repeats."""

    def __init__(self, limits: Limits, echo: int) -> None:
        self.event = limits.reply_bytes + echo
        self._limit = limits.reply_bytes
        # A stream also carries progress notes, and far more framing than text when each chunk is a word.
        self._left = 4 * self.event + MB

    def refusal(self) -> CallError:
        return too_large("reply", self._limit, "reply_bytes")

    def parse(self, content: bytes) -> Any:
        if (content.count(b"{") + content.count(b"[")) * _LEAST_BYTES > max(self.event, MB):
            message = "Its reply has too many objects and lists. Ask for less, or raise limits.reply_bytes."
            raise CallError(Failure("too_large", message, "unknown"))
        return parse(content)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise too_large("stream has not ended, and", self._limit, "reply_bytes")


async def events(response: aiohttp.ClientResponse, allowance: Allowance) -> AsyncGenerator[bytes]:
    """The data of each server-sent event (HTML Living Standard, 9.2.6)."""
    unfinished = bytearray()  # The start of a line whose end has not come.
    data = bytearray()
    name = b""
    after_cr = False
    async for piece in response.content.iter_chunked(_BYTES_A_TURN):
        if len(piece) == _BYTES_A_TURN:
            await asyncio.sleep(0)
        # A CRLF may fall across two pieces.
        text = piece.removeprefix(b"\n") if after_cr else piece
        after_cr = piece.endswith(b"\r")
        *lines, rest = _LINE_END.split(text)
        allowance.spend(max(len(piece), len(lines) * _LEAST_BYTES))
        if lines and unfinished:
            unfinished += lines[0]
            lines[0] = bytes(unfinished)
            unfinished.clear()
        unfinished += rest
        lines.reverse()
        while lines:  # A long line is let go of before its event is handed on.
            is_blank = not lines[-1]
            key, _, value = lines.pop().removeprefix(_BOM).partition(b":")
            if key == b"data":
                data += value
                data += b"\n"
            elif key == b"event":
                name = value.strip()
            elif is_blank:
                if len(data) > allowance.event:
                    raise allowance.refusal()
                content = bytes(data)
                data.clear()
                content = content.strip()
                if content not in (b"", b"[DONE]") and name not in _KEEP_ALIVES:
                    yield content
                name = content = b""
        if len(unfinished) + len(data) > allowance.event:
            raise allowance.refusal()
    # Some servers leave out the blank line after the last event. One that was cut short is not whole JSON.
    if unfinished.startswith(b"data:"):
        data += unfinished.removeprefix(b"data:")
    if not data:
        return
    last = bytes(data)
    try:
        allowance.parse(last)
    except CallError as error:
        if error.is_too_large:
            raise
        return
    yield last
