"""The rule in `moot_core.http.network`, for the trace exporter, which is built on requests."""

import re
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

from moot_core.http import network, proxy_failures
from moot_core.http.proxies import authority


def session() -> requests.Session:
    made = requests.Session()
    made.trust_env = False  # It would read .netrc, and the proxy variables in a way of its own.
    for scheme in ("http://", "https://"):
        made.mount(scheme, _Adapter())
    return made


class _Adapter(HTTPAdapter):
    """It asks at each request, since export begins before a team's `.env` is read."""

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        url = urlsplit(request.url or "")
        proxy = network.current().proxies.choose(url.scheme, url.hostname or "", url.port)
        if proxy is None:
            return super().send(request, *args, **options)
        target = authority(url.hostname or "", url.port)
        options["proxies"] = {url.scheme: proxy.url_with_login}
        try:
            return super().send(request, *args, **options)
        except requests.exceptions.SSLError:
            failure = proxy_failures.untrusted(proxy, target)
        except requests.exceptions.ProxyError as error:
            failure = proxy_failures.not_answering(proxy, target)
            if status := re.search(r"Tunnel connection failed: (\d+)", str(error)):
                failure = proxy_failures.refused(proxy, target, int(status[1]))
        raise requests.ConnectionError(str(failure))

    def cert_verify(self, conn: Any, url: str, verify: bool | str, cert: Any) -> None:
        super().cert_verify(conn, url, verify, cert)
        rule = network.current()
        if verify is True and url.startswith("https:") and not rule.is_plain and "ssl_context" not in conn.conn_kw:
            conn.ca_certs, conn.conn_kw["ssl_context"] = None, rule.new_context()
