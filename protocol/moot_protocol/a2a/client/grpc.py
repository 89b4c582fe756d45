"""The gRPC binding, as the JSON that the others speak. Imported only for an agent that offers nothing else."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

import grpc
from a2a.compat.v0_3 import a2a_v0_3_pb2
from a2a.types import a2a_pb2
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from yarl import URL

from moot_core.http import proxy_failures
from moot_core.http.network import AuthorityError
from moot_core.http.outgoing import CONNECT_SECONDS
from moot_core.http.proxies import Proxy, ProxySettingError, authority
from moot_core.messages import Failure
from moot_protocol.a2a.client import bodies
from moot_protocol.a2a.client.authentication import origin_of
from moot_protocol.a2a.client.dialects import Request
from moot_protocol.a2a.client.errors import CallError, Cause, bad_reply, broken, busy, not_reached, retry_after_of
from moot_protocol.a2a.client.http import Link

_SERVICES = {
    "1.0": a2a_pb2.DESCRIPTOR.services_by_name["A2AService"],
    "0.3": a2a_v0_3_pb2.DESCRIPTOR.services_by_name["A2AService"],
}
_CAUSES: dict[str, Cause] = {
    "UNIMPLEMENTED": "dialect",
    "NOT_FOUND": "no_task",
    "FAILED_PRECONDITION": "unsupported",
    "INVALID_ARGUMENT": "invalid",
}
_DETAILS = "grpc-status-details-bin"
_PUSHBACK = "grpc-retry-pushback-ms"
_LARGEST_MESSAGE = 2**31 - 1


async def values(link: Link, request: Request) -> AsyncGenerator[Any]:
    """Each message of the response. A request has its own channel, which closes with it."""
    method = _SERVICES[request.headers["A2A-Version"]].methods_by_name[request.method]
    path = f"/{method.containing_service.full_name}/{method.name}"
    try:
        body = json_format.ParseDict(request.body, GetMessageClass(method.input_type)()).SerializeToString()
    except json_format.ParseError as error:
        message = "The request's data is more than gRPC can carry. Flatten it."
        raise CallError(Failure("too_large", message, "unstarted")) from error
    allowance = bodies.Allowance(link.limits, len(body))
    try:
        proxy = link.pool.proxy_for(request.url)
        channel = _channel(link, request.url, proxy, allowance)
    except (ProxySettingError, AuthorityError) as error:
        raise not_reached(str(error)) from error
    async with channel:
        await _connect(channel, request.url, proxy)
        async with aclosing(_call(link, request, channel.unary_stream(path), body, allowance)) as replies:
            async for reply in replies:
                allowance.spend(len(reply))
                try:
                    value = json_format.MessageToJson(
                        GetMessageClass(method.output_type).FromString(reply), indent=None
                    )
                except (DecodeError, json_format.Error) as error:
                    raise bad_reply("Its response is not an A2A message, or is nested too deeply") from error
                yield allowance.parse(link.auth.hide(value.encode()))


async def _call(
    link: Link, request: Request, method: Any, body: bytes, allowance: bodies.Allowance
) -> AsyncGenerator[bytes]:
    """On the wire, a method with one reply is a stream of one."""
    for may_renew in (True, False):
        auth_headers = await link.auth.headers(request.url)
        metadata = [(name.lower(), value) for name, value in (request.headers | auth_headers).items()]
        call = method(body, metadata=metadata)
        has_replied = False
        try:
            while (reply := await call.read()) is not grpc.aio.EOF:
                has_replied = True
                yield reply
            return
        except grpc.aio.AioRpcError as error:
            is_renewed = error.code().name == "UNAUTHENTICATED" and may_renew and link.auth.renew(auth_headers)
            if has_replied and is_renewed:  # The token expired in mid-stream. The task is taken up again, not resent.
                raise broken() from error
            if not is_renewed:
                raise _translated(link, request.url, error, allowance) from error
        finally:
            call.cancel()


def _channel(link: Link, url: URL, proxy: Proxy | None, allowance: bodies.Allowance) -> Any:
    address = _address_of(url)
    options: list[tuple[str, int | str]] = [
        ("grpc.max_receive_message_length", min(allowance.event, _LARGEST_MESSAGE)),
        ("grpc.enable_retries", 0),  # Whether a message may be sent again is not the transport's to decide.
        ("grpc.enable_http_proxy", 0),  # It reads the variables in a way of its own, and logs their passwords.
        ("grpc.use_local_subchannel_pool", 1),  # Else an agent that is back waits out an earlier channel's back-off.
    ]
    if proxy and proxy.url.startswith("https:"):
        raise not_reached(f"{proxy} speaks TLS, which gRPC cannot use. Name an http:// one, or use NO_PROXY.")
    if proxy:
        options += [("grpc.http_connect_server", address), ("grpc.default_authority", address)]
        options += [("grpc.http_connect_headers", f"{name}:{value}") for name, value in proxy.headers.items()]
        address = _address_of(URL(proxy.url))
    target = f"dns:///{address}"
    if url.scheme == "http":
        return grpc.aio.insecure_channel(target, options)
    return grpc.aio.secure_channel(target, _tls_credentials(link, url), options)


def _address_of(url: URL) -> str:
    return authority(url.raw_host or "", url.port)


def _tls_credentials(link: Link, url: URL) -> Any:
    link.auth.tls(url)  # It raises if the files cannot be used, which gRPC would only log.
    tls = link.auth.credentials.tls
    ca, rule = tls.ca if tls else None, link.pool.network
    trusted = None if rule.is_plain and not ca else rule.authorities(ca)
    if not (tls and tls.cert and link.auth.allows(url)):
        return grpc.ssl_channel_credentials(trusted)
    key = tls.key or tls.cert
    return grpc.ssl_channel_credentials(trusted, key.read_bytes(), tls.cert.read_bytes())


async def _connect(channel: Any, url: URL, proxy: Proxy | None) -> None:
    """Connecting first tells a request that never left from one that was cut off: gRPC calls both UNAVAILABLE."""
    if await _is_ready(channel):
        return
    if proxy and (failure := await proxy_failures.of_tunnel(proxy, _address_of(url), CONNECT_SECONDS)):
        raise not_reached(str(failure))
    advice = "Start it, or correct its card."
    if url.scheme == "https":
        advice = "Check that it runs, and its tls settings or SSL_CERT_FILE."
    way = f" through the proxy {proxy.url}" if proxy else ""
    raise not_reached(f"Nothing answers gRPC at {origin_of(url)}{way}. {advice}")


async def _is_ready(channel: Any) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(CONNECT_SECONDS):
            while (state := channel.get_state(try_to_connect=True)).name not in ("READY", "TRANSIENT_FAILURE"):
                await channel.wait_for_state_change(state)
            return bool(state.name == "READY")
    return False


def _translated(link: Link, url: URL, error: Any, allowance: bodies.Allowance) -> CallError:
    code, details = error.code().name, error.details() or ""
    if code in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
        return link.auth.refusal(url, f"gRPC {code}")
    metadata = dict(tuple(error.trailing_metadata() or ()))
    if code == "UNAVAILABLE" and _is_turned_away(details, metadata):
        return busy(f"gRPC {code}", _retry_after(metadata), unwell=True)
    if code in ("UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED"):
        return broken()
    if code == "RESOURCE_EXHAUSTED" and "SERVER: Received message larger than max" in details:
        return CallError(
            Failure("too_large", f"The request is too large for it (gRPC {code}). Send less.", "unstarted")
        )
    if code == "RESOURCE_EXHAUSTED" and "larger than max" in details:
        return allowance.refusal()
    if code == "RESOURCE_EXHAUSTED":
        return busy(f"gRPC {code}: {details[:200]}", _retry_after(metadata))
    failure = Failure("agent_failed", f"It answered gRPC {code}: {details}")
    trailers = metadata.get(_DETAILS, b"")
    if b"EXTENSION_SUPPORT_REQUIRED" in trailers:
        return CallError(failure, "extension")
    if b"CONTENT_TYPE_NOT_SUPPORTED" in trailers or details.startswith("ContentTypeNotSupportedError"):  # 1.0, or 0.3.
        return CallError(failure, "parts")
    return CallError(failure, _CAUSES.get(code), unwell=code in ("INTERNAL", "UNKNOWN"))


def _is_turned_away(details: str, metadata: dict[str, Any]) -> bool:
    """UNAVAILABLE is also what a cut connection gives, but that has no word from the server or its proxy."""
    has_trailers = bool(metadata.keys() & {"retry-after", _PUSHBACK, _DETAILS})
    return has_trailers or details.endswith(("status: 429", "status: 503"))


def _retry_after(metadata: dict[str, Any]) -> float | None:
    milliseconds = metadata.get(_PUSHBACK, "")
    if milliseconds.isdecimal():
        return int(milliseconds) / 1000
    return retry_after_of({"Retry-After": metadata.get("retry-after", "")})
