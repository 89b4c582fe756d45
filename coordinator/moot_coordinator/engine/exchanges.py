"""The back and forth of one call: its request, then an answer to each thing that the agent asks, until it replies."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from moot_coordinator.directory import Member
from moot_coordinator.engine.agents_as_tools import CallAgent, call_tool_agents
from moot_coordinator.engine.backoff import seconds_since
from moot_coordinator.engine.budgets import Budgets
from moot_coordinator.engine.concurrency_limit import Claim
from moot_coordinator.engine.conversation import earlier_files, earlier_turns
from moot_coordinator.engine.delivery import Delivery
from moot_coordinator.engine.questions import Asker
from moot_coordinator.engine.run_access import NotAllowed
from moot_coordinator.engine.run_context import RunContext
from moot_coordinator.engine.shared_access import shared_for
from moot_coordinator.engine.usage_meter import UsageMeter
from moot_coordinator.engine.worktrees.worktree_call import WorktreeCall
from moot_coordinator.flows.scope import Frame, Scope
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.ids import question_id
from moot_coordinator.journal.state import CallState
from moot_core import Content, Failure, File, Message, Question, Reply
from moot_core.hints import Hints
from moot_core.shared_state import as_changes
from moot_protocol.a2a.client import Result

_MAX_EXCHANGES = 200
# A task whose deadline passed while nobody was watching may have finished in time, so it is still looked at.
_LOOK_SECONDS = 10.0


@dataclass(frozen=True)
class CallRequest:
    """What a step asks of an agent. `fingerprint` is the digest by which a retry or the cache knows it."""

    scope: Scope
    agent: str
    content: Content
    fingerprint: str
    timeout: float | None
    hints: Hints
    worktree: WorktreeCall | None = None


def _saved_so_far(calls: Question) -> dict[str, Any]:
    """What an agent's own tools and hooks had saved when it asked for other agents."""
    try:
        return as_changes(json.loads(calls.data["save"]))
    except (KeyError, TypeError, ValueError):
        return {}


