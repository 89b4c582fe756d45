"""The card that an agent shows only to callers whom it knows (A2A 3.1.11)."""

import asyncio
import logging
from dataclasses import replace

from pydantic_core import to_json

from moot_protocol.a2a.client.authentication import origin_of
from moot_protocol.a2a.client.card_schema import parse_card
from moot_protocol.a2a.client.discovery import Discovery
from moot_protocol.a2a.client.errors import CallError, too_large
from moot_protocol.a2a.client.http import Link
from moot_protocol.a2a.client.transport import Transport

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 3.0


async def with_extended_card(link: Link, public: Discovery) -> Discovery:
    """The extended card says what the agent can do. Its name and addresses stay those of the public card.

    An agent that fails to give one can still be called, so the public card then stands.
    """
    if not public.has_extended_card:
        return public
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            if not await _has_credentials(link):
                return public
            document = await Transport(link, public).extended_card()
        if len(to_json(document)) > link.limits.card_bytes:
            raise too_large("card", link.limits.card_bytes, "card_bytes")
        extended = parse_card(document)
    except (CallError, TimeoutError) as error:
        reason = link.auth.redact(str(error))[:300] or "It took too long."
        log.debug("The agent at %s gave no extended card. %s", origin_of(link.url), reason)
        return public
    card = replace(extended.card(), name=public.card.name)
    return replace(public, card=card, input_modes=extended.input_modes() or public.input_modes)


async def _has_credentials(link: Link) -> bool:
    tls = link.auth.credentials.tls
    return bool((tls and tls.cert) or await link.auth.headers(link.url))
