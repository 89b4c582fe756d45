"""A Moot card as the document that A2A 1.0 and 0.3 clients read."""

import hashlib
import json
from functools import lru_cache
from importlib.metadata import version

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict

from moot_core.card import Card, Skill
from moot_protocol.a2a.parts import DROPS_DUPLICATES, Json
from moot_protocol.a2a.server.streams import DRAFTS

_MODES = ["text/plain", "application/json", "*/*"]


@lru_cache(maxsize=16)
def card_document(card: Card, url: str, *, secured: bool, issuer: str | None, pushes: bool) -> tuple[bytes, str]:
    """The JSON and its ETag."""
    description = card.description or card.name
    document: Json = {
        "name": card.name,
        "description": description,
        "version": version("agentmoot"),
        "supportedInterfaces": [
            {"url": url, "protocolBinding": binding, "protocolVersion": protocol}
            for protocol in ("1.0", "0.3")
            for binding in ("JSONRPC", "HTTP+JSON")
        ],
        "capabilities": {
            "streaming": True,
            "pushNotifications": pushes,
            "extensions": [
                {"uri": DROPS_DUPLICATES, "description": "A repeated message id starts no new work."},
                {"uri": DRAFTS, "description": "Streams progress as text, and the answer as it is written."},
            ],
        },
        "defaultInputModes": _MODES,
        "defaultOutputModes": _MODES,
        "skills": _skills(card.skills or (Skill(card.name, description),)),
    }
    if secured:
        document["securitySchemes"] = {"token": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}}
        document["securityRequirements"] = [{"schemes": {"token": {}}}]
    if issuer:
        discovery_url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
        document["securitySchemes"]["oidc"] = {"openIdConnectSecurityScheme": {"openIdConnectUrl": discovery_url}}
        document["securityRequirements"].append({"schemes": {"oidc": {}}})
    body = json.dumps(agent_card_to_dict(ParseDict(document, AgentCard())), ensure_ascii=False).encode()
    return body, f'"{hashlib.sha256(body).hexdigest()[:32]}"'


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
