"""Runs an agent's function for the tasks that this process has claimed, stops it, and stores how each ended."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from moot_core import tracing
from moot_core.background import Background
from moot_core.errors import AgentError, Refusal, StoreError
from moot_core.hints import Hints
from moot_core.job import Handler, Job
from moot_core.limits import Limits
from moot_core.messages import Failure, Question, Reply, Usage
from moot_core.sizes import check_sizes
from moot_protocol.a2a.server.execution import Execution
from moot_protocol.a2a.server.task_store import STOP_POLL_SECONDS, Claim, TaskStore, later
from moot_protocol.a2a.server.watchers import Watchers
from moot_protocol.a2a.tasks import Note, Task, Update

log = logging.getLogger(__name__)

# How often to look for what another process that shares the store has done to a task.
POLL_SECONDS = 0.2
# How long an orphan waits for work that it has stopped to come to rest.
_WIND_UP_SECONDS = 1.0
_TIMED_OUT = "It timed out while no coordinator was there, and was stopped. Raise its `timeout` if need be."

Outcome = Reply | Question | Failure


@dataclass(frozen=True)
class HostedAgent:
    name: str
    handler: Handler
    workspace: Path | None
    limits: Limits


class TaskRunner:
    """`running` has the executions under way, by their task's id."""

    def __init__(self, agent: HostedAgent, store: TaskStore, watchers: Watchers, background: Background) -> None:
        self.running: dict[str, Execution] = {}
        self._stopping: set[Execution] = set()
        self._agent = agent
        self._store = store
        self._watchers = watchers
        self._background = background

    def start(self, claim: Claim) -> None:
        earlier = self.running.get(claim.task.id)
        if earlier:
            self._stop(earlier)
        execution = Execution(claim)
        self.running[claim.task.id] = execution
        execution.work = self._background.start(self._run(execution))

    def finish(self, task: Task, claim: Claim | None) -> None:
        """Ends the work under `claim`, or under any. The answer to its question may have started the next already."""
        execution = self.running.get(task.id)
        if execution and (claim is None or claim is execution.claim):
            del self.running[task.id]
            if execution.work is not asyncio.current_task():
                self._stop(execution)
        self._watchers.publish(task.id, task)

    def with_usage(self, task: Task) -> Task:
        """The store learns what a task has used only when its work ends."""
        execution = self.running.get(task.id)
        if execution is None:
            return task
        return replace(task, usage=execution.usage)

    async def stop_lost_tasks(self) -> None:
        """For ever, stops the work on tasks that another process has canceled or taken over."""
        with suppress(StoreError):  # Owners notice each other's deaths, so even an idle replica is one.
            await self._store.sql.enlist()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            claims = [execution.claim for execution in self.running.values()]
            with suppress(StoreError):
                for claim in await self._store.lost(claims):
                    self.finish(claim.task, claim)  # Its watchers wake, and turn to the store.

    async def stop_overdue_tasks(self) -> None:
        """Does what their caller would, were it there."""
        overdue = [execution for execution in self.running.values() if execution.deadline <= time.time()]
        for execution in overdue:
            del self.running[execution.claim.task.id]
            self._stop(execution)
        if overdue:
            await self.wind_up()
        for execution in overdue:
            failure = Failure("timeout", _TIMED_OUT, "unknown", usage=execution.usage)
            await self._store_outcome(execution.claim, failure, None)

    async def wind_up(self) -> None:
        """Waits briefly for the work that has been stopped to end, and to say what it used."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_WIND_UP_SECONDS):
                while self._stopping:
                    await asyncio.sleep(STOP_POLL_SECONDS)

    async def _run(self, execution: Execution) -> None:
        tracing.run_id.set(None)
        with tracing.span(f"agent {self._agent.name}", {"a2a.task_id": execution.claim.task.id}, "SERVER"):
            outcome, state = await self._outcome(execution)
            if outcome.usage == Usage():
                outcome = replace(outcome, usage=execution.usage)
            if isinstance(outcome, Failure):
                tracing.describe({}, outcome)
            await self._store_outcome(execution.claim, outcome, state)

    async def _outcome(self, execution: Execution) -> tuple[Outcome, str | None]:
        try:
            return await self._call_handler(execution)
        except AgentError as error:
            return error.failure, None
        except BaseException as error:  # Even sys.exit() or a stray cancellation must leave the task settled.
            if execution.work.cancelling():
                raise
            log.exception("%s failed in task %s", self._agent.name, execution.claim.task.id)
            return Failure("agent_failed", f"It raised {type(error).__name__}. Its log has the details."), None

    async def _call_handler(self, execution: Execution) -> tuple[Outcome, str | None]:
        """Also gives the conversation's state as JSON, if the function changed it."""
        claim = execution.claim
        hints = execution.read_hints()
        _name_run(hints)
        await self._wait_for_earlier_tries(execution)
        history, old_state = await self._store.conversation(claim.task.context_id, claim.user)
        job = execution.make_job(hints, history, old_state, self._agent.workspace, self._publish_progress)
        job.channel = replace(job.channel, keep_state=lambda: self._store.keep_state(claim, _dump_state(job)))
        outcome = await self._agent.handler(job)
        execution.usage = outcome.usage
        files = outcome.files if isinstance(outcome, Reply) else ()
        check_sizes(outcome.data, files, self._agent.limits)
        state = _dump_state(job)
        if state == old_state:
            return outcome, None
        return outcome, state

    async def _wait_for_earlier_tries(self, execution: Execution) -> None:
        earlier = {other for other in self._stopping if execution.repeats(other)}
        if earlier:
            self._publish_progress(execution.claim.task.id, Note("Waiting for an earlier try at this request to stop"))
        while earlier & self._stopping:
            await asyncio.sleep(STOP_POLL_SECONDS)

    def _publish_progress(self, task_id: str, update: Update) -> None:
        execution = self.running.get(task_id)
        if execution:
            execution.remember(update)
            self._watchers.publish(task_id, update)

    async def _store_outcome(self, claim: Claim, outcome: Outcome, state: str | None) -> None:
        try:
            task = await self._store.settle(claim, _with_outcome(claim.task, outcome), state)
        except (StoreError, ValueError) as error:
            log.error("%s cannot store task %s: %s", self._agent.name, claim.task.id, error)
            await self._fail_unstored(claim, outcome.usage)
        else:
            self.finish(task, claim)

    async def _fail_unstored(self, claim: Claim, usage: Usage) -> None:
        """Watchers hear at once, and the store as soon as it can be written, or the task would be working for ever."""
        failure = Failure("agent_failed", "It could not store its reply. Its log says why.", "unknown")
        task = _with_outcome(claim.task, replace(failure, usage=usage))
        storing = self._background.start(self._retry_storing(claim, task))
        await asyncio.wait([storing], timeout=POLL_SECONDS)
        self.finish(task, claim)

    async def _retry_storing(self, claim: Claim, task: Task) -> None:
        while True:
            with suppress(StoreError):
                await self._store.settle(claim, task, None)
                return
            await asyncio.sleep(POLL_SECONDS)

    def _stop(self, execution: Execution) -> None:
        execution.work.cancel()
        self._stopping.add(execution)
        self._background.start(self._record_stop(execution))

    async def _record_stop(self, execution: Execution) -> None:
        """A thread that is blocked outside Python may take any time to stop, so what it used is stored first."""
        await asyncio.wait([execution.work], timeout=POLL_SECONDS)
        if not execution.has_stopped:
            await self._amend_canceled(execution, stopped=False)
        while not execution.has_stopped:
            await asyncio.sleep(STOP_POLL_SECONDS)
        try:
            await self._amend_canceled(execution, stopped=True)
        finally:
            self._stopping.remove(execution)

    async def _amend_canceled(self, execution: Execution, *, stopped: bool) -> None:
        claim = execution.claim
        with suppress(StoreError, Refusal):
            record = await self._store.stored(claim.task.id, claim.user)
            is_same_work = len(record.task.messages) == len(claim.task.messages)
            if record.task.state == "canceled" and is_same_work:
                await self._store.settle(record, replace(record.task, usage=execution.usage, stopped=stopped), None)


def _name_run(hints: Hints) -> None:
    """So that what is logged for the task carries the id of its caller's run."""
    if hints.run:
        tracing.run_id.set(hints.run[:40])


def _dump_state(job: Job) -> str:
    try:
        return json.dumps(job.state)
    except (TypeError, ValueError) as error:
        raise AgentError(f"job.state is kept as JSON, and what it holds is not: {error}.") from error


def _with_outcome(task: Task, outcome: Outcome) -> Task:
    task = replace(task, updated=later(task.updated), usage=outcome.usage, stopped=True)
    if isinstance(outcome, Reply):
        return replace(task, state="completed", reply=outcome, gaps=outcome.gaps)
    if isinstance(outcome, Question):
        return replace(task, state="waiting", question=outcome)
    return replace(task, state="failed", failure=outcome)
