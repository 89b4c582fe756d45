"""Serving one local agent over A2A."""

import os
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from moot.launch.orders import Launch
from moot.launch.orphan_limit import OrphanLimit
from moot_agents.kinds.base import AgentContext, LocalAgent
from moot_core.http.address import Address
from moot_core.http.readiness import open_readiness
from moot_core.storage.location import Location
from moot_protocol.a2a.server import AgentHost, create_app, serving

# A call starts its agent, and should not fail for a database that is restarting just then.
_PATIENCE_SECONDS = 30


@dataclass
class Launched:
    """An agent that is served for its own team."""

    url: str
    host: AgentHost
    limit: OrphanLimit | None
    has_finished: bool = False

    async def finish_alone(self) -> None:
        """Its coordinator has gone. Waits for the calls under way, each until its deadline."""
        if self.limit:
            self.limit.become_orphan()
        await self.host.finish_alone()
        self.has_finished = True


@asynccontextmanager
async def launched(agent: LocalAgent, launch: Launch, token: str) -> AsyncIterator[Launched]:
    """Serves the agent on loopback, to its own team alone. Each request names its workspace."""
    context, address = launch.context, Address(token=token)
    patience: float = _PATIENCE_SECONDS
    if launch.check_in:
        await agent.check(context, launch.check_in)
        patience = 0
    with address.listen() as listener:
        async with agent.open(launch.name, context) as (handler, card):
            limit = None
            if agent.limit and isinstance(context.store, Path):
                limit = OrphanLimit(handler, agent.limit, context.store)
            host = AgentHost(
                limit or handler,
                card,
                context.store,
                None,
                context.limits,
                idempotent=agent.idempotent,
                patience=patience,
            )
            async with host, serving(create_app(host, address, context.limits), listener) as url:
                yield Launched(url, host, limit)


@asynccontextmanager
async def hosted(
    name: str, agent: LocalAgent, context: AgentContext, address: Address, workspace: Path, drain: float = 0
) -> AsyncIterator[str]:
    """Serves the agent by itself, and gives its URL.

    Unless the block is canceled, the tasks under way at its end have `drain` seconds to finish.
    """
    with address.listen() as listener:
        async with (
            agent.open(name, context) as (handler, card),
            AgentHost(handler, card, context.store, workspace, context.limits, idempotent=agent.idempotent) as host,
            _notifier(host, context.store) as push,
            open_readiness(host.store.sql.ping, lambda: host.is_draining) as readiness,
            serving(create_app(host, address, context.limits, push=push, readiness=readiness), listener) as url,
        ):
            yield url
            if drain:
                await host.drain(drain)


def _notifier(host: AgentHost, store: Location) -> AbstractAsyncContextManager[Any]:
    # Loaded late: a team never asks its own agents for push, and each start would pay for the HTTP client.
    notifier: AbstractAsyncContextManager[Any] = import_module("moot_protocol.a2a.server.webhooks").Notifier(
        host, store, os.environ.get("MOOT_ALLOW_PRIVATE")
    )
    return notifier
