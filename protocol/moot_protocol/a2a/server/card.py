"""A service's public and extended cards, as the documents that A2A 1.0 and 0.3 clients read."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import AgentCard
from a2a.utils.errors import UnsupportedOperationError
from google.protobuf.json_format import ParseDict
from starlette.requests import Request
from starlette.responses import Response

from moot_core.card import Card, Skill
from moot_core.http.address import Address
from moot_core.http.guards import base_url
from moot_core.users import UNNAMED, Users, user_of
from moot_protocol.a2a.parts import DROPS_DUPLICATES, Json
from moot_protocol.a2a.server.streams import DRAFTS
from moot_protocol.a2a.tasks import TaskService

_MODES = ["text/plain", "application/json", "*/*"]


@dataclass(frozen=True)
class _Server:
    """What a card says of the server, as opposed to what it offers."""

    url: str
    secured: bool
    issuer: str | None
    pushes: bool
    has_extended_card: bool


class Cards:
    def __init__(self, service: TaskService, address: Address, users: Users, *, pushes: bool) -> None:
        self._service = service
        self._address = address
        self._users = users
        self._pushes = pushes

    async def public(self, request: Request) -> Response:
        """The same for all who ask, whatever token they send."""
        server = self._server(request)
        body, etag = _json_and_etag(await self._service.card(UNNAMED), server)
        # What is taken from the public must not live on in a cache.
        headers = {"ETag": etag, "Cache-Control": "no-cache" if server.has_extended_card else "max-age=10"}
        if request.headers.get("if-none-match") == etag:
            return Response(status_code=304, headers=headers)
        return Response(body, media_type="application/json", headers=headers)

    async def extended(self, request: Request) -> AgentCard:
        server = self._server(request)
        if not server.has_extended_card:
            raise UnsupportedOperationError("The public card is the only one.")
        return _agent_card(await self._service.card(user_of(request.scope)), server)

    def _server(self, request: Request) -> _Server:
        url = base_url(request, self._address)
        return _Server(url, self._users.needs_token, self._users.issuer, self._pushes, self._service.has_card_per_user)


@lru_cache(maxsize=16)
def _json_and_etag(card: Card, server: _Server) -> tuple[bytes, str]:
    body = json.dumps(agent_card_to_dict(_agent_card(card, server)), ensure_ascii=False).encode()
    return body, f'"{hashlib.sha256(body).hexdigest()[:32]}"'


def _agent_card(card: Card, server: _Server) -> AgentCard:
    description = card.description or card.name
    document: Json = {
        "name": card.name,
        "description": description,
        "version": version("agentmoot"),
        "supportedInterfaces": [
            {"url": server.url, "protocolBinding": binding, "protocolVersion": protocol}
            for protocol in ("1.0", "0.3")
            for binding in ("JSONRPC", "HTTP+JSON")
        ],
        "capabilities": {
            "streaming": True,
            "pushNotifications": server.pushes,
            "extensions": [
                {"uri": DROPS_DUPLICATES, "description": "A repeated message id starts no new work."},
                {"uri": DRAFTS, "description": "Streams progress as text, and the answer as it is written."},
            ],
        },
        "defaultInputModes": _MODES,
        "defaultOutputModes": _MODES,
        "skills": _skills(card.skills or (Skill(card.name, description),)),
    }
    if server.has_extended_card:
        document["capabilities"]["extendedAgentCard"] = True
    if server.secured:
        document["securitySchemes"] = {"token": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}}
        document["securityRequirements"] = [{"schemes": {"token": {}}}]
    if server.issuer:
        discovery_url = f"{server.issuer.rstrip('/')}/.well-known/openid-configuration"
        document["securitySchemes"]["oidc"] = {"openIdConnectSecurityScheme": {"openIdConnectUrl": discovery_url}}
        document["securityRequirements"].append({"schemes": {"oidc": {}}})
    return ParseDict(document, AgentCard())


def _skills(skills: tuple[Skill, ...]) -> list[Json]:
    """A2A requires a unique id, a description and at least one tag."""
    by_id: dict[str, Json] = {}
    for position, skill in enumerate(skills):
        key = "-".join(skill.name.lower().split())[:60] or "skill"
        if key in by_id:
            key = f"{key}-{position}"
        by_id[key] = {
            "id": key,
            "name": skill.name or key,
            "description": skill.description or skill.name or key,
            "tags": list(skill.tags) or [skill.name or key],
            "examples": list(skill.examples),
            # A skill's modes replace the card's, so they must not rule out the rest.
            "inputModes": [*skill.input_modes, "*/*"] if skill.input_modes else [],
        }
    return list(by_id.values())
