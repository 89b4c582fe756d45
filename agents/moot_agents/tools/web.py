"""One HTTP exchange, bounded in time and size and kept off private addresses, for every tool that uses the network."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import aiohttp
from yarl import URL

from moot_agents.tools.catalog import WebOptions
from moot_core import AgentError
from moot_core.http.outgoing import public_session, read_body, within
from moot_core.http.private_addresses import PrivateAddressError, parse_host
from moot_core.http.proxy_failures import explanation

_MOST_BYTES = 5_000_000
_USER_AGENT = f"Moot/{version('agentmoot')}"


@dataclass(frozen=True)
class Response:
    url: URL
    status: int
    reason: str
    headers: Mapping[str, str]
    media_type: str
    charset: str | None
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def outcome(self) -> str:
        return f"HTTP {self.status} {self.reason[:100]}".strip()

    @property
    def is_text(self) -> bool:
        if self.media_type.startswith(("image/", "audio/", "video/", "application/pdf")):
            return self.media_type.endswith("+xml")
        return bool(self.charset) or b"\0" not in self.body

    @property
    def text(self) -> str:
        try:
            return self.body.decode(self.charset or "utf-8-sig", errors="replace")
        except (LookupError, ValueError) as error:
            raise AgentError(f"{self.url.host} answered in an unknown encoding. Try another address.") from error

    @property
    def wait(self) -> str:
        """What to do about a rate limit."""
        seconds = self.headers.get("Retry-After", "")
        return f"Try again in {seconds[:10]} s." if seconds.isdigit() else "Try again later."

    def json(self) -> Any:
        """None if the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


def setting(*names: str) -> str | None:
    """The first of these environment variables that is set."""
    for name in names:
        value = os.environ.get(name, "").strip()
        if value:
            return value
    return None


def parse_url(text: str, what: str = "The address") -> URL:
    """The error does not repeat the text, which may hold a secret."""
    try:
        url = URL(text.strip())
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    except ValueError:
        pass
    raise AgentError(f"{what} is not a web address. Give a whole one that starts with http:// or https://.")


def hide(text: str, secrets: Iterable[str]) -> str:
    """A service may repeat what it was sent."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "****")
    return text


async def send(
    method: str,
    url: URL,
    options: WebOptions,
    *,
    configured: bool = False,
    headers: Mapping[str, str] | None = None,
    **request: Any,
) -> Response:
    """Errors name only the host, as the rest of an address may be secret.

    A `configured` address is the user's or Moot's own choice rather than the model's, and is sent keys. So it may be
    private, and a redirect from it is not followed.
    """
    allowed = _allowed(options)
    if configured:
        allowed.append(f"{url.host_subcomponent}:{url.port}")
    risk = ""
    if method not in ("GET", "HEAD"):
        risk = " It may have received the request, so check before repeating it."
    try:
        async with (
            public_session(allowed) as session,
            session.request(
                method,
                url,
                headers={"User-Agent": _USER_AGENT, **(headers or {})},
                allow_redirects=not configured,
                timeout=within(options.timeout),
                **request,
            ) as response,
        ):
            body = await read_body(response, _MOST_BYTES)
            if body is None:
                raise AgentError(f"{url.host} sent over {_MOST_BYTES:,} bytes. Ask for less.", code="too_large")
            return Response(
                response.url,
                response.status,
                response.reason or "",
                response.headers,
                response.content_type,
                response.charset,
                body,
            )
    except PrivateAddressError as error:
        raise AgentError(f"{error} Only the user can, in this tool's `allow` or in MOOT_ALLOW_PRIVATE.") from error
    except TimeoutError as error:
        advice = risk or " Try again later."
        raise AgentError(f"{url.host} did not answer within {options.timeout:g} s.{advice}", code="timeout") from error
    except aiohttp.ClientConnectorError as error:
        unreached = f"Cannot reach {error.host}: {_why(error)}. Check the address, or try later."
        raise AgentError(explanation(error) or unreached) from error
    except (aiohttp.TooManyRedirects, aiohttp.RedirectClientError) as error:
        raise AgentError(f"{url.host} redirects in a circle, or not to a web address. Try another.") from error
    except ValueError as error:
        raise AgentError("The address, or a header or key, holds something that HTTP forbids. Correct it.") from error
    except aiohttp.ClientError as error:
        trouble = explanation(error) or f"{url.host} broke off, or its answer was not HTTP."
        raise AgentError(f"{trouble}{risk or ' Try again.'}") from error


def _allowed(options: WebOptions) -> list[str]:
    hosts = [*options.allow, *(setting("MOOT_ALLOW_PRIVATE") or "").replace(",", " ").split()]
    try:
        for host in hosts:
            parse_host(host)
    except ValueError as error:
        raise AgentError(f"This tool's `allow`, or MOOT_ALLOW_PRIVATE, is wrong: {error}") from error
    return hosts


def _why(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its name could not be looked up"
    if isinstance(error, aiohttp.ClientSSLError):
        return "its certificate is not trusted, or it does not speak HTTPS"
    return "the connection failed"
