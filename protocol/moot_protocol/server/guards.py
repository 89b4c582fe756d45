"""The checks that every request passes before any route sees it."""

import codecs
import hmac
from collections.abc import Collection, Sequence
from itertools import accumulate
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot_protocol.address import Address, is_loopback
from moot_protocol.limits import Limits

_JSON = ("application/json", "application/a2a+json")
_RPC_CODES = {400: -32602, 413: -32602, 415: -32005}
# How deep a protocol's own JSON goes before the data that `limits.nesting` is about.
_ENVELOPE = 8
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class _Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def response(self, path: str) -> Response:
        """In JSON-RPC's shape at its endpoint, and in REST's elsewhere."""
        body: dict[str, object] = {"error": {"code": self.status, "message": str(self)}}
        if path == "/":
            error = {"code": _RPC_CODES.get(self.status, self.status), "message": str(self)}
            body = {"jsonrpc": "2.0", "id": None, "error": error}
        return JSONResponse(body, self.status, {"WWW-Authenticate": "Bearer"} if self.status == 401 else None)


class PageRoute(Route):
    """A route for browsers, which send cookies and forms instead of bearer tokens and JSON.

    The guard checks only its Host. The route itself must check who calls, from which site, and how much they send.
    """


class Guard:
    """Keeps web pages (by DNS rebinding or a cross-site post) and callers without the token away from a server."""

    def __init__(
        self, app: ASGIApp, address: Address, limits: Limits, public_paths: Collection[str], pages: Sequence[PageRoute]
    ) -> None:
        self._app = app
        self._token = address.token.encode() if address.token else None
        self._public_paths = public_paths
        self._pages = pages
        self._public_host = urlsplit(address.public_url or "").hostname
        self._limits = limits
        # Elsewhere the server's names cannot be known, and the token that is required there defeats rebinding.
        self._local = is_loopback(address.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if self._local and not self._is_own(f"//{headers.get('host', '')}"):
            misdirected = _Refused(421, "This server does not go by that name. Use localhost, or set MOOT_PUBLIC_URL.")
            return await misdirected.response(scope["path"])(scope, receive, send)
        if any(page.matches(scope)[0] is Match.FULL for page in self._pages):
            return await self._app(scope, receive, send)
        try:
            self._check(scope, headers)
            body = await self._read(Request(scope, receive))
        except _Refused as refused:
            return await refused.response(scope["path"])(scope, receive, send)
        except ClientDisconnect:
            return None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    async def _read(self, request: Request) -> bytes:
        """A chunked body states no length, so it is counted as it comes."""
        chunks, size = [], 0
        async for chunk in request.stream():
            if (size := size + len(chunk)) > self._limits.request_bytes:
                raise self._too_large()
            chunks.append(chunk)
        body = b"".join(chunks).removeprefix(codecs.BOM_UTF8)
        if _is_deeper(body, self._limits.nesting + _ENVELOPE):
            raise _Refused(400, "The request is nested too deeply. Flatten it, or raise limits.nesting.")
        return body

    def _too_large(self) -> _Refused:
        limit = self._limits.request_bytes
        return _Refused(413, f"The request is over {limit:,} bytes. Send less, or raise limits.request_bytes.")

    def _check(self, scope: Scope, headers: Headers) -> None:
        origin = headers.get("origin", "")
        elsewhere = "origin" in headers and origin.partition("://")[2] != headers.get("host")
        if elsewhere and not self._is_own(origin):
            raise _Refused(403, "Pages from other sites may not call this server.")
        if self._token and scope["path"] not in self._public_paths:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), self._token):
                raise _Refused(401, "Send this server's token in the header `Authorization: Bearer TOKEN`.")
        length = int(headers.get("content-length", 0))
        if length > self._limits.request_bytes:
            raise self._too_large()
        content_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        # A page on another port of this host can post an empty body unasked. To call it JSON it would need our leave.
        unasked = elsewhere and scope["method"] == "POST"
        if (length or "transfer-encoding" in headers or unasked) and content_type not in _JSON:
            raise _Refused(415, "Send JSON, with the header `Content-Type: application/json`.")

    def _is_own(self, url: str) -> bool:
        try:
            name = urlsplit(url).hostname
        except ValueError:
            return False
        return name is not None and (is_loopback(name) or name == self._public_host)


def _is_deeper(body: bytes, depth: int) -> bool:
    """Counts the brackets outside strings, so that no recursive parser is given JSON that would overwhelm it."""
    if body.count(b"[") + body.count(b"{") <= depth:
        return False
    structure = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    brackets = b"".join(structure.replace(b'""', b"").split(b'"')[::2])
    return any(level > depth for level in accumulate(map(_STEPS.__getitem__, brackets)))
