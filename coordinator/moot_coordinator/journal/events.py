"""The journal's events. This is a stored format: add fields with defaults, and never rename or remove one."""

import re
import time
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_core import Content, Failure, Question, Reply, Usage
from moot_core.long_json import LONG, Written, check_writable, is_long, pieces
from moot_core.stand_ins import StandIns


@dataclass(kw_only=True)
class _Event:
    at: float = field(default_factory=lambda: time.time_ns() // 1000 / 1e6)


@dataclass(kw_only=True)
class Started(_Event):
    """`flows` is a copy of those the run needs, so that editing the team file cannot break it.

    Local agents work in `workspace` whichever process carries the run on, and its spans go under `trace`.
    `daily` is what the user may spend in a day, with the key of the team file that says so.
    `approvers` are the users and groups that were asked to approve the runs that this one retries.
    """

    type: Literal["started"] = "started"
    request: Content
    to: str
    thread: str
    flows: dict[str, Any]
    workspace: str
    user: str = ""
    budget: dict[str, Any] | None = None
    daily: tuple[str, dict[str, Any]] | None = None
    callers_budget: dict[str, Any] | None = None
    message_id: str | None = None
    hops: int = 0
    retry_of: str | None = None
    trace: dict[str, str] = field(default_factory=dict)
    approvers: tuple[str, ...] = ()
    # A replay must send what the run sent before, so a run keeps the rules that it began under. Under 1, a skipped
    # branch counts as a reply, prompts leave out replies' data and files, and a decision may not stand amid prose.
    # Under 1 and 2, a fallback has no `error`, and a rejection quotes only the start of the answer.
    # Under 1 to 3, a route does not see files.
    # Under 1 to 4, a map's error does not say which items failed, and a handoff's reason may be a Python repr.
    flow_rules: int = 1
    # The caller's changes to the thread's shared state.
    shared: dict[str, Any] = field(default_factory=dict)
    evaluation: bool = False
    # The operator's run of a team that has `users`. It may use every agent and flow, so it is the operator's alone.
    by_operator: bool = False
    # Those that came in the user's token.
    groups: tuple[str, ...] = ()

    @property
    def owner(self) -> str:
        """The name under which the run, its thread and its cached replies are kept. No user's name has a tab."""
        return "\toperator" if self.by_operator else self.user


@dataclass(kw_only=True)
class Routed(_Event):
    """`digest`, here and below, stands for the step's input, so that a retry can tell whether it changed.

    `text` is what was routed, if a lesson could be made of it. It is empty when that was the run's own request.
    """

    type: Literal["routed"] = "routed"
    path: str
    decision: RoutingChoice
    digest: str
    text: str | None = None


@dataclass(kw_only=True)
class Decided(_Event):
    """Something that a replay might not repeat. It is made and read through a typed `Decision`."""

    type: Literal["decided"] = "decided"
    path: str
    what: str
    value: Any


@dataclass(frozen=True)
class Context:
    """An agent's conversation, and the replica that holds it."""

    id: str
    replica: str


@dataclass(kw_only=True)
class Calling(_Event):
    """A call is `shared` when it has the agent's context for this thread.

    `approvals` are the paths of the `approve` steps that it comes after. With None, that may be any that was answered.
    With `has_request`, its input holds the run's request, which no step has had the chance to rewrite.
    With `worktree`, it has instead the agent's context for the worktree of the step at that path.
    """

    type: Literal["calling"] = "calling"
    path: str
    agent: str
    text: str
    digest: str
    shared: bool = False
    context: Context | None = None
    approvals: tuple[str, ...] | None = None
    has_request: bool = False
    worktree: str | None = None


@dataclass(kw_only=True)
class Sending(_Event):
    """Stored before a message leaves. Exchange 0 is the request, and each answer is another.

    A `leased` replica had registered itself, so it may leave the team and come back.
    """

    type: Literal["sending"] = "sending"
    path: str
    exchange: int
    message_id: str
    replica: str
    drops_duplicates: bool
    leased: bool = False


@dataclass(kw_only=True)
class Accepted(_Event):
    type: Literal["accepted"] = "accepted"
    path: str
    task_id: str
    context_id: str | None


@dataclass(kw_only=True)
class Paused(_Event):
    """The agent ended an exchange by asking a person, or by asking for calls to other agents.

    With `undelivered`, the answer to its last question never reached it, for that reason, so the question stands.
    """

    type: Literal["paused"] = "paused"
    path: str
    question: Question
    undelivered: str | None = None


@dataclass(kw_only=True)
class Finished(_Event):
    """A call with neither `reply` nor `failure` was canceled. `cancel` says that its remote task must be told.

    One that `instead` answered was never sent, and has no Calling. `used` is what a canceled call had spent.
    `has_request` is as Calling's, for a call that has none.
    """

    type: Literal["finished"] = "finished"
    path: str
    agent: str
    digest: str
    reply: Reply | None = None
    failure: Failure | None = None
    context_id: str | None = None
    cancel: bool = False
    instead: Literal["cache", "retry", "refusal"] | None = None
    has_request: bool = False
    used: Usage | None = None


@dataclass(kw_only=True)
class Released(_Event):
    """The agent acknowledged the cancel of the task that goes by `name`. `used` was not charged before."""

    type: Literal["released"] = "released"
    path: str
    name: str
    used: Usage | None = None


@dataclass(kw_only=True)
class Asked(_Event):
    """`by` names the users and groups who may answer. With none, the requester does."""

    type: Literal["asked"] = "asked"
    path: str
    id: str
    kind: Literal["question", "approval"]
    agent: str | None
    text: str
    digest: str = ""
    by: tuple[str, ...] = ()
    notify: str | None = None
    protects_machine: bool = False
    may_settle_itself: bool = False
    choices: tuple[str, ...] = ()
    # The item of a `map` that it was asked for, in words.
    about: str = ""


@dataclass(kw_only=True)
class Withdrawn(_Event):
    type: Literal["withdrawn"] = "withdrawn"
    id: str


@dataclass(kw_only=True)
class Answered(_Event):
    """Any process may append this and Cancel. All other events are the owner's."""

    type: Literal["answered"] = "answered"
    id: str
    text: str
    user: str = ""
    message_id: str | None = None
    # Nobody answered: the agent went on by itself, as after a sign-in.
    is_settled_elsewhere: bool = False
    # Those in the requester's token, if they answered and it has others than the run knew.
    groups: tuple[str, ...] | None = None


@dataclass(kw_only=True)
class Cancel(_Event):
    type: Literal["cancel"] = "cancel"
    user: str = ""


@dataclass(kw_only=True)
class Parked(_Event):
    """Nothing can move until a question is answered."""

    type: Literal["parked"] = "parked"
    memory: dict[str, str]


@dataclass(frozen=True)
class ThreadState:
    """What a run leaves to the next in its thread.

    `attaching` are the thread's latest runs that came with files, oldest first, or None if that was not recorded.
    """

    contexts: dict[str, Context] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    shared: dict[str, Any] = field(default_factory=dict)
    attaching: tuple[str, ...] | None = None


# What an agent had to do with a run. It was given the `request` itself in the thread's context, and is the `author` if
# its reply was the answer. It worked `aside` if it was given the request in another context, and is `shielded` if it
# was given only what steps had made of it.
Role = Literal["author", "request", "aside", "shielded"]


@dataclass(kw_only=True)
class Ended(_Event):
    """`gaps` say why the answer is partial. `roles` has each agent called, if it completed or had files."""

    type: Literal["ended"] = "ended"
    status: Literal["completed", "failed", "canceled"]
    reply: Reply | None = None
    failure: Failure | None = None
    gaps: tuple[str, ...] = ()
    memory: dict[str, str] = field(default_factory=dict)
    thread: ThreadState | None = None
    roles: dict[str, Role] | None = None


Event = (
    Started
    | Routed
    | Decided
    | Calling
    | Sending
    | Accepted
    | Paused
    | Finished
    | Released
    | Asked
    | Withdrawn
    | Answered
    | Cancel
    | Parked
    | Ended
)

_KINDS = {kind.type: kind for kind in get_args(Event)}
_OPENING = re.compile(r'\{"at":[\d.]+,"type":"(\w+)"')


@cache
def _adapter(kind: type) -> TypeAdapter[Event]:
    """That of the union is slow to build, and would copy all of an event's data before writing it."""
    return TypeAdapter(kind)


@cache
def _union_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="type")])


