"""One call of an agent's function for a task: the `Job` that it is given, and what it has done so far."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import Any

from pydantic_core import from_json

from moot_core.errors import AgentError
from moot_core.hints import Hints
from moot_core.job import Channel, Job
from moot_core.messages import Usage
from moot_core.shared_state import as_changes
from moot_protocol.a2a.server.task_store import Claim
from moot_protocol.a2a.tasks import Note, Piece, Update, answer_text

Publish = Callable[[str, Update], None]

# For a message that does not say how long it may take.
_USUAL_SECONDS = 600.0


@dataclass(eq=False)
class Execution:
    claim: Claim
    work: asyncio.Task[None] = field(init=False)
    usage: Usage = Usage()
    _threads: list[Thread] = field(default_factory=list)
    _notes: deque[Note] = field(default_factory=lambda: deque(maxlen=20))
    _text: list[str] = field(default_factory=list)

    @property
    def has_stopped(self) -> bool:
        return self.work.done() and not any(thread.is_alive() for thread in self._threads)

    @cached_property
    def deadline(self) -> float:
        """When its caller would stop it, by the clock on the wall."""
        seconds = Hints.read(self.claim.task.messages[-1].metadata).seconds
        return self.claim.task.updated + (_USUAL_SECONDS if seconds is None else seconds)

    def repeats(self, other: "Execution") -> bool:
        """Whether one caller asked both for the same thing."""
        return _request_of(self.claim) == _request_of(other.claim)

    def remember(self, update: Update) -> None:
        if isinstance(update, Note):
            self._notes.append(update)
        elif isinstance(update, Piece):
            self._text.append(update.text)

    def backlog(self) -> list[Update]:
        """What a watcher who comes late has missed."""
        updates: list[Update] = [*self._notes]
        if self._text:
            updates.append(Piece("".join(self._text)))
        return updates

    def read_hints(self) -> Hints:
        messages = self.claim.task.messages
        return Hints.read(messages[0].metadata, messages[-1].metadata)

    def make_job(
        self, hints: Hints, history: list[dict[str, str]], state: str, workspace: Path | None, publish: Publish
    ) -> Job:
        messages = self.claim.task.messages
        request, *answers = messages
        answer, answer_data = None, None
        if answers:
            answer, answer_data = answer_text(answers[-1]), answers[-1].data
        user = request.metadata.get("user")
        return Job(
            request.text,
            request.data,
            tuple(file for message in messages for file in message.files),
            history,
            json.loads(state),
            answer,
            workspace or _workspace_of(hints),
            user=user if isinstance(user, str) else None,
            shared=_shared_of(hints),
            channel=self._channel(hints, answer_data, publish),
        )

    def _channel(self, hints: Hints, answer_data: object, publish: Publish) -> Channel:
        """The function may report from any thread."""
        task_id = self.claim.task.id
        loop = asyncio.get_running_loop()

        def report(update: Update) -> None:
            with suppress(RuntimeError):  # A thread may outlive the loop.
                loop.call_soon_threadsafe(publish, task_id, update)

        def report_note(text: str) -> None:
            report(Note(_valid_unicode(text)))

        def report_piece(text: str) -> None:
            report(Piece(_valid_unicode(text)))

        def report_usage(usage: Usage) -> None:
            self.usage = usage
            report(usage)

        return Channel(task_id, hints, answer_data, report_note, report_piece, report_usage, self._threads)


def _valid_unicode(text: str) -> str:
    return text.encode(errors="replace").decode()


def _request_of(claim: Claim) -> tuple[object, ...]:
    request = claim.task.messages[0]
    return claim.user, request.metadata.get("user"), request.text, request.data, list(request.files)


def _shared_of(hints: Hints) -> dict[str, Any]:
    if hints.shared is None:
        return {}
    try:
        return as_changes(from_json(hints.shared))
    except ValueError as error:
        raise AgentError("The request's metadata has an unusable moot.shared.") from error


def _workspace_of(hints: Hints) -> Path:
    if hints.workspace is None:
        raise AgentError("The request names no workspace. Only this agent's own team may call it.")
    return Path(hints.workspace)
