"""What every kind of step shares. A kind is a subclass with a field of its own name, and a `run`."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
)

from moot_coordinator.directory.reserved_names import TEMPLATE_NAMES
from moot_coordinator.flows.activity import working_time
from moot_coordinator.flows.chart import Chart, End, relabelled
from moot_coordinator.flows.failures import fail_at
from moot_coordinator.flows.saving import SharedKey, run_and_save
from moot_coordinator.flows.scope import Allowance, Outcome, Scope
from moot_coordinator.flows.templates import Expression, FlowError, Template, holds, names_after, render
from moot_coordinator.flows.worktree import Worktree, WorktreeOption, run_in_worktree, with_changes_of
from moot_coordinator.journal.decisions import FELL_BACK, TIMED_OUT, Decision
from moot_core import Card, Content, Failure, Reply
from moot_core.config import Audience, Budget, Place, SkillSpec, Strict, check_spelling, nearest

KINDS: dict[str, type["Step"]] = {}

_IN_TIME = Decision[bool]("in time")


def parse_step(value: Any) -> Any:
    if isinstance(value, Step):
        return value
    if isinstance(value, str):
        value = {"call": value}
    if not isinstance(value, dict):
        raise ValueError("a step is the name of an agent or flow, or a mapping such as {sequence: [a, b]}")
    kinds = [key for key in value if key in KINDS]
    if len(kinds) > 1:
        raise ValueError(f"a step has one kind, but this has {' and '.join(kinds)}. Put one inside the other")
    if not kinds:
        odd = [str(key) for key in value if key not in Step.known_keys()]
        hint = next(filter(None, (nearest(key, KINDS) for key in odd)), "")
        raise ValueError(f"this step has no kind.{hint} The kinds are {', '.join(sorted(KINDS))}")
    return KINDS[kinds[0]].model_validate(value)


def _check_memory_name(name: str) -> str:
    if name in TEMPLATE_NAMES:
        raise ValueError(f"templates already have a {name!r}. Choose another name")
    return check_spelling(name)


AnyStep = Annotated[SerializeAsAny["Step"], BeforeValidator(parse_step)]


class Step(Strict):
    kind: ClassVar[str]
    # For the console: what each numbered child is, such as a `turn`, and whether they are a fixed list of stages.
    child_word: ClassVar[str | None] = None
    has_stages: ClassVar[bool] = False

    input: Template | None = None
    output: Template | None = None
    as_: Annotated[str, AfterValidator(_check_memory_name)] | None = Field(None, alias="as")
    save: SharedKey | None = None
    when: Expression | None = None
    timeout: PositiveFloat | None = None
    retries: NonNegativeInt | None = None
    worktree: WorktreeOption = None
    fallback: AnyStep | None = None
    budget: Budget | None = None
    description: str = ""
    skills: tuple[SkillSpec, ...] = ()
    followup: AnyStep | None = None
    internal: bool | None = None
    users: Audience = ()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @field_validator("fallback", "followup")
    @classmethod
    def _keep_out_of_users_files(cls, stand_in: "Step | None", info: ValidationInfo) -> "Step | None":
        """A step that runs in place of one with a worktree gets a worktree too."""
        worktree = info.data.get("worktree")
        return _with_worktree(stand_in, worktree) if worktree else stand_in

    async def run(self, scope: Scope, content: Content) -> Outcome:
        raise NotImplementedError

    def parts(self) -> Iterator[tuple[Place, "Step | str"]]:
        """The steps directly inside this one and the names that it uses, each with its place in the file."""
        yield from ()

    def parts_after(self, is_marked: Callable[["Step"], bool]) -> Collection[Place]:
        """The places of the parts that come after a marked one."""
        return ()

    def agent_parts(self) -> Iterator[tuple[Place, str]]:
        """The names that it uses which only an agent, and no flow, may have."""
        yield from ()

    @property
    def takes_everyone(self) -> bool:
        """Whether `all` stands for its list of agents."""
        return False

    @property
    def callee(self) -> str | None:
        """The agent or flow that this step does nothing but call."""
        return None

    def card(self, name: str) -> Card:
        """How a route that names this flow sees it."""
        return Card(name, self.description, tuple(spec.skill() for spec in self.skills))

    def times_itself(self, scope: Scope) -> bool:
        return False

    def child(self, number: int, state: str | None) -> "Step | None":
        """The step that runs at `scope.child(number)`, for the console. `state` is the one entered there, if any."""
        steps = [part for _, part in self.parts() if isinstance(part, Step)]
        if len(steps) == 1:
            return steps[0]
        return steps[number] if number < len(steps) else None

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        """Draws the step for `moot graph`, and gives the ends from which the work leads on."""
        ends = [End(chart.node("join", self.kind, before))]
        for _, part in self.parts():
            ends = part.draw_whole(chart, ends) if isinstance(part, Step) else [End(chart.member(part, ends))]
        return ends

    def draw_whole(self, chart: Chart, before: list[End]) -> list[End]:
        """`draw`, inside the options that any step takes."""
        skipped = []
        if self.when is not None:
            gate = chart.node("choice", self.when, before)
            before, skipped = [End(gate, "yes")], [End(gate, "no")]
        ends = self.draw(chart, before)
        if self.fallback:
            ends += self.fallback.draw_whole(chart, relabelled(ends, "if it fails"))
        return ends + skipped

    async def execute(self, scope: Scope, content: Content) -> Outcome:
        """`run`, inside the options that any step takes."""
        if self.save is None:
            outcome = await self._execute(scope, content)
        else:
            outcome = await run_and_save(self.save, scope, partial(self._execute, scope, content))
        return fail_at(scope, outcome) if isinstance(outcome, Failure) else outcome

    async def _execute(self, scope: Scope, content: Content) -> Outcome:
        try:
            if self.when is not None and not await holds(self.when, scope, content):
                scope.frame.has_skipped = True
                return content.as_reply()
            if self.input is not None:
                content = await render(self.input, scope, content)
            outcome = await self._attempt(scope, content)
        except FlowError as error:
            outcome = _bad_flow(scope, error)
        name = self.as_ or self.callee
        if isinstance(outcome, Failure) and self.fallback:
            name = self.as_  # The agent that failed did not give this reply.
            scope.run.pinned(scope.path, FELL_BACK, partial(list, fail_at(scope, outcome).paths))
            inner = scope.child("@fallback", names=names_after(outcome, scope))
            outcome = await self.fallback.execute(inner, content)
        if isinstance(outcome, Failure):
            return outcome
        return await self._deliver(scope, outcome, name)

    async def _deliver(self, scope: Scope, reply: Reply, name: str | None) -> Outcome:
        """Puts the reply through `output`, and into memory."""
        if name:
            scope.frame.remember(name, reply)  # Already here, so that `output` can use the name.
        if self.output is None:
            return reply
        try:
            reply = with_changes_of(reply, (await render(self.output, scope, reply)).as_reply())
        except FlowError as error:
            return _bad_flow(scope, error)
        scope.frame.has_replied = True
        if name:
            scope.frame.remember(name, reply)
        return reply

    async def _attempt(self, scope: Scope, content: Content) -> Outcome:
        scope = self._with_options(scope)
        seconds = None if self.times_itself(scope) else self.timeout
        if seconds is None and not self.fallback:
            return await self._run(scope, content)
        inner = replace(scope, frame=scope.fork())
        if seconds is None:
            outcome = await self._run(inner, content)
        else:
            in_time = await self._run_within(seconds, inner, content)
            if in_time is None:  # How far it had got depends on timing, so none of its memory is kept.
                message = f"Step {scope.path} timed out: it did not finish within {seconds:g} s. Raise its `timeout`."
                return Failure("timeout", message, "unknown")
            outcome = in_time
        scope.frame.join(inner.frame, outcome)
        return outcome

    def _with_options(self, scope: Scope) -> Scope:
        if self.retries is not None:
            scope = replace(scope, retries=self.retries)
        if self.budget:
            allowance = Allowance(scope.path, f"of step {scope.path}", self.budget)
            scope = replace(scope, allowances=(*scope.allowances, allowance))
        if self.output is not None or self.fallback:
            scope = replace(scope, final=False)
        return scope

    async def _run(self, scope: Scope, content: Content) -> Outcome:
        if self.worktree is None:
            return await self._run_kind(scope, content)
        run = partial(self._run_kind, content=content)
        return await run_in_worktree(self.worktree, self.as_ or self.callee, scope, run)

    async def _run_kind(self, scope: Scope, content: Content) -> Outcome:
        try:
            return await self.run(scope, content)
        except FlowError as error:
            return _bad_flow(scope, error)

    async def _run_within(self, seconds: float, scope: Scope, content: Content) -> Outcome | None:
        """None if it timed out."""
        run, path = scope.run, scope.path
        if run.decided(path, _IN_TIME):  # It is only being replayed, and must not time out now.
            return await self._run(scope, content)
        if not run.decided(path, TIMED_OUT):
            try:
                async with working_time(seconds - run.time_spent(path), scope.activity) as activity:
                    outcome = await self._run(replace(scope, activity=activity), content)
            except TimeoutError:
                await run.decide(path, TIMED_OUT, True)
            else:
                await run.decide(path, _IN_TIME, True)
                return outcome
        await scope.give_up("timeout")
        return None


def _with_worktree(step: Step | None, worktree: Worktree) -> Step | None:
    if step is None or step.worktree:
        return step
    return step.model_copy(update={"worktree": worktree, "fallback": _with_worktree(step.fallback, worktree)})


def _bad_flow(scope: Scope, error: FlowError) -> Failure:
    return Failure("bad_flow", f"Step {scope.path}: {error}")
