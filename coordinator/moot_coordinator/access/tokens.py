"""From a bearer token to a user, once it is their turn."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from moot_coordinator.access.config import Auth
from moot_coordinator.access.oidc import Provider
from moot_coordinator.access.rate_limit import RateLimiter
from moot_coordinator.access.reads_under_way import ReadsUnderWay
from moot_core.http.outgoing import Pool
from moot_core.users import UNNAMED, Denied, OneUser, User


class UnknownToken(Denied):
    def __init__(self) -> None:
        super().__init__(401, "Send your token for this server in the header `Authorization: Bearer TOKEN`.")


class TeamUsers:
    """A team's `Users`. `auth` gives the team file's key as it now is. The holder of `token` is the user ""."""

    def __init__(self, auth: Callable[[], Auth | None], token: str | None, pool: Pool, reads: ReadsUnderWay) -> None:
        self._current = auth
        self._unnamed = OneUser(token)
        self._pool = pool
        self._reads = reads
        self._has_had_users = auth() is not None
        self._auth: Auth | None = None
        self._names: dict[bytes, str] = {}
        self._provider: Provider | None = None
        self._limiters: defaultdict[str, RateLimiter] = defaultdict(RateLimiter)

    @property
    def provider(self) -> Provider | None:
        self._refresh()
        return self._provider

    @property
    def issuer(self) -> str | None:
        provider = self.provider
        return provider.settings.issuer if provider else None

    async def exact_issuer(self) -> str | None:
        provider = self.provider
        if provider is None:
            return None
        try:
            return await provider.endpoint("issuer")
        except Denied:
            return provider.settings.issuer

    @property
    def scopes(self) -> list[str]:
        provider = self.provider
        return provider.settings.scopes_to_request if provider else []

    @property
    def needs_token(self) -> bool:
        """A slip in the team file must not open a running server to all."""
        self._has_had_users |= self._current() is not None
        return self._has_had_users or self._unnamed.needs_token

    def _refresh(self) -> Auth | None:
        """Follows the team file when it is reloaded."""
        auth = self._current()
        if auth is self._auth:
            return auth
        self._auth = auth
        if auth is None:
            self._names, self._provider = {}, None
            return None
        self._has_had_users = True
        self._names = {_digest(token): name for name, token in auth.tokens.items()}
        if auth.oidc is None:
            self._provider = None
        elif self._provider is None or self._provider.settings != auth.oidc:
            self._provider = Provider(auth.oidc, self._pool)
        return auth

    async def admit(self, token: str) -> User:
        auth = self._refresh()
        name = self._names.get(_digest(token))
        if auth and name:
            user = auth.user(name)
        elif not self.needs_token or self._unnamed.accepts(token):
            return UNNAMED
        elif auth and self._provider and is_jwt(token):
            user = await _user_of_jwt(token, self._provider, auth)
        else:
            raise UnknownToken
        await self._wait_for_turn(user, auth)
        return user

    async def _wait_for_turn(self, user: User, auth: Auth) -> None:
        quota, key = auth.quota(user)
        limiter = self._limiters[user.name]
        if not await limiter.take_turn(quota.requests_per_second, partial(self._reads.wait_for, user)):
            rate = f"{quota.requests_per_second:g} requests a second"
            raise Denied(429, f"Over {rate}. Slow down, or raise {key}.requests_per_second.")

    def charge(self, user: User, size: int) -> None:
        self._limiters[user.name].charge(size)


def is_jwt(token: str) -> bool:
    return token.count(".") == 2


async def _user_of_jwt(token: str, provider: Provider, auth: Auth) -> User:
    name, groups = await provider.identify(token)
    if name in auth.groups:
        raise Denied(401, "The token's user has the name of one of this team's groups. Rename the group.")
    return auth.user(name, groups)


def _digest(token: str) -> bytes:
    """Looking a digest up takes no longer for a nearly right token than for a wrong one."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
