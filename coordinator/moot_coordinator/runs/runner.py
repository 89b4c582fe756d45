"""The owner of one run: it carries the run on until that ends or can only wait, then lets go of it."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from moot_coordinator.directory import Roster
from moot_coordinator.flows import Step, parse_step
from moot_coordinator.flows.scope import Outcome
from moot_coordinator.runs import events as ev
from moot_coordinator.runs.journal import Journal
from moot_coordinator.runs.log import CallLog, RunLog
from moot_coordinator.runs.reuse import Reusable
from moot_coordinator.runs.walk import Services, Setting, Walk, abandon
from moot_protocol import Failure, tracing
from moot_protocol.background import Background
from moot_protocol.client import CallError
from moot_protocol.database import StoreError

log = logging.getLogger(__name__)

_CANCEL_SECONDS = 10.0
_CANCEL_PAUSES = (0.0, 0.2, 0.6)
# An agent that cannot be reached is sent its cancel again, less and less often, for this long.
_CANCEL_GIVE_UP_SECONDS = 24 * 3600


class Runner:
    """`passed_on` is told of the thread's next run when this one ends."""

    def __init__(self, run_id: str, services: Services, passed_on: Callable[[str], None]) -> None:
        self.run_id = run_id
        self.stopped = asyncio.Event()
        # The failure that callers are told of while the store will not take it.
        self.unstored: ev.Ended | None = None
        self._services = services
        self._passed_on = passed_on
        self._attention = asyncio.Event()
        self._roster: Roster
        self._user: str | None = None
        self._mail = False
        self._errands = Background()
        self._canceling: set[tuple[str, str]] = set()
        self._waiters: list[asyncio.Future[RunLog | None]] = []

    def poke(self) -> None:
        """An answer or a cancel may have come."""
        self._mail = True
        self._attention.set()

    async def carry(self, fresh: tuple[ev.Started, Mapping[str, Step]] | None = None) -> None:
        """`fresh` saves reading back a run that this process has just made."""
        tracing.run_id.set(self.run_id)
        try:
            while True:
                try:
                    with self._services.directory.held() as self._roster:
                        return await self._carry(fresh)
                except StoreError as error:
                    self._store_failed(error)
                fresh = None
                await self._errands.close()
                await asyncio.sleep(1)
        finally:
            self._tell_waiters(None)
            await self._errands.close()

    def is_for(self, user: str | None) -> bool:
        return user is None or user == self._user

    def next_stop(self) -> asyncio.Future[RunLog | None]:
        """The log when the run next ends or parks, or None if this runner will not see that."""
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        if self.stopped.is_set() or self.unstored:
            self._tell_waiters(None)
        return waiter

    def _tell_waiters(self, run: RunLog | None) -> None:
        while self._waiters:
            if not (waiter := self._waiters.pop()).done():
                waiter.set_result(run)

    def _store_failed(self, error: StoreError) -> None:
        if not self.unstored:
            log.error("The run stopped. %s", error)
            self.unstored = ev.Ended(status="failed", failure=Failure("store_failed", str(error), "unknown"))
            self._services.hub.publish(self.run_id, None)
            self._tell_waiters(None)

    async def _carry(self, fresh: tuple[ev.Started, Mapping[str, Step]] | None) -> None:
        services, store = self._services, self._services.store
        events = [fresh[0]] if fresh else [event for _, event in await store.read(self.run_id)]
        journal = Journal(RunLog(self.run_id, events), store, services.hub, services.tally, self._attention.set)
        self._canceling.clear()
        started = journal.log.started
        self._user = started.user
        while True:
            released = False
            while journal.log.is_working:
                self.stopped.clear()
                with tracing.continued(started.trace), tracing.span(f"run {started.to}", {"moot.run_id": self.run_id}):
                    stop = await self._advance(journal, fresh[1] if fresh else None)
                    released = await self._stop(journal, stop)
                    tracing.describe(
                        {"moot.status": journal.log.status}, stop.failure if isinstance(stop, ev.Ended) else None
                    )
            self.unstored = None
            self.stopped.set()
            self._tell_waiters(journal.log)
            if released:
                return
            await self._run_errands(journal)
            if not journal.log.is_working and await store.release(self.run_id, _next_due(journal.log)):
                return
            await self._hear(journal)

    async def _stop(self, journal: Journal, event: ev.Parked | ev.Ended) -> bool:
        """True if the run was let go of as well, as it is when nothing is left to tell its agents."""
        if isinstance(event, ev.Ended):
            await abandon(journal, "")
        release = not (self._errands.busy or journal.log.owed_cancels)
        stored = await journal.store.stop(self.run_id, event, journal.log.heard, journal.check, release)
        if stored is None:
            await self._hear(journal)
            return False
        journal.log.apply(event)
        journal.announce((stored[0], event))
        if stored[1]:
            self._passed_on(stored[1])
        return release

    async def _hear(self, journal: Journal) -> None:
        self._mail = False
        for event in await journal.store.inbox(self.run_id, journal.log.heard):
            journal.log.apply(event)
            journal.hub.publish(self.run_id, None)  # Watchers must have it before anything that follows from it.

    async def _advance(self, journal: Journal, flows: Mapping[str, Step] | None) -> ev.Parked | ev.Ended:
        """Walks the flow as far as it will go."""
        run = journal.log
        if self.unstored:
            return self.unstored
        if run.canceling and not (run.calls or run.asked):  # It may still be queued, so it leaves its thread as it was.
            return ev.Ended(status="canceled")
        walk = None
        try:
            walk = Walk(journal, self._services, await self._setting(run, flows), self._errands, self._attention.set)
            outcome = None if run.canceling else await self._follow(walk, journal)
        except StoreError:
            raise
        except Exception:
            log.exception("The run met an error")
            outcome = Failure(
                "bad_flow", "Moot met an error of its own in this run. Its log has the details.", "unknown"
            )
        memory, thread = (walk.memory, walk.thread) if walk else ({}, None)
        if run.canceling:
            return ev.Ended(status="canceled", memory=memory, thread=thread)
        if outcome is None:
            return ev.Parked(memory=memory)
        if isinstance(outcome, Failure):
            return ev.Ended(status="failed", failure=outcome, memory=memory, thread=thread)
        return ev.Ended(
            status="completed", reply=outcome, gaps=tuple(walk.frame.gaps if walk else ()), memory=memory, thread=thread
        )

    async def _follow(self, walk: Walk, journal: Journal) -> Outcome | None:
        """None if the run was canceled, or can only wait."""
        task = asyncio.create_task(walk.go())
        task.add_done_callback(lambda _: self._attention.set())
        try:
            while not (task.done() or walk.idle or journal.log.canceling):
                self._send_cancels(journal)
                await self._attention.wait()
                self._attention.clear()
                journal.check()
                if self._mail:
                    await self._hear(journal)
                    walk.hear_answers()
            return task.result() if task.done() else None
        finally:
            if task.cancel():
                await asyncio.gather(task, return_exceptions=True)

    async def _setting(self, run: RunLog, flows: Mapping[str, Step] | None) -> Setting:
        store = self._services.store
        history, thread = await store.thread_before(self.run_id, run.started)
        earlier: list[RunLog] = []
        retried = run.started.retry_of
        while retried and (stored := await store.read(retried)):
            earlier.insert(0, RunLog(retried, (event for _, event in stored)))
            retried = earlier[0].started.retry_of
        if flows is None:
            flows = {name: parse_step(flow) for name, flow in run.started.flows.items()}
        return Setting(self._roster, flows, history, thread, Reusable(earlier))

    async def _run_errands(self, journal: Journal) -> None:
        """Waits for the cancels that are on their way, unless an answer sets the run going again."""
        while not journal.log.is_working:
            self._send_cancels(journal)
            if not self._errands.busy:
                return
            await self._errands.wait(self._attention)
            self._attention.clear()
            if self._mail:
                await self._hear(journal)

    def _send_cancels(self, journal: Journal) -> None:
        for call in journal.log.owed_cancels.values():
            if (name := call.task_name) and (call.path, name) not in self._canceling:
                self._canceling.add((call.path, name))
                self._errands.start(self._cancel(journal, call, name))

    async def _cancel(self, journal: Journal, call: CallLog, name: str) -> None:
        member = self._roster.members.get(call.agent)
        replica = member.replicas.get(call.replica or "") if member else None
        for pause in _CANCEL_PAUSES:
            await asyncio.sleep(pause)
            with suppress(CallError, TimeoutError, StoreError):
                await journal.record()  # That the call was given up on must be stored before the agent is told.
                if replica:
                    async with asyncio.timeout(_CANCEL_SECONDS):
                        await (await replica.source.connect()).cancel(name)
                return await journal.record(ev.Released(path=call.path, name=name))
        return None


def _next_due(run: RunLog) -> float | None:
    """When to try again the cancels that no agent has acknowledged."""
    ages = [time.time() - call.finished.at for call in run.owed_cancels.values() if call.finished]
    if not ages or min(ages) > _CANCEL_GIVE_UP_SECONDS:
        return None
    return time.time() + min(min(ages) / 2, 300)
