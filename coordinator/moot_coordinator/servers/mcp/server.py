"""The MCP server, over stdio or HTTP."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from starlette.routing import Route

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.mcp import files, prompts, results, tools
from moot_coordinator.servers.mcp.arguments import read_arguments
from moot_coordinator.servers.mcp.callers import WithUser, caller
from moot_coordinator.servers.mcp.clients import for_client
from moot_coordinator.servers.mcp.quiet_calls import QuietCalls
from moot_coordinator.servers.mcp.tool_calls import Context, ReadFile, Result, ToolCalls
from moot_coordinator.servers.mcp.tool_changes import ToolChanges
from moot_coordinator.team_settings import TeamSettings
from moot_core import tracing
from moot_core.background import Background
from moot_core.config import unknown
from moot_core.errors import Refusal, StoreError
from moot_core.http.overload import OverloadStatus, report_overload
from moot_core.users import User

log = logging.getLogger(__name__)

WAIT_SECONDS = 40.0
_FORM_SECONDS = 7 * 24 * 3600  # How long a person may leave a form open.
_INSTRUCTIONS = (
    "Moot is a team of agents. Give it a request with the ask tool, whose description says what the agents can do. "
    "Each result says what to call next."
)


class _Server(Server[Any]):
    def create_initialization_options(self, *_: object, **__: object) -> InitializationOptions:
        """The SDK's HTTP sessions call this with no arguments, so there is no other place to declare `listChanged`."""
        return super().create_initialization_options(NotificationOptions(tools_changed=True, prompts_changed=True))


class McpServer:
    def __init__(
        self, coordinator: Coordinator, options: str, read_file: ReadFile, wait_seconds: float = WAIT_SECONDS
    ) -> None:
        """With the `options`, a person's `moot answer` or `moot apply` finds this team's runs."""
        self._coordinator = coordinator
        self._background = Background()
        self._calls = ToolCalls(coordinator, options, read_file, wait_seconds, self._background)
        self._tools_by_hidden: dict[frozenset[str], dict[str, types.Tool]] = {}
        self._tools_settings: TeamSettings | None = None
        self._changes = ToolChanges(coordinator, self._described_tools, self._background)
        self._server = _Server(
            "moot",
            version=version("agentmoot"),
            instructions=_INSTRUCTIONS,
            # The SDK searches this on every call for arguments that go in headers, and no tool has one.
            get_tool_input_schema=lambda name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
            on_subscriptions_listen=self._changes.serve_stream,
            on_list_resources=files.list_resources,
            on_list_resource_templates=files.list_templates,
            on_read_resource=partial(files.read, coordinator),
        )
        self._server.add_notification_handler(
            "notifications/initialized", types.NotificationParams, self._changes.serve_session
        )
        self._calls.tasks.add_to(self._server)
        if not tracing.is_on():  # The SDK would make a span that goes nowhere for every message.
            self._server.middleware.clear()
        # The state that comes back with a form says which run it answers, so the spec has it sealed.
        sealing = RequestStateSecurity(
            keys=[coordinator.store.secret], ttl=_FORM_SECONDS, bind_principal=lambda context: caller(context).name
        )
        self._server.middleware.append(RequestStateBoundary(sealing, default_audience="moot"))

    async def serve_stdio(self) -> None:
        """Until standard input closes. Meanwhile the SDK points this process's own stdout at stderr."""
        try:
            async with stdio_server() as (reading, writing):
                await self._server.run(reading, writing, self._server.create_initialization_options())
        finally:
            await self._background.close()

    @asynccontextmanager
    async def http_route(self) -> AsyncIterator[Route]:
        streaming, in_json = self._http_manager(json_response=False), self._http_manager(json_response=True)
        app = QuietCalls(in_json.handle_request, streaming.handle_request)
        try:
            async with streaming.run(), in_json.run():
                yield Route("/mcp", OverloadStatus(WithUser(app), is_rpc=True))
        finally:
            await self._background.close()

    def _http_manager(self, *, json_response: bool) -> StreamableHTTPSessionManager:
        return StreamableHTTPSessionManager(
            self._server,
            json_response=json_response,
            # A session lives in one process, and in a cluster the next request may go to another.
            stateless=self._coordinator.store.is_shared,
            # Host and Origin are checked in front of every route, this one included.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            max_request_body_size=self._coordinator.settings.limits.request_bytes,
        )

    def _tools(self, user: User) -> dict[str, types.Tool]:
        """The user's by name, for their schemas, which do not depend on any card."""
        settings = self._coordinator.settings
        if settings is not self._tools_settings:  # The team file was reloaded.
            self._tools_settings = settings
            self._tools_by_hidden.clear()
        hidden = settings.hidden_from(user)
        if hidden not in self._tools_by_hidden:
            flows = self._coordinator.seen_by(user).public_flows
            # With `files` and `shared` even where they are not offered, so that the refusal says why.
            every_tool = tools.tools("", {}, flows, files=True, settable=())
            self._tools_by_hidden[hidden] = {tool.name: tool for tool in every_tool}
        return self._tools_by_hidden[hidden]

    async def _described_tools(self, user: User) -> list[types.Tool]:
        offers, settings = await self._coordinator.offers(user), self._coordinator.settings
        return tools.tools(
            settings.description,
            offers,
            self._coordinator.seen_by(user).public_flows,
            files=settings.auth is None,
            settable=settings.settable or None,
        )

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await self._changes.current(caller(context)))

    async def _list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=await self._changes.current_prompts(caller(context)))

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        return prompts.get_prompt(self._coordinator.seen_by(caller(context)).public_flows, params)

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> Any:
        """The SDK passes a task on as it is, though its types allow none."""
        result = await self._result_of_call(context, params)
        if isinstance(result, types.CallToolResult):
            return for_client(context, result)
        return result

    async def _result_of_call(self, context: Context, params: types.CallToolRequestParams) -> Result:
        users_tools = self._tools(caller(context))
        tool = users_tools.get(params.name)
        if tool is None:
            await self._audit_if_hidden(caller(context), params)
            raise MCPError(types.INVALID_PARAMS, f"That is an {unknown('tool', params.name[:80], users_tools)}")
        try:
            arguments = read_arguments(tool, params.arguments or {})
            return await self._calls.call(context, params, arguments)
        except Refusal as refusal:
            if context.request:
                report_overload(refusal, context.request.scope)
            return results.error_result(str(refusal))
        except StoreError as error:
            return results.error_result(str(error))
        except Exception:
            log.exception("The tool %s failed", params.name)
            return results.error_result("Moot met an error of its own. Its log has the details.")

    async def _audit_if_hidden(self, user: User, params: types.CallToolRequestParams) -> None:
        flow = tools.flow_tools(self._coordinator.settings.public_flows).get(params.name)
        if flow:
            request = (params.arguments or {}).get("request")
            await self._coordinator.audit_refusal(user, flow, request if isinstance(request, str) else "")
