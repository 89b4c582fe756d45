"""What a remote task's events add up to."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from moot_protocol.client.errors import bad_reply, from_body, too_large
from moot_protocol.limits import Limits
from moot_protocol.messages import ErrorCode, Failure, Question, Reply, Usage
from moot_protocol.wire import Json, Spelling, parts_of, plain, read_parts, text_of

_WAITING = ("input-required", "auth-required")
_ENDED = ("completed", "failed", "rejected", "canceled")
_KINDS = {"statusUpdate": "status-update", "artifactUpdate": "artifact-update", "task": "task", "message": "message"}


@dataclass(frozen=True)
class Update:
    """What one event said that is worth passing on at once."""

    note: str = ""
    chunk: str = ""


@dataclass
class _Artifact:
    name: str
    parts: list[Json] = field(default_factory=list)
    size: int = 0


class Tracker:
    """Takes the events of one task in any version's spelling. Malformed ones raise whatever reading them raises."""

    def __init__(self, limits: Limits, spelling: Spelling, task_id: str | None = None) -> None:
        self.task_id = task_id
        self.context_id: str | None = None
        self.state = "unknown"
        self.kind = ""
        self.note = ""
        self.whole = task_id is None  # Whether every artifact has been seen.
        self._limits = limits
        self._spelling = spelling
        self._artifacts: dict[str, _Artifact] = {}
        self._size = 0
        self._said: Json = {}
        self._history: list[Json] = []
        self._notes: set[int] = set()
        self._hints: Json = {}

    @property
    def waiting(self) -> bool:
        return self.state in _WAITING

    @property
    def settled(self) -> bool:
        return self.waiting or self.state in _ENDED

    def take(self, value: Json) -> Update:
        if value.get("error") is not None:
            raise from_body(value["error"])
        self.kind, event = _unwrap(value.get("result", value))
        self.context_id = _identifier(event.get("contextId")) or self.context_id
        self._hints |= plain((event.get("metadata") or {}).get("moot") or {}, self._limits.nesting)
        if self.kind == "message":
            return self._take_message(event)
        self.task_id = self.task_id or _identifier(event.get("id" if self.kind == "task" else "taskId"))
        if self.kind == "artifact-update":
            return Update(chunk=self._take_artifact(event["artifact"], append=bool(event.get("append"))))
        if self.kind == "task":
            self.whole = True
            self._history = list(event.get("history") or ())
            if event.get("artifacts"):
                self._artifacts, self._size = {}, 0
                for position, artifact in enumerate(event["artifacts"]):
                    self._take_artifact({"artifactId": position} | artifact, append=True)
        return self._take_status(event["status"])

    def _take_message(self, message: Json) -> Update:
        if self.state in ("submitted", "working"):  # A remark in the middle of a task, not a direct reply.
            return Update(note=text_of(parts_of(message), "\n"))
        self.state, self._said, self.whole = "completed", message, True
        return Update()

    def _take_status(self, status: Json) -> Update:
        state = str(status.get("state")).lower().removeprefix("task_state_").replace("_", "-")
        self.state = "canceled" if state == "cancelled" else state
        self._said = status.get("message") or {}
        self.note = "" if self.settled else text_of(parts_of(self._said), "\n")
        self._notes.add(hash(self.note))
        return Update(note=self.note)

    def _take_artifact(self, written: Json, *, append: bool) -> str:
        key, parts = str(written.get("artifactId")), parts_of(written)
        fresh = key not in self._artifacts
        artifact = self._artifacts.setdefault(key, _Artifact(str(written.get("name") or key)))
        if not append:
            self._size -= artifact.size
            artifact.parts, artifact.size = [], 0
        size = sum(len(part.get("text") or json.dumps(part)) for part in parts)
        artifact.parts += parts
        artifact.size += size
        self._size += size
        if self._size > self._limits.reply_bytes:
            raise too_large("reply", self._limits.reply_bytes, "reply_bytes")
        text = text_of(parts, "")
        if fresh and text and len(self._artifacts) > 1:
            return f"\n\n{text}"
        return text if append or fresh else ""

    def outcome(self) -> Reply | Question | Failure:
        """Call once `settled`."""
        said = read_parts(parts_of(self._said), self._limits, self._spelling)
        spent = self._hints.get("usage") or {}
        usage = Usage(max(0, int(spent.get("tokens", 0))), max(0.0, float(spent.get("cost", 0))))
        if self.state == "completed":
            return replace(self._reply(said), usage=usage, gaps=tuple(map(str, self._hints.get("gaps", ()))))
        if self.waiting:
            return replace(self._question(said), usage=usage)
        code: Any = self._hints.get("code") if self._hints.get("code") in get_args(ErrorCode) else "agent_failed"
        reason = said.text or f"Its task ended as {self.state}, with no reason given."
        return Failure(code, reason, "unknown" if self._hints.get("work") == "unknown" else "ended", usage=usage)

    def _reply(self, said: Reply) -> Reply:
        """The answer is in the artifacts, else the last status, else the last thing in the history."""
        artifacts = self._artifacts.values()
        found = read_parts([part for artifact in artifacts for part in artifact.parts], self._limits, self._spelling)
        texts = [
            {"name": artifact.name, "text": text} for artifact in artifacts if (text := text_of(artifact.parts, ""))
        ]
        if (
            not artifacts
            and said == Reply()
            and self._history
            and "agent" in str(self._history[-1].get("role")).lower()
        ):
            last = read_parts(parts_of(self._history[-1]), self._limits, self._spelling)
            said = last if hash(last.text) not in self._notes or not last.text else said
        data = said.data if found.data is None else found.data
        text = "\n\n".join(entry["text"] for entry in texts)
        # Beside a data artifact, a status message is a remark such as "Done"; the data is what was asked for.
        text = text or (said.text if found.data is None else "") or ("" if data is None else Reply.of_data(data).text)
        return Reply(text, data, (*found.files, *said.files), artifacts=texts if len(texts) > 1 else ())

    def _question(self, said: Reply) -> Question:
        if isinstance(said.data, dict) and isinstance(said.data.get("calls"), list):
            return Question(said.text, "calls", data=said.data)
        if isinstance(asked := self._hints.get("question"), dict):
            kind: Any = "approval" if asked.get("kind") == "approval" else "question"
            listed = said.data.get("questions", ()) if isinstance(said.data, dict) else ()
            text = next((str(each["text"]) for each in listed if each["id"] == asked.get("id")), said.text)
            return Question(text, kind, id=_identifier(asked.get("id")))
        # A sign-in link may come as text, data or a file part.
        details = Reply.of_data(said.data).text if said.data is not None else ""
        lines = [said.text, details if self.state == "auth-required" or not said.text else ""]
        lines += [file.uri for file in said.files if file.base64 is None]
        if self.state == "auth-required":
            lines = ["It needs you to authorise it. Answer when you have.", *lines]
        return Question("\n".join(filter(None, lines)) or "It needs more input, but did not say what.")


def _identifier(value: Any) -> str | None:
    return str(value) if value else None


def _unwrap(result: Json) -> tuple[str, Json]:
    """0.3 tags an event with `kind`, 1.0 wraps it in a key, and a fetched task comes bare."""
    if result.get("kind") in _KINDS.values():
        return result["kind"], result
    for key, kind in _KINDS.items():
        if isinstance(result.get(key), dict):
            return kind, result[key]
    if "status" in result and "id" in result:
        return "task", result
    raise bad_reply("Its response is neither a task nor a message")
