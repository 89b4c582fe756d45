"""The bare A2A SDK with its default settings, and nothing kept."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from a2a.client import ClientConfig, ClientFactory
from a2a.types import AgentCard
from common import Flows, call, sections, serve


@asynccontextmanager
async def flows(http: httpx2.AsyncClient, cards: list[AgentCard]) -> AsyncIterator[Flows]:
    factory = ClientFactory(ClientConfig(httpx_client=http))
    agents = {card.name: factory.create(card) for card in cards}

    async def fanout(text: str) -> str:
        replies = await asyncio.gather(*(call(agent, text) for agent in agents.values()))
        return sections(zip(agents, replies, strict=True))

    async def chain(text: str) -> str:
        for agent in agents.values():
            text = await call(agent, text)
        return text

    yield {"fanout": fanout, "chain": chain}


if __name__ == "__main__":
    serve(flows)
