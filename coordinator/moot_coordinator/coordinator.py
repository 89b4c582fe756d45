"""The one object behind every server and command. It takes requests, and passes on answers and cancels."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from typing import Self

from moot_coordinator.access.approvers import with_warnings
from moot_coordinator.access.permissions import (
    check_may_apply,
    check_may_teach,
    check_owns,
    redacted_run,
    requester_of,
    view_for,
    visible_run,
)
from moot_coordinator.access.reads_under_way import ReadsUnderWay
from moot_coordinator.access.settable import callers_changes
from moot_coordinator.directory import Directory
from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.engine.answers import list_questions, open_question
from moot_coordinator.engine.approval_webhook import ApprovalWebhook
from moot_coordinator.engine.concurrency_limit import concurrency_limit_for
from moot_coordinator.engine.metrics import RunMetrics
from moot_coordinator.engine.runner import Fresh
from moot_coordinator.engine.scheduler import open_scheduler
from moot_coordinator.engine.services import Services
from moot_coordinator.engine.watch import Watch
from moot_coordinator.engine.worktrees.pruning import prune_with_folders
from moot_coordinator.flows import Route
from moot_coordinator.flows.plan import PLAN, PlanStep
from moot_coordinator.flows.scope import FLOW_RULES
from moot_coordinator.flows.skill_routes import check_lessons
from moot_coordinator.journal import events as ev
from moot_coordinator.journal import ids
from moot_coordinator.journal.audit import refusal_entry
from moot_coordinator.journal.consent import answer_to_store
from moot_coordinator.journal.event_bus import EventBus
from moot_coordinator.journal.left_out_files import left_out_keys
from moot_coordinator.journal.patches import PatchToApply, patch_to_apply
from moot_coordinator.journal.pieces import WantedFiles
from moot_coordinator.journal.run_view import Run, RunEvent, files_of
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery, RunStore, ThreadBusy
from moot_coordinator.journal.summary import Label, RunSummary
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.lesson_book import LessonBook
from moot_coordinator.routing.preview import Preview, Ranked, preview_of
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_coordinator.routing.teaching import taught_choice
from moot_coordinator.team_client import Request, result_of
from moot_coordinator.team_settings import Hidden, TeamSettings
from moot_coordinator.team_view import TeamView
from moot_core import Card, Failure, File, tracing
from moot_core.background import Background
from moot_core.config import Budget
from moot_core.errors import Refusal
from moot_core.users import OPERATOR, Caller, Operator

# A list lets other tasks move after it has read this many journals.
_RUNS_AT_ONCE = 10


class Coordinator:
    """A `TeamClient` in this process. Each method acts for a `user`, who sees only what is theirs."""

    def __init__(
        self,
        settings: TeamSettings,
        directory: Directory,
        matcher: SkillMatcher,
        store: RunStore,
        approval_webhook: ApprovalWebhook,
        prune_agents: Callable[[float], Awaitable[None]],
        *,
        serving: bool,
    ) -> None:
        """One that is `serving` takes up every run whose owner died."""
        self.settings = settings
        self.directory = directory
        self.store = store
        self.lesson_book = LessonBook(store.lessons)
        self.reads = ReadsUnderWay()
        self.metrics = RunMetrics()
        if serving:
            self.metrics.expose()
        self._serving = serving
        self._prune_agents = prune_agents
        self._background = Background()
        self._services = Services(
            store=store,
            bus=EventBus(),
            directory=directory,
            matcher=matcher,
            lessons=self.lesson_book,
            limits=settings.limits,
            metrics=self.metrics,
            approval_webhook=approval_webhook,
            concurrency=concurrency_limit_for(store),
            reads=self.reads,
            settings=lambda: self.settings,
            auth=lambda: self.settings.auth,
            worktree_host=lambda: self.settings.worktree_host,
        )

    async def __aenter__(self) -> Self:
        self._stack = AsyncExitStack()
        self._scheduler = await self._stack.enter_async_context(open_scheduler(self._services, serving=self._serving))
        self._stack.push_async_callback(self._background.close)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @property
    def is_draining(self) -> bool:
        return self._scheduler.is_closing

    async def drain(self, seconds: float) -> int:
        """Takes no more runs, and waits for those under way. Gives how many are left for another process."""
        await self._scheduler.drain(seconds)
        return len(self._scheduler.runners)

    def seen_by(self, user: Caller) -> TeamView:
        """The team as it now is, without what the user may not use. For `UNNAMED`, it is what everybody may."""
        return self.settings.seen_by(user, self.directory)

    async def check(self, request: Request, user: Caller = OPERATOR) -> None:
        self.settings.check(request, _recipient(request), self.directory, user)

    async def start(self, request: Request, user: Caller = OPERATOR) -> str:
        run_id = ids.run_id_of(request.id, user.name) if request.id else ids.new_run_id()
        if request.shared:
            changes = callers_changes(request.shared, user, self.settings.settable, self.settings.limits)
            request = replace(request, shared=changes)
        await self._start(run_id, request, user, retried=None)
        return run_id

    async def retry(self, run_id: str, user: Caller = OPERATOR) -> str:
        """A run has one line of retries, and each goes on from the one before."""
        run = await self.state(run_id, user)
        check_owns(user, run)
        if not run.ended:
            raise Refusal(f"Run {run_id} has not ended. Resume, answer or cancel it first.", "wrong_state")
        line = await self.store.threads.line_of(run_id, run.started)
        if line[-1] != run_id:
            run = await self.state(line[-1])
            if not run.ended or run.is_whole:
                return run.run_id
        retry_id = ids.retry_id_of(run.run_id, run.started.at)
        requester = requester_of(run, self.settings.auth) if isinstance(user, Operator) else user
        await self._start(retry_id, Request.of_run(run.started), requester, retried=run)
        return retry_id

    async def _start(self, run_id: str, request: Request, user: Caller, *, retried: RunState | None) -> None:
        settings = self.settings
        to = _recipient(request)
        try:
            settings.check(request, to, self.directory, user)
        except Hidden as hidden:
            await self.audit_refusal(user, hidden.name, request.text)
            raise
        if self.is_draining:
            raise Refusal("This server is stopping, and takes no new runs. Try again shortly.", "stopping")
        gates, daily = settings.bounds(user)
        flows, stored_flows = settings.flows_for(to)
        # The spans of every process that ever carries the run hang from this one.
        with tracing.span("start run", {"moot.run_id": run_id}):
            trace = tracing.carrier()
        started = ev.Started(
            request=request.content,
            to=to if isinstance(to, str) else PLAN,
            thread=request.thread or ids.new_thread_id(),
            flows=stored_flows,
            user=user.name,
            daily=daily,
            budget=_stored(settings.budget),
            callers_budget=_stored(request.budget),
            message_id=request.id,
            hops=max(request.hops, settings.hops),
            workspace=str(settings.workspace),
            trace=trace,
            flow_rules=FLOW_RULES,
            shared=dict(request.shared),
            evaluation=request.evaluation,
            by_operator=isinstance(user, Operator) and bool(settings.users),
            groups=_claimed(user),
        )
        if retried:
            started.retry_of = retried.run_id
            started.by_operator = retried.started.by_operator
            started.workspace = retried.started.workspace
            started.approvers = tuple(sorted(retried.approvers))

        async def create() -> None:
            try:
                await self._scheduler.create(run_id, Fresh(started, flows), gates)
            except ThreadBusy as busy:
                events: list[ev.Event] = [started, _thread_busy(await self.state(busy.head))]
                await self.store.runs.load(RunState(run_id, events), events)

        await self._background.finish(create())

    async def audit_refusal(self, user: Caller, name: str, text: str) -> None:
        """For a request that named an agent or flow which the user may not use."""
        await self.store.audit.keep_entry(refusal_entry(user.name, name, text))

    def follow(self, run_id: str, user: Caller = OPERATOR) -> Watch:
        """For a server that needs the run's state as well as its events."""
        return Watch(run_id, user, self._services, self._scheduler)

    async def watch(self, run_id: str, user: Caller = OPERATOR) -> AsyncGenerator[RunEvent]:
        watch = self.follow(run_id, user)
        async with aclosing(watch.events()) as events:
            async for event in events:
                if event:
                    yield event
        yield RunEvent(
            type="ended" if watch.state.ended else "waiting", run_id=run_id, run=self._view(user, watch.state)
        )

    async def outcome(self, run_id: str, user: Caller = OPERATOR) -> Run:
        """Where `watch` would end. For a run that this process is carrying, it costs nothing along the way."""
        runner = self._scheduler.runners.get(run_id)
        if runner and runner.is_for(user):
            run = await runner.next_stop()
            if run and not run.is_working:
                return self._view(user, run)
        return await result_of(self.watch(run_id, user))

    async def answer(
        self,
        run_id: str,
        text: str,
        question_id: str | None = None,
        user: Caller = OPERATOR,
        message_id: str | None = None,
    ) -> None:
        """The first answer to a question wins. The same `message_id` again is not an error, and does nothing."""

        def decide(events: list[ev.Event]) -> ev.Answered | None:
            run = visible_run(user, run_id, events)
            if message_id and run.has_answer(message_id, user.name):
                return None
            asked = open_question(run, question_id, user)
            answer = ev.Answered(id=asked.id, text=answer_to_store(asked, text), user=user.name, message_id=message_id)
            if user.name == run.started.user and _claimed(user) != run.groups:
                answer.groups = _claimed(user)
            return answer

        await self._post(run_id, decide)

    async def cancel(self, run_id: str, user: Caller = OPERATOR) -> Run:
        def decide(events: list[ev.Event]) -> ev.Cancel | None:
            run = visible_run(user, run_id, events)
            check_owns(user, run)
            if run.ended:
                raise Refusal(f"Run {run_id} is already {run.status}, so there is nothing to cancel.", "wrong_state")
            if run.canceling:
                return None
            return ev.Cancel(user=user.name)

        await self._post(run_id, decide)
        with suppress(TimeoutError):  # An owner that is stuck will see the cancel when it wakes.
            async with asyncio.timeout(self._scheduler.takeover_seconds):
                return await result_of(self.watch(run_id, user))
        return await self.get(run_id, user)

    async def _post(self, run_id: str, decide: Callable[[list[ev.Event]], ev.Answered | ev.Cancel | None]) -> None:
        async def post() -> None:
            await self.store.events.post(run_id, decide)
            self._services.bus.publish(run_id, None)
            await self._scheduler.take_up(run_id)

        await self._background.finish(post())

    async def state(self, run_id: str, user: Caller = OPERATOR) -> RunState:
        with self.reads.by(user):
            events = [event for _, event in await self.store.events.read(run_id)]
        return visible_run(user, run_id, self._with_unstored(run_id, events))

    def _with_unstored(self, run_id: str, events: list[ev.Event]) -> list[ev.Event]:
        runner = self._scheduler.runners.get(run_id)
        if runner and runner.unstored:
            return [*events, runner.unstored]
        return events

    async def get(self, run_id: str, user: Caller = OPERATOR) -> Run:
        return self._view(user, await self.state(run_id, user))

    def _view(self, user: Caller, run: RunState) -> Run:
        return with_warnings(view_for(user, run), self.settings.auth)

    async def patch(self, run_id: str, step: str, user: Caller = OPERATOR) -> PatchToApply:
        run = await self.state(run_id, user)
        check_may_apply(user, run)
        return patch_to_apply(run, step)

    async def find(self, query: RunQuery) -> list[RunState]:
        """Large files may lack their bytes."""
        async with self.reads.listing_by(query.user):
            run_ids = await self.store.runs.find(query)
            runs: list[RunState] = []
            for start in range(0, len(run_ids), _RUNS_AT_ONCE):
                runs += await self._read_runs(run_ids[start : start + _RUNS_AT_ONCE], query.user, files=False)
                await asyncio.sleep(0)
            return runs

    async def find_with_files(
        self, query: RunQuery, needed: Callable[[RunState], Iterable[File]]
    ) -> AsyncIterator[RunState]:
        """The `needed` files are whole. Runs that have such files come one at a time, with turns for other tasks."""
        with self.reads.by(query.user):
            for count, run in enumerate(await self.find(query), 1):
                whole = await self._with_files(run, query.user, needed)
                if whole:
                    yield whole
                if count % _RUNS_AT_ONCE == 0:
                    await asyncio.sleep(0)

    async def _with_files(
        self, run: RunState, user: Caller, needed: Callable[[RunState], Iterable[File]]
    ) -> RunState | None:
        """None if it has been pruned. It may also have gone on, and have more files, each time that it is read."""
        keys: set[str] = set()
        while missing := left_out_keys(needed(run)) - keys:
            keys |= missing
            await asyncio.sleep(0)
            async with self.reads.listing_by(user):
                found = await self._read_runs([run.run_id], user, files=keys)
            if not found:
                return None
            (run,) = found
            await asyncio.sleep(0)
        return run

    async def _read_runs(self, run_ids: Sequence[str], user: Caller, *, files: WantedFiles) -> list[RunState]:
        found = await self.store.events.read_many(run_ids, files=files)
        return [redacted_run(user, run_id, self._with_unstored(run_id, found[run_id])) for run_id in found]

    async def summaries(self, query: RunQuery, label: Label | None = None) -> list[RunSummary]:
        """Much cheaper than `find`, and all that a list needs."""
        async with self.reads.listing_by(query.user):
            return await self.store.summaries.find(query, label, self._carried_summary)

    def _carried_summary(self, run_id: str) -> RunSummary | None:
        runner = self._scheduler.runners.get(run_id)
        return runner.summary() if runner else None

    async def runs(
        self, limit: int, thread: str | None = None, status: str | None = None, user: Caller = OPERATOR
    ) -> list[Run]:
        query = RunQuery(limit, user, thread, [status] if status else [])
        return [self._view(user, run) async for run in self.find_with_files(query, files_of)]

    async def run_summaries(
        self, limit: int, thread: str | None = None, status: str | None = None, user: Caller = OPERATOR
    ) -> list[RunSummary]:
        return await self.summaries(RunQuery(limit, user, thread, [status] if status else []))

    async def prune(self, before: float) -> int:
        await self._prune_agents(before)
        return await prune_with_folders(self.store, before, self.settings.worktree_host.folder)

    async def agents(self, user: Caller = OPERATOR) -> list[AgentInfo]:
        team = self.seen_by(user)
        agents = await team.roster.describe()
        open_agents = set(team.open_agents)
        return [agent.model_copy(update={"internal": agent.name not in open_agents}) for agent in agents]

    async def offers(self, user: Caller = OPERATOR) -> dict[str, Card]:
        """What callers can ask for by name: the public agents, and the flows that say what they do."""
        team = self.seen_by(user)
        public = team.open_agents
        known = await self.directory.cards(public)
        cards = {name: known.get(name, Card(name)) for name in public}
        for name, flow in team.public_flows.items():
            if flow.description or flow.skills:
                cards[name] = flow.card(name)
        return cards

    async def rank(self, text: str, user: Caller = OPERATOR) -> list[Ranked]:
        """The public agents whose cards are known, the best fit first."""
        cards = await self.directory.cards(self.seen_by(user).open_agents)
        lessons = await self.lesson_book.current()
        return (await preview_of(self._services.matcher, text, cards, 1, (), lessons.in_order)).ranking

    async def route(
        self, text: str, top: int | None = None, attached: tuple[str, ...] = (), user: Caller = OPERATOR
    ) -> Preview:
        """As the main flow would choose by skills or, if it is not such a route, as the default one would."""
        team = self.seen_by(user)
        flows = team.flows
        main = flows["main"]
        if not (isinstance(main, Route) and main.by == "skills"):
            main = Route(route="all", top=3)
        names = [name for name in main.candidates(team.roster.public) if name not in team.hidden]
        cards = await self.directory.cards(names)
        cards |= {name: flows[name].card(name) for name in names if name in flows}
        top = top or main.top
        lessons = await self.lesson_book.current()
        preview = await preview_of(self._services.matcher, text, cards, top, attached, lessons.in_order)
        present = [name for name in names if name in flows or name in self.directory.members]
        taught = taught_choice(lessons.for_text(text), present, top)
        if taught:
            return Preview(agents=list(taught.agents), ranking=preview.ranking, reason=taught.reason, confidence=1)
        if main.takes_all(names):
            return Preview(agents=names, ranking=preview.ranking, reason=f"{names[0]} is the only agent.", confidence=1)
        return preview

    async def teach(self, lessons: Sequence[Lesson], places: Sequence[str] = (), user: Caller = OPERATOR) -> list[str]:
        check_may_teach(user, self.settings.auth)
        team = self.seen_by(user)
        warnings = check_lessons(lessons, places, team.flows, team.roster, team.hidden)
        await self._background.finish(self.lesson_book.teach(lessons, user.name))
        return warnings

    async def forget(self, text: str, user: Caller = OPERATOR) -> str | None:
        check_may_teach(user, self.settings.auth)
        return await self.lesson_book.forget(text, user.name)

    async def lessons(self, user: Caller = OPERATOR) -> list[Lesson]:
        check_may_teach(user, self.settings.auth)
        lessons, hidden = (await self.lesson_book.latest()).in_order, self.settings.hidden_from(user)
        return [lesson for lesson in lessons if hidden.isdisjoint(lesson.agents)]


def _recipient(request: Request) -> str | list[PlanStep]:
    return request.to if isinstance(request.to, list) else request.to or "main"


def _claimed(user: Caller) -> tuple[str, ...]:
    return tuple(sorted(user.claimed))


def _stored(budget: Budget | None) -> dict[str, float] | None:
    return budget.model_dump(exclude_none=True) if budget else None


def _thread_busy(head: RunState) -> ev.Ended:
    message = f"This thread's run {head.run_id} waits for an answer. Answer or cancel it, or use another thread.\n"
    return ev.Ended(status="failed", failure=Failure("thread_busy", message + list_questions(head), "unstarted"))
