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
    ModelResponse,
    ToolApproved,
    ToolCallPart,
    ToolDenied,
    ToolFailed,
)

from moot_agents.kinds.model.hooks import JobHooks
from moot_agents.kinds.model.model_hooks import passed_text
from moot_agents.kinds.model.prompts import content_of, joined, text_and_media
from moot_agents.kinds.model.tool_hooks import Extras, passed_result
from moot_agents.request_text import clipped
from moot_core import AgentError, File, Job, Question, Reply
from moot_core.messages import PROTECTS_MACHINE, is_approval


class Wait(BaseModel):
    """One tool call. `text` is for the person, or is the instruction for `agent`.

    `danger` is why an approval protects the machine, if it does. `arguments` are those that the approval shows.
    """

    id: str
    kind: Literal["question", "approval", "calls"]
    text: str
    agent: str = ""
    danger: str = ""
    arguments: dict[str, Any] | None = None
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
    save: dict[str, Any] = {}

    @classmethod
    def at(
        cls,
        requests: DeferredToolRequests,
        messages: list[ModelMessage],
        extras: Extras,
        long_results: list[str],
        arguments: dict[str, dict[str, Any]],
    ) -> Self:
        """`arguments` are those that `before_tool` has passed, by the call's id."""
        waits = [
            _approval(call, arguments.get(call.tool_call_id), requests.metadata.get(call.tool_call_id, {}))
            for call in requests.approvals
        ]
        waits += [Wait(id=call.tool_call_id, **requests.metadata[call.tool_call_id]) for call in requests.calls]
        # Questions come first, since an answer may change what a person would approve.
        waits.sort(key=lambda wait: wait.kind != "question")
        transcript = ModelMessagesTypeAdapter.dump_python(messages, mode="json")
        files = list(extras.files.values())
        return cls(transcript=transcript, files=files, waits=waits, long_results=long_results, save=extras.save)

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
        """What has been saved so far goes with calls to agents, so that they see it and their writes come after."""
        waits = self.next()
        is_for_agents = waits[0].kind == "calls"
        job.state[job.channel.task_id] = self.model_dump(mode="json", exclude={"save"} if is_for_agents else None)
        if not is_for_agents:
            data = PROTECTS_MACHINE if waits[0].danger else None
            return Question(waits[0].text, waits[0].kind, data=data)
        lines = ["To go on, I need other agents' replies. Send them as your answer."]
        lines += [f"Ask {wait.agent}: {wait.text}" for wait in waits]
        calls = [{"agent": wait.agent, "instruction": wait.text} for wait in waits]
        saved = {"save": json.dumps(self.save)} if self.save else {}  # As text, since A2A rounds data's numbers.
        return Question("\n".join(lines), "calls", data={"calls": calls, **saved})

    def messages(self) -> list[ModelMessage]:
        return ModelMessagesTypeAdapter.validate_json(json.dumps(self.transcript))

    def extras(self, job: Job) -> Extras:
        extras = Extras(job)
        extras.take(Reply(files=tuple(self.files), save=self.save))
        return extras

    async def results(self, hooks: JobHooks, extras: Extras) -> DeferredToolResults | Reply:
        """A person's own words pass `before_model`, whose reply then stands in for the rest of the call."""
        results = DeferredToolResults()
        for wait in self.waits:
            answer = wait.answer or ""
            if _is_persons_own(wait):
                passed = await passed_text(hooks, answer)
                if isinstance(passed, Reply):
                    return passed
                answer = passed
            if wait.kind == "approval":
                results.approvals[wait.id] = _verdict(wait, clipped(answer))
                results.metadata[wait.id] = {"danger": wait.danger}
            else:
                results.calls[wait.id] = await self._result(wait, answer, hooks, extras)
        return results

    async def _result(self, wait: Wait, answer: str, hooks: JobHooks, extras: Extras) -> Any:
        content: Any = clipped(answer) or "(no text)"
        if wait.data is not None or wait.files:
            content = content_of(clipped(answer), wait.data, wait.files)
        if hooks.has("after_tool"):
            text, media = text_and_media(content)
            try:
                passed = await passed_result(hooks, extras, self._tool_of(wait), text)
            except ToolFailed as refusal:
                return refusal
            content = joined(text, media) if passed == text else clipped(passed)
        return ToolFailed(content) if wait.failed else content

    def _tool_of(self, wait: Wait) -> str:
        turns = [message for message in self.messages() if isinstance(message, ModelResponse)]
        return next(call.tool_name for call in turns[-1].tool_calls if call.tool_call_id == wait.id)


def _is_persons_own(wait: Wait) -> bool:
    """Whether the model will read words that a person chose."""
    if wait.kind == "approval":
        answer = wait.answer or ""
        return not is_approval(answer) and answer.strip().lower() not in ("no", "n")
    return wait.kind == "question"


def _verdict(wait: Wait, words: str) -> ToolApproved | ToolDenied:
    """What the person said decides, whatever a hook made of their words."""
    if is_approval(wait.answer or ""):
        return ToolApproved(override_args=wait.arguments)
    return ToolDenied(f"The person refused this, so it was not done. They said: {words}")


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


def _approval(call: ToolCallPart, passed: dict[str, Any] | None, metadata: dict[str, Any]) -> Wait:
    danger = metadata.get("danger", "")
    arguments = json.dumps(call.args_as_dict() if passed is None else passed, ensure_ascii=False, indent=2)
    text = f"{danger} Allow {call.tool_name} with these arguments?\n{arguments}".lstrip()
    return Wait(id=call.tool_call_id, kind="approval", text=text, danger=danger, arguments=passed)
