"""An OpenID provider: its metadata and keys, and the user that one of its tokens stands for."""

import asyncio
import logging
import math
import time
from typing import Any

import aiohttp

from moot_coordinator.access.config import Oidc
from moot_coordinator.access.jwt import InvalidToken, Jwt, Key, signing_keys
from moot_coordinator.access.oidc_claims import Claims, find_claim, is_access_token, is_left_out, missing_scopes
from moot_core.http.outgoing import Pool, read_object, within
from moot_core.http.proxy_failures import explanation
from moot_core.users import Denied, InsufficientScope

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5
_CLOCK_SKEW_SECONDS = 5
# A withdrawn key is trusted for at most the first. Tokens with unknown keys cause at most one fetch in the second.
_KEYS_SECONDS = 300.0
_BETWEEN_FETCHES_SECONDS = 1.0
_GROUP_OVERAGE = (
    "The provider left your groups out of the token, as Entra does when there are too many (group overage). "
    "Have it send only the groups assigned to the application, or use app roles with `auth.oidc.groups_claim: roles`."
)


class Provider:
    """While the provider cannot be reached, the keys that it last gave are used."""

    def __init__(self, settings: Oidc, pool: Pool) -> None:
        self.settings = settings
        self.pool = pool
        self._metadata: dict[str, Any] = {}
        self._keys: list[Key] = []
        self._fetched = -math.inf
        self._reached = False
        self._fetching = asyncio.Lock()

    async def identify(self, token: str) -> tuple[str, list[str]]:
        """The user's name and groups. Raises Denied."""
        arrived = time.monotonic()
        if arrived - self._fetched > _KEYS_SECONDS:
            await self._fetch(arrived)
        try:
            jwt = Jwt(token)
            await self._check_signature(jwt, arrived)
            claims = jwt.checked_claims(self._metadata["issuer"], self.settings.audience, _CLOCK_SKEW_SECONDS)
        except InvalidToken as error:
            raise Denied(401, f"The token is not valid: {error}. Sign in again.") from error
        self._check_grant(jwt.header, claims)
        return self._name(claims), self._groups(claims)

    async def _check_signature(self, jwt: Jwt, arrived: float) -> None:
        if jwt.is_signed_by(self._keys):
            return
        await self._fetch(arrived)  # The provider may have a new key.
        if jwt.is_signed_by(self._keys):
            return
        if not self._reached:
            raise Denied(503, "The OpenID provider cannot be reached to check the token. Try again shortly.")
        raise Denied(401, f"The token is not signed by {self.settings.issuer}. Sign in again.")

    def _check_grant(self, header: Claims, claims: Claims) -> None:
        if not is_access_token(header, claims):
            raise Denied(401, "That is an ID token, or another that grants no access. Send the access token.")
        required = self.settings.scopes_to_require
        missing = missing_scopes(required, claims)
        if missing:
            raise InsufficientScope(required, missing)

    def _name(self, claims: Claims) -> str:
        name = find_claim(claims, self.settings.user_claim)
        if not (isinstance(name, str) and name and name.isprintable()):
            raise Denied(401, f"The token has no name in its claim `{self.settings.user_claim}`. Set `user_claim`.")
        if self.settings.user_claim == "email" and claims.get("email_verified") in (False, "false"):
            raise Denied(401, "The token's email address is not verified. Verify it with the provider.")
        return name

    def _groups(self, claims: Claims) -> list[str]:
        # Groups set limits as well as rights, so it is not safe to assume that there are none.
        if is_left_out(claims, self.settings.groups_claim):
            raise Denied(403, _GROUP_OVERAGE)
        groups = find_claim(claims, self.settings.groups_claim)
        if not isinstance(groups, list):
            groups = [groups]
        return [group for group in groups if isinstance(group, str) and group.isprintable()]

    async def _fetch(self, wanted_at: float) -> None:
        async with self._fetching:
            if self._fetched >= wanted_at:
                return
            await asyncio.sleep(max(0.0, self._fetched + _BETWEEN_FETCHES_SECONDS - time.monotonic()))
            try:
                metadata = await self._fetch_metadata()
                key_set = await self._get(metadata["jwks_uri"])
                self._keys = signing_keys(key_set["keys"])
                self._metadata = metadata
                self._reached = True
            except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError) as error:
                self._reached = False
                why = explanation(error) or f"{error!r}. Check auth.oidc.issuer."
                log.warning("Cannot get the keys of %s: %s", self.settings.issuer, why)
            self._fetched = time.monotonic()

    async def endpoint(self, name: str) -> str:
        """The address that the provider's metadata gives under that name. Raises Denied."""
        if name not in self._metadata or time.monotonic() - self._fetched > _KEYS_SECONDS:
            await self._fetch(time.monotonic())
        if name not in self._metadata:
            raise Denied(503, f"The OpenID provider cannot be reached, or has no {name}. Try again shortly.")
        return str(self._metadata[name])

    async def _fetch_metadata(self) -> dict[str, Any]:
        issuer = self.settings.issuer.rstrip("/")
        metadata = await self._get(f"{issuer}/.well-known/openid-configuration")
        if str(metadata["issuer"]).rstrip("/") != issuer:
            raise ValueError(f"it calls itself {metadata['issuer']}")
        return metadata

    async def _get(self, url: str) -> dict[str, Any]:
        async with self.pool.session.get(url, timeout=within(TIMEOUT_SECONDS), raise_for_status=True) as response:
            return await read_object(response)
