"""Microsoft Agent Framework: its A2A agents, its concurrent and sequential workflows, and checkpoints in files.

The agents are made once. A workflow is built for each request, since one refuses a second run at the same time and
carries its conversation on into the next.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from a2a.types import AgentCard
from agent_framework import FileCheckpointStorage
from agent_framework_a2a import A2AAgent
from agent_framework_orchestrations import ConcurrentBuilder, SequentialBuilder
from common import Flows, sections, serve


@asynccontextmanager
async def flows(http: httpx2.AsyncClient, cards: list[AgentCard]) -> AsyncIterator[Flows]:
    agents = [A2AAgent(agent_card=card, http_client=http) for card in cards]
    storage = FileCheckpointStorage("checkpoints")

    async def fanout(text: str) -> str:
        workflow = ConcurrentBuilder(participants=agents, checkpoint_storage=storage).build()
        [response] = (await workflow.run(text)).get_outputs()
        return sections((card.name, message.text) for card, message in zip(cards, response.messages, strict=True))

    async def chain(text: str) -> str:
        workflow = SequentialBuilder(participants=agents, checkpoint_storage=storage).build()
        [response] = (await workflow.run(text)).get_outputs()
        return response.text

    yield {"fanout": fanout, "chain": chain}


if __name__ == "__main__":
    serve(flows)
