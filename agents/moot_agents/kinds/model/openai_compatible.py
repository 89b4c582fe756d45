"""Servers that speak OpenAI's chat completions, less some of its streaming. The SDK is always handed a stream."""

import json
import re
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2

from moot_agents.kinds.model import concessions
from moot_agents.kinds.model.concessions import Body, Concession
from moot_agents.kinds.model.streamed_calls import StreamedCalls

# Inside a JSON string the quotes are escaped and there is no line break, so a model's words cannot match.
_FINISHED = re.compile(rb'"finish_reason"\s*:\s*"[^"]|[\r\n]data:\s*\[DONE\]')
_BEGAN = re.compile(rb"[\r\n]data:")
_DONE = re.compile(rb"data:\s*\[DONE\]")
_OVERLAP = 64
_REJECTED = (400, 422, 501)
_MAY_NAME_A_PART = (*_REJECTED, 500)  # llama.cpp answers 500 when a chat template refuses.
_COMPLETIONS = b"chat/completions"
_OF_THE_BYTES = ("content-length", "content-encoding", "transfer-encoding")
CUT = "its reply was cut off in mid-stream"


class Client(httpx2.AsyncClient):
    """Other providers' requests pass through it as they are."""

    def __init__(self, transport: httpx2.AsyncBaseTransport, without_secrets: Callable[[str], str]) -> None:
        super().__init__(transport=transport, timeout=httpx2.Timeout(600, connect=5))
        self._has_answered = False
        self._concessions: list[Concession] = []
        self._without_secrets = without_secrets

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        request.url = _with_query_last(request.url)
        if not request.url.path.endswith("/chat/completions"):
            return await super().send(request, **options)
        response = await self._negotiate(request, options)
        if not response.is_success:
            return await self._masked(response)
        headers = {"Content-Type": "text/event-stream"}
        return httpx2.Response(response.status_code, headers=headers, stream=_Events(response), request=request)

    async def _negotiate(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        """Asks ever more plainly while the server refuses. What got an answer is kept for later requests."""
        made = list(self._concessions)
        body = json.loads(request.content)
        for earlier in made:
            body = earlier(body)
        while True:
            response = await super().send(_with_body(request, body), **options)
            if response.is_success:
                self._has_answered = True
                self._concessions += [each for each in made if each not in self._concessions]
                return response
            await response.aread()
            concession = self._concession_for(response, body)
            if concession is None:
                return response
            made.append(concession)
            body = concession(body)

    def _concession_for(self, refusal: httpx2.Response, body: Body) -> Concession | None:
        if refusal.status_code not in _MAY_NAME_A_PART:
            return None
        named = concessions.concession_for(refusal.text, body)
        if named or self._has_answered or refusal.status_code not in _REJECTED:
            return named
        # Such a refusal seldom names its cause. Without `stream_options` only a whole reply has its tokens counted.
        guesses = (concessions.unstreamed, concessions.older_token_limit)
        return next((guess for guess in guesses if guess(body) != body), None)

    async def _masked(self, refusal: httpx2.Response) -> httpx2.Response:
        """A refusal may quote the address or the key, and the SDK copies it to exceptions, and so to traces."""
        await refusal.aread()
        headers = {name: value for name, value in refusal.headers.items() if name not in _OF_THE_BYTES}
        text = self._without_secrets(refusal.text)
        return httpx2.Response(refusal.status_code, headers=headers, text=text, request=refusal.request)


def _with_query_last(url: httpx2.URL) -> httpx2.URL:
    """The SDK adds its path to the very end of a base URL, even after a query."""
    path, _, query = url.raw_path.partition(b"?")
    if not query.endswith(_COMPLETIONS):
        return url
    return url.copy_with(raw_path=path + _COMPLETIONS + b"?" + query.removesuffix(_COMPLETIONS))


def _with_body(request: httpx2.Request, body: Body) -> httpx2.Request:
    headers = request.headers.copy()
    del headers["Content-Length"]
    return httpx2.Request("POST", request.url, headers=headers, content=json.dumps(body), extensions=request.extensions)


class _Events(httpx2.AsyncByteStream):
    """The response as server-sent events. The SDK would take a stream that merely stops for a finished reply."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Tool calls are taken out as they come, and sent whole at the end."""
        calls = StreamedCalls()
        last_chunk: Body = {}
        async for line in _lines(self._pieces()):
            if _DONE.match(line):
                break
            if b'"tool_calls"' not in line:
                yield line
                continue
            chunk = _without_calls(line, calls)
            last_chunk = chunk or last_chunk
            yield b"data: %b\n" % json.dumps(chunk).encode() if chunk else line
        yield b"\n\n"
        whole = calls.whole()
        if whole:
            choices = [{"index": 0, "delta": {"tool_calls": whole}}]
            yield b"data: %b\n\n" % json.dumps(last_chunk | {"choices": choices, "usage": None}).encode()

    async def _pieces(self) -> AsyncIterator[bytes]:
        pieces, opening = self._response.aiter_bytes(), b""
        async for piece in pieces:
            if piece.strip():
                opening = piece
                break
        if opening.lstrip().startswith(b"{"):
            yield _as_event(b"".join([opening, *[piece async for piece in pieces]]))
            return
        yield opening
        seen = b"\n" + opening
        began, finished = _BEGAN.search(seen), _FINISHED.search(seen)
        async for piece in pieces:
            yield piece
            seen = seen[-_OVERLAP:] + piece
            began, finished = began or _BEGAN.search(seen), finished or _FINISHED.search(seen)
        if began and not finished:
            raise httpx2.RemoteProtocolError(CUT)

    async def aclose(self) -> None:
        await self._response.aclose()


async def _lines(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Split as bytes, since text would also be split at the Unicode line breaks that JSON may hold."""
    rest = b""
    async for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            yield line + b"\n"
    yield rest


def _without_calls(line: bytes, calls: StreamedCalls) -> Body | None:
    """The line's chunk, with its pieces of calls moved to `calls`. None if it holds no chunk."""
    try:
        chunk: Body = json.loads(line.removeprefix(b"data:"))
        for choice in chunk["choices"]:
            for delta in choice["delta"].pop("tool_calls", None) or ():
                calls.add(delta)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
    return chunk


def _as_event(body: bytes) -> bytes:
    """A whole completion as one chunk. Any other body is an empty stream."""
    try:
        completion = json.loads(body)
        choices = [] if completion.get("error") else completion["choices"]
        for choice in choices:
            choice["delta"] = choice.pop("message")
            for index, call in enumerate(choice["delta"].get("tool_calls") or ()):
                call["index"] = index
    except (AttributeError, LookupError, TypeError, ValueError):
        return b""
    return b"data: %b\n\n" % json.dumps(completion | {"object": "chat.completion.chunk"}).encode()
