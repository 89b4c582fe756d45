"""The reply, question or failure that a settled task amounts to."""

from dataclasses import replace

from moot_core.messages import PROTECTS_MACHINE, Content, Failure, Question, Reply
from moot_core.sizes import plain
from moot_protocol.a2a.client import adk
from moot_protocol.a2a.client.answer import all_said, answer_of, as_text, status_of
from moot_protocol.a2a.client.errors import bad_reply
from moot_protocol.a2a.client.task_events import read_id
from moot_protocol.a2a.client.task_tracker import Tracker
from moot_protocol.a2a.parts import parts_of
from moot_protocol.a2a.task_metadata import QuestionMetadata, TaskMetadata

_NO_METADATA = TaskMetadata()


def outcome_of(task: Tracker) -> Reply | Question | Failure:
    usage = task.metadata.usage
    if task.state == "completed":
        reply = answer_of(task)
        if task.metadata == _NO_METADATA:
            return reply
        return replace(reply, usage=usage, save=task.metadata.save, gaps=(*task.metadata.gaps, *reply.gaps))
    status = status_of(task)
    if task.waiting:
        return replace(_question(task, status), usage=usage)
    if task.metadata.may_still_run:
        return Failure(task.metadata.code, _reason(task, status), "unknown", usage=usage)
    return Failure(task.metadata.code, _reason(task, status), "ended", usage=usage)


def _reason(task: Tracker, status: Content) -> str:
    reason = status.text or as_text(status.data)
    if reason:
        return reason
    text = all_said(task)  # It may be the reason, or half an answer.
    if text:
        return f"Its task ended as {task.state}, having written: {text}"
    return f"Its task ended as {task.state}, with no reason given."


def _question(task: Tracker, status: Content) -> Question:
    if not task.task_id:
        raise bad_reply("It asked a question, but named no task that could take the answer")
    if _asks_for_calls(status):
        return Question(status.text, "calls", data=status.data)
    if task.metadata.question:
        return _moot_question(task.metadata.question, status)
    if task.state == "input-required":
        call = adk.paused_call(parts_of(task.status_message), task.spelling)
        if call:
            return adk.question(plain(call, task.limits.nesting), status.text)
    return _plain_question(task, status)


def _asks_for_calls(status: Content) -> bool:
    if not isinstance(status.data, dict):
        return False
    calls = status.data.get("calls")
    return isinstance(calls, list) and any(isinstance(call, dict) and "agent" in call for call in calls)


def _moot_question(metadata: QuestionMetadata, status: Content) -> Question:
    """A team lists all its open questions, and its metadata names the one to answer."""
    questions = status.data.get("questions", ()) if isinstance(status.data, dict) else ()
    listed = next((each for each in questions if str(each["id"]) == metadata.id), {"text": status.text})
    data = PROTECTS_MACHINE if metadata.protects_machine else None
    if metadata.kind == "question" and "choices" in listed:
        data = {"choices": listed["choices"]}
    return Question(str(listed["text"]), metadata.kind, data=data, id=read_id(metadata.id))


def _plain_question(task: Tracker, status: Content) -> Question:
    """A sign-in link, a form or the choices may come as text, data or a file part."""
    lines = [status.text, as_text(status.data)]
    if not any(lines):
        lines = [all_said(task)]
    lines += [file.uri for file in status.files if file.base64 is None]
    if task.state == "auth-required":
        lines.insert(0, "It needs you to authorise it. Answer when you have.")
        return Question("\n".join(filter(None, lines)), may_settle_itself=True)
    return Question("\n".join(filter(None, lines)) or "It needs more input, but did not say what.")
