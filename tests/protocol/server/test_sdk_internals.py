"""The private names of the A2A and MCP SDKs that the servers use. When one moves, its test says which file to mend."""

import inspect

import anyio
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from mcp import Client, types
from mcp.server.lowlevel import Server

from moot_core import Limits
from moot_protocol.a2a.server.bindings import JSONRPC03Adapter
from moot_protocol.a2a.server.handler import Handler


def test_the_a2a_dispatchers_still_have_what_bindings_py_replaces():
    dispatcher = JsonRpcDispatcher(Handler(None, None, Limits(), None), enable_v0_3_compat=True)
    assert isinstance(dispatcher._v03_adapter, JSONRPC03Adapter)
    for each in (dispatcher, dispatcher._v03_adapter):
        assert list(inspect.signature(each._generate_error_response).parameters) == ["request_id", "error"]


async def test_an_mcp_session_still_has_the_cancellation_that_tool_calls_py_reads():
    cancellations = []

    async def list_tools(context, params):
        cancellations.append(context.session._request_outbound.cancel_requested)
        return types.ListToolsResult(tools=[])

    async with Client(Server("probe", on_list_tools=list_tools)) as client:
        await client.list_tools()
    assert isinstance(cancellations[0], anyio.Event)
