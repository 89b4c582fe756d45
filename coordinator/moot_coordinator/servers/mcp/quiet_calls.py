"""A cheaper way over HTTP for tool calls that ask for no progress, as most do.

The SDK makes every call ready to stream, with two task groups and a channel. A quiet call has nothing to stream. It
needs only pings, and an end when its client leaves, and neither of those until it has lasted a while.
"""

import asyncio
from contextlib import suppress

from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot_core.http.overload import replaying

_UNWATCHED_SECONDS = 0.5
_PING_SECONDS = 15.0
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]


class QuietCalls:
    """Sends quiet calls to `in_json`, which answers each with one body, and all other requests to `streaming`."""

    def __init__(self, in_json: ASGIApp, streaming: ASGIApp) -> None:
        self._in_json = in_json
        self._streaming = streaming

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _is_sessionless_call(scope):
            return await self._streaming(scope, receive, send)
        body = await Request(scope, receive).body()
        if b"progressToken" in body:
            return await self._streaming(scope, replaying(body, receive), send)
        return await _Call(receive, send).serve(self._in_json, scope, body)


def _is_sessionless_call(scope: Scope) -> bool:
    """The SDK refuses a request whose body disagrees with these headers."""
    headers = dict(reversed(scope["headers"]))  # Of a repeated header, the SDK goes by the first.
    return (
        scope["method"] == "POST"
        and headers.get(b"mcp-method") == b"tools/call"
        and headers.get(b"mcp-protocol-version", b"").decode("latin-1") in MODERN_PROTOCOL_VERSIONS
        and b"text/event-stream" in headers.get(b"accept", b"")
    )


class _Call:
    """One that lasts becomes an event stream with pings, so that no proxy takes it for idle."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send
        self._watcher: asyncio.Task[None] | None = None
        self._is_streaming = False
        self._is_answering = False

    async def serve(self, app: ASGIApp, scope: Scope, body: bytes) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as deadline:
                timer = asyncio.get_running_loop().call_later(_UNWATCHED_SECONDS, self._start_watching, deadline)
                try:
                    await app(scope, replaying(body, self._receive), self._answer)
                finally:
                    timer.cancel()
                    if self._watcher:
                        self._watcher.cancel()

    def _start_watching(self, deadline: asyncio.Timeout) -> None:
        self._watcher = asyncio.create_task(self._watch(deadline))

    async def _watch(self, deadline: asyncio.Timeout) -> None:
        while not await self._client_leaves():
            if self._is_answering:
                return
            await self._stream(b": ping\r\n\r\n", more=True)
        deadline.reschedule(0)

    async def _client_leaves(self) -> bool:
        """Whether it does before the next ping is due."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PING_SECONDS):
                while (await self._receive())["type"] != "http.disconnect":
                    pass
                return True
        return False

    async def _answer(self, message: Message) -> None:
        self._is_answering = True
        if not self._is_streaming:
            await self._send(message)
        elif message["type"] == "http.response.body":
            await self._stream(b"event: message\r\ndata: %b\r\n\r\n" % message["body"], more=False)

    async def _stream(self, body: bytes, *, more: bool) -> None:
        if not self._is_streaming:
            self._is_streaming = True
            await self._send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        await self._send({"type": "http.response.body", "body": body, "more_body": more})
