"""A case: what to ask a team, how to answer its questions, and what to expect."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from moot_coordinator.flows.plan import PlanStep
from moot_coordinator.team_client import Request
from moot_core import Content, File
from moot_core.config import Strict, fault

_LONGEST_TITLE = 200
# Without these, a pattern that matches no text at all is found in every text.
_ASSERTIONS = re.compile(r"[$^]|\\[AZzbB]|\(\?[=!<]")


def _one_or_many(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _check_filled(text: str) -> str:
    if not text.strip():
        raise ValueError("this is empty. Write the text, or remove it")
    return text


def _check_pattern(pattern: str) -> str:
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"this is not a regular expression: {error}. For plain text, use `contains`") from error
    if compiled.search("") and not _ASSERTIONS.search(pattern.removeprefix("^")):
        raise ValueError("this pattern matches every answer, so it could not fail. Make it require some text")
    return pattern


Text = Annotated[str, AfterValidator(_check_filled)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_one_or_many)]
Patterns = Annotated[tuple[Annotated[str, AfterValidator(_check_pattern)], ...], BeforeValidator(_one_or_many)]


class _FileEntry(Strict):
    """A bare string is its `path`. A `uri` is a link that the agents are given."""

    path: Text | None = None
    uri: Text | None = None
    name: str | None = None
    media_type: str | None = None


def _read_file(value: Any, info: ValidationInfo) -> File:
    """The context of the validation is the folder that paths start from."""
    if isinstance(value, File):
        return value
    entry = _FileEntry.model_validate({"path": value} if isinstance(value, str) else value)
    if entry.uri and not entry.path:
        return File(entry.name or "", entry.media_type or "application/octet-stream", entry.uri)
    if entry.uri or not entry.path:
        raise ValueError("a file takes either `path` or `uri`")
    path = Path(info.context or "", entry.path)
    try:
        if not path.is_file():
            raise ValueError(f"there is no file {path}. A path starts from the folder of the cases file")
        content = path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    return File.of(path.name if entry.name is None else entry.name, content, entry.media_type)


class Recipient(Strict):
    """A step of a caller's plan. A bare string is its `agent`."""

    agent: Text
    instruction: str = ""
    stage: int = 1

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"agent": value} if isinstance(value, str) else value


Recipients = Annotated[tuple[Recipient, ...], BeforeValidator(_one_or_many)]


class Judge(Strict):
    """The agent or flow `by` says whether the answer meets the `rubric`."""

    by: Text
    rubric: Text


class Expect(Strict):
    """Only what is set is checked. `agents` is the set that was called, so an empty one expects no call."""

    agents: Texts | None = None
    status: Literal["completed", "failed", "canceled", "input_required"] | None = None
    contains: Texts = ()
    not_contains: Texts = ()
    matches: Patterns = ()
    data: JsonValue = None
    max_cost: NonNegativeFloat | None = None
    judge: Judge | None = None

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.model_fields_set:
            raise ValueError(f"this expects nothing. Give one of: {', '.join(self.known_keys())}")
        for key in sorted(self.model_fields_set):
            value = getattr(self, key)
            if value is None or (value in ((), {}) and key != "agents"):
                raise fault((key,), "this is empty, so it could not fail. Fill it in, or remove it")
        return self


class _Asking(Strict):
    """The keys of a turn, which a case with one request takes itself."""

    request: str = ""
    to: Recipients = ()
    files: Annotated[tuple[Annotated[File, PlainValidator(_read_file)], ...], BeforeValidator(_one_or_many)] = ()
    data: JsonValue = None
    shared: dict[str, JsonValue] = Field(default_factory=dict)
    answers: Annotated[tuple[str, ...], BeforeValidator(_one_or_many)] = ()
    approve: Texts = ()
    expect: Expect | None = None

    def _check_asks(self) -> None:
        if not (self.request.strip() or self.data is not None or self.files):
            raise fault(("request",), "there is nothing to ask. Give `request`, `data` or `files`")


class Turn(_Asking):
    """One request. A bare string is its `request`."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"request": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _asks(self) -> Self:
        self._check_asks()
        return self

    def as_request(self, thread: str | None = None, hops: int = 0) -> Request:
        steps = [PlanStep(step.agent, step.instruction, step.stage) for step in self.to]
        is_plain_name = len(steps) == 1 and not steps[0].instruction
        to = steps[0].agent if is_plain_name else steps
        return Request(self.request, to or None, thread, self.data, self.files, hops=hops, shared=self.shared)


class Case(_Asking):
    """One request, or the `turns` of a conversation. Beside those, `to` is their default and `expect` the last's."""

    name: Text | None = None
    turns: tuple[Turn, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if "turns" in self.model_fields_set:
            self._check_turns()
        else:
            self._check_asks()
        if not any(turn.expect for turn in self.conversation):
            raise ValueError("this case expects nothing. Add `expect`, such as `expect: {status: completed}`")
        return self

    def _check_turns(self) -> None:
        if not self.turns:
            raise fault(("turns",), "this is empty. List the requests of the conversation")
        misplaced = sorted(self.model_fields_set - {"name", "turns", "to", "expect"})
        if misplaced:
            raise fault((misplaced[0],), "this cannot stand beside `turns`. Move it into the turn that it is for")
        if self.expect and self.turns[-1].expect:
            raise fault(("expect",), "this is for the last turn, which has an `expect` of its own. Keep one of them")

    @property
    def conversation(self) -> list[Turn]:
        """The requests in order, each with all that applies to it."""
        if not self.turns:
            return [Turn.model_construct(**{key: getattr(self, key) for key in Turn.model_fields})]
        *earlier, last = [turn.model_copy(update={"to": turn.to or self.to}) for turn in self.turns]
        return [*earlier, last.model_copy(update={"expect": last.expect or self.expect})]

    @property
    def title(self) -> str:
        """What results call it: its name, or else what it asks."""
        if self.name:
            return self.name
        return " > ".join(_summary(turn) for turn in self.conversation)


def _summary(turn: Turn) -> str:
    text = turn.request.strip() or ", ".join(file.name for file in turn.files) or Content.of_data(turn.data).text
    return " ".join(text.split())[:_LONGEST_TITLE]
