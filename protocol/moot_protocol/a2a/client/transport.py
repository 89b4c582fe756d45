"""Making one request of an agent, in whichever version and binding it turns out to speak."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Literal

from moot_core import tracing
from moot_core.messages import Message
from moot_protocol.a2a.client.authentication import origin_of
from moot_protocol.a2a.client.dialects import Interface, Request
from moot_protocol.a2a.client.discovery import Discovery
from moot_protocol.a2a.client.errors import CallError, ended_early, from_body
from moot_protocol.a2a.client.http import Link
from moot_protocol.a2a.client.listener import Listener
from moot_protocol.a2a.client.response_reader import ResponseReader
from moot_protocol.a2a.client.task_tracker import Tracker


class Transport:
    """It tries each of the card's interfaces, and remembers the one that works. A refusal starts no work."""

    def __init__(self, link: Link, discovery: Discovery) -> None:
        self.working: Interface | None = None
        self.streaming = discovery.streaming
        self._link = link
        self._discovery = discovery

    async def send(self, message: Message, listener: Listener) -> Tracker:
        """Delivers the message, and reads its response to the end."""
        refusals = _Refusals()
        for interface, streaming in self._ways_to_send():
            if refusals.rule_out(interface):
                continue
            task = self._tracker(interface, message.task_id)
            try:
                await self._read(interface, interface.send(message, streaming=streaming), task, listener, message)
                return task
            except CallError as error:
                if task.has_events:
                    if error.failure.work == "unstarted":
                        error.failure = replace(error.failure, work="unknown")
                    raise
                error.is_before_any_task = True
                if error.cause != "unsupported" and not self._may_try_another(interface, error):
                    raise
                refusals.add(interface, error)
            finally:
                if task.has_events:
                    self.working = interface
                    self.streaming = streaming
        raise refusals.most_telling()

    async def request(
        self, operation: Literal["get", "cancel"], task_id: str, earlier: Tracker | None = None, *, brief: bool = False
    ) -> Tracker:
        """The task as the agent's answer shows it. `brief` leaves out its history."""
        interfaces = (self.working,) if self.working else self._discovery.interfaces
        refusals = _Refusals()
        for interface in interfaces:
            if refusals.rule_out(interface):
                continue
            task = self._tracker(interface, task_id, earlier)
            request = interface.about(operation, task_id, brief=brief)
            try:
                async with aclosing(self._values(interface, request)) as values:
                    task.take(await anext(values, {}))
            except CallError as error:
                if not self._may_try_another(interface, error):
                    raise
                refusals.add(interface, error)
                continue
            self.working = interface
            return task
        raise refusals.errors[-1]

    async def extended_card(self) -> Any:
        """The response's JSON, or None if it cannot be had where the credentials may go."""
        for interface in self._discovery.interfaces:
            if not self._link.auth.allows(interface.url):
                continue
            try:
                async with aclosing(self._values(interface, interface.extended_card())) as values:
                    value = await anext(values, None)
                if not isinstance(value, dict):
                    return None
                if value.get("error") is not None:
                    raise from_body(value["error"])
                return value.get("result", value)
            except CallError as error:
                if not self._may_try_another(interface, error):
                    raise
        return None

    def tracker(self, task_id: str, earlier: Tracker | None) -> Tracker:
        """An empty one, for `subscribe` to fill."""
        return self._tracker(self.likeliest, task_id, earlier)

    async def subscribe(self, task_id: str, task: Tracker, listener: Listener) -> None:
        """Gives `task` its events until it settles. It keeps them if this is cut short."""
        interface = self.likeliest
        await self._read(interface, interface.about("subscribe", task_id), task, listener, None)

    @property
    def likeliest(self) -> Interface:
        return self.working or self._discovery.interfaces[0]

    def _ways_to_send(self) -> Iterator[tuple[Interface, bool]]:
        """Each interface with whether to stream, likeliest first."""
        known = (self.working, self.streaming) if self.working else None
        if known:
            yield known
        streams = (True, False) if self._discovery.streaming else (False,)
        ways = ((interface, streaming) for streaming in streams for interface in self._discovery.interfaces)
        yield from (way for way in dict.fromkeys(ways) if way != known)

    def _tracker(self, interface: Interface, task_id: str | None, earlier: Tracker | None = None) -> Tracker:
        is_moot = self._discovery.drops_duplicates
        return Tracker(self._link.limits, interface.spelling, task_id, is_moot=is_moot, after=earlier)

    def _may_try_another(self, interface: Interface, error: CallError) -> bool:
        if error.cause in ("no_listener", "dialect", "media_type"):
            return True
        # An address in the card that may not have the credentials gives way to the one that the user set.
        return error.failure.code == "unauthorized" and not self._link.auth.allows(interface.url)

    async def _read(
        self, interface: Interface, request: Request, task: Tracker, listener: Listener, message: Message | None
    ) -> None:
        """`message` is what the request sends, or None for a subscription."""
        reader = ResponseReader(task, listener, message)
        async with aclosing(self._values(interface, request)) as values:
            await reader.read(values)
        if not task.has_events:
            raise ended_early()

    def _values(self, interface: Interface, request: Request) -> AsyncGenerator[Any]:
        trace_headers = tracing.carrier()
        if trace_headers:
            request = request._replace(headers=request.headers | trace_headers)
        if interface.binding != "GRPC":
            return self._link.values(request)
        from moot_protocol.a2a.client import grpc  # It is an optional extra.

        return grpc.values(self._link, request)


class _Refusals:
    """Why each interface tried so far did not work."""

    def __init__(self) -> None:
        self.errors: list[CallError] = []
        self._silent_origins: set[str] = set()

    def add(self, interface: Interface, error: CallError) -> None:
        self.errors.append(error)
        if error.cause == "no_listener":
            self._silent_origins.add(origin_of(interface.url))

    def rule_out(self, interface: Interface) -> bool:
        return bool(self._silent_origins) and origin_of(interface.url) in self._silent_origins

    def most_telling(self) -> CallError:
        """That a guess was wrong says less than why the address in the card failed."""
        for error in self.errors:
            if error.cause == "no_listener" or error.failure.code == "unauthorized":
                return error
        return next((error for error in self.errors if error.cause == "media_type"), self.errors[0])
