"""The SDK's request handler, over a `TaskService`.

The SDK's default handler keeps live tasks in memory and passes exception text to callers, so this takes its place.
"""

import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, NoReturn

from a2a import types as pb
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler, validate_request_params
from a2a.utils import errors
from a2a.utils.task import (
    ListTasksCursor,
    decode_list_tasks_cursor,
    encode_list_tasks_cursor,
    validate_history_length,
    validate_page_size,
)

from moot_protocol.database import StoreError
from moot_protocol.job import AgentError
from moot_protocol.limits import Limits
from moot_protocol.server.convert import STATES, answer_event, read_message, status_event, write_task
from moot_protocol.tasks import Note, Piece, Refusal, Task, TaskQuery, TaskService

log = logging.getLogger(__name__)

_PAGE_SIZE = 50


@contextmanager
def _safely(wrong_state: type[errors.A2AError] = errors.UnsupportedOperationError) -> Iterator[None]:
    """Only messages written for callers reach them."""
    try:
        yield
    except errors.A2AError:
        raise
    except Refusal as refusal:
        kinds = {
            "invalid": errors.InvalidParamsError,
            "not_found": errors.TaskNotFoundError,
            "busy": errors.InternalError,
        }
        raise kinds.get(refusal.kind, wrong_state)(str(refusal)) from refusal
    except AgentError as error:
        raise errors.InvalidParamsError(str(error)) from error
    except StoreError as error:
        log.error("%s", error)
        raise errors.InternalError("The server cannot use its store. Its log says why.") from error
    except Exception as error:
        log.exception("A request failed")
        raise errors.InternalError("The server met an error. Its log has the details.") from error


def _history_length(request: Any) -> int | None:
    validate_history_length(request)
    return request.history_length if request.HasField("history_length") else None


class Handler(RequestHandler):
    def __init__(self, service: TaskService, limits: Limits) -> None:
        self._service = service
        self._limits = limits

    @validate_request_params
    async def on_message_send(self, params: pb.SendMessageRequest, context: ServerCallContext) -> pb.Task:
        with _safely():
            history = _history_length(params.configuration) or 0
            task_id, user = await self._send(params, context), context.user.user_name
            if not params.configuration.return_immediately:
                async with aclosing(self._service.watch(task_id, user)) as updates:
                    async for update in updates:
                        if isinstance(update, Task) and update.state != "working":
                            return write_task(update, history)
            return write_task(await self._service.get(task_id, user), history)

    @validate_request_params
    async def on_message_send_stream(
        self, params: pb.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _safely():
            history = _history_length(params.configuration) or 0
            updates = self._service.watch(await self._send(params, context), context.user.user_name)
            async with aclosing(updates):
                async for event in _events(await anext(updates), updates, history, past_questions=False):
                    yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: pb.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _safely():
            async with aclosing(self._service.watch(params.id, context.user.user_name)) as updates:
                first = await anext(updates)
                if isinstance(first, Task) and first.ended:
                    raise errors.UnsupportedOperationError("The task has ended. Fetch it instead.")
                async for event in _events(first, updates, 0, past_questions=True):
                    yield event

    async def _send(self, params: pb.SendMessageRequest, context: ServerCallContext) -> str:
        if params.configuration.HasField("task_push_notification_config"):
            raise errors.PushNotificationNotSupportedError
        return await self._service.send(read_message(params, self._limits), context.user.user_name)

    @validate_request_params
    async def on_get_task(self, params: pb.GetTaskRequest, context: ServerCallContext) -> pb.Task:
        with _safely():
            history = _history_length(params)
            return write_task(await self._service.get(params.id, context.user.user_name), history)

    @validate_request_params
    async def on_cancel_task(self, params: pb.CancelTaskRequest, context: ServerCallContext) -> pb.Task:
        with _safely(errors.TaskNotCancelableError):
            return write_task(await self._service.cancel(params.id, context.user.user_name), 0)

    @validate_request_params
    async def on_list_tasks(self, params: pb.ListTasksRequest, context: ServerCallContext) -> pb.ListTasksResponse:
        with _safely():
            history = _history_length(params)
            size = params.page_size if params.HasField("page_size") else _PAGE_SIZE
            validate_page_size(size)
            page = pb.ListTasksResponse(page_size=size)
            state = next((ours for ours, theirs in STATES.items() if theirs == params.status), None)
            if params.status and not state:
                return page
            cursor = decode_list_tasks_cursor(params.page_token) if params.page_token else None
            if params.page_token and not (cursor and cursor.timestamp_ns):
                raise errors.InvalidParamsError("The page token is not one that this server gave.")
            before = (cursor.timestamp_ns // 1000 / 1e6, cursor.task_id) if cursor and cursor.timestamp_ns else None
            since = params.status_timestamp_after.ToMicroseconds() / 1e6 or None
            query = TaskQuery(size + 1, params.context_id or None, state, since, before)
            tasks, page.total_size = await self._service.find(query, context.user.user_name)
            page.tasks.extend(write_task(task, history, artifacts=params.include_artifacts) for task in tasks[:size])
            if len(tasks) > size:
                last = page.tasks[-1]
                page.next_page_token = encode_list_tasks_cursor(
                    ListTasksCursor(last.status.timestamp.ToNanoseconds(), last.id)
                )
            return page

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError("The public card is the only one.")

    async def _no_push(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_create_task_push_notification_config = _no_push
    on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = _no_push
    on_delete_task_push_notification_config = _no_push


async def _events(
    task: Task | Note | Piece, updates: AsyncGenerator[Task | Note | Piece], history: int, *, past_questions: bool
) -> AsyncGenerator[Event]:
    """A task's stream: the task, then notes and pieces of the answer, then its new status."""
    assert isinstance(task, Task), "A watch opens with the task."
    yield write_task(task, history)
    streamed: list[str] = []
    while not task.ended and (task.state == "working" or past_questions):
        match await anext(updates):
            case Note(text):
                yield status_event(task, text)
            case Piece(text):
                yield answer_event(task, text, append=bool(streamed), last=False)
                streamed.append(text)
            case Task() as changed:
                task = changed
                if reply := task.reply:
                    # The rest is appended where it can be, so a client that only concatenates sees nothing twice.
                    sent = "".join(streamed)
                    append = bool(sent) and reply.text.startswith(sent)
                    text = reply.text[len(sent) :] if append else reply.text
                    yield answer_event(task, text, reply.data, reply.files, append=append, last=True)
                yield status_event(task)
