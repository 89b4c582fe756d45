"""What a step can see and do while it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from moot_coordinator.directory import Roster
from moot_coordinator.flows.activity import Activity
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.patches import Closed, StepPatch
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.routing.lesson_book import LessonBook
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_core import Card, Content, Failure, Limits, Reply
from moot_core.config import Budget
from moot_core.hints import Hints
from moot_core.shared_state import State, changed

Outcome = Reply | Failure
T = TypeVar("T")
NO_HINTS = Hints()
# The rules that new runs begin under: see `Started.flow_rules`.
FLOW_RULES = 5


@dataclass(frozen=True)
class Skipped:
    """What a branch gives in place of a reply when `when` let nothing in it run."""


class NotReusable(Exception):
    """A step under `Scope.reuse_only` would have had to call an agent or ask a person."""


class Flow(Protocol):
    """One of the team's flows, as a step that names it sees it."""

    @property
    def followup(self) -> "Flow | None": ...

    def card(self, name: str) -> Card: ...

    async def execute(self, scope: "Scope", content: Content) -> Outcome: ...


class Worktrees(Protocol):
    """The run's worktrees. Each is known by its step's path."""

    async def open(
        self, step: str, outer: str | None, setup: Sequence[str], setup_timeout: float, label: str | None
    ) -> str:
        """Makes one from the user's files, or from the `outer` one's. Gives why it could not, or nothing."""

    async def close(self, step: str) -> tuple[Closed, StepPatch]:
        """What it holds at the step's end."""


class Runtime(Protocol):
    """The run, as flows see it. Whatever is not a pure function of earlier events goes through here to the journal.

    `notes` are left for the thread's next run, and `earlier_notes` are what its earlier runs left.
    """

    run_id: str
    request: Content
    history: Sequence[dict[str, str]]
    earlier_notes: Mapping[str, str]
    notes: dict[str, str]
    flows: Mapping[str, Flow]
    directory: Roster
    matcher: SkillMatcher
    lessons: LessonBook
    limits: Limits
    flow_rules: int
    has_first_rules: bool

    @property
    def worktrees(self) -> Worktrees: ...

    @property
    def hidden(self) -> frozenset[str]:
        """The agents and flows that the requester may not use just now. It can differ in a replay."""

    def refusal_of_flow(self, scope: "Scope", name: str) -> Failure | None:
        """Why the requester could not enter the flow when the run first came here."""

    async def call(
        self, scope: "Scope", agent: str, content: Content, *, timeout: float | None = None, hints: Hints = NO_HINTS
    ) -> Outcome:
        """Calls the agent as the step at `scope.path`."""

    async def approve(self, scope: "Scope", text: str, content: Content, by: Sequence[str], notify: str | None) -> str:
        """The answer of a person whom `by` names or, if it names none, of the requester."""

    async def ask(self, scope: "Scope", text: str, content: Content, choices: Sequence[str]) -> str:
        """The requester's answer. If there are choices, it is one of them."""

    def has_name(self, name: str) -> bool:
        """Whether an agent of the team, a flow of the run or a step's `as` has that name."""

    def routed(self, path: str, content: Content) -> RoutingChoice | None:
        """The choice that this run made here before, if any."""

    def routed_in_retried_run(self, path: str, content: Content) -> RoutingChoice | None:
        """The choice that was made here, for the same input, in a run that this one retries."""

    def route(self, path: str, content: Content, choice: RoutingChoice, teachable: str | None = None) -> None:
        """Journals a choice, unless one is there already, with the text that a lesson could correct it for."""

    def decided(self, path: str, decision: Decision[T]) -> T | None:
        """The value that was journalled here before, or None."""

    async def decide(self, path: str, decision: Decision[T], value: T) -> None:
        """Journals a value, unless one is there already."""

    def pinned(self, path: str, decision: Decision[T], read: Callable[[], T]) -> T:
        """What `read` gave when the run first came here. It is for what changes with the team."""

    def note_failure(self, path: str, failure: Failure) -> None:
        """Journals a step's own failure, unless it is there already."""

    def settled_in_retried_run(self, path: str) -> Sequence[int]:
        """The branches that had ended when the step was settled in the run that this one retries."""

    async def abandon(self, path: str) -> None:
        """Cancels the unfinished calls below the path, and withdraws their questions."""

    async def next_turn(self, key: str) -> int:
        """A counter that all runs share."""

    def time_spent(self, path: str) -> float:
        """How long agents had worked below the path before the run was last taken up."""


