"""What is sent to an agent, and the three ways in which it can respond."""

import base64
import json
import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

ErrorCode = Literal[
    "unreachable",
    "unauthorized",
    "timeout",
    "agent_failed",
    "bad_reply",
    "too_large",
    "interrupted",
    "rejected",
    "no_agent",
    "over_budget",
    "bad_flow",
    "thread_busy",
    "tie",
    "max_reached",
    "store_failed",
]


@dataclass(frozen=True)
class File:
    """A file in a request or reply. `uri` is a `data:` URI holding the bytes, or a link that Moot never opens."""

    name: str
    media_type: str
    uri: str

    @classmethod
    def of(cls, name: str, content: bytes, media_type: str | None = None) -> Self:
        """A file that travels with its bytes. The media type defaults to the usual one for the name."""
        media_type = media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"
        return cls.of_base64(name, base64.b64encode(content).decode(), media_type)

    @classmethod
    def of_base64(cls, name: str, encoded: str, media_type: str) -> Self:
        return cls(name, media_type, f"data:{media_type.partition(';')[0].strip()};base64,{encoded}")

    @property
    def base64(self) -> str | None:
        """The bytes in base64, or None for a link."""
        if not self.uri.startswith("data:"):
            return None
        _, marker, encoded = self.uri.rpartition(";base64,")
        return encoded if marker else None

    def read(self) -> bytes:
        """The file's bytes. Raises ValueError for a link."""
        if (encoded := self.base64) is None:
            raise ValueError(f"{self.name} is a link, not bytes: fetch {self.uri} if you trust it.")
        return base64.b64decode(encoded)


@dataclass(frozen=True)
class Usage:
    """What a model spent: tokens in and out together, and US dollars."""

    tokens: int = 0
    cost: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.tokens + other.tokens, self.cost + other.cost)

    def beyond(self, other: "Usage") -> "Usage":
        """What this has that the other has not."""
        return Usage(max(0, self.tokens - other.tokens), max(0.0, self.cost - other.cost))


@dataclass(frozen=True)
class Content:
    """What a request or a reply holds."""

    text: str = ""
    data: Any = None
    files: Sequence[File] = ()

    @classmethod
    def of_data(cls, data: Any) -> Self:
        """Structured content that reads as its JSON."""
        return cls(json.dumps(data, ensure_ascii=False), data)

    def as_reply(self) -> "Reply":
        """For a step that passes its input on."""
        return Reply(self.text, self.data, self.files)


@dataclass(frozen=True)
class Reply(Content):
    """A finished piece of work.

    Where an agent gave several texts, `artifacts` has each one's name and text. `gaps` say what a team's reply lacks.
    `save` has the keys to set in the thread's shared state. None removes a key.
    """

    usage: Usage = Usage()
    save: dict[str, Any] = field(default_factory=dict, kw_only=True, hash=False)
    artifacts: Sequence[dict[str, str]] = field(default=(), kw_only=True, repr=False)
    gaps: Sequence[str] = field(default=(), kw_only=True, repr=False)

    def as_reply(self) -> "Reply":
        return self


@dataclass(frozen=True)
class Question:
    """Pauses the work until somebody answers.

    `kind` is `question` or `approval` for a person. It is `calls` when the agent wants the coordinator to call
    the agents in `data["calls"]`. A coordinator sends `id` back with the answer.
    """

    text: str
    kind: Literal["question", "approval", "calls"] = "question"
    data: Any = field(default=None, kw_only=True)
    id: str | None = field(default=None, kw_only=True)
    usage: Usage = field(default=Usage(), kw_only=True)
    # The agent may go on with no answer, as when the person signs in somewhere else.
    may_settle_itself: bool = field(default=False, kw_only=True, repr=False)

    @property
    def protects_machine(self) -> bool:
        return self.kind == "approval" and isinstance(self.data, dict) and PROTECTS_MACHINE.items() <= self.data.items()

    @property
    def choices(self) -> tuple[str, ...]:
        """The answers that another team's `question` step takes."""
        choices = self.data.get("choices") if isinstance(self.data, dict) else None
        return tuple(map(str, choices)) if isinstance(choices, list) else ()


@dataclass(frozen=True)
class Failure:
    """Work that did not succeed.

    `work` is what is known of it, and so whether it may be sent again: `unstarted` (it never reached the agent),
    `ended` (the agent said that it failed) or `unknown` (it may have run, or be running still).
    """

    code: ErrorCode
    message: str
    work: Literal["unstarted", "ended", "unknown"] = "ended"
    retry_after: float | None = None
    usage: Usage = Usage()


@dataclass(frozen=True)
class Message:
    """One request to an agent or, with `task_id`, the answer to its question."""

    id: str
    text: str
    data: Any = None
    files: Sequence[File] = ()
    context_id: str | None = None
    task_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


# The `data` of an approval that protects the machine, and so is not the requester's to give.
PROTECTS_MACHINE = {"protects": "machine"}


def is_approval(answer: str) -> bool:
    """Anything but a plain yes is a refusal. It may end as a sentence does, but not trail off or ask."""
    return answer.strip().lower().rstrip("!").removesuffix(".").rstrip() in ("yes", "y", "approve")
