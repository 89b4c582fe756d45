"""A call to an agent: what may stand in for it, its attempts, and its place in the journal."""

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

from moot_coordinator.directory import Member, Policy
from moot_coordinator.engine import reply_cache
from moot_coordinator.engine.approvals import Approvals
from moot_coordinator.engine.backoff import backoff, seconds_since
from moot_coordinator.engine.budgets import Budgets
from moot_coordinator.engine.exchanges import CallRequest, Exchanges
from moot_coordinator.engine.questions import Asker
from moot_coordinator.engine.run_access import tools_used
from moot_coordinator.engine.run_context import RunContext
from moot_coordinator.engine.shared_access import with_shared
from moot_coordinator.engine.worktrees.run_worktrees import RunWorktrees
from moot_coordinator.engine.worktrees.worktree_call import WorktreeCall
from moot_coordinator.flows.failures import fail_at, located
from moot_coordinator.flows.saving import save
from moot_coordinator.flows.scope import NO_HINTS, NotReusable, Outcome, Scope
from moot_coordinator.flows.users_request import UsersRequest
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.patches import TREE_BEFORE
from moot_coordinator.journal.paths import is_under, without_attempts
from moot_coordinator.journal.state import CallState
from moot_coordinator.journal.writer import check_unchanged
from moot_core import Content, Failure, Reply, tracing
from moot_core.hints import Hints
from moot_protocol.a2a.client import Result

# The seconds before the next attempt, or None if there is to be none.
_BACKOFF = Decision[float | None]("back-off")
_NOT_IN_TEAM = Failure("no_agent", "It is not in the team, or is switched off with `enabled: false`.", "unstarted")
_SERVED_ELSEWHERE = Failure(
    "bad_flow",
    "It is another team, or is served elsewhere (MOOT_AGENT_URLS), so it cannot work in a worktree. Take it out of "
    "the step, or make it a local agent of this team.",
    "unstarted",
)