class Exchanges:
    """It picks up from whatever the journal says already happened."""

    def __init__(
        self,
        context: RunContext,
        asker: Asker,
        budgets: Budgets,
        call_agent: CallAgent,
        request: CallRequest,
        member: Member,
        call: CallState,
    ) -> None:
        self._context = context
        self._journal = context.journal
        self._asker = asker
        self._budgets = budgets
        self._call_agent = call_agent
        self._request = request
        self._member = member
        self._call = call
        self._timeout = request.timeout or member.policy.timeout
        # What its tools save goes into its own reply, since a replay, a retry and the cache all skip their calls.
        self._tools_frame: Frame | None = None
        self._earlier_files: Sequence[File] = ()
        if member.policy.gets_earlier_files and context.attachments:
            most_bytes = context.services.limits.request_bytes
            self._earlier_files = earlier_files(context.attachments, call, request.content, most_bytes)

    async def run(self) -> Result:
        call, content = self._call, self._request.content
        told = earlier_turns(self._context.turns, call, self._member.policy.hears)
        message = Message("", told + content.text, content.data, (*self._earlier_files, *content.files))
        for number in range(_MAX_EXCHANGES):
            exchange = call.exchange(number)
            if not (exchange and exchange.paused):
                try:
                    result = await self._exchange(number, message)
                except NotAllowed as refused:
                    return Result(self._cut_short(refused.failure))
                if not isinstance(result.outcome, Question):
                    return self._with_changes(result)
                await self._record_pause(number, result, result.outcome)
            paused = call.exchanges[number].paused
            assert paused
            answer = await self._answer(number, paused)
            metadata = {"question_id": paused.question.id} if paused.question.id else {}
            message = Message("", answer.text, answer.data, answer.files, call.context_id, call.task_id, metadata)
        return Result(Failure("max_reached", f"It paused {_MAX_EXCHANGES} times in one call, and still did not reply."))

    def _with_changes(self, result: Result) -> Result:
        """Only the team's own agents may save, whatever another's metadata says."""
        reply = result.outcome
        if not isinstance(reply, Reply):
            return result
        by_tools = self._tools_frame.saved if self._tools_frame else {}
        own = reply.save if self._member.policy.may_save else {}
        if not (by_tools or reply.save):
            return result
        try:
            changes = as_changes({**by_tools, **own}, self._context.services.limits.nesting)
        except ValueError as error:
            return replace(result, outcome=Failure("too_large", f"It cannot save: {error}.", usage=reply.usage))
        return replace(result, outcome=replace(reply, save=changes))

    async def _exchange(self, number: int, message: Message) -> Result:
        member, call = self._member, self._call
        if not call.exchange(number):
            self._check_access()
        if call.exchanges:  # After a wait or a restart, the user's other runs may have spent.
            await self._budgets.read_day()
        hints = self._request.hints
        if self._request.worktree:
            entered = await self._request.worktree.enter(hints)
            if isinstance(entered, Failure):
                return Result(entered)
            hints = entered
        seconds = self._seconds_left(number)
        message = replace(message, metadata=message.metadata | self._metadata(hints, seconds, number))
        meter = UsageMeter(self._context, self._budgets, self._request.scope, member, call)
        delivery = Delivery(
            self._context, member, call, number, meter, self._check_access, final=self._request.scope.final
        )
        member.load += 1
        try:
            async with self._context.services.concurrency.slot(member, self._claim(number)):
                await member.wake()  # Starting a local agent's process is not the agent's own time.
                async with asyncio.timeout(seconds) as meter.deadline:
                    result = await delivery.run(message)
        except TimeoutError:
            return Result(meter.over_budget or self._timed_out())
        finally:
            meter.deadline = None
            member.load -= 1
        await meter.settle(result.outcome.usage)
        return result

    def _claim(self, number: int) -> Claim:
        """A call that was sent before a restart is under way already, so holding it back would leave no room."""
        run, auth = self._journal.state, self._context.services.auth()
        has_other_users = auth is not None and (auth.oidc is not None or len(auth.tokens) > 1)
        leaves_room = has_other_users and not self._call.exchange(number)
        return Claim(run.started.user, run.run_id, self._call.path, leaves_room)

    def _check_access(self) -> None:
        refusal = self._context.access.refusal_of_call(self._request.scope, self._call.agent)
        if refusal:
            raise NotAllowed(refusal)

    def _cut_short(self, failure: Failure) -> Failure:
        return replace(failure, work="unknown" if self._call.exchanges else "unstarted", usage=self._call.used)

    def _withheld_tools(self) -> list[str] | None:
        hidden = self._context.access.hidden
        return [tool for tool, name in self._member.policy.may_call.items() if name in hidden] or None

    def _metadata(self, hints: Hints, seconds: float, number: int) -> dict[str, object]:
        run = self._journal.state
        frame = self._tools_frame or self._request.scope.frame
        hints = replace(
            hints,
            hops=run.started.hops + 1,
            turn=self._call.turn,
            run=run.run_id,
            workspace=(hints.workspace or run.started.workspace) if self._member.policy.local else None,
            seconds=min(seconds, self._request.scope.activity.seconds_left) if self._member.policy.local else None,
            budget=self._budgets.what_is_left(self._request.scope, self._member),
            shared=shared_for(self._member, frame.shared, number),
            earlier_files=len(self._earlier_files) or None,
            evaluation=run.started.evaluation or None,
            withheld_tools=None if number else self._withheld_tools(),
        )
        metadata = hints.as_metadata()
        if run.started.user:
            metadata["user"] = run.started.user
        return metadata

    def _seconds_left(self, number: int) -> float:
        seconds = self._timeout - sum(ended - began for began, ended in self._call.working_spans())
        exchange = self._call.exchange(number)
        if exchange is None:
            return seconds
        return max(seconds - seconds_since(exchange.began), min(self._timeout, _LOOK_SECONDS))

    def _timed_out(self) -> Failure:
        call = self._call
        replica = self._member.replicas.get(call.replica or "")
        if replica and self._timeout >= self._member.policy.timeout:  # One step's short timeout is no fault of its.
            replica.faulted(call.exchanges[-1].began)
        message = f"It timed out, with no reply within its timeout of {self._timeout:g} s. Raise that if need be."
        return self._cut_short(Failure("timeout", message))

    async def _record_pause(self, number: int, result: Result, question: Question) -> None:
        path, exchange = self._call.path, self._call.exchanges[number]
        if exchange.paused:  # The answer could not be delivered, and the delivery has put the question again.
            return
        if not exchange.accepted:
            self._journal.note(ev.Accepted(path=path, task_id=result.task_id or "", context_id=result.context_id))
        paused = ev.Paused(path=path, question=question)
        paused.at = result.stopped_at(exchange.began, paused.at)
        if self._request.worktree:
            await self._request.worktree.save()
        await self._journal.record(paused)

    async def _answer(self, number: int, paused: ev.Paused) -> Content:
        if paused.question.kind != "calls":
            return Content(await self._ask_person(number, paused))
        self._tools_frame = self._tools_frame or self._request.scope.fork()
        if self._member.policy.may_save:
            self._tools_frame.save(_saved_so_far(paused.question))
        scope = self._request.scope.child(f"@calls{number}", cache=None, frame=self._tools_frame)
        scope.within += (self._call.agent,)
        return await call_tool_agents(scope, self._member, self._request.hints.spawn, paused.question, self._call_agent)

    async def _ask_person(self, number: int, paused: ev.Paused) -> str:
        call, question = self._call, paused.question
        by: Sequence[str] | None = ()
        if question.protects_machine:
            by = self._journal.pinned(call.path, Decision[Sequence[str] | None](f"approvers {number}"), self._approvers)
        if by is None:
            return f"No. Only users in the `approvers` of agent {call.agent} may allow this, and it has none."
        text = question.text
        if paused.undelivered:
            text += f"\n\nThe last answer did not reach it. {paused.undelivered} Answer again."
        asked = ev.Asked(
            path=call.path,
            id=question_id(self._journal.state.run_id, call.path, number),
            kind="approval" if question.kind == "approval" else "question",
            agent=call.agent,
            text=text,
            by=tuple(by),
            protects_machine=question.protects_machine,
            may_settle_itself=question.may_settle_itself,
            choices=question.choices,
        )
        answer = await self._asker.ask(self._request.scope, asked)
        if self._journal.state.answers[asked.id].is_settled_elsewhere and not call.exchange(number + 1):
            self._note_going_on(number)
        return answer

    def _note_going_on(self, number: int) -> None:
        """The task needs no message, so the next exchange counts as sent and accepted, and only follows it."""
        call = self._call
        sending = replace(call.exchanges[number].sending, exchange=number + 1, at=time.time())
        self._journal.note(sending, ev.Accepted(path=call.path, task_id=call.task_id or "", context_id=call.context_id))

    def _approvers(self) -> Sequence[str] | None:
        """Who may put the machine at risk. With no users it is the requester's own. None if nobody may."""
        if self._context.services.auth() is None:
            return ()
        return self._member.policy.approvers or None
