"""An MCP server's tools. The MCP client is slow to import, so only an agent that has such a server loads this."""

import os
from collections.abc import Collection
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
from fastmcp.client.transports import SSETransport, StdioTransport, StreamableHttpTransport
from fastmcp.mcp_config import infer_transport_type_from_url
from pydantic_ai import AbstractToolset, RunContext, ToolFailed, ToolsetTool, WrapperToolset
from pydantic_ai.mcp import MCPToolset

from moot_agents.kinds.model.authenticated import AuthenticatedTransport
from moot_agents.kinds.model.mcp_tools import legal_name, legal_schema, readable
from moot_core.http import network
from moot_core.http.authenticator import Authenticator
from moot_core.http.credentials import Credentials
from moot_core.http.proxy_failures import explanation as explanation

_START_SECONDS = 60  # `npx` and `uvx` download a server before they start it.
_HTTP_TIMEOUT = httpx2.Timeout(30, read=300)  # The MCP SDK's own.


class _Server(MCPToolset[Any]):
    """A result is a list: all its text, then its images and PDFs. pydantic-ai's own would drop some of it."""

    authenticator: Authenticator | None = None

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        await check_credentials(self)
        result = await self.client.call_tool(name, tool_args, raise_on_error=False)
        text, media = readable(result.content, result.structured_content)
        if result.is_error:
            raise ToolFailed(text)
        return [text, *media]


@dataclass
class LegalTools(WrapperToolset[Any]):
    """MCP allows names and schemas that models' servers do not."""

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools = {}
        for name, tool in (await super().get_tools(ctx)).items():
            definition = replace(
                tool.tool_def,
                name=legal_name(name),
                parameters_json_schema=legal_schema(tool.tool_def.parameters_json_schema),
                metadata={**(tool.tool_def.metadata or {}), "real_name": name},
                strict=False,
            )
            tools[definition.name] = replace(tool, toolset=self, tool_def=definition)
        return tools

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        real_name = (tool.tool_def.metadata or {})["real_name"]
        tool = replace(tool, tool_def=replace(tool.tool_def, name=real_name))
        return await super().call_tool(real_name, tool_args, replace(ctx, tool_name=real_name), tool)


def limited_to(names: Collection[str], server: AbstractToolset[Any]) -> AbstractToolset[Any]:
    """The model is not told of the others, and a call to one is a call to an unknown tool."""
    return server.filtered(lambda _, tool: tool.name in names)


async def names_at_server(toolset: AbstractToolset[Any]) -> list[str]:
    """Of all the tools of the open server inside `toolset`, as that server spells them."""
    return [tool.name for tool in await _server_in(toolset).list_tools()]


async def check_credentials(toolset: AbstractToolset[Any]) -> None:
    """Raises NoCredentials, whose reason would be lost inside the MCP client."""
    authenticator = _server_in(toolset).authenticator
    if authenticator:
        authenticator.context(identify=True)
        await authenticator.token()


def _server_in(toolset: AbstractToolset[Any]) -> _Server:
    while isinstance(toolset, WrapperToolset):
        toolset = toolset.wrapped
    assert isinstance(toolset, _Server)
    return toolset


def at_url(url: str, credentials: Credentials) -> AbstractToolset[Any]:
    authenticator = Authenticator(credentials, f"It cannot use the MCP server at {urlsplit(url).netloc}. ")

    def make_client(
        headers: dict[str, str] | None = None, timeout: httpx2.Timeout | None = None, auth: Any = None, **_: Any
    ) -> httpx2.AsyncClient:
        transport = AuthenticatedTransport(authenticator)
        return httpx2.AsyncClient(transport=transport, headers=headers, timeout=timeout or _HTTP_TIMEOUT)

    kind = SSETransport if infer_transport_type_from_url(url) == "sse" else StreamableHttpTransport
    server = _Server(kind(url, httpx_client_factory=make_client), init_timeout=_START_SECONDS)
    server.authenticator = authenticator
    return server


def of_program(argv: list[str], env: dict[str, str], workspace: Path, stack: AsyncExitStack) -> AbstractToolset[Any]:
    """It stays running from one job to the next, since it may hold state such as an open browser."""
    transport = StdioTransport(argv[0], argv[1:], network.for_programs(os.environ) | env, str(workspace))
    stack.push_async_callback(transport.close)
    return _Server(transport, init_timeout=_START_SECONDS)
