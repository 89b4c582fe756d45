"""Serving one local agent over A2A."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from moot.config.agent import LocalAgent, Surroundings
from moot_protocol.address import Address
from moot_protocol.server import AgentHost, create_app, serving


@asynccontextmanager
async def hosted(
    name: str, agent: LocalAgent, around: Surroundings, address: Address, workspace: Path | None
) -> AsyncIterator[str]:
    """Gives the agent's URL. With no `workspace`, each request names its own."""
    with address.listen() as listener:
        async with (
            agent.open(name, around) as (handler, card),
            AgentHost(handler, card, around.store, workspace, around.limits, idempotent=agent.idempotent) as host,
            serving(create_app(host, address, around.limits), listener) as url,
        ):
            yield url
