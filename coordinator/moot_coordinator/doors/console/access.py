"""Who may use the console, and from where."""

from contextlib import suppress
from urllib.parse import quote, urlsplit

from cryptography.fernet import Fernet, InvalidToken
from starlette.requests import Request
from starlette.responses import Response
from yarl import URL

from moot_coordinator.doors.identity import TeamUsers
from moot_coordinator.runs.journal import digest
from moot_coordinator.runs.store import RunStore
from moot_protocol.address import Address
from moot_protocol.server.guards import bearer_of
from moot_protocol.users import Denied

_SESSION_SECONDS = 7 * 24 * 3600


class Access:
    """A session is the user's token, kept in the store and sealed with the cookie. Neither alone gives it away."""

    def __init__(self, address: Address, users: TeamUsers, store: RunStore) -> None:
        public = URL(address.public_url or "")
        self.users = users
        self._store = store
        self._public_origin = str(public.origin()) if public.is_absolute() else None
        self._prefix = quote(public.path.rstrip("/"))
        # A host's ports share their cookies, and each may have a team of its own.
        self._cookie = f"moot_console_{digest(store.secret)[:8]}"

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

    async def user(self, request: Request) -> str | None:
        """None for a visitor who must sign in. A session is only as good as the token that it was opened with."""
        token = bearer_of(request.headers)
        if not token and (cookie := request.cookies.get(self._cookie)):
            with suppress(InvalidToken, ValueError):
                sealed = await self._store.recall(_session(cookie), _SESSION_SECONDS)
                token = Fernet(cookie).decrypt(sealed).decode() if sealed else ""
        return await self._admit(token)

    async def _admit(self, token: str) -> str | None:
        try:
            return await self.users.admit(token)
        except Denied as denied:
            if denied.status == 401:
                return None
            raise

    async def sign_in(self, request: Request, response: Response, token: str) -> bool:
        if await self._admit(token := token.strip()) is None:
            return False
        cookie = Fernet.generate_key().decode()
        await self._store.remember(_session(cookie), _SESSION_SECONDS, Fernet(cookie).encrypt(token.encode()).decode())
        self._set_cookie(request, response, cookie, _SESSION_SECONDS)
        return True

    async def sign_out(self, request: Request, response: Response) -> None:
        if cookie := request.cookies.get(self._cookie):
            await self._store.forget(_session(cookie))
        self._set_cookie(request, response, "", 0)

    def _set_cookie(self, request: Request, response: Response, value: str, seconds: int) -> None:
        origin = request.headers.get("origin", "")
        path = self._prefix if origin == self._public_origin else ""
        secure = origin.startswith("https:")
        # Lax, so that a link to a run in a chat opens it. No GET changes anything.
        response.set_cookie(
            self._cookie, value, seconds, path=path or "/", secure=secure, httponly=True, samesite="lax"
        )


def _session(cookie: str) -> str:
    return f"session {digest(cookie)}"
