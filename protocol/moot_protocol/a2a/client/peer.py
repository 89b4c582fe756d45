"""One agent, found and callable: send it a message, follow its task, cancel it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from moot_core.errors import AgentError
from moot_core.messages import Failure, Message, Question, Reply, Usage
from moot_protocol.a2a.client.discovery import Discovery, fetch_card
from moot_protocol.a2a.client.errors import CallError, bad_reply, ended_early
from moot_protocol.a2a.client.extended_card import with_extended_card
from moot_protocol.a2a.client.extensions import advice_on_extensions
from moot_protocol.a2a.client.http import Link
from moot_protocol.a2a.client.listener import Listener
from moot_protocol.a2a.client.message_forms import Forms, files_left_out, is_refusal_of_form
from moot_protocol.a2a.client.task_follower import Follower, fetch_in_full
from moot_protocol.a2a.client.task_outcome import outcome_of
from moot_protocol.a2a.client.task_tracker import Tracker
from moot_protocol.a2a.client.transport import Transport

# A reply this large is put together off the event loop, which other calls need.
_BYTES_FOR_A_THREAD = 200_000
_LONGEST_REASON = 10_000


@dataclass(frozen=True)
class Result:
    """Where the task stopped, as the agent reported it. Only Moot's own agents' `timestamp` is kept."""

    outcome: Reply | Question | Failure
    task_id: str | None = None
    context_id: str | None = None
    timestamp: object = field(default=None, compare=False)

    def stopped_at(self, began: float, now: float) -> float:
        """When the task stopped, which is long before `now` if nobody was there to hear of it."""
        if self.timestamp is None:
            return now
        try:
            reported = datetime.fromisoformat(str(self.timestamp)).timestamp()
        except (ValueError, OverflowError):
            return now
        return min(now, max(began, reported))


@dataclass(frozen=True)
class Canceled:
    """All that the task's last exchange used, and whether its work is known to have stopped."""

    usage: Usage = Usage()
    stopped: bool = False


async def discover(link: Link) -> "Peer":
    return Peer(link, await with_extended_card(link, await fetch_card(link)))


class Peer:
    """Trouble in talking to the agent raises CallError. What the agent says of the work is a Result."""

    def __init__(self, link: Link, discovery: Discovery) -> None:
        self.discovery = discovery
        self.card = discovery.card
        self.drops_duplicates = discovery.drops_duplicates
        self._link = link
        self._transport = Transport(link, discovery)
        self._forms = Forms(discovery)

    async def send(self, message: Message, listener: Listener) -> Result:
        """Sends the message, and waits until its task ends or asks something. Only a refused one is sent again."""
        with self._as_call_errors():
            try:
                task, taken = await self._send_in_some_form(self._forms.first(message), listener)
            except CallError as error:
                error.failure = self._with_advice(error.failure, is_certain=error.cause == "extension")
                raise
            result = await self._result(task)
        if isinstance(result.outcome, Reply) and message.files:
            gaps = (*result.outcome.gaps, *files_left_out(message, taken))
            return replace(result, outcome=replace(result.outcome, gaps=gaps))
        if isinstance(result.outcome, Failure):
            return replace(result, outcome=self._with_advice(result.outcome))
        return result

    async def _send_in_some_form(self, message: Message, listener: Listener) -> tuple[Tracker, Message]:
        """The settled task, and the form of the message that led to it."""
        first = message
        while True:
            try:
                task = await self._send_once(message, listener)
            except CallError as error:
                plainer = self._forms.plainer(message)
                if not (plainer and is_refusal_of_form(error)):
                    raise
            else:
                plainer = self._forms.plainer(message) if self._forms.is_refused_by(message, task) else None
                if not plainer:
                    break
            message = plainer
        if message is not first and (task.state == "completed" or task.waiting):
            self._forms.learn(first, message)
        return task, message

    async def _send_once(self, message: Message, listener: Listener) -> Tracker:
        task = await self._transport.send(message, listener)
        if not task.settled:
            if task.task_id is None:
                raise ended_early()
            return await Follower(self._transport, task.task_id, listener, task).wait()
        if task.may_lack_content:
            return await fetch_in_full(self._transport, task)
        return task

    def _with_advice(self, failure: Failure, *, is_certain: bool = False) -> Failure:
        if failure.code != "agent_failed":
            return failure
        required, headers = self.discovery.required_extensions, self._link.auth.credentials.headers
        advice = advice_on_extensions(required, headers, self._transport.likeliest.version, is_certain=is_certain)
        if not advice:
            return failure
        return replace(failure, message=f"{failure.message.rstrip('.')}. {advice}")

    async def follow(self, task_id: str, listener: Listener) -> Result:
        """Waits for a task that was sent earlier."""
        with self._as_call_errors():
            task = await Follower(self._transport, task_id, listener).wait()
            return await self._result(task)

    async def probe(self) -> None:
        """Raises CallError unless the endpoint answers and takes the credentials. It starts no work."""
        try:
            with self._as_call_errors():
                await self._transport.request("get", "moot-check")
        except CallError as error:
            if error.failure.code != "agent_failed":
                raise

    async def cancel(self, task_id: str) -> Canceled:
        """Returns once the agent has canceled the task, or has said that there is nothing it can cancel."""
        try:
            with self._as_call_errors():
                task = await self._transport.request("cancel", task_id)
                return Canceled(task.metadata.usage, task.stopped)
        except CallError as error:
            if error.unwell or error.failure.code in ("unreachable", "unauthorized"):
                raise
        # It may have ended first, and what it used still counts.
        with suppress(CallError), self._as_call_errors():
            task = await self._transport.request("get", task_id, brief=True)
            return Canceled(task.metadata.usage, task.stopped)
        return Canceled()

    async def _result(self, task: Tracker) -> Result:
        if task.artifacts.size > _BYTES_FOR_A_THREAD:
            outcome = await asyncio.to_thread(outcome_of, task)
        else:
            outcome = outcome_of(task)
        if isinstance(outcome, Failure):
            outcome = self._redacted(outcome)
        return Result(outcome, task.task_id, task.context_id, task.timestamp if task.is_moot else None)

    def _redacted(self, failure: Failure) -> Failure:
        message = self._link.auth.redact(failure.message[: 2 * _LONGEST_REASON])
        return replace(failure, message=message[:_LONGEST_REASON])

    @contextmanager
    def _as_call_errors(self) -> Iterator[None]:
        try:
            yield
        except CallError as error:
            error.failure = self._redacted(error.failure)
            raise
        except AgentError as error:
            raise CallError(self._redacted(replace(error.failure, work="unknown"))) from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise bad_reply("Its response does not have the shape that A2A gives it") from error
