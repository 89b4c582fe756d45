"""The browser's side of signing in: cookies, origins, and the visit to the OpenID provider."""

import logging
import secrets
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from urllib.parse import quote, urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from yarl import URL

from moot_coordinator.access.code_flow import CodeFlow, Tokens, refused
from moot_coordinator.access.sessions import SESSION_SECONDS, Sessions
from moot_coordinator.access.tokens import TeamUsers, is_jwt
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.store import RunStore
from moot_core.errors import StoreError
from moot_core.http.address import Address
from moot_core.http.guards import base_url, bearer_of
from moot_core.http.oauth import challenge_of
from moot_core.users import Denied, User

log = logging.getLogger(__name__)

TO_PROVIDER, FROM_PROVIDER = "/console/oidc", "/console/oidc/callback"
_AT_PROVIDER_SECONDS = 15 * 60
_RECHECK_SECONDS = 1


class SignIn:
    def __init__(self, address: Address, users: TeamUsers, store: RunStore) -> None:
        public = URL(address.public_url or "")
        self.users = users
        self._address = address
        self._sessions = Sessions(users, store)
        self._public_origin = str(public.origin()) if public.is_absolute() else None
        self._prefix = quote(public.path.rstrip("/"))
        # A host's ports share their cookies, and each may have a team of its own.
        self._cookie = f"moot_console_{digest(store.secret)[:8]}"
        self._verifier_cookie = f"{self._cookie}_verifier"

    def root(self, request: Request) -> str:
        """The console's `/`, as a link from this page. A proxy may hide its Host, and a relative link suits any."""
        if self._public_origin and request.headers.get("host") == urlsplit(self._public_origin).netloc:
            return f"{self._prefix}/"
        return "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"

    def is_from_own_page(self, request: Request) -> bool:
        """SameSite does not tell one port of a host from another, so cookies cannot decide this."""
        fetch_site = request.headers.get("sec-fetch-site")
        if fetch_site:
            return fetch_site == "same-origin"
        # Browsers send that header only to HTTPS and loopback, but they name the origin of every post.
        origin = request.headers.get("origin", "")
        return origin in (self._public_origin, f"{request.scope['scheme']}://{request.headers.get('host')}")

    async def user(self, request: Request) -> User | None:
        """None for a visitor who must sign in."""
        token = bearer_of(request.headers)
        if token:
            return await self._sessions.user_of_token(token)
        return await self._sessions.user(request.cookies.get(self._cookie, ""), self._client(request))

    async def while_signed_in(self, request: Request, chunks: AsyncGenerator[bytes]) -> AsyncIterator[bytes]:
        """A stream can outlast the session or the token that opened it."""
        checked_at = time.monotonic()
        async with aclosing(chunks):
            with suppress(Denied):
                async for chunk in chunks:
                    if time.monotonic() - checked_at >= _RECHECK_SECONDS:
                        if await self.user(request) != request.state.user:
                            return
                        checked_at = time.monotonic()
                    yield chunk

    async def sign_in(self, request: Request, response: Response, tokens: Tokens) -> None:
        """Raises Denied."""
        key = await self._sessions.start(tokens)
        self._set_cookie(request, response, self._cookie, key, SESSION_SECONDS)

    async def sign_out(self, request: Request, response: Response) -> None:
        """It asks nothing of the provider or the rate limiter, so neither can keep a person signed in."""
        self._set_cookie(request, response, self._cookie, "", 0)
        if not self.has_cookie(request):
            return
        try:
            await self._sessions.end(request.cookies[self._cookie])
        except StoreError as error:  # The session's only key is gone with the cookie.
            log.error("%s", error)

    def has_cookie(self, request: Request) -> bool:
        return bool(request.cookies.get(self._cookie))

    def provider_link(self, request: Request) -> str | None:
        """It is under the address that the provider sends people back to, so that the cookie is there too."""
        if not self._client(request):
            return None
        return f"{base_url(request, self._address)}{TO_PROVIDER}"

    async def to_provider(self, request: Request, next_page: str) -> Response:
        verifier = secrets.token_urlsafe(32)
        url = await self._needed_client(request).sign_in_url(verifier, f"{challenge_of(verifier)}.{next_page}")
        response = RedirectResponse(url, 303)
        self._set_cookie(request, response, self._verifier_cookie, verifier, _AT_PROVIDER_SECONDS)
        return response

    async def from_provider(self, request: Request, go_to: Callable[[str], Response]) -> Response:
        """Only the browser that was sent there has the verifier. `go_to` is given the page that it had asked for."""
        query = request.query_params
        verifier = request.cookies.get(self._verifier_cookie)
        challenge, _, next_page = query.get("state", "").partition(".")
        if not verifier or challenge != challenge_of(verifier):
            raise Denied(401, "That sign-in took too long, or was not begun in this browser. Try again.")
        if "code" not in query:
            raise refused(query.get("error", "no code"), query.get("error_description", ""))
        tokens = await self._needed_client(request).redeem(query["code"], verifier)
        if not is_jwt(tokens.access):
            raise Denied(401, "The provider's access token is not a JWT. Have it issue JWTs for auth.oidc.audience.")
        response = go_to(next_page)
        await self.sign_in(request, response, tokens)
        self._set_cookie(request, response, self._verifier_cookie, "", 0)
        return response

    def _client(self, request: Request) -> CodeFlow | None:
        provider = self.users.provider
        if not (provider and provider.settings.client_id):
            return None
        return CodeFlow(provider, provider.settings.client_id, f"{base_url(request, self._address)}{FROM_PROVIDER}")

    def _needed_client(self, request: Request) -> CodeFlow:
        client = self._client(request)
        if not client:
            raise Denied(404, "This console does not sign in through a provider. Set auth.oidc.client_id.")
        return client

    def _set_cookie(self, request: Request, response: Response, name: str, value: str, seconds: int) -> None:
        # A form names its origin. The visits to and from the provider do not, and are at the public address.
        origin = request.headers.get("origin") or self._public_origin or f"{request.scope['scheme']}:"
        path = self._prefix if origin == self._public_origin else ""
        secure = origin.startswith("https:")
        # Lax, so that a link to a run in a chat opens it. No GET changes a run.
        response.set_cookie(name, value, seconds, path=path or "/", secure=secure, httponly=True, samesite="lax")
