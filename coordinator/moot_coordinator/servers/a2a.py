"""The team as an A2A agent: a task is a run and a context is a thread, with the same ids."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.engine.answers import list_questions
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.ids import run_id_of
from moot_coordinator.journal.run_view import files_of, with_choices
from moot_coordinator.journal.state import RunState, Status
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.team_client import Request
from moot_core import AgentError, Card, File, Message, Question, Skill, Usage
from moot_core.config import Budget
from moot_core.errors import Refusal
from moot_core.hints import BudgetLeft, Hints
from moot_core.messages import PROTECTS_MACHINE
from moot_core.users import OPERATOR, User
from moot_protocol.a2a.tasks import Note, Piece, Task, TaskQuery, TaskState, answer_text

_CANCELS_SECONDS = 2.0
_POLL_SECONDS = 0.05
_STATES: dict[Status, TaskState] = {
    "working": "working",
    "input_required": "waiting",
    "completed": "completed",
    "failed": "failed",
    "canceled": "canceled",
}


class TeamService:
    """A `TaskService`.

    One `for_webhooks` lets anybody watch. A webhook's user was checked when they added it, and the groups that let
    them in came with that request's token.
    """

    def __init__(self, coordinator: Coordinator, *, for_webhooks: bool = False) -> None:
        self._coordinator = coordinator
        self._for_webhooks = for_webhooks

    @property
    def has_card_per_user(self) -> bool:
        """Also where nothing is hidden, so that the public card does not tell whether something is."""
        return self._coordinator.settings.auth is not None

    async def card(self, user: User) -> Card:
        settings = self._coordinator.settings
        cards = await self._coordinator.offers(user)
        skills = [
            replace(skill, tags=(*(tag for tag in skill.tags if tag != name), name))  # The last tag is what `to` takes.
            for name, card in cards.items()
            for skill in card.skills or (Skill(name, card.description),)
        ]
        summary = f"A team of agents: {', '.join(cards)}." if cards else "A team of agents."
        return Card(settings.name, settings.description or summary, tuple(skills))

    async def send(self, message: Message, user: User) -> str:
        if message.task_id:
            await self._answer(message.task_id, message, user)
            return message.task_id
        if self._coordinator.is_draining:
            with suppress(Refusal):  # A repeat is no new work, and a refusal would send its caller to a replica.
                run = await self._coordinator.state(run_id_of(message.id, user.name), user)
                return run.run_id
        hints = _read_hints(message)
        request = Request(
            message.text,
            _metadata_text(message, "to"),
            message.context_id,
            message.data,
            message.files,
            message.id,
            max(hints.hops or 0, 0),
            _budget(hints.budget),
            _shared(message),
            evaluation=bool(hints.evaluation),
        )
        return await self._coordinator.start(request, user)

    async def _answer(self, run_id: str, message: Message, user: User) -> None:
        run = await self._coordinator.state(run_id, user)
        if message.context_id not in (None, run.started.thread):
            raise Refusal("The contextId is not that task's. Leave it out, or send the one that the task has.")
        if message.files:
            raise Refusal("An answer to a team is text or data. Send it again without the file.")
        shared = _shared(message)
        if shared and shared != run.started.shared:  # Some clients send the same metadata with every message.
            raise Refusal("An answer cannot set shared state. Send it again without the metadata `shared`.")
        question_id = _metadata_text(message, "question_id")
        await self._coordinator.answer(run_id, answer_text(message), question_id, user, message.id)

    async def task_of(self, message_id: str, user: User) -> str:
        return run_id_of(message_id, user.name)

    async def get(self, task_id: str, user: User) -> Task:
        return _task(await self._coordinator.state(task_id, user), user)

    async def watch(self, task_id: str, user: User) -> AsyncGenerator[Task | Note | Piece]:
        watch = self._coordinator.follow(task_id, OPERATOR if self._for_webhooks else user)
        streaming_path = None
        async with aclosing(watch.events(past_questions=True)) as events:
            async for event in events:
                if event is None:
                    yield _task(watch.state, user)
                elif event.type == "chunk":
                    if not event.final:
                        continue
                    # Only one attempt's pieces: if another follows, its whole reply replaces them at the end.
                    streaming_path = streaming_path or event.path
                    if event.path == streaming_path:
                        yield Piece(event.text)
                elif event.type != "started" and watch.state.is_working:
                    yield Note(str(event))

    async def cancel(self, task_id: str, user: User) -> Task:
        await self._coordinator.cancel(task_id, user)
        with suppress(TimeoutError):  # Its agents say what they used as each is canceled, and the caller pays for that.
            async with asyncio.timeout(_CANCELS_SECONDS):
                while (await self._coordinator.state(task_id, user)).owed_cancels:
                    await asyncio.sleep(_POLL_SECONDS)
        return await self.get(task_id, user)

    async def find(self, query: TaskQuery, user: User) -> tuple[list[Task], int]:
        statuses = [status for status, state in _STATES.items() if state == query.state]
        runs = RunQuery(query.limit, user, query.context_id, statuses, query.since, by_update=True, before=query.before)

        def needed(run: RunState) -> list[File]:
            files = files_of(run) if query.with_replies_files else []
            return [*files, *run.started.request.files] if query.with_messages_files else files

        tasks = [_task(run, user) async for run in self._coordinator.find_with_files(runs, needed)]
        return tasks, await self._coordinator.store.runs.count(runs)


def _metadata_text(message: Message, key: str) -> str | None:
    value = message.metadata.get(key)
    if not isinstance(value, str | None):
        raise Refusal(f"The metadata `{key}` must be a string.")
    return value


def _shared(message: Message) -> dict[str, Any]:
    """An object, or its JSON as text. Protobuf has made doubles of an object's numbers."""
    shared = message.metadata.get("shared")
    if shared is None:
        return {}
    if _may_be_rounded(shared):
        raise Refusal("A2A rounds numbers from 2**53 up. Send that value, or the whole metadata `shared`, as a string.")
    if isinstance(shared, str):
        with suppress(ValueError):
            shared = from_json(shared)
    if not isinstance(shared, dict):
        raise Refusal('The metadata `shared` must be an object, such as {"plan": "pro"}, or its JSON.')
    return shared


