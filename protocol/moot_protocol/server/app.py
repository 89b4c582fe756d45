"""The web application of an agent or a team."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from moot_protocol.address import Address
from moot_protocol.limits import Limits
from moot_protocol.server.bindings import jsonrpc_route, rest_route
from moot_protocol.server.card import card_document
from moot_protocol.server.guards import Guard, PageRoute
from moot_protocol.server.handler import Handler
from moot_protocol.tasks import TaskService

if TYPE_CHECKING:
    from moot_protocol.server.push import Notifier

_CARD_PATHS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
_HEALTH_PATH = "/healthz"


def create_app(
    service: TaskService,
    address: Address,
    limits: Limits,
    routes: Sequence[BaseRoute] = (),
    push: "Notifier | None" = None,
) -> Starlette:
    """A2A at `/`, beside any other `routes`. All need the token but the card, the health check and a `PageRoute`."""

    async def card(request: Request) -> Response:
        url = (address.public_url or str(request.base_url)).rstrip("/")
        body, etag = card_document(await service.card(), url, secured=bool(address.token), pushes=bool(push))
        headers = {"ETag": etag, "Cache-Control": "max-age=10"}
        if request.headers.get("if-none-match") == etag:
            return Response(status_code=304, headers=headers)
        return Response(body, media_type="application/json", headers=headers)

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    handler = Handler(service, limits, push)
    pages = [route for route in routes if isinstance(route, PageRoute)]
    return Starlette(
        routes=[
            jsonrpc_route(handler),
            *(Route(path, card) for path in _CARD_PATHS),
            Route(_HEALTH_PATH, health),
            *routes,
            rest_route(handler),
        ],
        middleware=[Middleware(Guard, address, limits, (*_CARD_PATHS, _HEALTH_PATH), pages)],
    )
