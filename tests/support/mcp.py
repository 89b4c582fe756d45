"""MCP clients, the SDK's and a raw one over stdio, and a server for them that needs no process."""

import itertools
import json
import os
from contextlib import asynccontextmanager
from functools import partial

from mcp import Client, StdioServerParameters
from starlette.applications import Starlette

from moot.assembly import assembled
from moot.attachments import attachment
from moot.teamfile.paths import TeamPaths
from moot.teamfile.reading import read_team
from moot_coordinator.servers.mcp import McpServer
from moot_core.http.address import Address
from moot_protocol.a2a.server import serving
from tests.support.processes import MOOT


@asynccontextmanager
async def mcp_over_http(moot, **team):
    """Writes moot.yaml and serves its MCP server from this process. Gives the URL."""
    file = moot.write("moot.yaml", json.dumps(team, ensure_ascii=False))
    with Address(port=0).listen() as listener:
        async with (
            assembled(read_team(file, {}), TeamPaths.of(file, moot.folder)) as assembly,
            McpServer(
                assembly.coordinator, "--team moot.yaml", partial(attachment, assembly.paths)
            ).http_route() as route,
            serving(Starlette(routes=[route]), listener) as url,
        ):
            yield f"{url}/mcp"


def stdio_client(moot, *arguments, **options):
    server = StdioServerParameters(command=MOOT, args=["mcp", *arguments], cwd=moot.folder, env=dict(os.environ))
    return Client(server, **options)


class RawMcp:
    """Every line that the server prints must be a JSON-RPC message."""

    def __init__(self, process):
        self.process = process
        self.notifications = []
        self._ids = itertools.count(1)
        client = {"name": "raw", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.notify("notifications/initialized")

    def notify(self, method, **params):
        self._write(method=method, params=params)

    def send(self, method, **params):
        self._write(id=(request_id := next(self._ids)), method=method, params=params)
        return request_id

    def request(self, method, **params):
        request_id = self.send(method, **params)
        while (message := self.read()).get("id") != request_id:
            self.notifications.append(message)
        return message["result"]

    def call(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)["structuredContent"]

    def read(self):
        line = self.process.stdout.readline()
        assert line, self.process.log
        message = json.loads(line)
        assert message["jsonrpc"] == "2.0"
        return message

    def _write(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)
