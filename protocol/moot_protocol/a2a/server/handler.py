"""The SDK's request handler, over a `TaskService`.

The SDK's default handler keeps live tasks in memory and passes exception text to callers, so this takes its place.
"""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import TYPE_CHECKING, Any

from a2a import types as pb
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.utils import errors
from a2a.utils.task import (
    ListTasksCursor,
    decode_list_tasks_cursor,
    encode_list_tasks_cursor,
    validate_history_length,
    validate_page_size,
)

from moot_core import tracing
from moot_core.errors import Refusal
from moot_core.limits import Limits
from moot_core.messages import Message
from moot_core.users import User, user_of
from moot_protocol.a2a.parts import BY_MESSAGE
from moot_protocol.a2a.server.bindings import HTTP_REQUEST
from moot_protocol.a2a.server.card import Cards
from moot_protocol.a2a.server.convert import (
    STATES,
    read_message,
    read_webhook,
    write_task,
    write_webhook,
)
from moot_protocol.a2a.server.errors import safely
from moot_protocol.a2a.server.output_modes import tailored, tailored_updates
from moot_protocol.a2a.server.streams import DRAFTS, DraftStream, PlainStream, QuietStream, Stream, follow
from moot_protocol.a2a.server.webhook_store import Webhook
from moot_protocol.a2a.tasks import Task, TaskQuery, TaskService, Update

if TYPE_CHECKING:  # It brings an HTTP client, which an agent that only its team calls need not load.
    from moot_protocol.a2a.server.webhooks import Notifier

_PAGE_SIZE = 50
_STATES_ON_WIRE = {wire_state: state for state, wire_state in STATES.items()}
_Updates = AsyncGenerator[Update]


def _history_length(request: Any) -> int | None:
    validate_history_length(request)
    if not request.HasField("history_length"):
        return None
    length: int = request.history_length
    return length


