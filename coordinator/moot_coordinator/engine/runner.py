"""Carries one run on until that ends or can only wait, then lets go of it."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from moot_coordinator.directory import Roster
from moot_coordinator.engine.conversation import roles_in
from moot_coordinator.engine.outbox import Outbox, next_due
from moot_coordinator.engine.replay import Replay, abandon
from moot_coordinator.engine.run_context import load_context
from moot_coordinator.engine.services import Services
from moot_coordinator.engine.worktrees.run_worktrees import RunWorktrees
from moot_coordinator.flows import Step
from moot_coordinator.flows.scope import Outcome
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import Fenced
from moot_coordinator.journal.summary import RunSummary, summary_of
from moot_coordinator.journal.writer import Diverged, Journal
from moot_coordinator.team_settings import TeamSettings
from moot_core import Failure, Reply, tracing
from moot_core.background import Background
from moot_core.errors import StoreError, Unavailable
from moot_core.users import Caller, Operator

log = logging.getLogger(__name__)

_STOPPING_SECONDS = 5.0
_OWN_ERROR = Failure("bad_flow", "Moot met an error of its own in this run. Its log has the details.", "unknown")


class Fresh(NamedTuple):
    """A run that this process has just made, and so need not read back."""

    started: ev.Started
    flows: Mapping[str, Step]


class _Attention(asyncio.Event):
    """Wakes a runner. The outbox holds this and not the runner, so that a run's memory is freed as soon as it stops."""

    has_mail = False

    def announce_mail(self) -> None:
        self.has_mail = True
        self.set()