def _reader_of(stored: str) -> TypeAdapter[Event]:
    opening = _OPENING.match(stored)
    if opening and opening[1] in _KINDS:
        return _adapter(_KINDS[opening[1]])
    return _union_adapter()


def _to_json(event: Event) -> bytes:
    kind: type = type(event)
    return _adapter(kind).dump_json(event)


@dataclass(frozen=True)
class Outline:
    """An event's JSON, with stand-ins for a long reply. They can be filled in once."""

    json: str
    stand_ins: StandIns

    def whole(self) -> str:
        return self.stand_ins.filled(self.json.encode())


def dump(event: Event) -> str:
    body = dump_or_outline(event)
    return body if isinstance(body, str) else body.whole()


def dump_or_outline(event: Event) -> str | Outline:
    """For a store that can take the JSON a piece at a time. What cannot be written fails here, and never later."""
    if isinstance(event, (Finished, Ended)) and event.reply and len(event.reply.text) >= LONG:
        return _outline(event, event.reply)
    return _to_json(event).decode()


def _outline(event: Finished | Ended, reply: Reply) -> Outline:
    stand_ins = StandIns()

    def shortened(text: str) -> str:
        check_writable(text)
        return stand_ins.for_text(text)

    data = reply.data
    if is_long(data):
        data = stand_ins.add(Written(list(pieces(data))))
    event = replace(event, reply=replace(reply, text=shortened(reply.text), data=data))
    if isinstance(event, Ended):
        event.memory = {key: shortened(text) for key, text in event.memory.items()}
    return Outline(_to_json(event).decode(), stand_ins)


def load(stored: str) -> Event:
    reader = _reader_of(stored)
    if len(stored) >= LONG:  # `validate_json` builds a tree of its own, as large as the data that it then makes.
        return reader.validate_python(from_json(stored))
    return reader.validate_json(stored)
