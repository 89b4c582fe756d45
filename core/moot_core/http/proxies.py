"""Which proxy a request goes through. Every client asks here, for each request and again after each redirect."""

import base64
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self
from urllib.parse import quote, unquote, urlsplit

_PORTS = {"http": 80, "https": 443}
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d{1,5})")


class ProxySettingError(ValueError):
    """The variable does not name a proxy that Moot can use. The message never quotes it."""


@dataclass(frozen=True)
class Proxy:
    """`url` has no user or password, so it may be shown."""

    variable: str
    url: str
    login: tuple[str, str] | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, variable: str, value: str) -> Self:
        scheme, rest = "http", value
        if named := re.match(r"(\w+)://", value):
            scheme, rest = named[1].lower(), value[named.end() :]
        user, _, address = rest.rpartition("@")  # People leave `@`, `#` and `/` in a password as they are.
        with suppress(ValueError):
            parts = urlsplit(f"//{address}")
            if scheme in _PORTS and parts.hostname and re.fullmatch(r"[\w.:-]+", parts.hostname, re.ASCII):
                name, _, password = user.partition(":")
                url = f"{scheme}://{authority(parts.hostname, parts.port or _PORTS[scheme])}"
                return cls(variable, url, (unquote(name), unquote(password)) if user else None)
        raise ProxySettingError(
            f"{variable} does not name an HTTP proxy. Write http://HOST:PORT or http://USER:PASSWORD@HOST:PORT."
        )

    def __str__(self) -> str:
        return f"The proxy {self.url} ({self.variable})"

    @property
    def headers(self) -> dict[str, str]:
        if not self.login:
            return {}
        return {"Proxy-Authorization": f"Basic {base64.b64encode(':'.join(self.login).encode()).decode()}"}

    @property
    def url_with_login(self) -> str:
        if not self.login:
            return self.url
        user = ":".join(quote(part, safe="") for part in self.login)
        return self.url.replace("://", f"://{user}@")


class Proxies:
    """What the proxy variables of an environment say. It is false when they name no proxy."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._settings = {
            scheme: setting
            for scheme in _PORTS
            if (setting := _setting(environment, f"{scheme}_proxy") or _setting(environment, "all_proxy"))
        }
        _, listed = _setting(environment, "no_proxy") or ("", "")
        self.exceptions = listed.replace(",", " ").replace(";", " ").split()
        self._exceptions = [_Exception.parse(entry) for entry in self.exceptions] if self._settings else []

    def __bool__(self) -> bool:
        return bool(self._settings)

    def for_scheme(self, scheme: str) -> Proxy | None:
        setting = self._settings.get(scheme)
        return Proxy.parse(*setting) if setting else None

    def choose(self, scheme: str, host: str, port: int | None) -> Proxy | None:
        """None to go straight there. Nothing is looked up. Raises ProxySettingError."""
        if scheme not in self._settings:
            return None
        name = host.lower().strip("[]").rstrip(".")
        address = parse_address(name)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        if _is_this_machine(name, address):
            return None
        if any(each.covers(name, address, port or _PORTS[scheme]) for each in self._exceptions):
            return None
        return self.for_scheme(scheme)


def authority(host: str, port: int | None) -> str:
    host = f"[{host}]" if ":" in host else host
    return f"{host}:{port}" if port else host


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # 127.1, 0x7f000001 and the like
    return None


def _setting(environment: Mapping[str, str], name: str) -> tuple[str, str] | None:
    """Lower case comes first, as it does for curl."""
    for variable in (name, name.upper()):
        if value := environment.get(variable, "").strip():
            return variable, value
    return None


def _is_this_machine(name: str, address: IPv4Address | IPv6Address | None) -> bool:
    if address is not None:
        return address.is_loopback or address.is_unspecified
    return name.rpartition(".")[2] == "localhost"


@dataclass(frozen=True)
class _Exception:
    """An entry of NO_PROXY: a domain with all below it, a range of addresses, or `*`."""

    hosts: str | IPv4Network | IPv6Network
    port: int | None

    @classmethod
    def parse(cls, entry: str) -> Self:
        host, port = entry.lower().rpartition("://")[2].rstrip("/"), None
        if found := _WITH_PORT.fullmatch(host):
            host, port = found[1], int(found[2])
        if re.fullmatch(r"(\d+\.){1,3}\*(\.\*)*", host):  # 10.* and 192.168.*.*
            octets = host.rstrip(".*").split(".")
            host = f"{'.'.join([*octets, '0', '0', '0'][:4])}/{8 * len(octets)}"
        with suppress(ValueError):
            return cls(ip_network(re.sub(r"[][]", "", host), strict=False), port)
        if host != "*":
            host = host.lstrip("*").strip(".")
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
        return cls(host, port)

    def covers(self, name: str, address: IPv4Address | IPv6Address | None, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if not isinstance(self.hosts, str):
            return address is not None and address in self.hosts
        if self.hosts == "*":
            return True
        return address is None and f".{name}".endswith(f".{self.hosts}")
