"""The one way out to HTTP: every session is made here. SDKs that have their own use `transports`.

Each follows the rule in `network`, and none keeps cookies or reads .netrc. A request passes `ssl=` for an authority or
a certificate of the user's.
"""

import socket
import sys
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Self, TypeAlias

import aiohttp
from pydantic_core import from_json
from yarl import URL

from moot_core.http import network
from moot_core.http.default_tls import DEFAULT_TLS
from moot_core.http.private_addresses import PublicConnector
from moot_core.http.proxies import Proxy
from moot_core.http.routed import Choose, RoutedConnector
from moot_core.limits import MB, Limits

Session: TypeAlias = aiohttp.ClientSession

CONNECT_SECONDS = 10
# Shorter than servers keep an idle connection (2 s and up). A request on a connection that the server is just
# closing would fail with no way to know whether it arrived.
_IDLE_SECONDS = 1.5
_UNCAPPED = partial(aiohttp.TCPConnector, limit=0)


def trusted_session() -> Session:
    """For addresses that the user set. Connections have no cap, so a stalled server cannot hold up the others."""
    return _session(_UNCAPPED, network.current())


def public_session(allowed: Collection[str]) -> Session:
    """For addresses that a model or a caller chose. A private one raises PrivateAddressError, after a redirect too.

    `allowed` lists the exceptions as `host` or `host:port`.
    """
    return _session(partial(PublicConnector, allowed), network.current())


class Pool:
    """The trusted session that a process shares, and the limits on what is read through it."""

    def __init__(self, limits: Limits | None = None, rule: network.Network | None = None) -> None:
        self.limits = limits or Limits()
        self.network = rule or network.current()
        self._direct: set[tuple[str | None, int | None]] = set()

    def keep_direct(self, url: str) -> None:
        """That host and port are reached without a proxy, whatever NO_PROXY says."""
        self._direct.add((URL(url).raw_host, URL(url).port))

    def proxy_for(self, url: URL) -> Proxy | None:
        if (url.raw_host, url.port) in self._direct:
            return None
        return _proxy_for(self.network, url)

    async def __aenter__(self) -> Self:
        self.session = _session(_UNCAPPED, self.network, self.proxy_for)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.session.close()


def within(seconds: float) -> aiohttp.ClientTimeout:
    """A request's `timeout=`, which covers reading the response. Without one, only connecting is timed."""
    return aiohttp.ClientTimeout(total=seconds)


async def read_body(response: aiohttp.ClientResponse, limit: int) -> bytes | None:
    """The body, or None as soon as it is longer than `limit` once decompressed."""
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if len(body) > limit:
            return None
    return bytes(body)


async def read_object(response: aiohttp.ClientResponse, limit: int = MB) -> dict[str, Any]:
    """The body as a JSON object. Raises ValueError if it is anything else, or too long."""
    body = await read_body(response, limit)
    if body is None:
        raise ValueError(f"the response is over {limit:,} bytes")
    document = from_json(body)
    if not isinstance(document, dict):
        raise ValueError("the response is not a JSON object")
    return document


def _proxy_for(rule: network.Network, url: URL) -> Proxy | None:
    return rule.proxies.choose(url.scheme, url.raw_host or "", url.port)


def _session(
    make_connector: Callable[..., aiohttp.TCPConnector], rule: network.Network, choose: Choose | None = None
) -> Session:
    options = {"keepalive_timeout": _IDLE_SECONDS, "socket_factory": _probing_socket, "ssl": DEFAULT_TLS}
    connector = make_connector(**options)
    middlewares = []
    if not rule.is_plain:
        connector = RoutedConnector(connector, rule, choose or partial(_proxy_for, rule), **options)
        middlewares = [connector.check_response] if rule.proxies else []
    return aiohttp.ClientSession(
        connector=connector,
        middlewares=middlewares,
        timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def _probing_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """A stream only listens, so without probes it would never learn that the other end gave up during an outage."""
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    first = getattr(socket, "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE")
    # A link may be silent for five minutes before the connection counts as lost.
    for option, value in ((first, 10), (socket.TCP_KEEPINTVL, 10), (socket.TCP_KEEPCNT, 30)):
        connection.setsockopt(socket.IPPROTO_TCP, option, value)
    return connection
