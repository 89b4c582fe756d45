"""Agents that join the team by themselves. Their leases are in the store, so every coordinator knows them."""

import asyncio
import base64
import hashlib
import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

from cryptography.fernet import Fernet, InvalidToken
from yarl import URL

from moot_coordinator.directory import Directory, Member, Policy, RemoteEndpoint, Replica
from moot_coordinator.directory.health import recent
from moot_coordinator.directory.member import LapsedLease
from moot_coordinator.directory.reserved_names import is_reserved
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.store import RunStore
from moot_coordinator.journal.store.leases import Lease
from moot_core.errors import Refusal, StoreError
from moot_core.http.authenticator import origin_of
from moot_core.http.outgoing import Pool
from moot_protocol.a2a.client import CallError, Credentials, Link, discover

log = logging.getLogger(__name__)

LEASE_SECONDS = 30
_LOOK_SECONDS = 0.4
_DISCOVERY_SECONDS = 5.0
# A lease that ran out while no coordinator was there to renew it lasts this much longer.
_GRACE_SECONDS = 5.0


class _ReplicaKey(NamedTuple):
    """A replica is made anew when any of these changes."""

    name: str
    url: str
    token: str | None
    card_digest: str


class Registry:
    """Agents' tokens are sealed with `secret`, which the store does not hold. `taken` gives the team file's names."""

    def __init__(
        self,
        store: RunStore,
        directory: Directory,
        pool: Pool,
        cards: Path,
        secret: str,
        taken: Callable[[], Collection[str]],
    ) -> None:
        self._store = store
        self._directory = directory
        self._pool = pool
        self._cards = cards
        self._taken = taken
        self._seal = Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"{store.secret} {secret}".encode()).digest()))
        self._began = time.time()
        self._replicas: dict[_ReplicaKey, Replica] = {}
        self._leases: list[Lease] = []
        self._members: WeakSet[Member] = WeakSet()
        self._looking = asyncio.Lock()

    async def register(self, url: str, token: str | None) -> str:
        """Gives the agent's name in the team. Raises Refusal."""
        try:
            async with asyncio.timeout(_DISCOVERY_SECONDS):
                card = (await discover(self._link(url, token))).card
        except (CallError, TimeoutError) as error:
            reason = str(error) or "It sent no card in time."
            raise Refusal(f"The coordinator cannot use the agent at {url}. {reason}") from error
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", card.name).strip("-")[:60]
        if not name[:1].isalpha():
            raise Refusal(f"The card's name {card.name[:80]!r} must start with a letter from A to Z. Change it.")
        if self._is_taken(name):
            raise Refusal(f"The name {name} is reserved, or in the team file. Give the card another.", "wrong_state")
        sealed = ""
        if token:
            sealed = self._seal.encrypt(token.encode()).decode()
        await self._store.leases.grant(Lease(url, name, sealed, digest(card), time.time() + LEASE_SECONDS))
        await self.look()
        return name

    async def leave(self, url: str) -> None:
        await self._store.leases.revoke(url, float("inf"))
        await self.look()

    async def follow(self) -> None:
        """Never returns."""
        while True:
            with suppress(StoreError):
                for lease in await self.look():
                    await self._store.leases.revoke(lease.url, lease.expires)
            await asyncio.sleep(_LOOK_SECONDS)

    async def look(self) -> list[Lease]:
        """Brings the directory up to date with the store, and gives the leases that have ended."""
        async with self._looking:
            asked = time.time()
            leases = await self._store.leases.current()
            if time.time() - asked > _GRACE_SECONDS:  # The store was away, so nobody could renew.
                self._began = time.time()
            now = time.time()
            if now < self._began + _GRACE_SECONDS:
                now = 0  # No lease ends yet.
            live = [lease for lease in leases if lease.expires > now]
            self._note_lapses(live, now)
            replicas = self._replicas_of(live)
            if replicas != self._replicas:
                self._admit(replicas)
            return [lease for lease in leases if lease.expires <= now]

    def _note_lapses(self, live: list[Lease], now: float) -> None:
        """A lease that went before its time was given up. Another coordinator may have revoked one that ended."""
        urls = {lease.url for lease in live}
        ended = [lease for lease in self._leases if lease.url not in urls and lease.expires <= now]
        back = {(lease.name, origin_of(URL(lease.url))) for lease in live if lease not in self._leases}
        self._directory.lapsed = [
            *(lease for lease in recent(self._directory.lapsed) if (lease.name, lease.address) not in back),
            *(LapsedLease(lease.name, origin_of(URL(lease.url)), now) for lease in ended),
        ]
        self._leases = live

    def _replicas_of(self, leases: list[Lease]) -> dict[_ReplicaKey, Replica]:
        replicas = {}
        for lease in leases:
            if self._is_taken(lease.name):
                continue
            try:
                token = self._seal.decrypt(lease.token).decode() if lease.token else None
            except InvalidToken:  # The secret has changed, and the agent will register again.
                continue
            key = _ReplicaKey(lease.name, lease.url, token, lease.card)
            if key in self._replicas:
                replicas[key] = self._replicas[key]
            else:
                replicas[key] = Replica(RemoteEndpoint(self._link(lease.url, token), self._cards))
        return replicas

    def _admit(self, replicas: dict[_ReplicaKey, Replica]) -> None:
        before = {(key.name, key.url) for key in self._replicas}
        after = {(key.name, key.url) for key in replicas}
        for name, url in sorted(before ^ after):
            change = "joined" if (name, url) in after else "left"
            log.info("Agent %s at %s has %s.", name, url, change)
        self._replicas = replicas
        by_name: defaultdict[str, list[Replica]] = defaultdict(list)
        for key, replica in replicas.items():
            by_name[key.name].append(replica)
        members = {name: Member(name, each, Policy(leased=True)) for name, each in by_name.items()}
        for name, member in members.items():
            member.lapsed = [lease for lease in self._directory.lapsed if lease.name == name]
        # A run keeps the members that it began with, and may outlast all the replicas that they had then.
        for member in self._members:
            if member.name in members:
                member.replicas = member.replicas | members[member.name].replicas
        self._members.update(members.values())
        self._directory.admit(list(members.values()))

    def _is_taken(self, name: str) -> bool:
        return is_reserved(name) or name.replace("-", "_") in {each.replace("-", "_") for each in self._taken()}

    def _link(self, url: str, token: str | None) -> Link:
        return Link(self._pool, url, Credentials(token, {}, None, None, (url,)))
