"""Long texts, data and files go round protobuf, in which many small records take forty times the size of their JSON."""

import asyncio
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot_core.long_json import LONG, is_long, pieces
from moot_core.messages import File
from moot_core.stand_ins import StandIns

_stand_ins: ContextVar[StandIns | None] = ContextVar("stand_ins", default=None)
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
# A caller's protobuf would refuse it.
_BEYOND_A_DOUBLE = b"0" * 309


def shortened(text: str, data: Any, files: Sequence[File]) -> tuple[str, Any, Sequence[File]]:
    """With stand-ins for what is long, within a response that `LongValues` will fill in."""
    if data is None and not files and len(text) < LONG:
        return text, data, files
    stand_ins = _stand_ins.get()
    if stand_ins is None:
        return text, data, files
    if is_long(data) and not any(_BEYOND_A_DOUBLE in piece.translate(_DIGITS_AS_ZEROS) for piece in pieces(data)):
        data = stand_ins.add(data)
    return stand_ins.for_text(text), data, [stand_ins.for_bytes(file) for file in files]


class LongValues:
    """Only for A2A 1.0, since 0.3 spells data by its type, and encodes a file's bytes again."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_new = Headers(scope=scope).get("a2a-version", "").startswith("1")
        stand_ins = StandIns()
        sending = asyncio.Lock()  # A stream's pings come from another task.

        async def send_filled(message: Message) -> None:
            if not stand_ins.is_used:
                await send(message)
                return
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
                await send(message)
                return
            async with sending:
                async for piece in stand_ins.fill(message.get("body", b"")):
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                if not message.get("more_body"):
                    await send({"type": "http.response.body"})

        # It is set for every request, since uvicorn may start one in the context of the last on its connection.
        before = _stand_ins.set(stand_ins if is_new else None)
        try:
            await self._app(scope, receive, send_filled)
        finally:
            _stand_ins.reset(before)
