"""Runs an agent's function for each task, exactly once, and tells watchers what happens."""

import asyncio
import json
import logging
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from moot_protocol import tracing
from moot_protocol.background import Background
from moot_protocol.card import Card
from moot_protocol.database import StoreError
from moot_protocol.job import AgentError, Channel, Handler, Job
from moot_protocol.limits import Limits
from moot_protocol.messages import Failure, Message, Question, Reply
from moot_protocol.task_store import TaskStore, now
from moot_protocol.tasks import Note, Piece, Task, TaskQuery, answer_text
from moot_protocol.wire import check_sizes

log = logging.getLogger(__name__)

# How often to look for what another process that shares the store has done to a task.
_POLL_SECONDS = 0.2


@dataclass
class _Live:
    """A task that this process is running, and what a watcher who comes late has missed."""

    work: asyncio.Task[None]
    notes: deque[Note] = field(default_factory=lambda: deque(maxlen=20))
    text: list[str] = field(default_factory=list)


class AgentHost:
    """A `TaskService` over one handler.

    With no `workspace`, each request names its own: that is for a server that only its parent process calls.
    """

    def __init__(
        self,
        handler: Handler,
        card: Card,
        store: Path,
        workspace: Path | None,
        limits: Limits,
        *,
        idempotent: bool = False,
    ) -> None:
        self._handler = handler
        self._card = card
        self._path = store
        self._workspace = workspace
        self._limits = limits
        self._idempotent = idempotent
        self._live: dict[str, _Live] = {}
        self._watchers: dict[str, set[asyncio.Queue[Task | Note | Piece]]] = {}
        self._background = Background()

    async def __aenter__(self) -> Self:
        self.store = TaskStore(self._path)
        self._background.start(self._notice_cancels())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._background.close()
        self.store.database.close()

    async def card(self) -> Card:
        return self._card

    async def send(self, message: Message, user: str) -> str:
        async def accept() -> str:
            task, has_work = await self.store.accept(message, user)
            if has_work:
                self._start(task, user)
                self._publish(task.id, task)
            return task.id

        return await self._background.finish(accept())

    async def task_of(self, message_id: str, user: str) -> str:
        return self.store.task_of(message_id, user)

    async def get(self, task_id: str, user: str) -> Task:
        async def adopt() -> None:
            if task := await self.store.adopt(task_id, user, idempotent=self._idempotent):
                self._start(task, user)

        task = self.store.get(task_id, user)
        if task.state != "working" or task_id in self._live or not self.store.is_orphan(task_id):
            return task
        await self._background.finish(adopt())
        return self.store.get(task_id, user)

    async def watch(self, task_id: str, user: str) -> AsyncGenerator[Task | Note | Piece]:
        task = await self.get(task_id, user)
        queue: asyncio.Queue[Task | Note | Piece] = asyncio.Queue()
        if live := self._live.get(task_id):
            for note in live.notes:
                queue.put_nowait(note)
            if live.text:
                queue.put_nowait(Piece("".join(live.text)))
        self._watchers.setdefault(task_id, set()).add(queue)
        try:
            yield task
            while not task.ended:
                for update in await self._news(queue, task_id, user):
                    if not isinstance(update, Task):
                        yield update
                    elif update.updated != task.updated:
                        yield (task := update)
        finally:
            self._watchers[task_id].discard(queue)
            if not self._watchers[task_id]:
                del self._watchers[task_id]

    async def _news(
        self, queue: asyncio.Queue[Task | Note | Piece], task_id: str, user: str
    ) -> list[Task | Note | Piece]:
        """All that is queued, with pieces joined: each event costs far more than its few characters."""
        try:
            async with asyncio.timeout(None if task_id in self._live else _POLL_SECONDS):
                news = [await queue.get()]
        except TimeoutError:
            return [await self.get(task_id, user)]
        while not queue.empty():
            update = queue.get_nowait()
            if isinstance(update, Piece) and isinstance(news[-1], Piece) and len(news[-1].text) < 10_000:
                news[-1] = Piece(news[-1].text + update.text)
            else:
                news.append(update)
        return news

    async def cancel(self, task_id: str, user: str) -> Task:
        async def stop() -> Task:
            task = await self.store.cancel(task_id, user)
            self._settled(task)
            return task

        return await self._background.finish(stop())

    async def find(self, query: TaskQuery, user: str) -> tuple[list[Task], int]:
        for task_id in self.store.orphans(user):  # Or they would be listed as working for ever.
            await self.get(task_id, user)
        return self.store.find(query, user)

    def _start(self, task: Task, user: str) -> None:
        self._live[task.id] = _Live(self._background.start(self._work(task, user)))

    def _settled(self, task: Task) -> None:
        if (live := self._live.pop(task.id, None)) and live.work is not asyncio.current_task():
            live.work.cancel()
        self._publish(task.id, task)

    def _publish(self, task_id: str, update: Task | Note | Piece) -> None:
        if not isinstance(update, Task):
            if not (live := self._live.get(task_id)):
                return
            live.notes.append(update) if isinstance(update, Note) else live.text.append(update.text)
        for queue in self._watchers.get(task_id, ()):
            queue.put_nowait(update)

    async def _notice_cancels(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(StoreError):
                if self._live and self.store.database.changed_elsewhere():
                    for task_id in [task_id for task_id in self._live if not self.store.is_working(task_id)]:
                        self._settled(self.store.get(task_id, None))

    async def _work(self, task: Task, user: str) -> None:
        run_id = task.messages[-1].hints.get("run")
        tracing.run_id.set(run_id[:40] if isinstance(run_id, str) else None)
        with tracing.span(f"agent {self._card.name}", {"a2a.task_id": task.id}, "SERVER"):
            await self._handle(task, user)

    async def _handle(self, task: Task, user: str) -> None:
        state = None
        outcome: Reply | Question | Failure
        try:
            history, before = self.store.conversation(task.context_id, user)
            job = self._job(task, history, before)
            outcome = await self._handler(job)
            check_sizes(outcome.data, outcome.files if isinstance(outcome, Reply) else (), self._limits)
            state = after if (after := _dump_state(job)) != before else None
        except AgentError as error:
            outcome = error.failure
        except BaseException as error:  # Even sys.exit() or a stray cancellation must leave the task settled.
            if (current := asyncio.current_task()) and current.cancelling():
                raise
            log.exception("%s failed in task %s", self._card.name, task.id)
            outcome = Failure("agent_failed", f"It raised {type(error).__name__}. Its log has the details.")
        tracing.describe({}, outcome if isinstance(outcome, Failure) else None)
        try:
            settled = await self.store.settle(_with_outcome(task, outcome), user, state)
        except (StoreError, ValueError) as error:
            log.error("%s cannot store task %s: %s", self._card.name, task.id, error)
            failure = Failure("agent_failed", "It could not store its reply. Its log says why.", "unknown")
            await self._fail_unstored(_with_outcome(task, failure), user)
        else:
            self._settled(settled)

    async def _fail_unstored(self, failed: Task, user: str) -> None:
        """Watchers hear at once, and the store as soon as it can be written, or the task would be working for ever."""
        storing = self._background.start(self._insist(failed, user))
        await asyncio.wait([storing], timeout=_POLL_SECONDS)
        self._settled(failed)

    async def _insist(self, task: Task, user: str) -> None:
        while True:
            with suppress(StoreError):
                await self.store.settle(task, user, None)
                return
            await asyncio.sleep(_POLL_SECONDS)

    def _job(self, task: Task, history: list[dict[str, str]], state: str) -> Job:
        loop = asyncio.get_running_loop()

        def teller(kind: type[Note | Piece]) -> Callable[[str], None]:
            def tell(text: str) -> None:
                with suppress(RuntimeError):  # A thread may outlive the loop.
                    loop.call_soon_threadsafe(self._publish, task.id, kind(text.encode(errors="replace").decode()))

            return tell

        request, latest = task.messages[0], task.messages[-1]
        answer = latest if len(task.messages) > 1 else None
        hints = {key: value for sent in (request, latest) for key, value in sent.hints.items()}
        channel = Channel(task.id, hints, answer and answer.data, teller(Note), teller(Piece))
        return Job(
            request.text,
            request.data,
            tuple(file for sent in task.messages for file in sent.files),
            history,
            json.loads(state),
            answer_text(answer) if answer else None,
            self._workspace or Path(hints["workspace"]),
            channel=channel,
        )


def _dump_state(job: Job) -> str:
    try:
        return json.dumps(job.state)
    except (TypeError, ValueError) as error:
        raise AgentError(f"job.state is kept as JSON, and what it holds is not: {error}.") from error


def _with_outcome(task: Task, outcome: Reply | Question | Failure) -> Task:
    task = replace(task, updated=now(), usage=outcome.usage)
    if isinstance(outcome, Reply):
        return replace(task, state="completed", reply=outcome, gaps=outcome.gaps)
    if isinstance(outcome, Question):
        return replace(task, state="waiting", question=outcome)
    return replace(task, state="failed", failure=outcome)
