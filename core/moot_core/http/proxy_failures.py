"""What a proxy's failure means: what to tell the user, and whether the request may have got through."""

import asyncio
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlsplit

from moot_core.http.network import AuthorityError
from moot_core.http.proxies import Proxy, ProxySettingError

LEAVE_IT_TO_THE_PROXY = "If the proxy refuses private addresses itself, set MOOT_PROXY_GUARDS=1 to give it names."
# What tinyproxy and Squid say of a request that they did not pass on.
_NOT_PASSED_ON = re.compile(r"Unable to connect|ERR_(CONNECT|DNS)_FAIL")


@dataclass(eq=False)
class ProxyFailure(Exception):
    """Each client raises an error of its own kind from this one."""

    message: str
    may_have_arrived: bool = False

    def __str__(self) -> str:
        return self.message


def explanation(error: BaseException) -> str | None:
    """What to tell the user, if a proxy or a setting of the network is behind an error, however it was wrapped."""
    known = (ProxyFailure, ProxySettingError, AuthorityError)
    return next((str(each) for each in _chain(error) if isinstance(each, known)), None)


def is_about_tls(error: BaseException) -> bool:
    return any(isinstance(each, ssl.SSLError) for each in _chain(error))


def not_answering(proxy: Proxy, target: str) -> ProxyFailure:
    return ProxyFailure(
        f"{proxy} gave no connection to {target}. Check that the proxy runs there, or add the host to NO_PROXY."
    )


def cut_off(proxy: Proxy, target: str) -> ProxyFailure:
    message = f"{proxy} was used for {target}, and the connection broke. The request may have arrived."
    return ProxyFailure(f"{message} See the proxy's log.", may_have_arrived=True)


def untrusted(proxy: Proxy, target: str) -> ProxyFailure:
    advice = "If the certificate is from your own authority or the proxy's, name that in SSL_CERT_FILE."
    if proxy.url.startswith("https:"):
        advice += " Most proxies' own addresses start with http://, even for HTTPS."
    return ProxyFailure(f"{proxy} was used for {target}, and TLS failed. {advice}")


def refused(proxy: Proxy, target: str, status: int) -> ProxyFailure:
    if status in (401, 407) and proxy.login:
        problem = f"refused its user and password (HTTP {status}). Correct them there."
    elif status in (401, 407):
        problem = f"wants a password (HTTP {status}). Write it there as http://USER:PASSWORD@HOST:PORT."
    elif status < 500:
        problem = f"does not allow {target} (HTTP {status}). Have it allowed there, or add the host to NO_PROXY."
    else:
        problem = f"could not reach {target} (HTTP {status}). Check the address, or add the host to NO_PROXY."
    return ProxyFailure(f"{proxy} {problem}")


def refused_by_address(proxy: Proxy, target: str, address: str) -> ProxyFailure:
    return ProxyFailure(
        f"{proxy} does not allow {target}, asked for by its checked address {address} (HTTP 403). "
        f"Have it allowed there. {LEAVE_IT_TO_THE_PROXY}"
    )


async def of_tunnel(proxy: Proxy, target: str, seconds: float) -> ProxyFailure | None:
    """Asks for a tunnel and sends nothing through it, for a library that does not say why it got none."""
    address = urlsplit(proxy.url)
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": target, **proxy.headers}.items())
    try:
        async with asyncio.timeout(seconds):
            reader, writer = await asyncio.open_connection(address.hostname, address.port)
            with closing(writer):
                writer.write(f"CONNECT {target} HTTP/1.1\r\n{headers}\r\n".encode())
                status = int((await reader.readline()).split()[1])
    except (OSError, ValueError, IndexError):
        return not_answering(proxy, target)
    return None if status == 200 else refused(proxy, target, status)


def in_response(proxy: Proxy, target: str, status: int, reason: str, headers: Mapping[str, str]) -> ProxyFailure | None:
    """Plain HTTP has no tunnel, so a response may be the proxy's own. None if it is taken for the server's."""
    if status < 400:
        return None
    report = headers.get("X-Squid-Error", "")
    is_own = report or headers.get("Server", "").startswith("tinyproxy")
    if status == 407 or (is_own and (status in (401, 403) or _NOT_PASSED_ON.search(f"{reason} {report}"))):
        return refused(proxy, target, status)
    # A server's 503 invites another try, but some proxies also answer 503 when a server hangs up on them.
    is_unsigned_503 = status == 503 and "Retry-After" not in headers and "Via" not in headers
    # RFC 9209. A gateway of the server's may write this too, so it never shows that the request was not sent.
    is_reported = status >= 500 and "error=" in headers.get("Proxy-Status", "")
    if is_own or is_unsigned_503 or is_reported:
        message = f"{proxy} answered HTTP {status} for {target}, which may have got the request. See the proxy's log."
        return ProxyFailure(message, may_have_arrived=True)
    return None


def _chain(error: BaseException) -> Iterator[BaseException]:
    seen, waiting = set(), [error]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen:
            seen.add(id(each))
            yield each
            waiting += filter(None, (each.__context__, each.__cause__))
            if isinstance(each, BaseExceptionGroup):
                waiting += each.exceptions
