"""The rule in `network`, for SDKs that are built on httpx2. A client that is given a transport reads no variables."""

import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import httpx2

from moot_core.http import network, proxy_failures
from moot_core.http.credentials import Tls
from moot_core.http.proxies import Proxy, ProxySettingError, authority

_Pool = TypeVar("_Pool", httpx2.HTTPTransport, httpx2.AsyncHTTPTransport)
_CUT_OFF = (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError)


class Transport(httpx2.AsyncBaseTransport):
    """`options` are those of httpx2's own transport. With a `home`, only its origin is shown `tls.cert`.

    Raises OSError if the files of `tls` cannot be used. `proxy_failures.explanation` reads a request's error.
    """

    def __init__(self, tls: Tls | None = None, *, home: str | None = None, **options: Any) -> None:
        self._routes = _Routes(httpx2.AsyncHTTPTransport, tls, home, options)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy, pool = self._routes.choose(request)
        with _explained(proxy, request):
            response = await pool.handle_async_request(request)
        if failure := _failure_in(response, proxy, request):
            await response.aclose()
            raise httpx2.ProxyError(str(failure), request=request) from failure
        return response

    async def aclose(self) -> None:
        for pool in self._routes.pools.values():
            await pool.aclose()


class BlockingTransport(httpx2.BaseTransport):
    def __init__(self) -> None:
        self._routes = _Routes(httpx2.HTTPTransport, None, None, {})

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy, pool = self._routes.choose(request)
        with _explained(proxy, request):
            response = pool.handle_request(request)
        if failure := _failure_in(response, proxy, request):
            response.close()
            raise httpx2.ProxyError(str(failure), request=request) from failure
        return response

    def close(self) -> None:
        for pool in self._routes.pools.values():
            pool.close()


class _Routes(Generic[_Pool]):
    """A pool of connections for each way out, made when it is first taken."""

    def __init__(self, make: Callable[..., _Pool], tls: Tls | None, home: str | None, options: dict[str, Any]) -> None:
        self._make: Callable[..., _Pool] = make
        self._options = options
        self._network = network.current()
        self._home = _origin(httpx2.URL(home)) if home else None
        self._contexts = {identify: tls.context(identify=identify) for identify in (True, False)} if tls else {}
        self.pools: dict[tuple[Proxy | None, bool, bool], _Pool] = {}

    def choose(self, request: httpx2.Request) -> tuple[Proxy | None, _Pool]:
        url = request.url
        is_secure, is_home = url.scheme == "https", self._home in (None, _origin(url))
        try:
            proxy = self._network.proxies.choose(url.scheme, url.raw_host.decode(), url.port)
            key = (proxy, is_secure, is_home)
            if key not in self.pools:
                verify = self._trust(is_home) if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                self.pools[key] = self._make(verify=verify, proxy=self._as_httpx(proxy), **self._options)
        except (ProxySettingError, network.AuthorityError) as error:
            raise httpx2.ConnectError(str(error), request=request) from error
        return proxy, self.pools[key]

    def _trust(self, identify: bool) -> ssl.SSLContext | bool:
        if self._contexts:
            return self._contexts[identify]
        return self._network.is_plain or self._network.context

    def _as_httpx(self, proxy: Proxy | None) -> httpx2.Proxy | None:
        if proxy is None:
            return None
        context = self._network.context if proxy.url.startswith("https:") else None
        return httpx2.Proxy(proxy.url, headers=proxy.headers, ssl_context=context)


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


@contextmanager
def _explained(proxy: Proxy | None, request: httpx2.Request) -> Iterator[None]:
    try:
        yield
    except (httpx2.ProxyError, httpx2.ConnectError, httpx2.ConnectTimeout, *_CUT_OFF) as error:
        if proxy is None:
            raise
        target = authority(request.url.host, request.url.port)
        if isinstance(error, httpx2.ProxyError):
            failure = proxy_failures.refused(proxy, target, int(str(error).split()[0]))
        elif isinstance(error, _CUT_OFF):
            failure = proxy_failures.cut_off(proxy, target)
        elif proxy_failures.is_about_tls(error):
            failure = proxy_failures.untrusted(proxy, target)
        else:
            failure = proxy_failures.not_answering(proxy, target)
        raise type(error)(str(failure), request=request) from failure


def _failure_in(response: httpx2.Response, proxy: Proxy | None, request: httpx2.Request) -> Exception | None:
    if proxy is None or request.url.scheme == "https":
        return None
    target = authority(request.url.host, request.url.port)
    return proxy_failures.in_response(proxy, target, response.status_code, response.reason_phrase, response.headers)
