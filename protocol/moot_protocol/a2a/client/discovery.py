"""Finding an agent's card."""

from dataclasses import dataclass, replace

from yarl import URL

from moot_core.card import Card
from moot_core.http.proxy_failures import explanation
from moot_core.messages import Failure
from moot_protocol.a2a.client.authentication import origin_of
from moot_protocol.a2a.client.card_interfaces import interfaces_to_try
from moot_protocol.a2a.client.card_schema import parse_card
from moot_protocol.a2a.client.dialects import Interface
from moot_protocol.a2a.client.errors import CallError
from moot_protocol.a2a.client.http import Link
from moot_protocol.a2a.parts import DROPS_DUPLICATES

_WELL_KNOWN = (".well-known/agent-card.json", ".well-known/agent.json")


@dataclass(frozen=True)
class Discovery:
    """`interfaces` are the ways to call the agent that are worth trying, likeliest first.

    Only Moot's own agents and teams say that they drop duplicates.
    """

    card: Card
    interfaces: tuple[Interface, ...]
    streaming: bool
    drops_duplicates: bool
    input_modes: tuple[str, ...] = ()
    required_extensions: tuple[str, ...] = ()
    has_extended_card: bool = False


async def fetch_card(link: Link) -> Discovery:
    """Tries each place that the configured address may mean."""
    own_places = _card_addresses(link.url)
    root_places = [link.url.with_path(path) for path in _WELL_KNOWN]
    errors: list[CallError] = []
    for url in dict.fromkeys([*own_places, *root_places]):
        discovery = await _fetch_from(link, url, errors)
        if discovery is None:
            continue
        # The address may be an endpoint whose card is at the root. Any other card there is another agent's.
        paths = {interface.url.path.rstrip("/") for interface in discovery.interfaces}
        if url in own_places or link.url.path.rstrip("/") in paths:
            return discovery
        advice = f"The card at {origin_of(url)} is of {discovery.card.name!r}, which is called elsewhere."
        raise _no_card(link.url, errors, advice)
    raise _no_card(link.url, errors, "Check its address.")


async def _fetch_from(link: Link, url: URL, errors: list[CallError]) -> Discovery | None:
    """None if another place is worth trying. Why this one failed is then added to `errors`."""
    try:
        document, card_url = await link.card(url)
    except CallError as error:
        error.failure = replace(error.failure, message=link.auth.redact(error.failure.message)[:1000])
        if error.cause == "no_listener" or error.is_too_large:
            error.failure = replace(error.failure, work="unstarted")
            raise
        errors.append(error)
        return None
    looks_like_a_card = isinstance(document, dict) and ("name" in document or "skills" in document)
    if not looks_like_a_card:
        return None
    card = parse_card(document)
    interfaces = interfaces_to_try(card, card_url, link.url)
    drops_duplicates = any(extension.uri == DROPS_DUPLICATES for extension in card.capabilities.extensions)
    required = tuple(extension.uri for extension in card.capabilities.extensions if extension.required)
    streaming = card.capabilities.streaming
    modes = card.input_modes()
    return Discovery(card.card(), interfaces, streaming, drops_duplicates, modes, required, card.has_extended_card)


def _card_addresses(url: URL) -> list[URL]:
    base, well_known, _ = url.raw_path.partition("/.well-known")
    below = [(url.with_path(base, encoded=True) / path).with_query(url.query) for path in _WELL_KNOWN]
    if not url.path.endswith(".json"):
        return [*below, url]  # The address may also be the card itself.
    if well_known:
        return [url, *below]
    return [url]


def _no_card(url: URL, errors: list[CallError], advice: str) -> CallError:
    for error in errors:
        if error.failure.code in ("unauthorized", "unreachable"):
            return error
    if errors and errors[0].cause == "broken":
        advice = explanation(errors[0]) or "The request for it was cut off."
        if url.scheme == "https":
            advice += " If it wants a client certificate, give tls.cert and tls.key."
    elif errors and (errors[0].unwell or errors[0].failure.code == "bad_reply"):
        advice = str(errors[0])
    return CallError(Failure("unreachable", f"No agent card is at {url.with_query(None)}. {advice}", "unstarted"))
