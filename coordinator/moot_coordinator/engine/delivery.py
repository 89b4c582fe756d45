"""Getting one message to an agent and hearing what came of it, without ever repeating work silently."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from moot_coordinator.directory import Member, Replica
from moot_coordinator.engine.run_context import RunContext
from moot_coordinator.engine.usage_meter import UsageMeter
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.progress import LONGEST_KEPT, MOST_KEPT, progress_line
from moot_coordinator.journal.run_view import RunEvent
from moot_coordinator.journal.state import CallState, Exchange
from moot_core import Failure, Message, Question, Usage
from moot_core.http.proxy_failures import explanation
from moot_protocol.a2a.client import CallError, Peer, Result

# How long an agent that has a task of ours may be out of reach.
_REATTACH_SECONDS = 15.0
# How long a message that is no longer wanted is given to name its task, so that the task can be canceled.
_LINGER_SECONDS = 2.0
_MAX_RESENDS = 3
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.0


class _Away(Exception):
    """The agent is out of reach, and the answer has not left."""


class Delivery:
    """One exchange of one call. It picks up from whatever the journal says already happened."""

    def __init__(
        self,
        context: RunContext,
        member: Member,
        call: CallState,
        number: int,
        meter: UsageMeter,
        check_access: Callable[[], None],
        *,
        final: bool,
    ) -> None:
        """`check_access` is called before each message leaves, and raises if it may not."""
        self._check_access = check_access
        self._journal = context.journal
        self._background = context.background
        self._member = member
        self._call = call
        self._number = number
        self._meter = meter
        self._final = final
        self._resends = 0
        self._lines_kept = 0
        self._lost = Usage()  # What was spent by the tasks that the agent lost.
        self._heard_at = time.monotonic()
        self._proxy_trouble: str | None = None
        self._unwanted: asyncio.Task[Result] | None = None

    @property
    def _exchange(self) -> Exchange | None:
        return self._call.exchange(self._number)

    async def run(self, message: Message) -> Result:
        is_resumed = self._exchange is not None
        result = await self._try(message, is_sent=is_resumed)
        # One that was heard as it stopped goes by this clock, which is the one to trust.
        if result.timestamp is not None and not is_resumed:
            result = replace(result, timestamp=None)
        while self._should_run_again(result):
            self._lost = self._call.used
            result = await self._try(message, is_sent=False)
        return self._charged(result)

    async def _try(self, message: Message, *, is_sent: bool) -> Result:
        try:
            if is_sent:
                return await self._recover(message)
            return await self._send(message)
        except CallError as error:
            if error.cause == "broken" and not is_sent:
                self._heard_at, self._proxy_trouble = time.monotonic(), explanation(error)
                return await self._try(message, is_sent=True)
            if error.cause == "no_task" or self._resends:
                return Result(replace(error.failure, code="interrupted", work="unknown"))
            return Result(error.failure)

    def _should_run_again(self, result: Result) -> bool:
        """A request whose work was lost is sent again only to an agent for which that is harmless."""
        if not (isinstance(result.outcome, Failure) and result.outcome.code == "interrupted"):
            return False
        return self._member.policy.idempotent and self._number == 0 and self._may_resend()

    def _charged(self, result: Result) -> Result:
        """An agent that was cut off tells no total, so it is charged what it had reported."""
        usage = self._lost + result.outcome.usage
        if isinstance(result.outcome, Failure):
            usage += self._call.used.beyond(usage)
        if usage == result.outcome.usage:
            return result
        return replace(result, outcome=replace(result.outcome, usage=usage))

    def _may_resend(self) -> bool:
        self._resends += 1
        return self._resends <= _MAX_RESENDS

    async def _send(self, message: Message) -> Result:
        """To each replica in turn, until one takes it. An answer goes only where the question came from."""
        if self._number:
            return await self._answer(message)
        context, tried = self._context, set[str]()
        while True:
            replica = self._member.pick(context.replica if context else None, tried)
            assert replica, "A member has at least one replica."
            tried.add(replica.endpoint.id)
            replica.busy += 1
            try:
                return await self._post(replica, await replica.connect(), self._in_context(message, replica))
            except CallError as error:
                if error.failure.work != "unstarted" or len(tried) == len(self._member.replicas):
                    raise
            finally:
                replica.busy -= 1

    @property
    def _context(self) -> ev.Context | None:
        return self._call.calling.context if self._call.calling else None

    def _in_context(self, message: Message, replica: Replica) -> Message:
        """A request goes on with the thread's conversation only at the replica that holds it."""
        context = self._context
        if self._number == 0 and context and context.replica == replica.endpoint.id:
            return replace(message, context_id=context.id)
        return message

    async def _answer(self, message: Message) -> Result:
        """Other agents' replies wait for an agent that is restarting, until the call's timeout."""
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                return await self._try_answer(message)
            except _Away:
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _try_answer(self, message: Message) -> Result:
        paused = self._call.exchanges[self._number - 1].paused
        assert paused
        peer = None
        try:
            replica, peer = await self._reconnect()
            return await self._post(replica, peer, message)
        except CallError as error:
            if peer:
                unsent = error.failure.work == "unstarted"
            else:  # It could not be reached, but may come back.
                unsent = self._call.is_leased or self._call.replica in self._member.replicas
            if unsent and paused.question.kind != "calls":
                return await self._ask_again(paused, error)
            if unsent and self._call.replica in self._member.replicas and _may_pass(error):
                raise _Away from error
            if peer and error.failure.work == "ended" and error.cause != "no_task":
                # It may have gone on without the answer, as after a sign-in, and so have none to take.
                result = await peer.follow(self._call.task_id or "", self)
                if not is_still_asking(result, paused):
                    return result
            raise

    async def _ask_again(self, paused: ev.Paused, error: CallError) -> Result:
        """A question may wait for days, so its agent being away just then must not cost the run."""
        question = replace(paused.question, usage=Usage())
        events: list[ev.Event] = []
        if not self._exchange:
            events.append(replace(self._call.exchanges[-1].sending, exchange=self._number, at=time.time()))
        events.append(ev.Paused(path=self._call.path, question=question, undelivered=str(_first_cause(error))))
        await self._journal.record(*events)
        return Result(question)

    async def _post(self, replica: Replica, peer: Peer, message: Message) -> Result:
        self._check_access()
        run, call, before = self._journal.state, self._call, self._exchange
        sends = before.sends if before else 0
        # A run's id may come from its caller's message id, so another team's run, or a pruned one, can have it too.
        message_id = digest(run.run_id, run.started.at, call.path, self._number, sends)
        await self._journal.record(
            ev.Sending(
                path=call.path,
                exchange=self._number,
                message_id=message_id,
                replica=replica.endpoint.id,
                drops_duplicates=peer.drops_duplicates,
                leased=self._member.policy.leased,
            )
        )
        if not self._member.policy.idempotent:
            await self._journal.store.sync()
        return await self._transmit(replica, peer, replace(message, id=message_id))

    async def _transmit(self, replica: Replica, peer: Peer, message: Message) -> Result:
        began, sending = time.time(), asyncio.create_task(peer.send(message, self))
        try:
            result = await asyncio.shield(sending)
        except asyncio.CancelledError:
            self._background.start(self._linger(sending))
            raise
        except CallError as error:
            if error.cause == "no_listener":
                replica.endpoint.lost(error.failure.message)
            elif error.unwell:
                replica.faulted(began)
            elif error.failure.code == "unauthorized":
                replica.endpoint.called(error.failure.message)
            raise
        replica.answered()
        return result

    async def _linger(self, sending: asyncio.Task[Result]) -> None:
        self._unwanted = sending
        try:
            if not self._call.task_id:
                await asyncio.wait([sending], timeout=_LINGER_SECONDS)
        finally:
            sending.cancel()
            await asyncio.gather(sending, return_exceptions=True)

    async def _recover(self, message: Message) -> Result:
        """The message may have arrived, so it is sent again only where that cannot repeat work."""
        while True:
            exchange = self._exchange
            assert exchange
            if not (exchange.accepted or exchange.sending.drops_duplicates or self._number):
                return _interrupted(self._proxy_trouble)
            replica, peer = await self._reconnect()
            replica.busy += 1
            try:
                if exchange.accepted:
                    return await peer.follow(self._call.task_id or "", self)
                if not exchange.sending.drops_duplicates:
                    return await self._look_for_answer(replica, peer, message)
                self._check_access()
                again = replace(self._in_context(message, replica), id=exchange.sending.message_id)
                return await self._transmit(replica, peer, again)
            except CallError as error:
                if error.cause == "no_listener":
                    replica.endpoint.lost(error.failure.message)
                if not _may_pass(error):
                    raise CallError(replace(error.failure, work="unknown"), error.cause) from error
                await self._pause(error)
            finally:
                replica.busy -= 1

    async def _look_for_answer(self, replica: Replica, peer: Peer, message: Message) -> Result:
        """Whether an answer arrived shows in whether the task has moved on from its question."""
        result = await peer.follow(self._call.task_id or "", self)
        if not is_still_asking(result, self._call.exchanges[self._number - 1].paused):
            return result
        if self._member.policy.idempotent and self._may_resend():
            return await self._post(replica, peer, message)
        return _interrupted(self._proxy_trouble)

    async def _reconnect(self) -> tuple[Replica, Peer]:
        """To the replica that has the task."""
        replica = self._member.replicas.get(self._call.replica or "")
        if replica is None:
            raise CallError(Failure("interrupted", "The server that had this work has left the team.", "unknown"))
        while True:
            try:
                return replica, await replica.endpoint.connect()
            except CallError as error:
                await self._pause(error)

    async def _pause(self, error: CallError) -> None:
        waited = time.monotonic() - self._heard_at
        if waited > _REATTACH_SECONDS or error.failure.code == "unauthorized":
            message = f"It went out of reach in the middle of this work, which may be half done. {error}"
            raise CallError(Failure("interrupted", message, "unknown")) from error
        await asyncio.sleep(min(1.0, 0.05 + waited / 2))

    def accepted(self, task_id: str, context_id: str | None) -> None:
        self._heard_at = time.monotonic()
        # A message that a task refused is sent again in another form, and so makes a second task.
        is_news = self._exchange and (not self._exchange.accepted or task_id != self._call.task_id)
        if is_news and not self._journal.broken:
            self._journal.note(ev.Accepted(path=self._call.path, task_id=task_id, context_id=context_id))
        if self._unwanted:
            self._unwanted.cancel()

    def alive(self) -> None:
        self._heard_at = time.monotonic()

    def used(self, usage: Usage) -> None:
        self._heard_at = time.monotonic()
        self._meter.report(self._lost + usage)

    def progress(self, text: str) -> None:
        run_id, call = self._journal.state.run_id, self._call
        self._journal.bus.publish(
            run_id, RunEvent(type="progress", run_id=run_id, path=call.path, agent=call.agent, text=text)
        )
        if self._member.policy.keeps_progress and not (self._unwanted or self._journal.broken):
            self._keep(text)

    def _keep(self, text: str) -> None:
        run, path = self._journal.state, self._call.path
        while run.is_decided(path, progress_line(self._lines_kept)):  # Earlier exchanges may have kept some.
            self._lines_kept += 1
        if self._lines_kept <= MOST_KEPT and not self._call.finished:
            line = text[:LONGEST_KEPT] if self._lines_kept < MOST_KEPT else "Later lines are not kept."
            self._journal.note(progress_line(self._lines_kept).made(path, line))

    def chunk(self, text: str) -> None:
        run_id, call = self._journal.state.run_id, self._call
        chunk = RunEvent(type="chunk", run_id=run_id, path=call.path, agent=call.agent, text=text, final=self._final)
        self._journal.bus.publish(run_id, chunk)


def _first_cause(error: CallError) -> CallError:
    return error.__cause__ if isinstance(error.__cause__, CallError) else error


def _may_pass(error: CallError) -> bool:
    cause = _first_cause(error)
    return cause.unwell or cause.failure.code == "unreachable"


def is_still_asking(result: Result, paused: ev.Paused | None) -> bool:
    """Whether the task still waits at that question."""
    now = result.outcome
    if paused is None or not isinstance(now, Question):
        return False
    if now.may_settle_itself:  # The link may have come in a status that a fetched task no longer shows.
        return paused.question.text.startswith(now.text)
    return (now.id, now.text) == (paused.question.id, paused.question.text)


def _interrupted(proxy_trouble: str | None) -> Result:
    message = (
        "The call was cut off, and whether it ran cannot be known, so it was not sent again. "
        "Check, then use `moot retry`; or mark the agent `idempotent: true` if repeating is harmless."
    )
    if proxy_trouble:
        message += f" {proxy_trouble}"
    return Result(Failure("interrupted", message, "unknown"))
