"""An agent is one function of a `Job`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread
from typing import Any

from moot_core.hints import Hints
from moot_core.messages import File, Question, Reply, Usage


def _discard(news: object) -> None:
    """Stands in for a caller when a job is made by hand, as in a test."""


async def _keep_nothing() -> None:
    """Stands in for a store, in the same case."""


@dataclass(frozen=True)
class Channel:
    """A job's link to its caller, for Moot's own agent kinds. Not part of the public interface.

    `answer_data` is the data part of the answer.
    The callbacks may be used from any thread. `chunk` streams the next piece of the reply's text, and `used` states
    all that the job has used so far. A canceled job has not stopped until its `threads` have.
    """

    task_id: str = ""
    hints: Hints = field(default_factory=Hints)
    answer_data: Any = None
    progress: Callable[[str], None] = _discard
    chunk: Callable[[str], None] = _discard
    used: Callable[[Usage], None] = _discard
    threads: list[Thread] = field(default_factory=list)
    # Stores the job's `state` now, so that it outlasts a failure or a cancel.
    keep_state: Callable[[], Awaitable[None]] = _keep_nothing


@dataclass
class Job:
    """One request to an agent.

    `history` holds the conversation's earlier `{"request", "answer"}` pairs, and `state` is a JSON dict kept for
    the conversation. After a `Question` the agent is called again with the same `text`, and `answer` set.
    `user` names whoever asked the team, as the caller states it.
    `shared` is a copy of the thread's shared state. To change that, return `Reply(save=...)`.
    """

    text: str
    data: Any = None
    files: Sequence[File] = ()
    history: Sequence[dict[str, str]] = ()
    state: dict[str, Any] = field(default_factory=dict)
    answer: str | None = None
    workspace: Path = field(default_factory=Path.cwd)
    user: str | None = field(default=None, kw_only=True)
    shared: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    channel: Channel = field(default_factory=Channel, kw_only=True, repr=False, compare=False)

    def progress(self, text: str) -> None:
        """Tells the caller what is happening. It is never part of the reply."""
        self.channel.progress(str(text))


Handler = Callable[[Job], Awaitable[Reply | Question]]
