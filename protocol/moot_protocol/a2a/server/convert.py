"""Between Moot's types and the SDK's protobuf ones."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from contextvars import Context
from dataclasses import asdict
from itertools import zip_longest
from typing import Any, Literal

from a2a import types as pb
from a2a.compat.v0_3.conversions import to_compat_task
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError, SerializeToJsonError
from google.protobuf.struct_pb2 import Struct

from moot_core.errors import Refusal
from moot_core.limits import Limits
from moot_core.messages import PROTECTS_MACHINE, File, Message, Reply, Usage
from moot_core.sizes import plain
from moot_protocol.a2a.parts import Json, read_parts, write_parts
from moot_protocol.a2a.server.long_values import shortened
from moot_protocol.a2a.server.webhook_store import Webhook
from moot_protocol.a2a.tasks import Task, TaskState

ANSWER = "answer"
STATES: dict[TaskState, pb.TaskState] = {
    "working": pb.TaskState.TASK_STATE_WORKING,
    "waiting": pb.TaskState.TASK_STATE_INPUT_REQUIRED,
    "completed": pb.TaskState.TASK_STATE_COMPLETED,
    "failed": pb.TaskState.TASK_STATE_FAILED,
    "canceled": pb.TaskState.TASK_STATE_CANCELED,
}


def read_message(request: pb.SendMessageRequest, limits: Limits) -> Message:
    message = request.message
    if not all(part.WhichOneof("content") for part in message.parts):
        raise Refusal("A part is empty. In A2A 1.0 each has one of the keys text, data, raw and url.")
    try:
        parts = [MessageToDict(part) for part in message.parts]
        metadata = MessageToDict(request.metadata) | MessageToDict(message.metadata)
    except (ValueError, SerializeToJsonError) as error:
        raise Refusal("JSON has no NaN or Infinity. Send null or a string in their place.") from error
    content = read_parts(parts, limits)
    return Message(
        message.message_id,
        content.text,
        content.data,
        content.files,
        message.context_id or None,
        message.task_id or None,
        plain(metadata, limits.nesting),
    )


def write_task(
    task: Task, history_length: int | None = None, *, artifacts: bool = True, answer_in_history: bool = True
) -> pb.Task:
    """With no `history_length` the history is whole."""
    wire_task = pb.Task(id=task.id, context_id=task.context_id, status=_status(task))
    _add_metadata(wire_task.metadata, task)
    if task.reply and artifacts:
        wire_task.artifacts.append(_answer(task.reply))
    if history_length == 0:
        return wire_task
    history = _history(task)
    if task.reply and not answer_in_history:
        history.pop()
    if history_length:
        history = history[-history_length:]
    wire_task.history.extend(history)
    return wire_task


def _history(task: Task) -> list[pb.Message]:
    """The caller's messages, the questions that they answered, and the agent's last word."""
    history = []
    for turn, (message, question) in enumerate(zip_longest(task.messages, task.asked), 1):
        parts = _parts(message.text, message.data, message.files)
        history.append(
            pb.Message(
                message_id=message.id, role=pb.Role.ROLE_USER, parts=parts, task_id=task.id, context_id=task.context_id
            )
        )
        if question is not None:
            history.append(_agent_message(task, turn, question))
    if task.state != "working":
        history.append(_agent_message(task, len(task.messages), _last_word(task)))
    return history


def _last_word(task: Task) -> str:
    """Some clients show this and never look at the state, so a failure says that it is one."""
    if task.reply:
        return task.reply.text
    if task.question:
        return task.question.text
    if task.failure:
        return f"The task failed: {task.failure.message}"
    return f"The task is {task.state}."


def read_webhook(config: pb.TaskPushNotificationConfig, version: Literal["1.0", "0.3"]) -> Webhook:
    """One with no id is named after its URL, so a request sent twice registers it once."""
    name = config.id or hashlib.sha256(config.url.encode()).hexdigest()[:16]
    authentication = config.authentication
    return Webhook(name, config.url, config.token, authentication.scheme, authentication.credentials, version)


def write_webhook(task_id: str, webhook: Webhook) -> pb.TaskPushNotificationConfig:
    config = pb.TaskPushNotificationConfig(task_id=task_id, id=webhook.id, url=webhook.url, token=webhook.token)
    if webhook.scheme:
        config.authentication.scheme, config.authentication.credentials = webhook.scheme, webhook.credentials
    return config


def notification(task: Task, version: Literal["1.0", "0.3"]) -> bytes:
    """The body of a push notification: a stream event in 1.0, and the bare task in 0.3."""
    wire_task = Context().run(write_task, task, 0)  # It is no part of the response that may have started this task.
    if version == "0.3":
        return to_compat_task(wire_task).model_dump_json(by_alias=True, exclude_none=True).encode()
    return json.dumps({"task": MessageToDict(wire_task)}, ensure_ascii=False).encode()


def status_event(task: Task, note: str = "") -> pb.TaskStatusUpdateEvent:
    event = pb.TaskStatusUpdateEvent(task_id=task.id, context_id=task.context_id, status=_status(task, note))
    _add_metadata(event.metadata, task)
    return event


def answer_event(task: Task, reply: Reply, *, append: bool, last: bool) -> pb.TaskArtifactUpdateEvent:
    return pb.TaskArtifactUpdateEvent(
        task_id=task.id, context_id=task.context_id, artifact=_answer(reply), append=append, last_chunk=last
    )


def _answer(reply: Reply) -> pb.Artifact:
    return pb.Artifact(artifact_id=ANSWER, name=ANSWER, parts=_parts(reply.text, reply.data, reply.files))


def _parts(text: str, data: Any, files: Sequence[File]) -> list[pb.Part]:
    text, data, files = shortened(text, data, files)
    if data is None and not files:
        return [pb.Part(text=text)]
    try:
        return [ParseDict(part, pb.Part()) for part in write_parts(text, data, files)]
    except (OverflowError, ParseError):  # Protobuf's numbers are doubles, which end near 10**308.
        data = json.loads(json.dumps(data), parse_int=_int_or_digits)
        return [ParseDict(part, pb.Part()) for part in write_parts(text, data, files)]


def _int_or_digits(digits: str) -> int | str:
    if len(digits) > 308:
        return digits
    return int(digits)


def _status(task: Task, note: str = "") -> pb.TaskStatus:
    status = pb.TaskStatus(state=STATES[task.state])
    status.timestamp.FromMicroseconds(round(task.updated * 1e6))
    turn = len(task.messages)
    text = task.failure.message if task.failure else note
    if task.question:
        status.message.CopyFrom(_agent_message(task, turn, task.question.text, task.question.data))
    elif text:
        status.message.CopyFrom(_agent_message(task, turn, text))
    return status


def _agent_message(task: Task, turn: int, text: str, data: Any = None) -> pb.Message:
    """The id is the same in every process, and when a question has moved from the status to the history."""
    return pb.Message(
        message_id=f"{task.id}-{turn}-{zlib.crc32(text.encode()):x}",
        role=pb.Role.ROLE_AGENT,
        parts=_parts(text, data, ()),
        task_id=task.id,
        context_id=task.context_id,
    )


def _add_metadata(metadata: Struct, task: Task) -> None:
    """What A2A has no field for, under the key `moot`. Other clients lose nothing by ignoring it."""
    facts: Json = {}
    if task.usage != Usage():
        facts["usage"] = asdict(task.usage)
    if task.gaps:
        facts["gaps"] = list(task.gaps)
    if task.reply and task.reply.save:
        facts["save"] = json.dumps(task.reply.save)  # As text, or protobuf would round large ids.
    if task.failure:
        facts |= {"code": task.failure.code, "work": task.failure.work}
    if task.state == "canceled" and not task.stopped:
        facts["work"] = "unknown"
    if task.question and task.question.kind != "calls":
        facts["question"] = {"kind": task.question.kind, "id": task.question.id}
        if task.question.protects_machine:
            facts["question"] |= PROTECTS_MACHINE
    if facts:
        metadata.update({"moot": facts})