@dataclass
class Frame:
    """The run's memory as one branch sees it, and the reasons why that branch's answer is partial.

    `views` are replies as templates see them. All branches share them, or each item of a `map` would copy and parse
    the whole list again. `approvals` are the paths of the `approve` steps that the branch has passed.
    `shared` is the thread's state as the branch sees it, with `saved`, its changes since its fork.
    Only the run's outermost branch has `on_save`.
    """

    memory: dict[str, Reply] = field(default_factory=dict)
    written: dict[str, Reply] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    views: dict[int, Any] = field(default_factory=dict)
    approvals: tuple[str, ...] = ()
    has_skipped: bool = False
    has_replied: bool = False
    shared: State = field(default_factory=dict)
    saved: dict[str, Any] = field(default_factory=dict)
    on_save: Callable[[State], None] | None = None

    @property
    def is_skipped(self) -> bool:
        """Whether all that the branch gives is an input that `when` passed on."""
        return self.has_skipped and not self.has_replied

    def remember(self, name: str, reply: Reply) -> None:
        self.memory[name] = self.written[name] = reply

    def save(self, changes: State) -> None:
        if not changes:
            return
        self.shared = changed(self.shared, changes)  # A new map, since forks hold the old one.
        self.saved.update(changes)
        if self.on_save:
            self.on_save(changes)

    def join(self, branch: "Frame", outcome: Outcome | Skipped) -> None:
        self.save(branch.saved)
        for name, reply in branch.written.items():
            self.remember(name, reply)
        if branch.approvals is not self.approvals:
            self.approvals = tuple(dict.fromkeys((*self.approvals, *branch.approvals)))
        if not isinstance(outcome, Failure):
            self.gaps += branch.gaps
            self.has_skipped |= branch.has_skipped
            self.has_replied |= branch.has_replied


@dataclass(frozen=True)
class Allowance:
    """A budget for the calls below `path`. `key` is where the team file sets it."""

    path: str
    key: str
    budget: Budget


@dataclass
class Scope:
    """`fresh`, `retries` and `cache` hold for every call below the step that set them.

    `final` is true where the step's reply will be the run's answer as it stands, so it can be streamed to the caller.
    Under `reuse_only`, whatever a retry cannot take from the run that it retries raises NotReusable.
    `fan_outs` are the paths of the steps above whose branches all count, unlike those of a race.
    `worktree` is the path of the nearest step above that has one.
    `within` are the flows that the step is in, and the agents whose tool it is.
    `items` are those of the `map` steps above, each with its index.
    """

    run: Runtime
    activity: Activity
    frame: Frame
    path: str = ""
    names: Mapping[str, Any] = field(default_factory=dict)
    allowances: tuple[Allowance, ...] = ()
    fresh: bool = False
    retries: int = 0
    cache: float | None = None
    final: bool = False
    reuse_only: bool = False
    fan_outs: tuple[str, ...] = ()
    worktree: str | None = None
    within: tuple[str, ...] = ()
    items: tuple[tuple[int, Content], ...] = ()

    def child(self, name: str | int, *, final: bool = False, **changes: Any) -> "Scope":
        """Parts that are not agents, flows or numbers start with `@`, so no path can arise twice."""
        path = f"{self.path}/{name}" if self.path else str(name)
        return Scope(**{**vars(self), "path": path, "final": final and self.final, **changes})

    def fork(self) -> Frame:
        frame = self.frame
        return Frame(dict(frame.memory), views=frame.views, approvals=frame.approvals, shared=frame.shared)

    async def give_up(self, why: str) -> None:
        """Cancels what is unfinished below this step, only once.

        A replay that comes by again must spare what has begun there since: the step's merge, or its fallback.
        """
        gave_up = Decision[bool](f"gave up: {why}")
        if not self.run.decided(self.path, gave_up):
            await self.run.abandon(self.path)
            await self.run.decide(self.path, gave_up, True)

    def note_reply(self, agent: str, outcome: Outcome) -> None:
        """Counts an agent's reply as the branch's own, with its gaps."""
        if isinstance(outcome, Reply):
            self.frame.has_replied = True
            self.frame.gaps += [f"In {agent}: {gap}" for gap in outcome.gaps]

    def stop_at_max(self, most: int, what: str) -> None:
        self.frame.gaps.append(f"Step {self.path} stopped at its max of {most} {what}.")
