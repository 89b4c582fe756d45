"""The SDK's JSON-RPC and REST routes for A2A 1.0 and 0.3, mended where they fall short."""

import logging
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager
from typing import Any

import a2a.server.routes  # noqa: F401  (First: the SDK's adapters and its routes import each other.)
from a2a.compat.v0_3 import types as old
from a2a.compat.v0_3.jsonrpc_adapter import JSONRPC03Adapter
from a2a.compat.v0_3.request_handler import RequestHandler03
from a2a.compat.v0_3.rest_adapter import REST03Adapter
from a2a.server.context import ServerCallContext
from a2a.server.jsonrpc_models import InternalError
from a2a.server.request_handlers.request_handler import RequestHandler
from a2a.server.routes import create_rest_routes
from a2a.server.routes.common import DefaultServerCallContextBuilder
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.utils.errors import InvalidParamsError
from google.protobuf.json_format import ParseError
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Mount, Route, Router, request_response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot_core.http.overload import OverloadStatus
from moot_protocol.a2a.server.errors import UNEXPECTED, safely
from moot_protocol.a2a.server.long_values import LongValues
from moot_protocol.a2a.server.versions import Versioned

log = logging.getLogger(__name__)

# These quote a request that they cannot parse, which may hold a webhook's credentials. Its sender is told why.
logging.getLogger(JsonRpcDispatcher.__module__).setLevel(logging.CRITICAL)
logging.getLogger(JSONRPC03Adapter.__module__).setLevel(logging.CRITICAL)
logging.getLogger("a2a.utils.error_handlers").setLevel(logging.ERROR)

# Where the state of a call holds the request that made it.
HTTP_REQUEST = "request"
_A2A_JSON = "application/a2a+json"
_Streamed = old.SendStreamingMessageSuccessResponse


class _Contexts(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state[HTTP_REQUEST] = request
        return context


def jsonrpc_route(handler: RequestHandler) -> Route:
    app = request_response(_Dispatcher(handler).handle_requests)
    return Route("/", Versioned(OverloadStatus(LongValues(app), is_rpc=True)), methods=["POST"])


def rest_route(handler: RequestHandler) -> BaseRoute:
    """It takes every path, for the sake of tenants, so it goes after every other route."""
    adapter = REST03Adapter(handler, context_builder=_Contexts())
    adapter.handler.handler03 = _OldHandler(handler)
    older = [Route(path, endpoint, methods=[method]) for (path, method), endpoint in adapter.routes().items()]
    # It would take any unknown path for a tenant's, and redirect there.
    router = Router([*older, *create_rest_routes(handler, context_builder=_Contexts())], redirect_slashes=False)
    return Mount("", Versioned(OverloadStatus(LongValues(_with_headers(router)), is_rpc=False)))


def _with_headers(app: ASGIApp) -> ASGIApp:
    """Each response is one user's, so no cache may keep it.

    A2A 1.0.0 promises application/json, and 1.0.1 prefers its own type. That one goes to callers who name it.
    """

    async def negotiating(scope: Scope, receive: Receive, send: Send) -> None:
        asked = Headers(scope=scope)
        knows_a2a_json = _A2A_JSON in asked.get("accept", "") + asked.get("content-type", "")

        async def relabel(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["cache-control"] = "no-store"
                if headers.get("content-type") == _A2A_JSON and not knows_a2a_json:
                    headers["content-type"] = "application/json"
            await send(message)

        await app(scope, receive, relabel)

    return negotiating


def _without_details(error: Any) -> Any:
    """The SDK puts the text of any exception that it did not expect in an InternalError of this class."""
    if isinstance(error, InternalError):
        log.exception("A request failed")
        return InternalError(message=UNEXPECTED)
    return error


class _Dispatcher(JsonRpcDispatcher):
    """The SDK has no public way to shape an error or to replace its 0.3 adapter. A test watches these private names."""

    def __init__(self, handler: RequestHandler) -> None:
        super().__init__(handler, context_builder=_Contexts(), enable_v0_3_compat=True)
        self._v03_adapter = _OldAdapter(handler, context_builder=_Contexts())
        self._v03_adapter.handler = _OldHandler(handler)

    def _generate_error_response(self, request_id: str | int | None, error: Any) -> JSONResponse:
        return super()._generate_error_response(request_id, _without_details(error))


class _OldAdapter(JSONRPC03Adapter):
    def _generate_error_response(self, request_id: str | int | None, error: Any) -> JSONResponse:
        return super()._generate_error_response(request_id, _without_details(error))


@contextmanager
def _converting() -> Iterator[None]:
    """The handler raises only A2A's errors, so these come from turning a 0.3 message into a 1.0 one."""
    with safely():
        try:
            yield
        except (KeyError, ValueError, ParseError) as error:
            raise InvalidParamsError(
                "A part is damaged. A file's bytes must be base64, and data plain JSON."
            ) from error


class _OldHandler(RequestHandler03):
    async def on_message_send(
        self, request: old.SendMessageRequest, context: ServerCallContext
    ) -> old.Task | old.Message:
        with _converting():
            return await super().on_message_send(request, context)

    async def on_message_send_stream(
        self, request: old.SendMessageRequest, context: ServerCallContext
    ) -> AsyncIterable[_Streamed]:
        with _converting():
            async for response in _to_final(super().on_message_send_stream(request, context)):
                yield response

    async def on_subscribe_to_task(
        self, request: old.TaskResubscriptionRequest, context: ServerCallContext
    ) -> AsyncIterable[_Streamed]:
        with safely():
            async for response in _to_final(super().on_subscribe_to_task(request, context)):
                yield response


async def _to_final(responses: AsyncIterable[_Streamed]) -> AsyncIterable[_Streamed]:
    """A 0.3 stream ends with a status marked `final`, at a question too. The SDK marks only a task's end."""
    async for response in responses:
        event = response.result
        match event:
            case old.TaskStatusUpdateEvent() if event.status.state != old.TaskState.working:
                event.final = True
                yield response
                return
            case old.Task() if event.status.state != old.TaskState.working:
                yield response
                last = old.TaskStatusUpdateEvent(
                    task_id=event.id,
                    context_id=event.context_id,
                    status=event.status,
                    metadata=event.metadata,
                    final=True,
                )
                yield _Streamed(id=response.id, result=last)
                return
            case _:
                yield response
