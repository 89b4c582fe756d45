"""HTTP to one agent."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import aiohttp
from pydantic_core import from_json, to_json
from yarl import URL

from moot_core.http.credentials import Credentials
from moot_core.http.outgoing import Pool, read_body
from moot_core.http.proxy_failures import cut_off, explanation
from moot_core.messages import Failure
from moot_protocol.a2a.client import bodies
from moot_protocol.a2a.client.authentication import Authentication, origin_of
from moot_protocol.a2a.client.dialects import Request
from moot_protocol.a2a.client.errors import CallError, broken, from_status, not_reached, too_large

_ERROR_BODY_SECONDS = 1
_MAX_REDIRECTS = 5


class Link:
    """Requests on behalf of the agent configured at `url`. Every failure is a CallError."""

    def __init__(self, pool: Pool, url: str, credentials: Credentials | None = None) -> None:
        self.pool = pool
        self.url = URL(url).with_fragment(None)
        self.limits = pool.limits
        self.auth = Authentication(self.url, credentials or Credentials())

    async def card(self, url: URL) -> tuple[Any, URL]:
        """The JSON there, and where it was after any redirects."""
        async with self._response("GET", url, {"Accept": "application/json"}, None) as response:
            content = await read_body(response, self.limits.card_bytes)
            if content is None:
                raise too_large("card", self.limits.card_bytes, "card_bytes")
            return bodies.parse(self.auth.hide(content)), response.url

    async def values(self, request: Request) -> AsyncGenerator[Any]:
        """The JSON of each server-sent event of the response, or of its whole body."""
        body = None if request.body is None else to_json(request.body)
        allowance = bodies.Allowance(self.limits, len(body or b""))
        async with self._response(request.method, request.url, request.headers, body) as response:
            if response.content_type == "text/event-stream":
                async with aclosing(bodies.events(response, allowance)) as events:
                    async for data in events:
                        yield allowance.parse(self.auth.hide(data))
                return
            content = await read_body(response, allowance.event)
            if content is None:
                raise allowance.refusal()
            yield allowance.parse(self.auth.hide(content))

    @asynccontextmanager
    async def _response(
        self, method: str, url: URL, headers: dict[str, str], content: bytes | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with await self._open(method, url, headers, content) as response:
                if response.status in (401, 403):
                    raise self.auth.refusal(response.url, f"HTTP {response.status}")
                if response.status >= 300:
                    raise from_status(response.status, response.headers, await _error_body(response))
                yield response
        except (aiohttp.ClientError, OSError) as error:
            cause: Exception = error
            if not explanation(error) and (proxy := self.pool.proxy_for(url)):  # It broke within the response.
                cause = cut_off(proxy, url.host_port_subcomponent or "")
            raise broken(explanation(cause)) from cause

    async def _open(
        self, method: str, url: URL, headers: dict[str, str], content: bytes | None
    ) -> aiohttp.ClientResponse:
        if content is not None:
            headers = {"Content-Type": "application/json", **headers}
        # 302 and 303 may come after the work was done, so a message is not sent on after those.
        redirects = [301, 307, 308]
        if method == "GET":
            redirects += [302, 303]
        renewed = False
        for _ in range(_MAX_REDIRECTS):
            auth_headers = await self.auth.headers(url)
            tls = self.auth.tls(url)
            try:
                response = await self.pool.session.request(
                    method, url, data=content, headers=headers | auth_headers, ssl=tls, allow_redirects=False
                )
            except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, ValueError) as error:
                raise not_reached(explanation(error) or _why_not(url, error)) from error
            if response.status == 401 and not renewed and self.auth.renew(auth_headers):
                renewed = True
                response.release()
            elif response.status in redirects and "Location" in response.headers:
                response.release()
                url = _redirected(url, response.headers["Location"])
            else:
                return response
        raise CallError(Failure("unreachable", "It redirects without end. Check its address.", "unstarted"))


def _redirected(url: URL, location: str) -> URL:
    try:
        target = url.join(URL(location)).with_user(None)
        if target.scheme in ("http", "https") and target.host:
            return target
    except ValueError:
        pass
    message = "It redirects to something that is not an http or https address. Check its address."
    raise CallError(Failure("unreachable", message, "unstarted"))


def _why_not(url: URL, error: Exception) -> str:
    if isinstance(error, aiohttp.ClientSSLError):
        return f"TLS to {origin_of(url)} failed. If its certificate is from your own authority, name that under tls.ca."
    if isinstance(error, aiohttp.ClientConnectorDNSError | ValueError):
        return f"The host of {origin_of(url)} is not known. Check its address."
    return f"Nothing answers at {origin_of(url)}. Start it, or correct its address."


async def _error_body(response: aiohttp.ClientResponse) -> Any:
    """The status is the answer, whatever becomes of the body."""
    try:
        async with asyncio.timeout(_ERROR_BODY_SECONDS):
            return from_json(await read_body(response, 100_000) or b"")
    except (ValueError, aiohttp.ClientError, OSError):
        return None
