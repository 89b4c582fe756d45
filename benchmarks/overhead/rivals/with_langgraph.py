"""LangGraph with its SQLite checkpointer. The graphs are compiled once, and each node calls an agent with the SDK."""

import operator
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any, TypedDict
from uuid import uuid4

import httpx2
from a2a.client import Client, ClientConfig, ClientFactory
from a2a.types import AgentCard
from common import Flows, call, sections, serve
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph


class Fanout(TypedDict):
    text: str
    replies: Annotated[dict[str, str], operator.or_]


class Chain(TypedDict):
    text: str


async def branch(name: str, agent: Client, state: Fanout) -> dict[str, Any]:
    return {"replies": {name: await call(agent, state["text"])}}


async def link(agent: Client, state: Chain) -> Chain:
    return {"text": await call(agent, state["text"])}


def new_thread() -> dict[str, Any]:
    return {"configurable": {"thread_id": uuid4().hex}}


@asynccontextmanager
async def flows(http: httpx2.AsyncClient, cards: list[AgentCard]) -> AsyncIterator[Flows]:
    factory = ClientFactory(ClientConfig(httpx_client=http))
    agents = {card.name: factory.create(card) for card in cards}
    wide, long, previous = StateGraph(Fanout), StateGraph(Chain), START
    for name, agent in agents.items():
        wide.add_node(name, partial(branch, name, agent)).add_edge(START, name)
        long.add_node(name, partial(link, agent)).add_edge(previous, name)
        previous = name

    async with AsyncSqliteSaver.from_conn_string("langgraph.sqlite") as saver:
        await saver.setup()
        # As in Moot's journal. SQLite's default would wait for the disk at every commit.
        await saver.conn.execute("PRAGMA synchronous = NORMAL")
        fanout_graph, chain_graph = wide.compile(checkpointer=saver), long.compile(checkpointer=saver)

        async def fanout(text: str) -> str:
            state = await fanout_graph.ainvoke({"text": text}, new_thread())
            return sections((name, state["replies"][name]) for name in agents)

        async def chain(text: str) -> str:
            return (await chain_graph.ainvoke({"text": text}, new_thread()))["text"]

        yield {"fanout": fanout, "chain": chain}


if __name__ == "__main__":
    serve(flows)
