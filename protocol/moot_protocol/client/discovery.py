"""Finding an agent's card, and working out from it where the agent can really be called."""

from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, AliasGenerator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from yarl import URL

from moot_protocol.address import is_loopback
from moot_protocol.card import Card, Skill
from moot_protocol.client.dialects import Binding, Interface
from moot_protocol.client.errors import CallError
from moot_protocol.client.http import Link, same_origin
from moot_protocol.messages import Failure
from moot_protocol.wire import DROPS_DUPLICATES

_WELL_KNOWN = (".well-known/agent-card.json", ".well-known/agent.json")
_BINDINGS: dict[str, Binding] = {"HTTP+JSON": "HTTP+JSON", "HTTP_JSON": "HTTP+JSON", "REST": "HTTP+JSON"}


class _Lenient(BaseModel):
    """Cards in the field use snake_case as well as camelCase, and null for what they leave out."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(to_camel(name), name)),
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


class _Skill(_Lenient):
    id: str = ""
    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    examples: tuple[Any, ...] = ()


class _Extension(_Lenient):
    uri: str = ""


class _Capabilities(_Lenient):
    streaming: bool = False
    extensions: tuple[_Extension, ...] = ()


class _Interface(_Lenient):
    url: str = ""
    protocol_binding: str = ""
    transport: str = ""
    protocol_version: str = ""
    tenant: str = ""


class _Card(_Lenient):
    name: str = Field(min_length=1)
    description: str = ""
    skills: tuple[_Skill, ...] = ()
    capabilities: _Capabilities = _Capabilities()
    supported_interfaces: tuple[_Interface, ...] = ()
    url: str = ""
    preferred_transport: str = ""
    protocol_version: str = ""
    additional_interfaces: tuple[_Interface, ...] = ()

    def card(self) -> Card:
        skills = (Skill(s.name or s.id, s.description, s.tags, tuple(map(str, s.examples))) for s in self.skills)
        return Card(self.name, self.description, tuple(skills))


@dataclass(frozen=True)
class Discovery:
    """`interfaces` are the ways to call the agent that are worth trying, likeliest first."""

    card: Card
    interfaces: tuple[Interface, ...]
    streaming: bool
    drops_duplicates: bool


def read_card(document: Any) -> Card:
    """A card of any version. Raises CallError naming the field at fault."""
    return _validate(document).card()


async def fetch_card(link: Link) -> Discovery:
    """Tries each place that the configured address may mean."""
    errors: list[CallError] = []
    for url in _card_addresses(link.url):
        try:
            document = await link.json("GET", url, card=True)
        except CallError as error:
            if error.cause == "no_listener" or error.failure.code == "too_large":
                raise
            errors.append(error)
            continue
        if isinstance(document, dict) and ("name" in document or "skills" in document):
            card = _validate(document)
            drops = any(extension.uri == DROPS_DUPLICATES for extension in card.capabilities.extensions)
            return Discovery(card.card(), _interfaces(card, url, link.url), card.capabilities.streaming, drops)
    for found in errors:
        if found.failure.code in ("unauthorized", "unreachable"):
            raise found
    where = link.url.with_user(None).with_query(None)
    said = f" {errors[0]}" if errors and errors[0].unwell else ""
    raise CallError(Failure("unreachable", f"No agent card is at {where}.{said} Check its address.", "unstarted"))


def _validate(document: Any) -> _Card:
    try:
        return _Card.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].replace("tuple", "list").replace("dictionary or instance of _", "").lower()
        raise _bad_card(".".join(map(str, fault["loc"])) or "the card", reason) from error


def _bad_card(field: str, reason: str) -> CallError:
    return CallError(Failure("bad_reply", f"Its card is wrong at `{field}`: {reason}. Correct the card.", "unstarted"))


def _card_addresses(url: URL) -> list[URL]:
    if url.path.endswith(".json"):
        return [url]
    below = [(url / path).with_query(url.query) for path in _WELL_KNOWN]
    # The address may also be the card itself, or an endpoint whose card is at the root.
    return list(dict.fromkeys([*below, url, *(url.with_path(path) for path in _WELL_KNOWN)]))


def _interfaces(card: _Card, read_from: URL, configured: URL) -> tuple[Interface, ...]:
    old = [_Interface(url=card.url, transport=card.preferred_transport), *card.additional_interfaces]
    declared = card.supported_interfaces or old
    field = "supportedInterfaces" if card.supported_interfaces else "url"
    stated: list[Interface] = []
    guessed: list[Interface] = []
    reason = "it offers no JSON-RPC or HTTP+JSON interface"
    for entry in declared:
        name = (entry.protocol_binding or entry.transport).upper()
        if name == "GRPC":
            continue
        version = entry.protocol_version or card.protocol_version or ("1.0" if card.supported_interfaces else "0.3")
        is_old = version.lstrip("v").startswith("0")
        binding = _BINDINGS.get(name, "JSONRPC")
        try:
            addresses = _addresses(entry.url.strip(), read_from, configured)
        except ValueError:
            reason = f"{entry.url!r} is not an http or https address"
            continue
        for url in addresses:
            stated.append(Interface(url, binding, "0.3" if is_old else "1.0", entry.tenant))
            guessed.append(Interface(url, binding, "1.0" if is_old else "0.3", entry.tenant))
    if not stated:
        raise _bad_card(field, reason)
    stated.sort(key=lambda interface: interface.version == "0.3")
    return tuple(dict.fromkeys([*stated, *guessed]))


def _addresses(advertised: str, read_from: URL, configured: URL) -> list[URL]:
    """Cards often give an address that is true only on the agent's own machine or network."""
    base, found, _ = read_from.path.partition("/.well-known/")
    home = read_from.with_path(base or "/") if found else read_from.parent
    url = URL(advertised)
    if not advertised or advertised.startswith("/"):
        return [home.join(url)]
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError(advertised)
    if "/.well-known/" in url.path:  # It names the card where it should name the endpoint.
        url = url.with_path(url.path.partition("/.well-known/")[0] or "/")
    if same_origin(url, configured):
        return [url]
    moved = read_from.join(URL.build(path=url.raw_path, query_string=url.raw_query_string, encoded=True))
    # Behind a proxy, an agent that thinks it is at the root is really below the prefix that its card is at.
    nearby = [home, moved] if url.path == "/" else [moved]
    if (
        _is_wildcard(url.host or "")
        or (is_loopback(url.host or "") and (not is_loopback(configured.host or "") or url.port == configured.port))
        or (url.host == configured.host and (url.scheme, configured.scheme) == ("http", "https"))
    ):
        return nearby
    return [url, *nearby]


def _is_wildcard(host: str) -> bool:
    return not host.strip("0.:")
