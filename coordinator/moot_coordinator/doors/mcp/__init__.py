"""The team as MCP tools."""

from moot_coordinator.doors.mcp.server import McpDoor

__all__ = ["McpDoor"]
