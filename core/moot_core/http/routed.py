"""The rule in `network`, for aiohttp. A session uses this only when a proxy or an authority is set."""

import asyncio
from collections.abc import Callable
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from moot_core.http import proxy_failures
from moot_core.http.network import AuthorityError, Network
from moot_core.http.private_addresses import PublicConnector
from moot_core.http.proxies import Proxy, ProxySettingError, authority
from moot_core.http.proxy_failures import ProxyFailure

Choose = Callable[[URL], Proxy | None]

_TUNNEL_SECONDS = 20  # aiohttp does not time the wait for a proxy's answer to CONNECT.


class NotSent(aiohttp.ClientConnectorError):
    """A proxy or a setting stopped the request before it could reach its server."""

    def __init__(self, request: aiohttp.ClientRequest, reason: Exception) -> None:
        super().__init__(request.connection_key, OSError(str(reason)))
        self.args = (str(reason),)

    def __str__(self) -> str:
        return str(self.args[0])


class RoutedConnector(aiohttp.TCPConnector):
    """It connects only to proxies, and leaves the rest to `direct`, which so need not allow a proxy's address."""

    def __init__(self, direct: aiohttp.TCPConnector, network: Network, choose: Choose, **options: Any) -> None:
        super().__init__(limit=0, **options)
        self._direct = direct
        self._network = network
        self._choose = choose

    async def close(self, *, abort_ssl: bool = False) -> None:
        await self._direct.close(abort_ssl=abort_ssl)
        await super().close(abort_ssl=abort_ssl)

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        try:
            proxy = self._choose(req.url)
            uses_tls = req.is_ssl() or (proxy and proxy.url.startswith("https:"))
            if uses_tls and req.ssl is True:
                req._ssl = self._network.context  # Not the connector's `ssl=`, which all would pay for at the start.
            if proxy is None:
                return await self._direct.connect(req, *args, **kwargs)
            return await self._through(proxy, req, *args, **kwargs)
        except (ProxyFailure, ProxySettingError, AuthorityError) as error:
            raise NotSent(req, error) from error

    async def _through(self, proxy: Proxy, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        target, address = _target_of(req), None
        if isinstance(self._direct, PublicConnector):
            address = await self._direct.guard.vet_for_proxy(req.url, self._network)
        if address:
            req.server_hostname = (req.url.raw_host or "").rstrip(".")
            req.url = req.url.with_host(address)
        if req.is_ssl():
            req.update_proxy(URL(proxy.url), None, proxy.headers)
        else:
            req.update_proxy(URL(proxy.url), None, None)
            req.headers.update(proxy.headers)
        try:
            async with asyncio.timeout(_TUNNEL_SECONDS):
                return await super().connect(req, *args, **kwargs)
        except aiohttp.ClientHttpProxyError as error:
            if address and error.status == 403:
                raise proxy_failures.refused_by_address(proxy, target, address) from None
            raise proxy_failures.refused(proxy, target, error.status) from None
        except aiohttp.ClientSSLError:
            raise proxy_failures.untrusted(proxy, target) from None
        except (aiohttp.ClientError, OSError):
            raise proxy_failures.not_answering(proxy, target) from None

    async def check_response(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """A middleware, which keeps a proxy's own answer from being taken for the server's."""
        url, target = request.url, _target_of(request)  # The guard may put an address in the place of its name.
        try:
            response = await send(request)
        except (aiohttp.ClientConnectorError, TimeoutError):
            raise
        except aiohttp.ClientError as error:
            if proxy := self._choose(url):
                raise error from proxy_failures.cut_off(proxy, target)
            raise
        finally:
            request.headers.popall("Proxy-Authorization", None)  # aiohttp's errors show the request's headers.
        proxy = None if request.is_ssl() else self._choose(url)
        if proxy is None:
            return response
        status, reason = response.status, response.reason or ""
        failure = proxy_failures.in_response(proxy, target, status, reason, response.headers)
        if failure is None:
            return response
        response.close()
        if failure.may_have_arrived:
            raise aiohttp.ClientConnectionError(str(failure)) from failure
        raise NotSent(request, failure) from failure


def _target_of(request: aiohttp.ClientRequest) -> str:
    return authority(request.url.raw_host or "", request.url.explicit_port)
