"""Between Moot's types and the SDK's protobuf ones."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from a2a import types as pb
from google.protobuf.json_format import MessageToDict, ParseDict

from moot_protocol.limits import Limits
from moot_protocol.messages import File, Message, Usage
from moot_protocol.tasks import Task, TaskState
from moot_protocol.wire import Json, plain, read_parts, write_parts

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
    content = read_parts([MessageToDict(part) for part in message.parts], limits)
    metadata = MessageToDict(request.metadata) | MessageToDict(message.metadata)
    return Message(
        message.message_id,
        content.text,
        content.data,
        content.files,
        message.context_id or None,
        message.task_id or None,
        plain(metadata, limits.nesting),
    )


def write_task(task: Task, history_length: int | None = None, *, artifacts: bool = True) -> pb.Task:
    """With no `history_length` the history is whole."""
    written = pb.Task(id=task.id, context_id=task.context_id, status=_status(task))
    if hints := _hints(task):
        written.metadata.update({"moot": hints})
    if task.reply and artifacts:
        written.artifacts.append(_answer(task.reply.text, task.reply.data, task.reply.files))
    skipped = 0 if history_length is None else max(0, len(task.messages) - history_length)
    for message in task.messages[skipped:]:
        parts = _parts(message.text, message.data, message.files)
        written.history.add(
            message_id=message.id, role=pb.Role.ROLE_USER, parts=parts, task_id=task.id, context_id=task.context_id
        )
    return written


def status_event(task: Task, note: str = "") -> pb.TaskStatusUpdateEvent:
    event = pb.TaskStatusUpdateEvent(task_id=task.id, context_id=task.context_id, status=_status(task, note))
    if hints := _hints(task):
        event.metadata.update({"moot": hints})
    return event


def answer_event(
    task: Task, text: str, data: Any = None, files: Sequence[File] = (), *, append: bool, last: bool
) -> pb.TaskArtifactUpdateEvent:
    return pb.TaskArtifactUpdateEvent(
        task_id=task.id, context_id=task.context_id, artifact=_answer(text, data, files), append=append, last_chunk=last
    )


def _answer(text: str, data: Any, files: Sequence[File]) -> pb.Artifact:
    return pb.Artifact(artifact_id=ANSWER, name=ANSWER, parts=_parts(text, data, files))


def _parts(text: str, data: Any, files: Sequence[File]) -> list[pb.Part]:
    if data is None and not files:
        return [pb.Part(text=text)]
    return [ParseDict(part, pb.Part()) for part in write_parts(text, data, files)]


def _status(task: Task, note: str = "") -> pb.TaskStatus:
    status = pb.TaskStatus(state=STATES[task.state])
    status.timestamp.FromMicroseconds(round(task.updated * 1e6))
    text = task.question.text if task.question else task.failure.message if task.failure else note
    if text or task.question:
        said = status.message
        said.message_id = f"{task.id}-{len(task.messages)}-{task.state}-{hash(text) & 0xFFFFFFFF:x}"
        said.role, said.task_id, said.context_id = pb.Role.ROLE_AGENT, task.id, task.context_id
        said.parts.extend(_parts(text, task.question and task.question.data, ()))
    return status


def _hints(task: Task) -> Json:
    """What A2A has no field for. Other clients lose nothing by ignoring it."""
    hints: Json = {} if task.usage == Usage() else {"usage": asdict(task.usage)}
    if task.gaps:
        hints["gaps"] = list(task.gaps)
    if task.failure:
        hints |= {"code": task.failure.code, "work": task.failure.work}
    if task.question and task.question.kind != "calls":
        hints["question"] = {"kind": task.question.kind, "id": task.question.id}
    return hints
