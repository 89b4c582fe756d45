"""HTTP to a model or an MCP server. Credentials are added below the SDK, so its logs and errors never have them."""

from collections.abc import AsyncIterator, Callable, Collection
from typing import Any

import httpx2
from yarl import URL

from moot_core.http.authenticator import Authenticator
from moot_core.http.transports import Transport

_OF_THE_BYTES = ("content-length", "content-encoding", "transfer-encoding")


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


class AuthenticatedTransport(httpx2.AsyncBaseTransport):
    """Credentials go to the origin of the first request, which is the configured one, and so not where it redirects.

    `carry` gives the header for a token. `stand_ins` are headers that the SDK fills only because it must.
    `options` are those of httpx2's own transport. Raises NoCredentials, from a request too.
    """

    def __init__(
        self,
        auth: Authenticator,
        carry: Callable[[str], dict[str, str]] = bearer,
        stand_ins: Collection[str] = (),
        **options: Any,
    ) -> None:
        auth.context(identify=True)
        self._auth = auth
        self._carry = carry
        self._stand_ins = stand_ins
        self._options = options
        self._inner: Transport | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = URL(str(request.url))
        if self._inner is None:
            self._auth.allow(url)
            self._inner = Transport(self._auth.credentials.tls, home=str(request.url), **self._options)
        if not self._auth.allows(url):
            return await self._inner.handle_async_request(request)
        await request.aread()
        token = await self._auth.token()
        response = await self._inner.handle_async_request(self._signed(request, token))
        if response.status_code == 401 and self._auth.expire(token):
            await response.aclose()
            token = await self._auth.token()
            response = await self._inner.handle_async_request(self._signed(request, token))
        if not (token or self._auth.credentials.headers):
            return response
        return self._without_echoes(response)

    async def aclose(self) -> None:
        if self._inner:
            await self._inner.aclose()

    def _signed(self, request: httpx2.Request, token: str | None) -> httpx2.Request:
        """A copy, since a redirect is made from the original."""
        headers = request.headers.copy()
        for name in self._stand_ins:
            headers.pop(name, None)
        headers.update(self._auth.credentials.headers)
        if token:
            headers.update(self._carry(token))
        return httpx2.Request(
            request.method, request.url, headers=headers, stream=request.stream, extensions=request.extensions
        )

    def _without_echoes(self, response: httpx2.Response) -> httpx2.Response:
        hide = self._redact if response.is_error else self._auth.hide
        headers = [(name, hide(value)) for name, value in response.headers.raw if _outlasts_decoding(name)]
        stream = _Masked(response, hide)
        return httpx2.Response(response.status_code, headers=headers, stream=stream, extensions=response.extensions)

    def _redact(self, content: bytes) -> bytes:
        return self._auth.redact(content.decode(errors="replace")).encode()


def _outlasts_decoding(header: bytes) -> bool:
    return header.decode("latin-1").lower() not in _OF_THE_BYTES


class _Masked(httpx2.AsyncByteStream):
    """Whole lines at a time, since a piece may end inside a secret and a line cannot."""

    def __init__(self, response: httpx2.Response, hide: Callable[[bytes], bytes]) -> None:
        self._response = response
        self._hide = hide

    async def __aiter__(self) -> AsyncIterator[bytes]:
        held = bytearray()
        async for piece in self._response.aiter_bytes():
            end = max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1
            if end:
                yield self._hide(bytes(held) + piece[:end])
                held.clear()
            held += piece[end:]
        yield self._hide(bytes(held))

    async def aclose(self) -> None:
        await self._response.aclose()
