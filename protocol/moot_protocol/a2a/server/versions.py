"""Which version of A2A a request asks for (A2A 3.6)."""

import re
from urllib.parse import urlencode

from a2a.server.request_handlers.response_helpers import build_error_response
from a2a.utils.error_handlers import build_rest_error_payload
from a2a.utils.errors import VersionNotSupportedError
from starlette.datastructures import MutableHeaders, QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from moot_core.http.overload import rpc_id

_NAME = "a2a-version"
_SUPPORTED = re.compile(r"|1|(1\.0|0\.3)(\..*)?")


class Versioned:
    """The SDK reads only the header, and compares only the major version."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = MutableHeaders(scope=scope)
        parameters = QueryParams(scope["query_string"]).multi_items()
        in_query = [value for name, value in parameters if name.lower() == _NAME]
        if in_query:
            headers[_NAME] = headers.get(_NAME) or in_query[0].encode("ascii", "replace").decode()
            scope["query_string"] = urlencode([each for each in parameters if each[0].lower() != _NAME]).encode()
        version = headers.get(_NAME, "")
        if _SUPPORTED.fullmatch(version):
            return await self._app(scope, receive, send)
        response = await _unsupported(version, Request(scope, receive))
        return await response(scope, receive, send)


async def _unsupported(version: str, request: Request) -> Response:
    error = VersionNotSupportedError(f"This server does not speak A2A {version[:20]}. Ask for 1.0 or 0.3.")
    if request.scope["path"] == "/":
        return JSONResponse(build_error_response(rpc_id(await request.body()), error))
    return JSONResponse(build_rest_error_payload(error), 400)