class Handler(RequestHandler):
    def __init__(self, service: TaskService, cards: Cards, limits: Limits, push: "Notifier | None") -> None:
        self._service = service
        self._cards = cards
        self._limits = limits
        self._push = push

    @validate_request_params
    async def on_message_send(self, params: pb.SendMessageRequest, context: ServerCallContext) -> pb.Task:
        with safely():
            history = _history_length(params.configuration)
            async with self._send_and_watch(params, context) as (task, updates):
                while task.state == "working" and not params.configuration.return_immediately:
                    update = await anext(updates)
                    if isinstance(update, Task):
                        task = update
            if history is None:  # Only the agent's last word, since some clients join all that it says there.
                history = 0 if task.state == "working" else 1
            return write_task(task, history)

    @validate_request_params
    async def on_message_send_stream(
        self, params: pb.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with safely():
            history = _history_length(params.configuration) or 0
            async with self._send_and_watch(params, context) as (task, updates):
                stream = _stream_for_send(params, context)
                if task.state == "working":
                    yield write_task(task, history)
                    async for event in follow(task, updates, stream, past_questions=False):
                        yield event
                    return
                # It was quick, or the message is a repeat. Clients that read only updates must see these too.
                at_start = Task(task.id, task.context_id, "working", task.updated, task.messages, asked=task.asked)
                yield write_task(at_start, history)
                for event in stream.change(task):
                    yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: pb.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with safely():
            async with self._watch(params.id, user_of(context.state)) as (task, updates):
                if task.ended:
                    raise errors.UnsupportedOperationError("The task has ended. Fetch it instead.")
                stream = _stream_for_subscription(task, context)
                yield write_task(task, 0)
                async for event in follow(task, updates, stream, past_questions=True):
                    yield event

    @asynccontextmanager
    async def _watch(self, task_id: str, user: User) -> AsyncIterator[tuple[Task, _Updates]]:
        async with aclosing(self._service.watch(task_id, user)) as updates:
            task = await anext(updates)
            assert isinstance(task, Task), "A watch opens with the task."
            yield task, updates

    @asynccontextmanager
    async def _send_and_watch(
        self, params: pb.SendMessageRequest, context: ServerCallContext
    ) -> AsyncIterator[tuple[Task, _Updates]]:
        message = read_message(params, self._limits)
        user = user_of(context.state)
        webhook = None
        if params.configuration.HasField("task_push_notification_config"):
            webhook = await self._read_webhook(params.configuration.task_push_notification_config, context)
        with tracing.continued(context.state.get("headers", {})):
            task_id = await self._service.send(message, user)
        async with self._watch(task_id, user) as (task, updates):
            _refuse_reused_id(message, task)
            if webhook:
                await self._notifier.add(task.id, user.name, webhook)
            if self._push and message.task_id:
                await self._push.wake(task.id)
            modes = params.configuration.accepted_output_modes
            async with aclosing(tailored_updates(updates, modes)) as accepted_updates:
                yield tailored(task, modes), accepted_updates

    @validate_request_params
    async def on_get_task(self, params: pb.GetTaskRequest, context: ServerCallContext) -> pb.Task:
        with safely():
            history = _history_length(params)
            user = user_of(context.state)
            task_id = await self._task_id(params.id, user)
            task = await self._service.get(task_id, user)
            # CrewAI polls with a length, and joins the history's last answer to the artifacts.
            return write_task(task, history, answer_in_history=history is None)

    async def _task_id(self, name: str, user: User) -> str:
        if name.startswith(BY_MESSAGE):
            return await self._service.task_of(name.removeprefix(BY_MESSAGE), user)
        return name

    @validate_request_params
    async def on_cancel_task(self, params: pb.CancelTaskRequest, context: ServerCallContext) -> pb.Task:
        with safely(errors.TaskNotCancelableError):
            user = user_of(context.state)
            task_id = await self._task_id(params.id, user)
            try:
                task = await self._service.cancel(task_id, user)
            except Refusal:  # A2A makes a cancel idempotent.
                task = await self._service.get(task_id, user)
                if task.state != "canceled":
                    raise
            if self._push:
                await self._push.wake(task.id)
            return write_task(task, 0)

    @validate_request_params
    async def on_list_tasks(self, params: pb.ListTasksRequest, context: ServerCallContext) -> pb.ListTasksResponse:
        with safely():
            history = _history_length(params) or 0
            size = params.page_size if params.HasField("page_size") else _PAGE_SIZE
            validate_page_size(size)
            page = pb.ListTasksResponse(page_size=size)
            if params.status and params.status not in _STATES_ON_WIRE:  # No task here is ever in that state.
                return page
            query = _read_query(params, limit=size + 1)  # One more, to learn whether a page follows.
            tasks, page.total_size = await self._service.find(query, user_of(context.state))
            page.tasks.extend(write_task(task, history, artifacts=params.include_artifacts) for task in tasks[:size])
            if len(tasks) > size:
                page.next_page_token = _write_cursor(page.tasks[-1])
            return page

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> pb.AgentCard:
        with safely():
            return await self._cards.extended(context.state[HTTP_REQUEST])

    @property
    def _notifier(self) -> "Notifier":
        if self._push is None:
            raise errors.PushNotificationNotSupportedError
        return self._push

    async def _read_webhook(self, config: pb.TaskPushNotificationConfig, context: ServerCallContext) -> Webhook:
        is_current = context.state["headers"].get("a2a-version", "").startswith("1")
        webhook = read_webhook(config, "1.0" if is_current else "0.3")
        await self._notifier.check(webhook)
        return webhook

    async def _notifier_for(self, task_id: str, context: ServerCallContext) -> "Notifier":
        """Refuses a task that is not the caller's."""
        notifier = self._notifier
        await self._service.get(task_id, user_of(context.state))
        return notifier

    @validate_request_params
    async def on_create_task_push_notification_config(
        self, params: pb.TaskPushNotificationConfig, context: ServerCallContext
    ) -> pb.TaskPushNotificationConfig:
        with safely():
            notifier = await self._notifier_for(params.task_id, context)
            webhook = await self._read_webhook(params, context)
            await notifier.add(params.task_id, user_of(context.state).name, webhook)
            return write_webhook(params.task_id, webhook)

    @validate_request_params
    async def on_get_task_push_notification_config(
        self, params: pb.GetTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> pb.TaskPushNotificationConfig:
        with safely():
            notifier = await self._notifier_for(params.task_id, context)
            for webhook in await notifier.webhooks(params.task_id, user_of(context.state).name):
                if webhook.id == params.id:
                    return write_webhook(params.task_id, webhook)
            raise errors.TaskNotFoundError("The task has no webhook with that id.")

    @validate_request_params
    async def on_list_task_push_notification_configs(
        self, params: pb.ListTaskPushNotificationConfigsRequest, context: ServerCallContext
    ) -> pb.ListTaskPushNotificationConfigsResponse:
        with safely():
            notifier = await self._notifier_for(params.task_id, context)
            webhooks = await notifier.webhooks(params.task_id, user_of(context.state).name)
            return pb.ListTaskPushNotificationConfigsResponse(
                configs=[write_webhook(params.task_id, webhook) for webhook in webhooks]
            )

    @validate_request_params
    async def on_delete_task_push_notification_config(
        self, params: pb.DeleteTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> None:
        with safely():
            notifier = await self._notifier_for(params.task_id, context)
            await notifier.remove(params.task_id, user_of(context.state).name, params.id)


def _read_query(params: pb.ListTasksRequest, limit: int) -> TaskQuery:
    since = params.status_timestamp_after.ToMicroseconds() / 1e6
    return TaskQuery(
        limit,
        context_id=params.context_id or None,
        state=_STATES_ON_WIRE.get(params.status),
        since=since or None,
        before=_read_cursor(params.page_token),
        with_replies_files=params.include_artifacts,
        with_messages_files=params.history_length > 0,
    )


def _write_cursor(last: pb.Task) -> str:
    return encode_list_tasks_cursor(ListTasksCursor(last.status.timestamp.ToNanoseconds(), last.id))


def _read_cursor(token: str) -> tuple[float, str] | None:
    if not token:
        return None
    cursor = decode_list_tasks_cursor(token)
    if not (cursor and cursor.timestamp_ns and 0 < cursor.timestamp_ns < 2**63):
        raise Refusal("The page token is not one that this server gave. Leave it out to start again.")
    return cursor.timestamp_ns // 1000 / 1e6, cursor.task_id


def _refuse_reused_id(message: Message, task: Task) -> None:
    """A new request under an old id started nothing, and must not be given the old one's answer.

    A coordinator's ids are sound, though it may word a prompt afresh when it resumes a run.
    """
    first = next((sent for sent in task.messages if sent.id == message.id), None)
    if first is None or message.metadata.get("moot"):
        return
    is_other_task = message.task_id not in (None, task.id)
    is_other_context = message.context_id not in (None, task.context_id)
    is_other_text = message.text not in ("", first.text)
    if is_other_task or is_other_context or is_other_text:
        raise Refusal("That messageId was used for another message, so this one was not taken. Give each its own id.")


def _stream_for_send(params: pb.SendMessageRequest, context: ServerCallContext) -> Stream:
    if "moot" in params.message.metadata or DRAFTS in context.requested_extensions:
        return DraftStream()
    if params.configuration.accepted_output_modes:  # CrewAI always names some, and takes all text for output.
        return QuietStream()
    return PlainStream()


def _stream_for_subscription(task: Task, context: ServerCallContext) -> Stream:
    if "moot" in task.messages[0].metadata or DRAFTS in context.requested_extensions:
        return DraftStream()
    return QuietStream()  # It cannot name its modes, and CrewAI subscribes when its stream breaks.
