"""What a task's `moot` metadata says: the things that A2A has no field for."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from pydantic_core import from_json

from moot_core.limits import Limits
from moot_core.messages import PROTECTS_MACHINE, ErrorCode, Usage
from moot_core.shared_state import as_changes
from moot_core.sizes import plain
from moot_protocol.a2a.parts import Json

_KEYS = ("usage", "gaps", "code", "work", "question", "save")


@dataclass(frozen=True)
class QuestionMetadata:
    kind: Literal["question", "approval"]
    id: str | None
    protects_machine: bool


@dataclass(frozen=True)
class TaskMetadata:
    """`code` is why the task failed. `may_still_run` is `work: unknown`: it has ended, but its work may not have."""

    usage: Usage = Usage()
    gaps: tuple[str, ...] = ()
    code: ErrorCode = "agent_failed"
    may_still_run: bool = False
    question: QuestionMetadata | None = None
    save: dict[str, Any] = field(default_factory=dict)

    def updated(self, event_metadata: Json) -> Self:
        """With each key that an event gives in place of the earlier value."""
        written = event_metadata.get("moot")
        if not isinstance(written, dict):
            return self
        values = plain({key: written[key] for key in _KEYS if key in written}, Limits.nesting)
        changes: dict[str, Any] = {}
        if "usage" in values:
            changes["usage"] = _usage(values["usage"] or {})
        if isinstance(values.get("gaps"), list):
            changes["gaps"] = tuple(map(str, values["gaps"]))
        if "code" in values:
            changes["code"] = _code(values["code"])
        if "work" in values:
            changes["may_still_run"] = values["work"] == "unknown"
        if "question" in values:
            changes["question"] = _question(values["question"])
        if "save" in values:
            changes["save"] = _save(values["save"])
        return replace(self, **changes)


def _save(text: object) -> dict[str, Any]:
    try:
        return as_changes(from_json(str(text)))
    except ValueError:  # Moot's own agents never send such a one, and no other may save.
        return {}


def _usage(usage: Json) -> Usage:
    return Usage(int(_amount(usage.get("tokens"))), float(_amount(usage.get("cost"))))


def _amount(number: float | None) -> float:
    return min(max(0, number or 0), 2**53)


def _code(value: object) -> ErrorCode:
    codes: tuple[ErrorCode, ...] = get_args(ErrorCode)
    return next((code for code in codes if code == value), "agent_failed")


def _question(question: object) -> QuestionMetadata | None:
    if not isinstance(question, dict):
        return None
    question_id = question.get("id")
    return QuestionMetadata(
        kind="approval" if question.get("kind") == "approval" else "question",
        id=None if question_id is None else str(question_id),
        protects_machine=PROTECTS_MACHINE.items() <= question.items(),
    )
