"""The tools' arguments: their schemas, and reading them as models write them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from mcp.types import Tool
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from moot_coordinator.flows.plan import MOST_STEPS, PlanStep
from moot_coordinator.servers.mcp.results import LONGEST_THREAD
from moot_coordinator.servers.mcp.size_limits import size
from moot_core.config import unknown
from moot_core.errors import Refusal

_MOST_ITEMS = {"steps": MOST_STEPS, "files": 50}
# Lax, since models write 20 as "20" or 20.0.
_TYPES: dict[str, TypeAdapter[Any]] = {
    "string": TypeAdapter(str),
    "number": TypeAdapter(Annotated[float, Field(ge=0, allow_inf_nan=False)]),
    "integer": TypeAdapter(Annotated[int, Field(ge=0)]),
}


def _schema(kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"type": kind, "description": description, **more}


_STEP = {
    "type": "object",
    "properties": {
        "agent": _schema("string", "The name of an agent or flow."),
        "instruction": _schema("string", "What this one is to do, if not just the request."),
        "stage": _schema("integer", "Steps of one stage run at once, and lower stages first (1)."),
    },
    "required": ["agent"],
}
SCHEMAS = {
    "request": _schema("string", "What to do or find out, in plain words, with all that is needed to understand it."),
    "to": _schema("string", "The name of one agent or flow. Leave it out to let the team choose."),
    "steps": _schema(
        "array",
        f"In place of `to`, up to {MOST_STEPS} steps. Each gets the request and all replies of earlier stages. "
        "The answer is the last stage's replies.",
        items=_STEP,
    ),
    "files": _schema("array", "Paths of text files in the workspace, to attach.", items={"type": "string"}),
    # Some models' APIs refuse an object that lists no properties.
    "data": _schema("string", "Structured data to attach, as JSON."),
    "shared": _schema("string", "Values to keep for the whole thread, as a JSON object. null removes one."),
    "thread": _schema("string", "The thread of an earlier result, to continue that conversation."),
    "wait_seconds": _schema("number", "How long to wait before returning a run that is still working."),
    "run_id": _schema("string", "The run_id of an earlier result."),
    "offset": _schema("integer", "Where to read on from, as the last page said."),
    "step": _schema(
        "string",
        "What to read in place of the answer: an agent's name or a step's path for its reply, a file's moot:// URI, "
        "@data, @shared, or @run for the steps and what they cost.",
    ),
    "text": _schema("string", "The user's answer."),
    "question_id": _schema("string", "The question's id. Needed when several are open."),
    "limit": _schema("integer", "How many runs to list (20)."),
}


@dataclass(frozen=True)
class Arguments:
    """Of any tool. Its schema says which it takes, and which it needs."""

    request: str = ""
    to: str | None = None
    steps: list[PlanStep] | None = None
    files: Sequence[str] = ()
    data: Any = None
    shared: Mapping[str, Any] = field(default_factory=dict)
    thread: str | None = None
    wait_seconds: float | None = None
    run_id: str = ""
    offset: int = 0
    step: str | None = None
    text: str = ""
    question_id: str | None = None
    limit: int = 0

    @property
    def only_reads(self) -> bool:
        """Whether they ask for a page or a step of a run, and for no wait."""
        return self.wait_seconds is None and (self.step is not None or self.offset > 0)


def read_arguments(tool: Tool, raw: Mapping[str, Any]) -> Arguments:
    values = _read_object(tool.name, raw, tool.input_schema)
    if size(values.get("thread")) > LONGEST_THREAD:
        raise Refusal("`thread` is too long. Give the thread of an earlier result, or leave it out.")
    if values.get("steps") and "to" in values:
        raise Refusal("Give `to` or `steps`, not both. Each step names its own agent.")
    return Arguments(**values)


def _read_object(name: str, raw: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    properties, required = schema["properties"], schema["required"]
    values = {}
    for key, value in raw.items():
        if value is None or (value == "" and key not in required):  # How models fill the optional ones.
            continue
        if key not in properties:
            raise Refusal(f"{name} was given an {unknown('argument', key[:80], properties)}")
        values[key] = _read_value(key, value, properties[key]["type"])
    for key in required:
        if key not in values:
            raise Refusal(f"{name} needs `{key}`. {properties[key]['description']}")
    return values


def _read_value(key: str, value: Any, kind: str) -> Any:
    match key:
        case "data":
            return _parsed(key, value, '{"key": 1}')
        case "shared":
            return _read_shared(value)
        case "files":
            return [_read_plain("Each of `files`", path, "string") for path in _items(key, value, '["src/app.py"]')]
        case "steps":
            return [_read_step(number, step) for number, step in enumerate(_items(key, value, '[{"agent": "a"}]'), 1)]
        case _:
            return _read_plain(f"`{key}`", value, kind)


def _read_shared(value: Any) -> dict[str, Any]:
    shared = _parsed("shared", value, '{"key": 1}')
    if not isinstance(shared, dict):
        raise Refusal('`shared` must be a JSON object, such as {"key": 1}.')
    return shared


def _read_plain(name: str, value: Any, kind: str) -> Any:
    try:
        return _TYPES[kind].validate_python(value)
    except ValidationError as error:
        expected = "a string" if kind == "string" else f"a non-negative {kind}"
        raise Refusal(f"{name} must be {expected}.") from error


def _read_step(number: int, step: Any) -> PlanStep:
    if not isinstance(step, dict):
        raise Refusal(f'Step {number} must be an object, such as {{"agent": "a", "instruction": "Be brief."}}.')
    return PlanStep(**_read_object(f"Step {number}", step, _STEP))


def _items(key: str, value: Any, example: str) -> list[Any]:
    items = _parsed(key, value, example)
    if not isinstance(items, list):
        raise Refusal(f"`{key}` must be a list, such as {example}.")
    if len(items) > _MOST_ITEMS[key]:
        raise Refusal(f"`{key}` has {len(items):,} entries, and takes at most {_MOST_ITEMS[key]}. Give fewer.")
    return items


def _parsed(key: str, value: Any, example: str) -> Any:
    """Models send a list or an object either as itself or as its JSON."""
    if not isinstance(value, str):
        return value
    try:
        return from_json(value, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"`{key}` is not JSON: {error}. Write it like {example}.") from error
