"""The checks that every request passes before any route sees it."""

import codecs
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate
from typing import Any
from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot_core.http.address import Address, is_loopback
from moot_core.http.overload import replaying, retry_headers
from moot_core.http.socket_owner import STATE_KEY
from moot_core.limits import Limits
from moot_core.users import SCOPE_KEY, Denied, InsufficientScope, OneUser, User, Users, user_of

RESOURCE_PATH = "/.well-known/oauth-protected-resource"
HEALTH_PATH = "/healthz"
READY_PATH = "/readyz"
PROBE_PATHS = (HEALTH_PATH, READY_PATH)
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")
_JSON = ("application/json", "application/a2a+json")
_RPC_CODES = {400: -32602, 413: -32602, 415: -32005}
# How deep a protocol's own JSON goes before the data that `limits.nesting` is about.
_ENVELOPE = 8
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


def bearer_of(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return ""
    return token.strip()


class TokenRoute(Route):
    """A route with a token of its own, which no user's token opens, and which opens nothing else."""

    def __init__(self, path: str, endpoint: Callable[..., Any], methods: list[str], token: str) -> None:
        super().__init__(path, endpoint, methods=methods)
        self.users = OneUser(token)


class OpenRoute(Route):
    """The guard asks for no token. The route itself must check who calls, from which site, and how much they send."""


class PageRoute(OpenRoute):
    """A route for browsers, which send cookies and forms instead of bearer tokens and JSON."""


class Guard:
    """Keeps web pages (by DNS rebinding or a cross-site post) and callers without a token away from a server.

    Where no token is needed, the caller must be a process of the server's own user, or of root.
    """

    def __init__(
        self,
        app: ASGIApp,
        address: Address,
        limits: Limits,
        users: Users,
        public_paths: Collection[str],
        routes: Sequence[BaseRoute],
    ) -> None:
        self._app = app
        self._address = address
        self._users = users
        self._users_at = {route.path: route.users for route in routes if isinstance(route, TokenRoute)}
        self._public_paths = public_paths
        self._open_routes = [route for route in routes if isinstance(route, OpenRoute)]
        self._public_host = urlsplit(address.public_url or "").hostname
        self._limits = limits
        # Elsewhere the server's names cannot be known, and the token that is required there defeats rebinding.
        self._local = is_loopback(address.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        users = self._users_at.get(scope["path"], self._users)
        try:
            self._check_host(headers)
            if not users.needs_token and scope["path"] not in PROBE_PATHS:
                await _check_own_user(scope, headers)
            if not self._is_open(scope):
                await self._admit(scope, headers, users)
                receive, send = self._charging(user_of(scope), headers, receive, send)
                body = await self._read(Request(scope, receive))
                receive = replaying(body, receive)
        except Denied as denial:
            response = self._response(denial, scope, users)
            return await response(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(scope, receive, send)

    def _is_open(self, scope: Scope) -> bool:
        return any(route.matches(scope)[0] is Match.FULL for route in self._open_routes)

    async def _admit(self, scope: Scope, headers: Headers, users: Users) -> None:
        """Checks all that the headers say, and puts the caller's user in the scope."""
        self._check_origin(headers)
        if scope["path"] not in self._public_paths:
            scope[SCOPE_KEY] = await users.admit(bearer_of(headers))
        self._check_body(scope, headers)

    def _charging(self, user: User, headers: Headers, receive: Receive, send: Send) -> tuple[Receive, Send]:
        """Counts the bytes of a named user's request and response against their rate limit."""
        if not user.name:
            return receive, send

        async def receiving() -> Message:
            message = await receive()
            self._users.charge(user, len(message.get("body", b"")))
            return message

        async def sending(message: Message) -> None:
            self._users.charge(user, len(message.get("body", b"")))
            await send(message)

        length = _content_length(headers)
        if not length:
            return receiving, sending
        self._users.charge(user, length)  # At once, before the user's next request is let in.
        return receive, sending

    async def _read(self, request: Request) -> bytes:
        """A chunked body states no length, so it is counted as it comes."""
        chunks, size = [], 0
        async for chunk in request.stream():
            size += len(chunk)
            if size > self._limits.request_bytes:
                raise self._too_large()
            chunks.append(chunk)
        body = b"".join(chunks).removeprefix(codecs.BOM_UTF8)
        if _is_deeper(body, self._limits.nesting + _ENVELOPE):
            raise Denied(400, "The request is nested too deeply. Flatten it, or raise limits.nesting.")
        return body

    def _too_large(self) -> Denied:
        limit = self._limits.request_bytes
        return Denied(413, f"The request is over {limit:,} bytes. Send less, or raise limits.request_bytes.")

    def _response(self, denial: Denied, scope: Scope, users: Users) -> Response:
        headers = retry_headers(denial.status)
        if denial.status == 401 or isinstance(denial, InsufficientScope):
            headers["WWW-Authenticate"] = self._challenge(denial, scope, users)
        return JSONResponse(_error_body(denial, scope["path"]), denial.status, headers)

    def _challenge(self, denial: Denied, scope: Scope, users: Users) -> str:
        """Tells a client what kind of token to send (RFC 6750), and where to learn how to get one (RFC 9728)."""
        if not users.issuer:
            return "Bearer"
        challenge = "Bearer"
        if isinstance(denial, InsufficientScope):
            challenge += f' error="insufficient_scope", scope="{" ".join(denial.required)}",'
        elif users.scopes:
            challenge += f' scope="{" ".join(users.scopes)}",'
        url = base_url(Request(scope), self._address) + RESOURCE_PATH
        if scope["path"] == "/mcp":
            url += "/mcp"
        return f'{challenge} resource_metadata="{quote(url, safe=":/[]%")}"'

    def _check_host(self, headers: Headers) -> None:
        if self._local and not self._is_own(f"//{headers.get('host', '')}"):
            raise Denied(421, "This server does not go by that name. Use localhost, or set MOOT_PUBLIC_URL.")

    def _check_origin(self, headers: Headers) -> None:
        if _is_from_elsewhere(headers) and not self._is_own(headers["origin"]):
            raise Denied(403, "Pages from other sites may not call this server.")

    def _check_body(self, scope: Scope, headers: Headers) -> None:
        length = _content_length(headers)
        if length > self._limits.request_bytes:
            raise self._too_large()
        content_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        has_body = length or "transfer-encoding" in headers
        # A page on another port of this host can post an empty body with no CORS preflight, but cannot call it JSON.
        is_cross_origin_post = _is_from_elsewhere(headers) and scope["method"] == "POST"
        if (has_body or is_cross_origin_post) and content_type not in _JSON:
            raise Denied(415, "Send JSON, with the header `Content-Type: application/json`.")

    def _is_own(self, url: str) -> bool:
        try:
            name = urlsplit(url).hostname
        except ValueError:
            return False
        return name is not None and (is_loopback(name) or name == self._public_host)


def base_url(request: Request, address: Address) -> str:
    return (address.public_url or str(request.base_url)).rstrip("/")


def _content_length(headers: Headers) -> int:
    return int(headers.get("content-length", 0))


def _error_body(denial: Denied, path: str) -> dict[str, object]:
    """In JSON-RPC's shape at its endpoint, and in REST's elsewhere."""
    if path != "/":
        return {"error": {"code": denial.status, "message": str(denial)}}
    code = _RPC_CODES.get(denial.status, denial.status)
    return {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": str(denial)}}


async def _check_own_user(scope: Scope, headers: Headers) -> None:
    # A proxy's user says nothing of its callers.
    is_forwarded = any(name.startswith(_PROXY_HEADERS) for name in headers)
    peer = scope.get("state", {}).get(STATE_KEY)
    if is_forwarded or peer is None or not await peer.is_own_user():
        who = "only the user who started it may call, and not through a proxy"
        raise Denied(403, f"This server has no token, so {who}. Start it with MOOT_TOKEN.")


def _is_from_elsewhere(headers: Headers) -> bool:
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def _is_deeper(body: bytes, depth: int) -> bool:
    """Counts the brackets outside strings, so that no recursive parser is given JSON that would overwhelm it."""
    if body.count(b"[") + body.count(b"{") <= depth:
        return False
    structure = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    brackets = b"".join(structure.replace(b'""', b"").split(b'"')[::2])
    return any(level > depth for level in accumulate(map(_STEPS.__getitem__, brackets)))
