"""The console's sessions: a user's tokens, stored under a key that only their browser has."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cryptography.fernet import Fernet, InvalidToken

from moot_coordinator.access.code_flow import CodeFlow, Tokens
from moot_coordinator.access.tokens import TeamUsers
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.store import RunStore
from moot_core.users import Denied, InsufficientScope, User

SESSION_SECONDS = 7 * 24 * 3600
# Longer than a renewal can take. A coordinator that dies in one holds up that session for so long.
_RENEWAL_SECONDS = 60
_POLL_SECONDS = 0.05


class Sessions:
    """The tokens are encrypted with the session's key, so neither the store nor the key alone gives them away."""

    def __init__(self, users: TeamUsers, store: RunStore) -> None:
        self._users = users
        self._store = store

    async def start(self, tokens: Tokens) -> str:
        """Gives the new session's key. Raises Denied."""
        await self._users.admit(tokens.access)
        key = Fernet.generate_key().decode()
        await self._store.cache.remember(_stored_name(key), SESSION_SECONDS, _encrypted(key, tokens, int(time.time())))
        return key

    async def end(self, key: str) -> None:
        await self._store.cache.forget(_stored_name(key))

    async def user(self, key: str, flow: CodeFlow | None) -> User | None:
        """None for a visitor who must sign in. A session is only as good as the token that it holds."""
        tokens = await self._load(key)
        try:
            user = await self.user_of_token(tokens.access)
            if user or not (tokens.refresh and flow):
                return user
            tokens = await self._renew(key, tokens, flow)
            return await self.user_of_token(tokens.access)
        except InsufficientScope:  # The team now requires more, which only a new sign-in can grant.
            return None

    async def user_of_token(self, token: str) -> User | None:
        try:
            return await self._users.admit(token)
        except Denied as denial:
            if denial.status == 401:
                return None
            raise

    async def _renew(self, key: str, stale: Tokens, flow: CodeFlow) -> Tokens:
        """One request at a time, since a provider may take a refresh token that comes twice for a stolen one."""
        async with self._renewal_lock(key):
            tokens = await self._load(key)
            if tokens != stale:  # Another request renewed them meanwhile.
                return tokens
            try:
                tokens = await flow.renew(stale.refresh)
                await self._replace(key, tokens)
                await self._users.admit(tokens.access)
            except Denied as denial:
                if denial.status != 401:
                    raise
                await self.end(key)
            return tokens

    @asynccontextmanager
    async def _renewal_lock(self, key: str) -> AsyncIterator[None]:
        """It is in the store, because a cluster sends one page's requests to several coordinators."""
        name = f"renewing {_stored_name(key)}"
        holder = secrets.token_hex(8)
        while True:
            if await self._store.cache.reserve(name, _RENEWAL_SECONDS, holder):
                break
            await asyncio.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            await self._store.cache.forget(name)

    async def _load(self, key: str) -> Tokens:
        """Empty for a session that is unknown or has expired."""
        if not key:
            return Tokens()
        try:
            ciphertext = await self._store.cache.recall(_stored_name(key), SESSION_SECONDS)
            if not ciphertext:
                return Tokens()
            cipher = Fernet(key)
            age = time.time() - cipher.extract_timestamp(ciphertext)
            if age >= SESSION_SECONDS:
                return Tokens()
            return Tokens(*json.loads(cipher.decrypt(ciphertext)))
        except (InvalidToken, ValueError):
            return Tokens()

    async def _replace(self, key: str, tokens: Tokens) -> None:
        """Renewing neither prolongs a session nor brings back one that was signed out of meanwhile."""
        earlier = await self._store.cache.recall(_stored_name(key), SESSION_SECONDS)
        if earlier:
            signed_in_at = Fernet(key).extract_timestamp(earlier)
            await self._store.cache.replace(_stored_name(key), _encrypted(key, tokens, signed_in_at))


def _encrypted(key: str, tokens: Tokens, signed_in_at: int) -> str:
    return Fernet(key).encrypt_at_time(json.dumps(tokens).encode(), signed_in_at).decode()


def _stored_name(key: str) -> str:
    return f"session {digest(key)}"
