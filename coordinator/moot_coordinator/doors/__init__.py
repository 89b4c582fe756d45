"""The ways in: MCP, A2A and the HTTP API. Each is thin, and all are over one Coordinator."""
