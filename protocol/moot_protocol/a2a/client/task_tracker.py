"""What a remote task's events add up to."""

from dataclasses import dataclass, replace
from itertools import takewhile

from moot_core.limits import Limits
from moot_core.messages import Usage
from moot_protocol.a2a.client import asides
from moot_protocol.a2a.client.artifacts import Artifacts
from moot_protocol.a2a.client.errors import from_body
from moot_protocol.a2a.client.task_events import Kind, State, member, read_id, read_state, unwrap
from moot_protocol.a2a.client.transcript import Transcript
from moot_protocol.a2a.parts import Json, Spelling, parts_of, texts_of
from moot_protocol.a2a.task_metadata import TaskMetadata

_WAITING = ("input-required", "auth-required")
_ENDED = ("completed", "failed", "rejected", "canceled")
_AGENT_ROLE_NUMBER = 2


@dataclass(frozen=True)
class Update:
    """What one event said that is worth passing on at once."""

    note: str = ""
    chunk: str = ""
    usage: Usage | None = None


class Tracker:
    """Takes the events of one task in any version's spelling. Malformed ones raise whatever reading them raises."""

    def __init__(
        self, limits: Limits, spelling: Spelling, task_id: str | None, *, is_moot: bool, after: "Tracker | None" = None
    ) -> None:
        """`after` is an earlier look at the same task. What the agent said then may be all that it ever says."""
        self.is_moot = is_moot
        self.limits = limits
        self.spelling = spelling
        self.task_id = task_id
        self.context_id: str | None = None
        self.state: State = "unknown"
        self.last_kind: Kind | None = None
        self.metadata = TaskMetadata()
        self.status_message: Json = {}
        self.timestamp: object = None
        self.artifacts = Artifacts(limits.reply_bytes, is_literal=is_moot)
        self.notes = Transcript(limits.reply_bytes)
        self.history = Transcript(limits.reply_bytes)  # Only what the agent wrote after the last request.
        self.note = ""
        self.last_status_note = ""
        self.is_direct = False  # Whether it replied with a message, and no task.
        self.has_been_working = False
        self._has_used_a_tool = False
        self._shows_history = False
        self._message_id: object = None
        self._has_every_artifact = task_id is None
        self._earlier_artifacts = self.artifacts
        if after:
            self._carry_on_from(after)

    def _carry_on_from(self, earlier: "Tracker") -> None:
        self.notes = earlier.notes
        self.note = earlier.note
        self.last_status_note = earlier.last_status_note
        self.has_been_working = earlier.has_been_working
        self._has_used_a_tool = earlier._has_used_a_tool
        self._earlier_artifacts = earlier.artifacts if earlier.artifacts.by_id else earlier._earlier_artifacts

    @property
    def has_events(self) -> bool:
        return self.last_kind is not None

    @property
    def waiting(self) -> bool:
        return self.state in _WAITING

    @property
    def settled(self) -> bool:
        """Whether it has ended, or waits for an answer."""
        return self.waiting or self.state in _ENDED

    @property
    def is_final(self) -> bool:
        return self.settled and self._has_every_artifact

    @property
    def stopped(self) -> bool:
        return self.state in _ENDED and not self.metadata.may_still_run

    @property
    def empty(self) -> bool:
        """Whether neither an artifact nor the status holds what could be the answer, question or reason."""
        if any(artifact.chunks or artifact.other_parts for artifact in self.artifacts.by_id.values()):
            return False
        parts = asides.spoken_parts(self.status_message)
        text = "".join(texts_of(parts))
        if text.strip():
            return not self.is_direct and (asides.is_sign_off(text) or asides.is_done(text))
        return all("text" in part for part in parts)

    @property
    def shows_work(self) -> bool:
        """Whether the agent was seen to do more than take the task up."""
        if self.artifacts.by_id or self._earlier_artifacts.by_id or self._has_used_a_tool:
            return True
        if self.metadata.usage != Usage() or self.metadata.may_still_run:
            return True
        return not all(asides.is_progress(remark.text) for remark in self.notes.remarks)

    @property
    def may_lack_content(self) -> bool:
        """No stream carries the history, and artifacts from before a question are not sent again after it."""
        if self.task_id is None:
            return False
        if self._shows_history:
            return False
        return self.empty or (self.state == "completed" and not self._has_every_artifact)

    def adds_to_the_end(self, value: Json) -> bool:
        """Whether an event that comes after the task has settled belongs to its outcome, as Agno's last one does."""
        kind, event = unwrap(value.get("result", value))
        if self.is_direct:
            return True
        if kind == "task":
            return read_state(event["status"].get("state")) == self.state
        return kind != "status-update" and self.state == "completed"

    def take(self, value: Json) -> Update:
        usage_before = self.metadata.usage
        update = self._take(value)
        if self.settled or self.metadata.usage == usage_before:
            return update
        return replace(update, usage=self.metadata.usage)

    def _take(self, value: Json) -> Update:
        if value.get("error") is not None:
            raise from_body(value["error"])
        kind, event = unwrap(value.get("result", value))
        self.last_kind = kind
        self._take_ids(kind, event)
        self._shows_history = False
        self.metadata = self.metadata.updated(event.get("metadata") or {})
        if self.is_direct:  # Its message was not the last thing that it had to say.
            if not _is_from_user(self.status_message):
                self.notes.add(self.status_message)
            self._message_id = self.status_message.get("messageId", self._message_id)
            self.status_message, self.state, self.is_direct = {}, "working", False
            if kind == "message":
                self.state, self.is_direct = "completed", True
                return self._take_note(event)
        if kind == "message":
            return self._take_message(event)
        if kind == "artifact-update":
            return self._take_artifact_update(event)
        if kind == "task":
            self._take_snapshot(event)
        else:
            self.history = Transcript(self.limits.reply_bytes)  # It was whole only when the snapshot was made.
        return self._take_status(event["status"], is_aside=kind != "task" and asides.is_marked(event))

    def _take_ids(self, kind: Kind, event: Json) -> None:
        self.context_id = read_id(member(event, "contextId")) or self.context_id
        if self.task_id or kind == "message":
            return
        key = "id" if kind == "task" else "taskId"
        self.task_id = read_id(member(event, key))

    def _take_snapshot(self, task: Json) -> None:
        self._has_every_artifact = True
        self.history = Transcript(self.limits.reply_bytes)
        latest = list(takewhile(_is_from_agent, reversed(task.get("history") or [])))
        self._shows_history = bool(latest)
        for message in reversed(latest):
            self.history.add(message)
            self._has_used_a_tool |= asides.uses_a_tool(message)
        if task.get("artifacts"):
            earlier = self.artifacts if self.artifacts.by_id else self._earlier_artifacts
            self.artifacts.take_stored(task["artifacts"], earlier)

    def _take_message(self, message: Json) -> Update:
        if self.state == "unknown" or self.waiting:
            self.state = "completed"
            self.status_message = message
            self.is_direct = self._has_every_artifact = True
            return Update()
        if _is_from_user(message):
            return Update()
        return self._take_note(message)

    def _take_status(self, status: Json, *, is_aside: bool) -> Update:
        state, message = read_state(status.get("state")), status.get("message") or {}
        if self.settled and state == self.state and not message:  # A closing snapshot need not repeat it.
            return Update()
        self.state, self.status_message, self.timestamp = state, message, status.get("timestamp")
        self.has_been_working |= state == "working"
        if self.settled or _is_from_user(message):
            self.note = ""
            return Update()
        update = self._take_note(message, is_aside=is_aside, is_a_receipt=state == "submitted")
        self.last_status_note = update.note or self.last_status_note
        return update

    def _take_note(self, message: Json, *, is_aside: bool = False, is_a_receipt: bool = False) -> Update:
        note = "\n".join(texts_of(parts_of(message)))
        is_shown_again = self.last_kind == "task" and note == self.note  # A snapshot has the last note.
        self.note = note
        if note and is_shown_again:
            return Update()
        self._has_used_a_tool |= is_aside or asides.uses_a_tool(message)
        if not (is_aside or is_a_receipt or self.is_moot):
            message_id = message.get("messageId") if self.last_kind == "message" else None
            self.notes.add(message, is_same_message=message_id is not None and message_id == self._message_id)
            self._message_id = message_id
        return Update(note=note)

    def _take_artifact_update(self, event: Json) -> Update:
        if self.waiting:  # The task has moved on from the question that its opening snapshot showed.
            self.status_message = {}
        if self.waiting or self.state == "unknown":
            self.state = "working"
        return Update(chunk=self.artifacts.take_update(event))


def _is_from_user(message: Json) -> bool:
    return "user" in str(message.get("role")).lower()


def _is_from_agent(message: Json) -> bool:
    role = message.get("role")
    return role == _AGENT_ROLE_NUMBER or "agent" in str(role).lower()
