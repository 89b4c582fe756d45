"""Giving a client only the form of a result that its model should read."""

from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.types import CallToolResult

# Given both forms, these show their model the structured one as JSON, with every empty field and repeat in it.
_TEXT_ONLY = ("claude-code", "codex-mcp-client")


def for_client(context: ServerRequestContext[Any], result: CallToolResult) -> CallToolResult:
    client = context.session.client_params
    if client is None or client.client_info.name not in _TEXT_ONLY:
        return result
    return CallToolResult(content=result.content[:1], is_error=result.is_error)
