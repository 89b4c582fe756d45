"""What the rivals share: one HTTP client, calling an agent with the A2A SDK, and an MCP server with one tool.

Each runs as `python RIVAL.py http|stdio AGENTS_URL`, in the environment of requirements.lock.
"""

import socket
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager

import httpx2
import uvicorn
import uvloop
from a2a.client import A2ACardResolver, Client
from a2a.helpers import get_artifact_text, new_text_message
from a2a.types import AgentCard, Role, SendMessageRequest, TaskState
from httpx_aiohttp.httpx2 import AiohttpTransport
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

Flows = Mapping[str, Callable[[str], Awaitable[str]]]
Rival = Callable[[httpx2.AsyncClient, list[AgentCard]], AbstractAsyncContextManager[Flows]]


class Answer(BaseModel):
    answer: str


async def call(agent: Client, text: str) -> str:
    pieces, state = [], None
    async for event in agent.send_message(SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))):
        if event.HasField("task"):
            pieces, state = [get_artifact_text(each) for each in event.task.artifacts], event.task.status.state
        elif event.HasField("artifact_update"):
            pieces.append(get_artifact_text(event.artifact_update.artifact))
        elif event.HasField("status_update"):
            state = event.status_update.status.state
    if state != TaskState.TASK_STATE_COMPLETED:
        raise RuntimeError("The agent did not complete its task")
    return "".join(pieces)


def sections(replies: Iterable[tuple[str, str]]) -> str:
    return "\n\n".join(f"## {name}\n\n{text}" for name, text in replies)


async def _serve(rival: Rival, transport: str, agents_url: str) -> None:
    # The aiohttp transport is the cheapest that the SDK's client can use, and the library that Moot uses.
    pool = AiohttpTransport(limits=httpx2.Limits(max_connections=4096))
    async with httpx2.AsyncClient(transport=pool, timeout=httpx2.Timeout(10, read=None)) as http:
        cards = [await A2ACardResolver(http, f"{agents_url}/{name}").get_agent_card() for name in "abc"]
        async with rival(http, cards) as flows:
            server = MCPServer("rival", log_level=None)

            @server.tool(description="Gives a request to the agents.")
            async def ask(request: str, to: str) -> Answer:
                return Answer(answer=await flows[to](request))

            if transport == "stdio":
                await server.run_stdio_async()
                return
            listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
            print(f"The rival is up at http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr)
            app = server.streamable_http_app()
            config = uvicorn.Config(
                app, http="httptools", ws="none", log_config=None, access_log=False, timeout_keep_alive=75, backlog=4096
            )
            await uvicorn.Server(config).serve([listener])


def serve(rival: Rival) -> None:
    uvloop.run(_serve(rival, *sys.argv[1:]))
