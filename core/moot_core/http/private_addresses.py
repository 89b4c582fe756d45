"""The guard that keeps an address chosen by a model or a caller from reaching this machine or its network."""

import socket
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.connector import Connection
from yarl import URL

from moot_core.http import network
from moot_core.http.proxies import authority, parse_address
from moot_core.http.proxy_failures import LEAVE_IT_TO_THE_PROXY, ProxyFailure

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Older releases of Python call most of the first global. The second is the host of every Azure virtual machine.
_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


class PrivateAddressError(aiohttp.ClientError):
    """The host is not on the public internet, and was not allowed by name. Nothing was sent to it."""

    def __init__(self, host: str, port: int) -> None:
        self.host = authority(host, port)
        super().__init__(f"{host} is a private address, so it was not contacted. To reach it, allow {self.host}.")


async def check_public(url: str, allowed: Collection[str]) -> None:
    """Refuses an address early. DNS may answer differently later, so send with `public_session` all the same.

    Raises PrivateAddressError, ProxyFailure, ValueError if it is no http(s) URL, or OSError for an unknown host.
    """
    parsed = URL(url)
    if parsed.scheme not in ("http", "https") or not parsed.raw_host or parsed.port is None:
        raise ValueError("The address must start with http:// or https://, and name a host.")
    guard, rule = _Guard(allowed), network.current()
    if rule.proxies.choose(parsed.scheme, parsed.raw_host, parsed.port):
        await guard.vet_for_proxy(parsed, rule)
    elif _is_literal(parsed.raw_host):
        guard.check(parsed.raw_host, parsed.port, parsed.raw_host)
    elif not guard.allows(parsed.raw_host, parsed.port):
        await guard.resolve(parsed.raw_host, parsed.port, socket.AF_UNSPEC)


def is_public(address: str) -> bool:
    """Whether an IP address, in any spelling, is one machine on the internet. It looks nothing up."""
    ip = parse_address(address)
    if ip is None:
        return False
    if isinstance(ip, IPv4Address):
        is_internal = any(ip in block for block in _INTERNAL)
        return ip.is_global and not ip.is_multicast and not is_internal
    embedded = _embedded_ipv4(ip)
    if embedded:
        return is_public(str(embedded))
    return ip in _GLOBAL_UNICAST and ip.is_global


def _embedded_ipv4(ip: IPv6Address) -> IPv4Address | None:
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour


def parse_host(entry: str) -> tuple[str, int | None]:
    """An entry of an allow-list as a host and a port, or None for any port. A whole URL stands for its host."""
    entry = entry.strip()
    with suppress(ValueError):
        return str(IPv6Address(entry)), None
    with suppress(ValueError):
        is_url = "://" in entry
        url = URL(entry if is_url else f"//{entry}")
        is_range = not is_url and "/" in entry.rstrip("/")
        if url.raw_host and not is_range and set(url.raw_host).isdisjoint("*, "):
            return url.raw_host.rstrip("."), url.port
    raise ValueError(f"{entry!r} is not a host. Write host or host:port, with no wildcard or range.")


def _is_literal(host: str) -> bool:
    """True of every host that aiohttp would connect to without asking the resolver."""
    return ":" in host or host.replace(".", "").isdigit() or parse_address(host) is not None


class _Guard(aiohttp.ThreadedResolver):
    """The addresses checked are the very ones handed to the connector, so DNS cannot change its answer between."""

    def __init__(self, allowed: Collection[str]) -> None:
        super().__init__()
        self._allowed = {parse_host(entry) for entry in allowed}

    def allows(self, host: str, port: int) -> bool:
        name = host.lower().rstrip(".")
        return (name, None) in self._allowed or (name, port) in self._allowed

    def check(self, host: str, port: int, address: str) -> None:
        if not is_public(address) and not self.allows(host, port):
            raise PrivateAddressError(host, port)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        for result in results:
            self.check(host, port, result["host"])
        return results

    async def vet_for_proxy(self, url: URL, rule: network.Network) -> str | None:
        """The address to ask a proxy for, since it might find another for the name. None to ask as `url` is written.

        Raises PrivateAddressError, or ProxyFailure if nothing would keep the proxy to a public address.
        """
        host, port = url.raw_host or "", url.port or 0
        if self.allows(host, port):
            return None
        if _is_literal(host.rstrip(".")):
            self.check(host, port, host.rstrip("."))
            return None
        try:
            addresses = [result["host"] for result in await self.resolve(host, port, socket.AF_UNSPEC)]
        except OSError:
            addresses = []
        if rule.proxy_guards:
            return None
        if not addresses:
            raise ProxyFailure(
                f"{host} cannot be looked up here, so it may be private, and the proxy was not asked for it. "
                f"Check the address, or add it to MOOT_ALLOW_PRIVATE. {LEAVE_IT_TO_THE_PROXY}"
            )
        if url.scheme == "http":  # A proxy rewrites the Host header from the address that it is asked for.
            raise ProxyFailure(
                f"Over plain HTTP a proxy could find a private address for {host}, so it was not asked. "
                f"Use https://, or add the host to MOOT_ALLOW_PRIVATE. {LEAVE_IT_TO_THE_PROXY}"
            )
        return min(addresses, key=lambda address: ":" in address)  # Many proxies have no IPv6.


class PublicConnector(aiohttp.TCPConnector):
    """Connects only to public addresses, and to the hosts in `allowed`."""

    def __init__(self, allowed: Collection[str], **options: Any) -> None:
        self.guard = _Guard(allowed)
        super().__init__(resolver=self.guard, **options)

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        host = req.url.raw_host or ""
        if _is_literal(host):
            self.guard.check(host, req.url.port or 0, host)
        return await super().connect(req, *args, **kwargs)
