"""The checks that every request passes before any route sees it."""

import hmac
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from moot_protocol.address import Address, is_loopback
from moot_protocol.limits import Limits

_JSON = ("application/json", "application/a2a+json")


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": {"code": status, "message": message}}, status, headers)


class Guard:
    """Keeps web pages (by DNS rebinding or a cross-site post) and callers without the token away from a server."""

    def __init__(self, app: ASGIApp, address: Address, limits: Limits, public_paths: Collection[str]) -> None:
        self._app = app
        self._token = address.token.encode() if address.token else None
        self._public_paths = public_paths
        self._public_host = urlsplit(address.public_url or "").hostname
        self._limits = limits
        # Elsewhere the server's names cannot be known, and the token that is required there defeats rebinding.
        self._local = is_loopback(address.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = self._check(scope, Headers(scope=scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send)

    def _check(self, scope: Scope, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if self._local and not self._is_own(f"//{host}"):
            return refusal(421, "This server does not go by that name. Use localhost, or set MOOT_PUBLIC_URL.")
        origin = headers.get("origin")
        if origin is not None and origin.partition("://")[2] != host and not self._is_own(origin):
            return refusal(403, "Pages from other sites may not call this server.")
        if self._token and scope["path"] not in self._public_paths:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), self._token):
                message = "Send this server's token in the header `Authorization: Bearer TOKEN`."
                return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        length = int(headers.get("content-length", 0))
        if length > self._limits.request_bytes:
            limit = self._limits.request_bytes
            return refusal(413, f"The request is over {limit:,} bytes. Send less, or raise limits.request_bytes.")
        content_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if (length or "transfer-encoding" in headers) and content_type not in _JSON:
            return refusal(415, "Send JSON, with the header `Content-Type: application/json`.")
        return None

    def _is_own(self, url: str) -> bool:
        try:
            name = urlsplit(url).hostname
        except ValueError:
            return False
        return name is not None and (is_loopback(name) or name == self._public_host)
