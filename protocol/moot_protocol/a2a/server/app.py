"""The web application of an agent or a team."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from moot_core.http.address import Address
from moot_core.http.guards import HEALTH_PATH, PROBE_PATHS, READY_PATH, RESOURCE_PATH, Guard, base_url
from moot_core.http.overload import retry_headers
from moot_core.http.readiness import Readiness
from moot_core.limits import Limits
from moot_core.users import OneUser, Users
from moot_protocol.a2a.server.bindings import jsonrpc_route, rest_route
from moot_protocol.a2a.server.card import Cards
from moot_protocol.a2a.server.handler import Handler
from moot_protocol.a2a.tasks import TaskService

if TYPE_CHECKING:
    from moot_protocol.a2a.server.webhooks import Notifier

_CARD_PATHS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
_RESOURCE_PATHS = (RESOURCE_PATH, f"{RESOURCE_PATH}/mcp")
_PUBLIC_PATHS = (*_CARD_PATHS, *_RESOURCE_PATHS, *PROBE_PATHS)


def create_app(
    service: TaskService,
    address: Address,
    limits: Limits,
    routes: Sequence[BaseRoute] = (),
    push: "Notifier | None" = None,
    users: Users | None = None,
    readiness: Readiness | None = None,
) -> Starlette:
    """A2A at `/`, beside any other `routes`. All need a token but the card, the probes and a `PageRoute`."""
    callers = users or OneUser(address.token)
    cards = Cards(service, address, callers, pushes=bool(push))

    async def health(request: Request) -> Response:
        if readiness and readiness.is_draining():
            return JSONResponse({"status": "draining"}, 503)
        return JSONResponse({"status": "ok"})

    async def ready(request: Request) -> Response:
        status = await readiness.status() if readiness else "ok"
        code = 200 if status == "ok" else 503
        return JSONResponse({"status": status}, code, {"Cache-Control": "no-store", **retry_headers(code)})

    async def resource(request: Request) -> Response:
        """RFC 9728, by which an MCP client learns where to sign in."""
        issuer = await callers.exact_issuer()
        if not issuer:
            return JSONResponse({"error": {"code": 404, "message": "This server has no OpenID provider."}}, 404)
        url = base_url(request, address) + request.scope["path"].removeprefix(RESOURCE_PATH)
        metadata = {"resource": url, "authorization_servers": [issuer], "bearer_methods_supported": ["header"]}
        if callers.scopes:
            metadata["scopes_supported"] = callers.scopes
        return JSONResponse(metadata)

    handler = Handler(service, cards, limits, push)
    return Starlette(
        routes=[
            jsonrpc_route(handler),
            *(Route(path, cards.public) for path in _CARD_PATHS),
            *(Route(path, resource) for path in _RESOURCE_PATHS),
            Route(HEALTH_PATH, health),
            Route(READY_PATH, ready),
            *routes,
            rest_route(handler),
        ],
        middleware=[Middleware(Guard, address, limits, callers, _PUBLIC_PATHS, routes)],
    )