class Runner:
    """`passed_on` is told of the thread's next run when this one ends."""

    def __init__(self, run_id: str, services: Services, passed_on: Callable[[str], None]) -> None:
        self.run_id = run_id
        self.stopped = asyncio.Event()
        # The failure that callers are told of while the store will not take it.
        self.unstored: ev.Ended | None = None
        self._services = services
        self._passed_on = passed_on
        self._attention = _Attention()
        self._roster: Roster
        self._settings: TeamSettings
        self._owner: str | None = None
        self._state: RunState | None = None
        self._background = Background()
        self._outbox: Outbox
        self._waiters: list[asyncio.Future[RunState | None]] = []

    def poke(self) -> None:
        """An answer or a cancel may have come."""
        self._attention.announce_mail()

    async def carry(self, fresh: Fresh | None = None) -> bool:
        """False if the run was taken away."""
        tracing.run_id.set(self.run_id)
        try:
            for tries in itertools.count():
                try:
                    if tries:  # Whatever the last try queued must be stored, or have failed, before the run is read.
                        await self._services.store.events.append(self.run_id, [], lambda: None, True)
                    with self._services.directory.held() as self._roster:
                        self._settings = self._services.settings()
                        await self._carry(None if tries else fresh)
                    break
                except Fenced:
                    return False
                except Unavailable:
                    pass
                except StoreError as error:
                    self._store_failed(error)
                await self._background.close()
                await asyncio.sleep(1)
            return True
        finally:
            self._tell_waiters(None)
            await self._background.close()

    def is_for(self, caller: Caller) -> bool:
        return isinstance(caller, Operator) or caller.name == self._owner

    def summary(self) -> RunSummary | None:
        """None until it has read the run."""
        return summary_of(self._state, stop=self.unstored) if self._state else None

    def next_stop(self) -> asyncio.Future[RunState | None]:
        """The state when the run next ends or parks, or None if this runner will not see that."""
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        if self.stopped.is_set() or self.unstored:
            self._tell_waiters(None)
        return waiter

    def _tell_waiters(self, run: RunState | None) -> None:
        while self._waiters:
            waiter = self._waiters.pop()
            if not waiter.done():
                waiter.set_result(run)

    def _store_failed(self, error: StoreError) -> None:
        if not self.unstored:
            log.error("The run stopped. %s", error)
            self.unstored = ev.Ended(status="failed", failure=Failure("store_failed", str(error), "unknown"))
            self._services.bus.publish(self.run_id, None)
            self._tell_waiters(None)

    async def _carry(self, fresh: Fresh | None) -> None:
        services = self._services
        state = RunState(self.run_id, await self._read_events(fresh))
        journal = Journal(state, services.store, services.bus, services.metrics.count, self._attention.set)
        self._outbox = Outbox(journal, self._roster, services, self._background, self._attention.announce_mail)
        self._owner = state.started.owner
        self._state = state
        while True:
            is_released = False
            while state.is_working:
                is_released = await self._work_until_it_stops(journal, fresh)
            self.unstored = None
            self.stopped.set()
            self._tell_waiters(state)
            if is_released:
                return
            await self._empty_outbox(journal)
            if not state.is_working and await services.store.owners.release(self.run_id, next_due(state)):
                return
            await self._hear(journal)

    async def _read_events(self, fresh: Fresh | None) -> list[ev.Event]:
        if fresh:
            return [fresh.started]
        return [event for _, event in await self._services.store.events.read(self.run_id)]

    async def _work_until_it_stops(self, journal: Journal, fresh: Fresh | None) -> bool:
        """True if the run was let go of as well."""
        started = journal.state.started
        self.stopped.clear()
        with tracing.continued(started.trace), tracing.span(f"run {started.to}", {"moot.run_id": self.run_id}):
            stop = await self._advance(journal, fresh.flows if fresh else None)
            is_released = await self._stop(journal, stop)
            failure = stop.failure if isinstance(stop, ev.Ended) else None
            tracing.describe({"moot.status": journal.state.status}, failure)
        return is_released

    async def _stop(self, journal: Journal, event: ev.Parked | ev.Ended) -> bool:
        """True if the run was let go of as well, as it is when its outbox is empty."""
        state = journal.state
        if isinstance(event, ev.Ended):
            await abandon(journal, "")
            if event.thread:  # The calls that were just given up on have conversations too.
                event.thread.contexts.update(state.contexts)
            await self._outbox.hear_last_usage()
            if state.worktrees:
                await self._close_worktrees(journal)
        release = not (self._background.busy or state.has_outbox)
        summary = summary_of(state, stop=event) if release else None  # What the outbox does can still change it.
        stored = await journal.store.events.stop(self.run_id, event, state.heard, journal.check, release, summary)
        if stored is None:  # An answer or a cancel came first.
            await self._hear(journal)
            return False
        event_id, next_in_thread = stored
        state.apply(event)
        journal.announce((event_id, event))
        if next_in_thread:
            self._passed_on(next_in_thread)
        return release

    async def _close_worktrees(self, journal: Journal) -> None:
        """Agents that were given up on are stopped first, so that the patches hold all that they wrote."""
        self._outbox.send()
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOPPING_SECONDS):
                while journal.state.owed_cancels and self._background.busy:
                    await self._background.wait(asyncio.Event())
        await RunWorktrees(journal, self._services.worktree_host(), self._services.limits).close_all()

    async def _hear(self, journal: Journal) -> None:
        self._attention.has_mail = False
        for event in await journal.store.events.inbox(self.run_id, journal.state.heard):
            journal.state.apply(event)
            journal.bus.publish(self.run_id, None)  # Watchers must have it before anything that follows from it.

    async def _advance(self, journal: Journal, flows: Mapping[str, Step] | None) -> ev.Parked | ev.Ended:
        """Replays the flow, and takes it as far as it will go."""
        run = journal.state
        if self.unstored:
            return self.unstored
        if run.canceling and not (run.calls or run.asked):  # It may still be queued, so it leaves its thread as it was.
            return ev.Ended(status="canceled")
        replay, outcome = None, None
        try:
            context = await load_context(journal, self._services, self._background, self._roster, self._settings, flows)
            replay = Replay(context, self._attention.set)
            if not run.canceling:
                outcome = await self._follow(replay, journal)
        except StoreError:
            raise
        except Diverged as diverged:
            outcome = Failure("interrupted", str(diverged), "unknown")
        except Exception:
            log.exception("The run met an error")
            outcome = _OWN_ERROR
        return _stop_event(run, replay, outcome)

    async def _follow(self, replay: Replay, journal: Journal) -> Outcome | None:
        """None if the run was canceled, or can only wait."""
        task = asyncio.create_task(replay.run())
        task.add_done_callback(lambda _: self._attention.set())
        try:
            while not (task.done() or replay.is_idle or journal.state.canceling):
                self._outbox.send()
                await self._attention.wait()
                self._attention.clear()
                journal.check()
                if self._attention.has_mail:
                    await self._hear(journal)
                    replay.hear_answers()
            return task.result() if task.done() else None
        finally:
            if task.cancel():
                await asyncio.gather(task, return_exceptions=True)

    async def _empty_outbox(self, journal: Journal) -> None:
        """Waits for what is being sent, unless an answer sets the run going again."""
        while not journal.state.is_working:
            self._outbox.send()
            if not self._background.busy:
                return
            await self._background.wait(self._attention)
            self._attention.clear()
            if self._attention.has_mail:
                await self._hear(journal)


def _stop_event(run: RunState, replay: Replay | None, outcome: Outcome | None) -> ev.Parked | ev.Ended:
    ended = ev.Ended(status="failed")
    if replay:
        ended.memory, ended.thread = replay.memory, replay.thread
    if run.started.request.files:  # A follow-up has them even if this run fails.
        ended.roles = roles_in(run, Reply())
    if run.canceling:
        return replace(ended, status="canceled", memory=run.known_memory | ended.memory)
    if outcome is None:
        return ev.Parked(memory=ended.memory)
    if isinstance(outcome, Failure):
        return replace(ended, failure=outcome)
    assert replay
    ended.status, ended.reply, ended.gaps = "completed", outcome, tuple(replay.frame.gaps)
    ended.roles = roles_in(run, outcome)
    return ended