class AgentCalls:
    """Makes the calls of one replay."""

    def __init__(
        self, context: RunContext, asker: Asker, approvals: Approvals, worktrees: Callable[[], RunWorktrees]
    ) -> None:
        self._worktrees = worktrees
        self._context = context
        self._journal = context.journal
        self._run = context.journal.state
        self._members = context.roster.members
        self._asker = asker
        self._approvals = approvals
        self._budgets = Budgets(context.journal)

    async def call(
        self, scope: Scope, agent: str, content: Content, timeout: float | None = None, hints: Hints = NO_HINTS
    ) -> Outcome:
        """Attempts, until one succeeds or the step's `retries` allow no more."""
        fingerprint = digest(agent, content.text, content.data, content.files, hints.spawn)
        fingerprint = with_shared(fingerprint, scope, agent)
        worktree = self._worktree_of(scope, agent)
        if worktree:
            fingerprint = worktree.fingerprint(fingerprint)
        request = CallRequest(scope, agent, content, fingerprint, timeout, hints, worktree)
        for retries_made in itertools.count():
            outcome = await self._attempt(request)
            next_path = f"{scope.path}#{retries_made + 2}"
            if next_path not in self._run.calls and not await self._back_off(request, outcome, retries_made):
                break
            request = replace(request, scope=replace(scope, path=next_path))
        if isinstance(outcome, Failure):
            return located(outcome, request.scope.path)
        if outcome.save:
            too_large = save(scope, outcome.save)
            return fail_at(request.scope, _naming(agent, too_large)) if too_large else replace(outcome, save={})
        return outcome

    def _worktree_of(self, scope: Scope, agent: str) -> WorktreeCall | None:
        """Only a local agent sees a worktree's files."""
        if scope.worktree is None:
            return None
        worktrees, member = self._worktrees(), self._members.get(agent)
        tree = worktrees.tree(scope.worktree) if member and member.policy.local else None
        before = self._journal.pinned(scope.path, TREE_BEFORE, lambda: tree)
        return WorktreeCall(worktrees, scope.worktree, before) if before else None

    async def _back_off(self, request: CallRequest, outcome: Outcome, retries_made: int) -> bool:
        """Waits for the next attempt's time. False if there is to be none."""
        if isinstance(outcome, Reply) or retries_made >= request.scope.retries:
            return False
        call = self._run.calls[request.scope.path]
        assert call.finished
        delay = self._journal.pinned(call.path, _BACKOFF, partial(self._delay, request, outcome, retries_made))
        if delay is None:
            return False
        await asyncio.sleep(delay - seconds_since(call.finished.at))
        return True

    def _delay(self, request: CallRequest, failure: Failure, retries_made: int) -> float | None:
        scope = request.scope
        if scope.frame.approvals:
            # Another attempt would use its tool agents again, and so spend the approval twice.
            below = (call for call in self._run.calls.values() if is_under(call.path, scope.path))
            if any(call.reply for call in below):
                return None
        return backoff(failure, self._members.get(request.agent), retries_made)

    async def _attempt(self, request: CallRequest) -> Outcome:
        path = request.scope.path
        if request.scope.reuse_only and not self._earlier_reply(request):
            raise NotReusable
        if path not in self._run.calls:
            await self._begin(request)
        call = self._run.calls[path]
        check_unchanged(path, call.digest, request.fingerprint)
        if not call.finished:
            with tracing.span(f"invoke_agent {call.agent}", self._span_attributes(call), "CLIENT"):
                result = await self._talk(request, call)
                if request.worktree:
                    result = await request.worktree.finish(call, result)
                _describe_in_trace(request, result)
                await self._finish(request, call, result)
        assert call.finished
        return call.finished.reply or call.finished.failure or Failure("interrupted", f"{call.agent} was canceled.")

    def _span_attributes(self, call: CallState) -> dict[str, str]:
        """As OpenTelemetry's conventions for generative AI name them."""
        return {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.provider.name": "a2a",
            "gen_ai.agent.name": call.agent,
            "gen_ai.conversation.id": self._run.started.thread,
            "moot.path": call.path,
        }

    def _earlier_reply(self, request: CallRequest) -> Reply | None:
        """From a run that this one retries."""
        reusable, key = self._context.reusable, _key_of(request)
        if request.worktree and not reusable.files_after.get(key):
            return None
        return reusable.replies.get(key)

    @cached_property
    def _tools_used_before(self) -> dict[str, set[str]]:
        return tools_used(*self._context.reusable.runs)

    async def _reuse(self, request: CallRequest, reply: Reply) -> None:
        files = self._context.reusable.files_after.get(_key_of(request))
        if request.worktree and files:
            failure = await request.worktree.restore(request.scope.path, files)
            if failure:
                return await self._stand_in(request, _naming(request.agent, failure), "refusal")
        return await self._stand_in(request, reply, "retry")

    async def _begin(self, request: CallRequest) -> None:
        """Journals either that the call is being made, or what stands in for it."""
        scope, member = request.scope, self._members.get(request.agent)
        reply = self._earlier_reply(request)
        access = self._context.access
        drawn_on = self._tools_used_before.get(without_attempts(scope.path), ()) if reply and access.hidden else ()
        refusal = access.refusal_of_call(scope, request.agent, drawn_on)
        if refusal:
            return await self._stand_in(request, _naming(request.agent, refusal), "refusal")
        if reply:
            return await self._reuse(request, reply)
        if scope.cache and not self._run.started.evaluation:
            reply = await reply_cache.recall(self._journal, member, request.fingerprint, access.hidden, scope.cache)
            if reply:
                return await self._stand_in(request, reply, "cache")
        rejection = await self._approvals.clear(scope, request.fingerprint)
        if rejection:
            return await self._stand_in(request, rejection, "refusal")
        if member is None:
            return await self._stand_in(request, _naming(request.agent, _NOT_IN_TEAM), "refusal")
        if scope.worktree and member.policy.has_own_workspace:
            return await self._stand_in(request, _naming(request.agent, _SERVED_ELSEWHERE), "refusal")
        refusal = await self._budgets.admit(scope, member, partial(self._note_calling, request))
        if refusal:
            await self._stand_in(request, _naming(request.agent, refusal), "refusal")
        return None

    async def _stand_in(
        self, request: CallRequest, outcome: Outcome, why: Literal["retry", "cache", "refusal"]
    ) -> None:
        event = ev.Finished(path=request.scope.path, agent=request.agent, digest=request.fingerprint, instead=why)
        event.has_request = isinstance(request.content, UsersRequest)
        if isinstance(outcome, Reply):
            event.reply = outcome
        else:
            event.failure = outcome
        await self._journal.record(event)

    def _note_calling(self, request: CallRequest) -> None:
        scope, agent = request.scope, request.agent
        is_alone = scope.fresh or scope.cache
        event = ev.Calling(
            path=scope.path,
            agent=agent,
            text=request.content.text,
            digest=request.fingerprint,
            shared=not (is_alone or scope.worktree or agent in self._run.talking),
            approvals=scope.frame.approvals,
            has_request=isinstance(request.content, UsersRequest),
        )
        if event.shared:
            event.context = self._run.contexts.get(agent) or self._context.thread.contexts.get(agent)
        elif scope.worktree and not (is_alone or (scope.worktree, agent) in self._run.talking_in_worktree):
            event.worktree = scope.worktree
            event.context = self._run.worktree_contexts.get((scope.worktree, agent))
        self._journal.note(event)

    async def _talk(self, request: CallRequest, call: CallState) -> Result:
        member = self._members.get(request.agent)
        if member is None:
            if not call.is_leased:
                return Result(_NOT_IN_TEAM)
            # A registered agent may be back by the time that its question is answered.
            member = Member(request.agent, [], Policy(leased=True))
        return await Exchanges(self._context, self._asker, self._budgets, self.call, request, member, call).run()

    async def _finish(self, request: CallRequest, call: CallState, result: Result) -> None:
        outcome = result.outcome
        event = ev.Finished(path=call.path, agent=call.agent, digest=call.digest, context_id=result.context_id)
        event.at = result.stopped_at(call.began, event.at)
        if isinstance(outcome, Failure):
            event.failure = _naming(call.agent, outcome)
            # Unless the agent itself said that the task is over, it is told to stop.
            event.cancel = result.task_id is None and (call.task_id is not None or outcome.work == "unknown")
            await self._journal.record(event)
            return
        assert isinstance(outcome, Reply)
        event.reply = outcome
        self._journal.note(event)
        if self._run.started.evaluation:
            return
        # The cache holds replies, and could not make their changes again.
        if request.scope.cache and not (request.worktree and request.worktree.has_changed_files):
            member, hidden = self._members.get(call.agent), self._context.access.hidden
            await reply_cache.remember(self._journal, member, call, outcome, hidden, request.scope.cache)


def _key_of(request: CallRequest) -> tuple[str, str]:
    return without_attempts(request.scope.path), request.fingerprint


def _naming(agent: str, failure: Failure) -> Failure:
    return replace(failure, message=f"{agent}: {failure.message}")


def _describe_in_trace(request: CallRequest, result: Result) -> None:
    outcome = result.outcome
    spent = {"moot.tokens": outcome.usage.tokens, "moot.cost": outcome.usage.cost}
    if isinstance(outcome, Failure):
        tracing.describe(spent, outcome, input=request.content.text, reply="")
    else:
        tracing.describe(spent, None, input=request.content.text, reply=outcome.text)