def _may_be_rounded(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(map(_may_be_rounded, value))
    return isinstance(value, int | float) and abs(value) >= 2**53


def _read_hints(message: Message) -> Hints:
    try:
        return Hints.read(message.metadata)
    except AgentError as error:
        raise Refusal(str(error)) from error


def _budget(left: BudgetLeft | None) -> Budget | None:
    if left is None:
        return None
    try:
        return Budget.model_validate({"tokens": left.tokens, "cost": left.cost})
    except ValidationError as error:
        raise Refusal("The metadata `moot.budget` needs `tokens` or `cost` of zero or more.") from error


def _task(run: RunState, user: User) -> Task:
    messages = _messages(run, user)
    asked = [with_choices(run.asked[key].text, run.asked[key].choices) for key in run.answers]
    task = Task(run.run_id, run.started.thread, _STATES[run.status], run.updated, messages, asked=asked)
    if run.ended:
        return _with_ending(task, run, run.ended)
    if run.status == "input_required" and run.open:
        return replace(task, question=_question(run))
    return task


def _with_ending(task: Task, run: RunState, end: ev.Ended) -> Task:
    reply = replace(end.reply, files=files_of(run)) if end.reply else None
    total = run.spent_under[""]
    return replace(task, reply=reply, failure=end.failure, usage=Usage(total.tokens, total.cost), gaps=end.gaps)


def _messages(run: RunState, user: User) -> list[Message]:
    """Each user has message ids of their own, so the others' messages go by the run's id or the question's."""

    def own_id(event: ev.Started | ev.Answered) -> str | None:
        return event.message_id if event.user == user.name else None

    request = run.started.request
    first = Message(own_id(run.started) or run.run_id, request.text, request.data, request.files)
    if run.started.hops:  # Another team sent it.
        first = replace(first, metadata={"moot": {"hops": run.started.hops}})
    answers = [Message(own_id(answer) or key, answer.text) for key, answer in run.answers.items()]
    return [first, *answers]


def _question(run: RunState) -> Question:
    """A team that calls this one takes the questions one at a time, from the data."""
    first, *others = run.open.values()
    text = with_choices(first.text, first.choices)
    if others:
        advice = "Several questions are open. Answer each with its id as the metadata `question_id`:"
        text = f"{advice}\n{list_questions(run)}"
    data: dict[str, object] = {"questions": [_as_data(asked) for asked in run.open.values()]}
    if first.protects_machine:
        data |= PROTECTS_MACHINE
    return Question(text, first.kind, data=data, id=first.id)


def _as_data(asked: ev.Asked) -> dict[str, object]:
    data: dict[str, object] = {"id": asked.id, "kind": asked.kind, "agent": asked.agent, "text": asked.text}
    if asked.choices:
        data["choices"] = list(asked.choices)
    return data
