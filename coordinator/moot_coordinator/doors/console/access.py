"""Who may use the console, and from where."""

import hashlib
import hmac
import secrets
import time
from urllib.parse import quote, urlsplit

from starlette.requests import Request
from starlette.responses import Response
from yarl import URL

from moot_protocol.address import Address

_SESSION_SECONDS = 7 * 24 * 3600


class Access:
    """A session is a random name that this process remembers, so a cookie says nothing about the token."""

    def __init__(self, address: Address) -> None:
        public = URL(address.public_url or "")
        self._token = address.token
        self._public_origin = str(public.origin()) if public.is_absolute() else None
        self._prefix = quote(public.path.rstrip("/"))
        self._expiries: dict[bytes, float] = {}

    @property
    def needs_token(self) -> bool:
        return bool(self._token)

    def root(self, request: Request) -> str:
        """The console's `/`, as a link from this page. A proxy may hide its Host, and a relative link suits any."""
        if self._public_origin and request.headers.get("host") == urlsplit(self._public_origin).netloc:
            return f"{self._prefix}/"
        return "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"

    def is_from_own_page(self, request: Request) -> bool:
        """SameSite does not tell one port of a host from another, so cookies cannot decide this."""
        if site := request.headers.get("sec-fetch-site"):
            return site == "same-origin"
        # Browsers send that header only to HTTPS and loopback, but they name the origin of every post.
        origin = request.headers.get("origin", "")
        return origin in (self._public_origin, f"{request.scope['scheme']}://{request.headers.get('host')}")

    def admits(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if not self._token or (scheme.lower() == "bearer" and self.is_token(given)):
            return True
        return self._expiries.get(self._session(request), 0) > time.time()

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(_digest(given.strip()), _digest(self._token or ""))

    def sign_in(self, request: Request, response: Response) -> None:
        now, session = time.time(), secrets.token_urlsafe(32)
        self._expiries = {key: expiry for key, expiry in self._expiries.items() if expiry > now}
        self._expiries[_digest(session)] = now + _SESSION_SECONDS
        self._set_cookie(request, response, session, _SESSION_SECONDS)

    def sign_out(self, request: Request, response: Response) -> None:
        self._expiries.pop(self._session(request), None)
        self._set_cookie(request, response, "", 0)

    def _session(self, request: Request) -> bytes:
        return _digest(request.cookies.get(_cookie_name(request), ""))

    def _set_cookie(self, request: Request, response: Response, value: str, seconds: int) -> None:
        origin = request.headers.get("origin", "")
        path = self._prefix if origin == self._public_origin else ""
        secure = origin.startswith("https:")
        # Lax, so that a link to a run in a chat opens it. No GET changes anything.
        response.set_cookie(
            _cookie_name(request), value, seconds, path=path or "/", secure=secure, httponly=True, samesite="lax"
        )


def _cookie_name(request: Request) -> str:
    """A host's ports share their cookies, and each may have a team of its own."""
    return f"moot_console_{request.scope['server'][1]}"


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
