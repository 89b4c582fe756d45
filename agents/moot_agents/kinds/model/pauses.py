"""Work that waits for a person or another agent. It is kept in the conversation's state, so it outlives the process."""

import json
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import BaseModel
from pydantic_ai import (
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ToolCallPart,
    ToolDenied,
    ToolFailed,
)

from moot_agents.kinds.model.prompts import content_of
from moot_agents.request_text import clipped
from moot_core import AgentError, File, Job, Question
from moot_core.messages import PROTECTS_MACHINE, is_approval


class Wait(BaseModel):
    """One tool call. `text` is for the person, or is the instruction for `agent`.

    `danger` is why an approval protects the machine, if it does.
    """

    id: str
    kind: Literal["question", "approval", "calls"]
    text: str
    agent: str = ""
    danger: str = ""
    answer: str | None = None
    failed: bool = False
    data: Any = None
    files: list[File] = []


class Pause(BaseModel):
    """The waits of one model turn are put one after another, and the model goes on when all are answered."""

    transcript: list[Any]
    files: list[File]
    waits: list[Wait]
    long_results: list[str] = []

    @classmethod
    def at(
        cls, requests: DeferredToolRequests, messages: list[ModelMessage], files: list[File], long_results: list[str]
    ) -> Self:
        waits = [_approval(call, requests.metadata.get(call.tool_call_id, {})) for call in requests.approvals]
        waits += [Wait(id=call.tool_call_id, **requests.metadata[call.tool_call_id]) for call in requests.calls]
        # Questions come first, since an answer may change what a person would approve.
        waits.sort(key=lambda wait: wait.kind != "question")
        transcript = ModelMessagesTypeAdapter.dump_python(messages, mode="json")
        return cls(transcript=transcript, files=files, waits=waits, long_results=long_results)

    @classmethod
    def answered_by(cls, job: Job) -> Self:
        saved = job.state.pop(job.channel.task_id, None)
        if saved is None:
            raise AgentError("It has lost its place in this work, so it cannot use the answer.", code="interrupted")
        pause = cls.model_validate(saved)
        waits = pause.next()
        replies = _replies_to(waits, job)
        for wait, reply in zip(waits, replies, strict=True):
            wait.failed = "error" in reply
            if wait.failed:
                wait.answer = json.dumps(reply["error"], ensure_ascii=False)
            else:
                wait.answer = str(reply.get("text", ""))
                wait.data = _unsaid(reply.get("data"), wait.answer)
        _hand_out_files(waits, replies, job)
        return pause

    def next(self) -> list[Wait]:
        """What the next question is about: one wait for a person, or every call to an agent."""
        waiting = [wait for wait in self.waits if wait.answer is None]
        return [wait for wait in waiting if wait.kind != "calls"][:1] or waiting

    def ask(self, job: Job) -> Question:
        job.state[job.channel.task_id] = self.model_dump(mode="json")
        waits = self.next()
        if waits[0].kind != "calls":
            data = PROTECTS_MACHINE if waits[0].danger else None
            return Question(waits[0].text, waits[0].kind, data=data)
        lines = ["To go on, I need other agents' replies. Send them as your answer."]
        lines += [f"Ask {wait.agent}: {wait.text}" for wait in waits]
        calls = [{"agent": wait.agent, "instruction": wait.text} for wait in waits]
        return Question("\n".join(lines), "calls", data={"calls": calls})

    def messages(self) -> list[ModelMessage]:
        return ModelMessagesTypeAdapter.validate_json(json.dumps(self.transcript))

    def results(self) -> DeferredToolResults:
        results = DeferredToolResults()
        for wait in self.waits:
            answer = clipped(wait.answer or "")
            if wait.kind == "approval":
                refusal = ToolDenied(f"The person refused this, so it was not done. They said: {answer}")
                results.approvals[wait.id] = is_approval(answer) or refusal
                results.metadata[wait.id] = {"danger": wait.danger}
            elif wait.failed:
                results.calls[wait.id] = ToolFailed(answer)
            elif wait.data is not None or wait.files:
                results.calls[wait.id] = content_of(answer, wait.data, wait.files)
            else:
                results.calls[wait.id] = answer or "(no text)"
        return results


def _replies_to(waits: list[Wait], job: Job) -> list[dict[str, Any]]:
    data = job.channel.answer_data
    if waits[0].kind == "calls" and isinstance(data, dict):
        replies = data.get("replies")
        if isinstance(replies, list) and len(replies) == len(waits) and all(isinstance(each, dict) for each in replies):
            return replies
    return [{"text": job.answer}] * len(waits)  # From a person, or a client that is not a coordinator.


def _unsaid(data: Any, text: str) -> Any:
    """A structured reply reads as its JSON already."""
    with suppress(ValueError, RecursionError):
        if json.loads(text) == data:
            return None
    return data


def _hand_out_files(waits: list[Wait], replies: list[dict[str, Any]], job: Job) -> None:
    """A job has the files of all its messages, so the answer's come last. Two may share a name."""
    files = list(job.files)
    for wait, reply in reversed(list(zip(waits, replies, strict=True))):
        for entry in reversed(reply.get("files") or ()):
            places = [place for place, file in enumerate(files) if file.name == entry["name"]]
            if places:
                wait.files.insert(0, files.pop(places[-1]))
            else:
                wait.answer = f"{wait.answer}\n\nIt also gave the file {entry['name']}, which is not shown."


def _approval(call: ToolCallPart, metadata: dict[str, Any]) -> Wait:
    danger = metadata.get("danger", "")
    arguments = json.dumps(call.args_as_dict(), ensure_ascii=False, indent=2)
    text = f"{danger} Allow {call.tool_name} with these arguments?\n{arguments}".lstrip()
    return Wait(id=call.tool_call_id, kind="approval", text=text, danger=danger)
