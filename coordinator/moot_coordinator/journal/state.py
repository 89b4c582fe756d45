"""A run's events, folded into what the runner and the views ask of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, TypeVar, assert_never

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import (
    INVALID_REPLIES,
    NOTIFIED,
    STEP_FAILED,
    TIMED_OUT,
    WORKTREE_OPENED,
    Decision,
    StepFailure,
)
from moot_coordinator.journal.paths import is_under
from moot_core import Reply, Usage
from moot_protocol.a2a.parts import BY_MESSAGE

Status = Literal["working", "input_required", "completed", "failed", "canceled"]
T = TypeVar("T")


@dataclass
class Exchange:
    """One message to an agent, and what came of it. `began` is when it was first sent."""

    sending: ev.Sending
    began: float
    sends: int = 1
    accepted: bool = False
    paused: ev.Paused | None = None


@dataclass
class CallState:
    """`turn` counts the run's earlier calls to the same agent.

    `used` is what its latest exchange has spent, as far as the agent has said.
    """

    path: str
    agent: str
    digest: str
    began: float
    turn: int
    calling: ev.Calling | None = None
    exchanges: list[Exchange] = field(default_factory=list)
    task_id: str | None = None
    context_id: str | None = None
    finished: ev.Finished | None = None
    released: set[str] = field(default_factory=set)
    used: Usage = field(default_factory=Usage)

    @property
    def task_name(self) -> str | None:
        """What its task can be canceled by."""
        if self.task_id or not self.exchanges:
            return self.task_id
        sending = self.exchanges[-1].sending
        return BY_MESSAGE + sending.message_id if sending.drops_duplicates else None

    @property
    def replica(self) -> str | None:
        return self.exchanges[-1].sending.replica if self.exchanges else None

    @property
    def is_leased(self) -> bool:
        return bool(self.exchanges) and self.exchanges[-1].sending.leased

    @property
    def is_paused(self) -> bool:
        return bool(self.exchanges) and self.exchanges[-1].paused is not None

    @property
    def reply(self) -> Reply | None:
        return self.finished.reply if self.finished else None

    @property
    def owes_cancel(self) -> bool:
        if not (self.finished and self.finished.cancel):
            return False
        return self.task_name is not None and self.task_name not in self.released

    def exchange(self, number: int) -> Exchange | None:
        """None until its message has been sent."""
        return self.exchanges[number] if number < len(self.exchanges) else None

    def working_spans(self) -> Iterator[tuple[float, float]]:
        for exchange in self.exchanges:
            end = exchange.paused or self.finished
            if end:
                yield exchange.began, max(exchange.began, end.at)  # The clock may have been set back.


@dataclass
class Spent:
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0


class RunState:
    def __init__(self, run_id: str, events: Iterable[ev.Event]) -> None:
        self.run_id = run_id
        self.started: ev.Started
        self.groups: tuple[str, ...] = ()  # Those in the last token that the requester showed.
        self.ended: ev.Ended | None = None
        self.parked: ev.Parked | None = None
        self.last_parked: ev.Parked | None = None
        self.cancel: ev.Cancel | None = None
        self.spent_today = Spent()  # By the run's user, when the store was last asked.
        self.updated = 0.0
        self.heard = 0  # How many answers and cancels it holds.
        self.calls: dict[str, CallState] = {}
        self.unfinished: dict[str, CallState] = {}
        self.routes: dict[str, ev.Routed] = {}
        self._decisions: dict[tuple[str, str], Any] = {}
        self.invalid: list[str] = []  # The paths at which an agent's decisions could not be used.
        self.step_failures: dict[str, list[StepFailure]] = {}
        self.asked: dict[str, ev.Asked] = {}
        self.open: dict[str, ev.Asked] = {}
        self.answers: dict[str, ev.Answered] = {}
        self.withdrawn: dict[str, ev.Withdrawn] = {}  # Before any cancel of the run.
        self.timed_out: set[str] = set()  # Those of them whose step had run out of time.
        self.contexts: dict[str, ev.Context] = {}
        self.talking: set[str] = set()  # Agents whose shared context a call is using.
        # As the two above, by worktree and agent.
        self.worktree_contexts: dict[tuple[str, str], ev.Context] = {}
        self.talking_in_worktree: set[tuple[str, str]] = set()
        self.worktrees: set[str] = set()  # The paths of the steps that have one.
        self.owed_cancels: dict[str, CallState] = {}
        self.owed_webhooks: dict[str, ev.Asked] = {}
        self.owed_looks: dict[str, ev.Asked] = {}  # Open questions that their agents may settle by themselves.
        self.spent_under: defaultdict[str, Spent] = defaultdict(Spent)
        self.spent_by: defaultdict[str, Spent] = defaultdict(Spent)
        self.dearest: dict[str, Usage] = {}  # The most that one of each agent's exchanges has used.
        self._turns: Counter[str] = Counter()
        for event in events:
            self.apply(event)

    @property
    def status(self) -> Status:
        if self.ended:
            return self.ended.status
        return "input_required" if self.parked else "working"

    @property
    def is_working(self) -> bool:
        return not (self.ended or self.parked)

    @property
    def canceling(self) -> bool:
        return self.cancel is not None

    @property
    def is_whole(self) -> bool:
        """Whether it completed with no gap."""
        return self.ended is not None and self.ended.status == "completed" and not self.ended.gaps

    def has_answer(self, message_id: str, user: str) -> bool:
        return any((answer.message_id, answer.user) == (message_id, user) for answer in self.answers.values())

    @property
    def has_outbox(self) -> bool:
        return bool(self.owed_cancels or self.owed_webhooks or self.owed_looks)

    @property
    def approvers(self) -> set[str]:
        """The users and groups that may read the run, because it or a run that it retries asked them."""
        return {*self.started.approvers, *(name for asked in self.asked.values() for name in asked.by)}

    @property
    def known_memory(self) -> dict[str, str]:
        """The memory as far as it can be told with no replay: as the run last waited, and agents' replies since."""
        parked = self.last_parked
        memory = dict(parked.memory) if parked else {}
        for call in self.calls.values():
            done = call.finished
            if done and done.reply and (parked is None or done.at > parked.at):
                memory[call.agent] = done.reply.text
        return memory

    def is_decided(self, path: str, decision: Decision[Any]) -> bool:
        return (path, decision.name) in self._decisions

    def decided(self, path: str, decision: Decision[T]) -> T | None:
        return self._decisions.get((path, decision.name))

    def all_decided(self, decision: Decision[T]) -> dict[str, T]:
        """By path, in the order of the journal."""
        return {path: value for (path, name), value in self._decisions.items() if name == decision.name}

    def apply(self, event: ev.Event) -> None:
        match event:
            case ev.Calling() | ev.Sending() | ev.Accepted() | ev.Paused() | ev.Finished() | ev.Released():
                self._apply_to_call(event)
            case ev.Started():
                self.started, self.updated = event, event.at
                self.groups = event.groups
            case ev.Routed():
                self.routes[event.path] = event
            case ev.Decided():
                self._decisions[event.path, event.what] = event.value
                if INVALID_REPLIES.is_made_by(event):
                    self.invalid.append(event.path)
                if STEP_FAILED.is_made_by(event):
                    self.step_failures.setdefault(event.path, []).append(event.value)
                if event.what == WORKTREE_OPENED:
                    self.worktrees.add(event.path)
                if NOTIFIED.is_made_by(event):
                    self.owed_webhooks.pop(event.path, None)
            case ev.Asked():
                self.asked[event.id] = self.open[event.id] = event
                if event.may_settle_itself:
                    self.owed_looks[event.id] = event
                if event.notify:
                    self.owed_webhooks[event.path] = event
            case ev.Withdrawn():
                self._withdraw(event)
            case ev.Answered():
                self.answers[event.id] = event
                if event.groups is not None:
                    self.groups = event.groups
                self._close(event.id)
                self._hear(event)
            case ev.Cancel():
                self.cancel = event
                self._hear(event)
            case ev.Parked():
                self.parked = self.last_parked = event
                self.updated = event.at
            case ev.Ended():
                self.ended, self.updated = event, event.at
                self.open.clear()
                self.owed_webhooks.clear()
                self.owed_looks.clear()
            case _:
                assert_never(event)

    def _hear(self, event: ev.Answered | ev.Cancel) -> None:
        self.parked = None
        self.heard += 1
        self.updated = event.at

    def _withdraw(self, event: ev.Withdrawn) -> None:
        asked = self.open.get(event.id)
        self._close(event.id)
        if asked is None or self.cancel:
            return
        self.withdrawn[event.id] = event
        steps = accumulate(asked.path.split("/"), "{}/{}".format)
        if any(self.decided(path, TIMED_OUT) for path in steps):
            self.timed_out.add(event.id)

    def _close(self, question_id: str) -> None:
        self.owed_looks.pop(question_id, None)
        asked = self.open.pop(question_id, None)
        if asked:
            self.owed_webhooks.pop(asked.path, None)

    def _apply_to_call(
        self, event: ev.Calling | ev.Sending | ev.Accepted | ev.Paused | ev.Finished | ev.Released
    ) -> None:
        if isinstance(event, ev.Calling | ev.Finished) and event.path not in self.calls:
            self.calls[event.path] = CallState(
                event.path, event.agent, event.digest, event.at, self._turns[event.agent]
            )
            self._turns[event.agent] += 1
        call = self.calls[event.path]
        match event:
            case ev.Calling():
                call.calling, self.unfinished[call.path] = event, call
                self._spend(call, 1, Usage())
                if event.shared:
                    self.talking.add(call.agent)
                if event.worktree:
                    self.talking_in_worktree.add((event.worktree, call.agent))
            case ev.Sending() if event.exchange < len(call.exchanges):
                before = call.exchanges[event.exchange]
                call.exchanges[event.exchange] = Exchange(event, before.began, before.sends + 1)
                if event.exchange == 0:  # The request is sent again, and so makes a new task.
                    call.task_id = None
            case ev.Sending():
                call.exchanges.append(Exchange(event, event.at))
            case ev.Accepted():
                call.exchanges[-1].accepted = True
                call.task_id, call.context_id = event.task_id, event.context_id or call.context_id
            case ev.Paused():
                call.exchanges[-1].paused = event
                self.count_usage(call, event.question.usage)
                self._note_cost(call)
                call.used = Usage()
            case ev.Finished():
                self._finish(call, event)
            case ev.Released():
                call.released.add(event.name)
                self._spend(call, 0, event.used or Usage())
        if call.owes_cancel:
            self.owed_cancels[call.path] = call
        else:
            self.owed_cancels.pop(call.path, None)

    def _finish(self, call: CallState, event: ev.Finished) -> None:
        call.finished, call.context_id = event, event.context_id or call.context_id
        self.unfinished.pop(call.path, None)
        if not event.instead:
            outcome = event.reply or event.failure
            self.count_usage(call, outcome.usage if outcome else event.used or Usage())
            self._note_cost(call)
        if call.calling and call.calling.shared:
            self.talking.discard(call.agent)
            if call.context_id and call.replica:
                self.contexts[call.agent] = ev.Context(call.context_id, call.replica)
        if call.calling and call.calling.worktree:
            key = (call.calling.worktree, call.agent)
            self.talking_in_worktree.discard(key)
            if call.context_id and call.replica:
                self.worktree_contexts[key] = ev.Context(call.context_id, call.replica)

    def _note_cost(self, call: CallState) -> None:
        before = self.dearest.setdefault(call.agent, call.used)
        if before != call.used:
            self.dearest[call.agent] = before + call.used.beyond(before)

    def count_usage(self, call: CallState, total: Usage) -> None:
        """The total of the call's latest exchange is now this. It counts at once, for the run's other calls to see."""
        if total != call.used:
            self._spend(call, 0, Usage(total.tokens - call.used.tokens, total.cost - call.used.cost))
            call.used = total

    def _spend(self, call: CallState, calls: int, usage: Usage) -> None:
        if not (calls or usage.tokens or usage.cost):
            return
        parts = call.path.split("/")
        totals = [self.spent_under["/".join(parts[:depth])] for depth in range(len(parts))]
        for spent in (*totals, self.spent_by[call.agent]):
            spent.calls += calls
            spent.tokens += usage.tokens
            spent.cost += usage.cost

    def working_time(self, prefix: str) -> float:
        """For how long at least one agent below the path was working."""
        total = reached = 0.0
        calls = (call for call in self.calls.values() if is_under(call.path, prefix))
        for began, ended in sorted(span for call in calls for span in call.working_spans()):
            total += max(0.0, ended - max(began, reached))
            reached = max(reached, ended)
        return total
