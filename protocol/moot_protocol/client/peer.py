"""One agent, found and callable."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from moot_protocol.client.dialects import Interface, Request
from moot_protocol.client.discovery import Discovery, fetch_card
from moot_protocol.client.errors import CallError, bad_reply
from moot_protocol.client.http import Link
from moot_protocol.client.tracker import Tracker
from moot_protocol.job import AgentError
from moot_protocol.messages import Failure, Message, Question, Reply

# A 0.3 subscription opens with no snapshot, so a change made just before it would never be heard of.
_RESUBSCRIBE_SECONDS = 10
_LONGEST_POLL_SECONDS = 1.0


class Listener(Protocol):
    """Hears of a call while it is under way."""

    def accepted(self, task_id: str, context_id: str | None) -> None:
        """The agent has the message. Called at most once."""

    def alive(self) -> None:
        """The agent has just said that it is still at work on a task that is being followed."""

    def progress(self, text: str) -> None: ...

    def chunk(self, text: str) -> None: ...


@dataclass(frozen=True)
class Result:
    """Where the task stopped, as the agent told it."""

    outcome: Reply | Question | Failure
    task_id: str | None = None
    context_id: str | None = None


async def discover(link: Link) -> "Peer":
    return Peer(link, await fetch_card(link))


class Peer:
    """Trouble in talking to the agent raises CallError. What the agent says of the work is a Result."""

    def __init__(self, link: Link, found: Discovery) -> None:
        self.found = found
        self.card = found.card
        self.drops_duplicates = found.drops_duplicates
        self._link = link
        self._streaming = found.streaming
        self._working: Interface | None = None

    async def send(self, message: Message, listener: Listener) -> Result:
        """Sends the message once, and waits until its task ends or asks something."""
        with self._translated():
            tracker = await self._deliver(message, listener)
            if not tracker.settled:
                if tracker.task_id is None:
                    raise _ended_early()
                return await self._follow(tracker.task_id, listener)
            if tracker.task_id and not tracker.whole:
                with suppress(CallError):  # Artifacts from before a question are not sent again after it.
                    earlier = await self._ask("get", tracker.task_id)
                    tracker = earlier if earlier.state == tracker.state == "completed" else tracker
            return self._result(tracker)

    async def follow(self, task_id: str, listener: Listener) -> Result:
        """Waits for a task that was sent earlier."""
        with self._translated():
            return await self._follow(task_id, listener)

    async def cancel(self, task_id: str) -> None:
        """Returns once the agent has canceled the task, or has said that there is nothing it can cancel."""
        try:
            with self._translated():
                await self._ask("cancel", task_id)
        except CallError as error:
            if error.unwell or error.failure.code in ("unreachable", "unauthorized"):
                raise

    def _candidates(self) -> tuple[Interface, ...]:
        """What the endpoint really speaks decides. Trying the next is safe, since a refusal started no work."""
        return (self._working,) if self._working else self.found.interfaces

    async def _deliver(self, message: Message, listener: Listener) -> Tracker:
        refusals: list[CallError] = []
        for streaming in (True, False) if self._streaming else (False,):
            for interface in self._candidates():
                tracker = Tracker(self._link.limits, interface.spelling, message.task_id)
                try:
                    await self._read(interface.send(message, streaming=streaming), tracker, listener, message)
                except CallError as error:
                    if tracker.kind or error.cause not in ("no_listener", "dialect", "unsupported"):
                        raise
                    refusals.append(error)
                    continue
                finally:
                    if tracker.kind:
                        self._working, self._streaming = interface, streaming
                return tracker
        self._working = None
        raise next((error for error in refusals if error.cause == "no_listener"), refusals[0])

    async def _read(self, request: Request, tracker: Tracker, listener: Listener, sent: Message | None) -> None:
        answering = sent is not None and sent.task_id is not None
        announce = sent is not None
        async with aclosing(self._link.values(*request)) as values:
            async for value in values:
                update = tracker.take(value)
                if answering and tracker.kind == "task" and tracker.waiting:
                    continue  # The task as it was before the answer, unless nothing follows.
                if announce and tracker.task_id:
                    listener.accepted(tracker.task_id, tracker.context_id)
                    announce = False
                if update.note:
                    listener.progress(update.note)
                if update.chunk and sent:
                    listener.chunk(update.chunk)
                if tracker.settled:
                    break
            if tracker.settled:
                # Reading to the end lets the connection be used again; a server that lingers is not waited for.
                with suppress(TimeoutError, CallError):
                    async with asyncio.timeout(0.05):
                        await anext(values, None)
        if not tracker.kind:
            raise _ended_early()

    async def _follow(self, task_id: str, listener: Listener) -> Result:
        """A subscription says when to look and carries progress; only a fetched task is sure to be whole."""
        pause, note = 0.05, ""
        subscribe = self._streaming
        while True:
            try:
                tracker = await self._ask("get", task_id)
            except CallError as error:
                if error.cause not in ("no_task", "dialect", "unsupported"):
                    raise
                message = "Its stream ended early, and it no longer knows the task, so the work may be half done."
                raise CallError(Failure("interrupted", message, "unknown"), "no_task") from error
            if tracker.settled:
                return self._result(tracker)
            listener.alive()
            if tracker.note != note and (note := tracker.note):
                listener.progress(note)
            began = time.monotonic()
            if subscribe and self._working:
                try:
                    async with asyncio.timeout(_RESUBSCRIBE_SECONDS):
                        await self._read(self._working.about("subscribe", task_id), tracker, listener, None)
                except TimeoutError:
                    pass
                except CallError as error:
                    if error.failure.code == "too_large":
                        raise
                    subscribe = error.cause == "broken"
                listener.alive()
            await asyncio.sleep(max(0.0, pause - (time.monotonic() - began)))
            pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)

    async def _ask(self, operation: Literal["get", "cancel"], task_id: str) -> Tracker:
        refusals: list[CallError] = []
        for interface in self._candidates():
            tracker = Tracker(self._link.limits, interface.spelling, task_id)
            try:
                async with aclosing(self._link.values(*interface.about(operation, task_id))) as values:
                    tracker.take(await anext(values, {}))
            except CallError as error:
                if error.cause not in ("no_listener", "dialect"):
                    raise
                refusals.append(error)
                continue
            self._working = interface
            return tracker
        raise refusals[-1]

    def _result(self, tracker: Tracker) -> Result:
        outcome = tracker.outcome()
        if isinstance(outcome, Failure):
            outcome = replace(outcome, message=self._link.redact(outcome.message[:10_000]))
        return Result(outcome, tracker.task_id, tracker.context_id)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except CallError as error:
            error.failure = replace(error.failure, message=self._link.redact(error.failure.message))
            raise
        except AgentError as error:
            raise CallError(replace(error.failure, work="unknown")) from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise bad_reply("Its response does not have the shape that A2A gives it") from error


def _ended_early() -> CallError:
    message = "Its stream ended early, before it named a task, so the work may or may not have run."
    return CallError(Failure("interrupted", message, "unknown"), "broken", unwell=True)
