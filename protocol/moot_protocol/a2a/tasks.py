"""What the A2A server serves. One agent's function and a whole team both take this shape."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from moot_core.card import Card
from moot_core.messages import Content, Failure, Message, Question, Reply, Usage
from moot_core.users import User

TaskState = Literal["working", "waiting", "completed", "failed", "canceled"]


@dataclass(frozen=True)
class Task:
    """A task as it stands. `reply`, `question` and `failure` go with the states completed, waiting and failed.

    `messages` are those that the caller sent, and `usage` is what was spent since the last of them.
    `gaps` say what a partial reply lacks. `asked` has the question that each message after the first answered.
    A task is canceled at once, and `stopped` says whether its work is known to have come to rest.
    """

    id: str
    context_id: str
    state: TaskState
    updated: float
    messages: Sequence[Message] = ()
    reply: Reply | None = None
    question: Question | None = None
    failure: Failure | None = None
    usage: Usage = Usage()
    gaps: Sequence[str] = ()
    asked: Sequence[str] = ()
    stopped: bool = False

    @property
    def ended(self) -> bool:
        return self.state not in ("working", "waiting")


@dataclass(frozen=True)
class Note:
    """Progress. It is never part of the reply."""

    text: str


@dataclass(frozen=True)
class Piece:
    """The next piece of the reply's text."""

    text: str


Update = Task | Note | Piece | Usage
"""What a watcher hears. A `Usage` is the task's new total."""


@dataclass(frozen=True)
class TaskQuery:
    """Tasks come latest first; `before` is the `(updated, id)` of the last one already seen.

    Files that are not asked for need not have their bytes.
    """

    limit: int
    context_id: str | None = None
    state: TaskState | None = None
    since: float | None = None
    before: tuple[float, str] | None = None
    with_replies_files: bool = True
    with_messages_files: bool = True


def answer_text(message: Message) -> str:
    """An answer is text. One that is only data, as from a form, reads as its JSON."""
    if message.text or message.data is None:
        return message.text
    return Content.of_data(message.data).text


class TaskService(Protocol):
    """Each method sees only `user`'s tasks, and raises Refusal for what it cannot do."""

    @property
    def has_card_per_user(self) -> bool: ...

    async def card(self, user: User) -> Card:
        """What is offered to the user. The public card is `UNNAMED`'s."""

    async def send(self, message: Message, user: User) -> str:
        """Starts a task or answers its question, and returns the task's id. A repeated message does nothing new."""

    async def task_of(self, message_id: str, user: User) -> str:
        """The id of the task that the message started."""

    async def get(self, task_id: str, user: User) -> Task: ...

    def watch(self, task_id: str, user: User) -> AsyncGenerator[Update]:
        """The task now, then what happens to it until it ends."""

    async def cancel(self, task_id: str, user: User) -> Task: ...

    async def find(self, query: TaskQuery, user: User) -> tuple[list[Task], int]:
        """One page, and how many match in all."""
