"""What a function returned, as the reply or question that its caller gets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from moot_core import File, Question, Reply
from moot_core.errors import OutcomeUnknown
from moot_core.shared_state import as_changes

_REPLY = TypeAdapter(Reply)


def as_outcome(result: Any) -> Reply | Question:
    """What a function returned, as plain JSON values."""
    if isinstance(result, Question):
        if result.kind not in ("question", "approval", "calls"):
            raise OutcomeUnknown(f"A Question's kind is 'question' or 'approval', not {result.kind!r}.")
        return replace(result, text=_text(result.text))
    if isinstance(result, str):
        return Reply(_text(result))
    if isinstance(result, dict | list):
        return Reply.of_data(_json(result))
    if not isinstance(result, Reply):
        raise OutcomeUnknown(f"It returned {type(result).__name__}. Return a str, dict, list, Reply or Question.")
    files = [_file(each) for each in result.files or ()]
    try:
        reply = _REPLY.validate_python(
            {"text": _text(result.text or ""), "data": _json(result.data), "files": files, "usage": result.usage or {}}
        )
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise OutcomeUnknown(
            f"Its Reply has unusable {field}. `files` are File or Path objects; `usage` has tokens and cost."
        ) from error
    if not result.save:
        return reply
    try:
        return replace(reply, save=as_changes(result.save))
    except ValueError as error:
        raise OutcomeUnknown(f"Its Reply has an unusable `save`: {error}.") from error


def _file(file: Any) -> Any:
    if not isinstance(file, Path):
        return file
    try:
        return File.of(file.name, file.read_bytes())
    except OSError as error:
        raise OutcomeUnknown(f"Its Reply has the file {file.name}, which cannot be read: {error.strerror}.") from error


def _text(text: object) -> str:
    return str(text).encode(errors="replace").decode()


def _json(value: Any) -> Any:
    try:
        return from_json(to_json(value, inf_nan_mode="null"))
    except ValueError as error:
        raise OutcomeUnknown(f"What it returned cannot be written as JSON: {error}") from error
