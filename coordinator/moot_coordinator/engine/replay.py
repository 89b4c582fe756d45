"""One pass through a run's flow. To resume is to replay it: a step with a journalled outcome returns that at once."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TypeVar

from moot_coordinator.engine.approvals import Approvals
from moot_coordinator.engine.calls import AgentCalls
from moot_coordinator.engine.question_steps import obtain_answer
from moot_coordinator.engine.questions import Asker
from moot_coordinator.engine.run_context import RunContext
from moot_coordinator.engine.worktrees.run_worktrees import RunWorktrees
from moot_coordinator.flows.activity import Activity
from moot_coordinator.flows.failures import Located, without_location
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.saving import save
from moot_coordinator.flows.scope import NO_HINTS, Allowance, Flow, Frame, Outcome, Scope
from moot_coordinator.flows.users_request import UsersRequest
from moot_coordinator.flows.validation import descend
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import ENDED_BY, STEP_FAILED, Decision, StepFailure
from moot_coordinator.journal.ids import digest
from moot_coordinator.journal.paths import is_under
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.journal.shared_state import (
    OVERTAKEN,
    SAVED,
    SHARED_BEFORE,
    overtaken_keys,
    shared_at_start,
    shared_to_leave,
)
from moot_coordinator.journal.state import Spent
from moot_coordinator.journal.store.threads import attaching_after
from moot_coordinator.journal.writer import Journal, check_unchanged
from moot_core import Content, Failure
from moot_core.config import Budget
from moot_core.hints import Hints
from moot_core.shared_state import State

T = TypeVar("T")


class _LazyWorktrees:
    """Calls hold this and not their replay: a cycle would keep the run's memory until the next garbage collection."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._made: RunWorktrees | None = None

    def get(self) -> RunWorktrees:
        if self._made is None:
            context, services = self._context, self._context.services
            self._made = RunWorktrees(context.journal, services.worktree_host(), services.limits, context.reusable.runs)
        return self._made


