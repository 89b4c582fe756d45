"""HTTP to one agent: its credentials go only to its own origin, and everything read is bounded."""

import asyncio
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any, Self

import aiohttp
from pydantic_core import from_json, to_json
from yarl import URL

from moot_protocol.client.credentials import Credentials
from moot_protocol.client.errors import CallError, bad_reply, from_status, too_large
from moot_protocol.client.oauth import TokenSource
from moot_protocol.limits import Limits
from moot_protocol.messages import Failure

# Shorter than servers keep an idle connection (2 s and up). A request on a connection that the server is just
# closing would fail with no way to know whether it arrived.
_IDLE_SECONDS = 1.5
_CONNECT_SECONDS = 10
_MAX_REDIRECTS = 5
# A stream's framing and progress notes may take this many times the size of the reply itself.
_STREAM_ALLOWANCE = 4
_LINE_END = re.compile(rb"\r\n|\r|\n")


class Pool:
    """The connections of one process. It has no cap, so a stalled agent cannot hold up calls to the others."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()

    async def __aenter__(self) -> Self:
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.session.close()


def same_origin(one: URL, other: URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


class Link:
    """Requests on behalf of the agent configured at `url`. Every failure is a CallError."""

    def __init__(self, pool: Pool, url: str, credentials: Credentials | None = None) -> None:
        self._pool = pool
        self._credentials = credentials = credentials or Credentials()
        self._tokens = TokenSource(credentials.oauth) if credentials.oauth else None
        self._contexts: dict[bool, ssl.SSLContext] = {}
        self.url = URL(url)
        self.limits = pool.limits

    async def json(self, method: str, url: URL, body: Any = None, *, card: bool = False) -> Any:
        """The first JSON value of the response."""
        async with aclosing(self.values(method, url, {}, body, card=card)) as values:
            async for value in values:
                return value
        raise bad_reply("Its response was empty")

    async def values(
        self, method: str, url: URL, headers: dict[str, str], body: Any, *, card: bool = False
    ) -> AsyncGenerator[Any]:
        """The JSON of each server-sent event of the response, or of its whole body."""
        limit = self.limits.card_bytes if card else self.limits.reply_bytes
        try:
            async with await self._open(method, url, headers, body) as response:
                if response.status >= 300:
                    raise from_status(response.status, response.headers, await _error_body(response))
                if response.content_type == "text/event-stream" and not card:
                    async for data in _events(response, limit):
                        yield _parse(data)
                elif (content := await _read(response, limit)) is None:
                    raise too_large(*(("card", limit, "card_bytes") if card else ("reply", limit, "reply_bytes")))
                else:
                    yield _parse(content)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
            raise CallError(Failure("unreachable", _not_reached(url, error), "unstarted"), "no_listener") from error
        except (aiohttp.ClientError, OSError) as error:
            message = "The connection to it broke, so the work may or may not have run."
            raise CallError(Failure("interrupted", message, "unknown"), "broken", unwell=True) from error

    def redact(self, text: str) -> str:
        """Some agents quote the credentials that they refuse."""
        given = self._credentials
        for secret in (given.token, *given.headers.values(), self._tokens and self._tokens.current):
            if secret and len(secret) >= 6:
                text = text.replace(secret, "***")
        return text

    async def _open(self, method: str, url: URL, headers: dict[str, str], body: Any) -> aiohttp.ClientResponse:
        content = None if body is None else to_json(body)
        if content is not None:
            headers = {"Content-Type": "application/json", **headers}
        renewed = False
        for _ in range(_MAX_REDIRECTS):
            own = same_origin(url, self.url)
            proof = await self._proof() if own else {}
            response = await self._pool.session.request(
                method, url, data=content, headers=headers | proof, ssl=self._tls(own), allow_redirects=False
            )
            if response.status == 401 and own and self._tokens and not renewed:
                self._tokens.expire(proof["Authorization"])
                renewed = True
            elif "Location" in response.headers and (
                response.status in (307, 308) or (method == "GET" and response.status in (301, 302, 303))
            ):
                url = url.join(URL(response.headers["Location"]))
            else:
                return response
            response.release()
        raise CallError(Failure("unreachable", "It redirects without end. Check its address.", "unstarted"))

    async def _proof(self) -> dict[str, str]:
        token = await self._tokens.token(self._pool.session, self._tls(True)) if self._tokens else None
        token = token or self._credentials.token
        return {**self._credentials.headers, **({"Authorization": f"Bearer {token}"} if token else {})}

    def _tls(self, own: bool) -> ssl.SSLContext | bool:
        if not self._credentials.tls:
            return True
        if own not in self._contexts:
            try:
                self._contexts[own] = self._credentials.tls.context(identify=own)
            except OSError as error:
                message = f"Its tls files cannot be used ({error}). They must be PEM, with no passphrase."
                raise CallError(Failure("unauthorized", message, "unstarted")) from error
        return self._contexts[own]


def _not_reached(url: URL, error: Exception) -> str:
    where = f"{url.scheme}://{url.host_port_subcomponent}"
    if isinstance(error, aiohttp.ClientSSLError):
        return f"TLS to {where} failed. If its certificate is from your own authority, name that under tls.ca."
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return f"The host of {where} is not known. Check its address."
    return f"Nothing answers at {where}. Start it, or correct its address."


def _parse(content: bytes) -> Any:
    try:
        return from_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        if "recursion limit" in str(error):
            message = "Its JSON is nested too deeply, far past limits.nesting."
            raise CallError(Failure("too_large", message, "unknown")) from error
        raise bad_reply(f"Its response is not JSON ({error})") from error


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes | None:
    """The body, or None as soon as it is longer than `limit`."""
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if len(body) > limit:
            return None
    return bytes(body)


async def _error_body(response: aiohttp.ClientResponse) -> Any:
    try:
        return from_json(await _read(response, 100_000) or b"")
    except ValueError:
        return None


async def _events(response: aiohttp.ClientResponse, limit: int) -> AsyncIterator[bytes]:
    """The data of each server-sent event (HTML Living Standard, 9.2.6)."""
    unfinished = bytearray()
    data = bytearray()
    total, after_cr = 0, False
    async for piece in response.content.iter_any():
        total += len(piece)
        *lines, rest = _LINE_END.split(piece.removeprefix(b"\n") if after_cr else piece)
        after_cr = piece.endswith(b"\r")
        if lines and unfinished:
            lines[0], unfinished = bytes(unfinished) + lines[0], bytearray()
        unfinished += rest
        for line in lines:
            if line.startswith(b"data:"):
                data += line[5:] + b"\n"
            elif not line:
                if data.strip():
                    yield bytes(data)
                data.clear()
        if len(unfinished) + len(data) > limit or total > limit * _STREAM_ALLOWANCE:
            raise too_large("reply", limit, "reply_bytes")
        if len(lines) > 100:
            await asyncio.sleep(0)  # An agent that floods its stream takes turns with the others.