class Replay:
    """The `Runtime` that flows see. `wake` is called when nothing can move until a question is answered."""

    def __init__(self, context: RunContext, wake: Callable[[], None]) -> None:
        journal = context.journal
        self.run_id = journal.state.run_id
        request = journal.state.started.request
        self.request: Content = UsersRequest(request.text, request.data, request.files)
        self.flow_rules = journal.state.started.flow_rules
        self.has_first_rules = self.flow_rules == 1
        self.history: Sequence[dict[str, str]] = [turn.as_pair() for turn in context.turns]
        self.earlier_notes: Mapping[str, str] = context.thread.notes
        self.notes: dict[str, str] = {}
        self.flows: Mapping[str, Flow] = context.flows
        self.directory = context.roster
        self.matcher = context.services.matcher
        self.lessons = context.services.lessons
        self.limits = context.services.limits
        earlier, thread = context.reusable.runs, context.thread.shared
        self._overtaken = _pinned_if_any(journal, OVERTAKEN, overtaken_keys(earlier, thread))
        shared = _pinned_if_any(journal, SHARED_BEFORE, dict(shared_at_start(earlier, thread)))
        self.frame = Frame(shared=shared, on_save=partial(_note_saved, journal, itertools.count()))
        self.is_idle = False
        self._context = context
        self._journal = journal
        self._state = journal.state
        self._wake = wake
        self._is_resumed = bool(journal.state.calls)
        self._asker = Asker(journal)
        self._approvals = Approvals(context, self._asker)
        self._worktrees = _LazyWorktrees(context)
        self._calls = AgentCalls(context, self._asker, self._approvals, self._worktrees.get)

    @property
    def worktrees(self) -> RunWorktrees:
        return self._worktrees.get()

    @property
    def hidden(self) -> frozenset[str]:
        return self._context.access.hidden

    def refusal_of_flow(self, scope: Scope, name: str) -> Failure | None:
        return self._context.access.refusal_of_flow(scope, name)

    async def run(self) -> Outcome:
        outcome = await self._run_flow()
        if not isinstance(outcome, Located):
            return outcome
        self.pinned("", ENDED_BY, partial(list, outcome.paths))
        return without_location(outcome)

    async def _run_flow(self) -> Outcome:
        started = self._state.started
        scope = Scope(self, Activity(None, self._set_moving), self.frame, final=True)
        if started.budget:
            scope.allowances = (Allowance("", "of the team", Budget(**started.budget)),)
        too_large = save(scope, {key: value for key, value in started.shared.items() if key not in self._overtaken})
        if too_large:
            return too_large
        call = call_of(started.to)
        if started.to in self.flows:  # That flow is the run itself, so its reply is not also put in memory.
            return await call.run(scope, self.request)
        return await call.execute(scope, self.request)

    def _set_moving(self, is_moving: bool) -> None:
        self.is_idle = not is_moving
        if self.is_idle:
            self._wake()

    @property
    def memory(self) -> dict[str, str]:
        return {name: reply.text for name, reply in self.frame.memory.items()}

    @property
    def thread(self) -> ev.ThreadState:
        before = self._context.thread
        shared = shared_to_leave(self._state, self._context.reusable.runs, before.shared)
        attaching = attaching_after(self._state.run_id, self._state.started, before)
        return ev.ThreadState(before.contexts | self._state.contexts, before.notes | self.notes, shared, attaching)

    def hear_answers(self) -> None:
        self._asker.hear_answers()

    async def call(
        self, scope: Scope, agent: str, content: Content, *, timeout: float | None = None, hints: Hints = NO_HINTS
    ) -> Outcome:
        return await self._calls.call(scope, agent, content, timeout, hints)

    async def approve(self, scope: Scope, text: str, content: Content, by: Sequence[str], notify: str | None) -> str:
        return await self._approvals.obtain(scope, text, content, by, notify)

    async def ask(self, scope: Scope, text: str, content: Content, choices: Sequence[str]) -> str:
        return await obtain_answer(self._context, self._asker, scope, text, content, choices)

    def has_name(self, name: str) -> bool:
        return name in self.directory.members or name in self._names_in_flows

    @cached_property
    def _names_in_flows(self) -> set[str | None]:
        parts = (part for flow in self._context.flows.values() for _, part in descend(flow))
        return {*self.flows, *(part if isinstance(part, str) else part.as_ for part in parts)}

    def routed(self, path: str, content: Content) -> RoutingChoice | None:
        before = self._state.routes.get(path)
        if before is None:
            return None
        check_unchanged(path, before.digest, digest(content.text))
        return before.decision

    def routed_in_retried_run(self, path: str, content: Content) -> RoutingChoice | None:
        routes = self._context.reusable.routes
        if not routes:
            return None
        return routes.get((path, digest(content.text)))

    def route(self, path: str, content: Content, choice: RoutingChoice, teachable: str | None = None) -> None:
        if path not in self._state.routes:
            text = "" if teachable == self.request.text else teachable
            self._journal.note(ev.Routed(path=path, decision=choice, digest=digest(content.text), text=text))

    def decided(self, path: str, decision: Decision[T]) -> T | None:
        return self._state.decided(path, decision)

    async def decide(self, path: str, decision: Decision[T], value: T) -> None:
        if not self._state.is_decided(path, decision):
            await self._journal.record(decision.made(path, value))

    def pinned(self, path: str, decision: Decision[T], read: Callable[[], T]) -> T:
        return self._journal.pinned(path, decision, read)

    def note_failure(self, path: str, failure: Failure) -> None:
        value = StepFailure(code=failure.code, message=failure.message)
        if value not in self._state.step_failures.get(path, ()):
            self._journal.note(STEP_FAILED.made(path, value))

    def settled_in_retried_run(self, path: str) -> Sequence[int]:
        return self._context.reusable.settled.get(path, ())

    async def abandon(self, path: str) -> None:
        await abandon(self._journal, path)

    async def next_turn(self, key: str) -> int:
        total = await self._journal.store.counters.add(f"turn {digest(key)}", Spent(calls=1))
        return total.calls - 1

    def time_spent(self, path: str) -> float:
        return self._state.working_time(path) if self._is_resumed else 0.0


def _pinned_if_any(journal: Journal, decision: Decision[T], value: T) -> T:
    if value or journal.state.is_decided("", decision):
        return journal.pinned("", decision, lambda: value)
    return value


def _note_saved(journal: Journal, numbers: Iterator[int], changes: State) -> None:
    """So that they are known with no replay: to whoever reads the run, and when it is canceled."""
    journal.pinned(f"@{next(numbers)}", SAVED, partial(dict, changes))


async def abandon(journal: Journal, prefix: str) -> None:
    """Closes what is unfinished below the path. The outbox then sees from the journal which tasks to cancel."""
    run = journal.state
    events: list[ev.Event] = [
        ev.Finished(path=call.path, agent=call.agent, digest=call.digest, cancel=True, used=call.used)
        for call in run.unfinished.values()
        if is_under(call.path, prefix)
    ]
    events += [ev.Withdrawn(id=key) for key, asked in run.open.items() if is_under(asked.path, prefix)]
    if events:
        await journal.record(*events)
