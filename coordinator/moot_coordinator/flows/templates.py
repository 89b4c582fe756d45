"""Templates and conditions, in sandboxed Jinja. Only the team file's text is ever compiled; replies are values."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import AfterValidator, BeforeValidator
from pydantic_core import from_json

from moot_coordinator.flows.scope import Scope
from moot_protocol import Reply

NAMES = ("request", "history", "input", "item", "index")
_FENCE = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL | re.IGNORECASE)
_LONE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\}\}).)*)\}\}\s*", re.DOTALL)


class FlowError(Exception):
    """A step cannot go on because of how its flow is written."""


def structured(reply: Reply) -> Any:
    """The data part, else the text as JSON, bare or in a code fence. Raises ValueError if it is neither."""
    if reply.data is not None:
        return reply.data
    try:
        return from_json(reply.text.strip(), allow_inf_nan=False)
    except ValueError:
        if fenced := _FENCE.search(reply.text):
            return from_json(fenced[1].strip(), allow_inf_nan=False)
        raise


def transcript(history: Any) -> str:
    return "\n\n".join(f"User: {turn['request']}\nTeam: {turn['answer']}" for turn in history)


class _Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    """`a.b.c | default(0)` is guarded as a whole; any other use of a missing name is an error."""

    __slots__ = ()


class _Said(str):
    """A reply, which reads as its text."""

    _reply: Reply

    @classmethod
    def of(cls, reply: Reply) -> "_Said":
        said = cls(reply.text)
        said._reply = reply
        return said

    @property
    def text(self) -> str:
        return self._reply.text

    @property
    def data(self) -> Any:
        try:
            return structured(self._reply)
        except ValueError:
            return _Undefined(f"the reply {self[:80]!r} has no data, and is not JSON")


class _History(list[dict[str, str]]):
    def __str__(self) -> str:
        return transcript(self)


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Keys win over methods: `data.items` is the data's own list, when it has one."""
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


def _printable(value: Any) -> Any:
    if type(value) in (dict, list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value


_JINJA = _Environment(undefined=_Undefined, finalize=_printable, keep_trailing_newline=True)
_JINJA.tests["matches"] = lambda value, pattern: re.search(pattern, str(value)) is not None


@lru_cache(maxsize=4096)
def _template(source: str) -> jinja2.Template:
    return _JINJA.from_string(source)


@lru_cache(maxsize=4096)
def _expression(source: str) -> Callable[..., Any]:
    return _JINJA.compile_expression(source, undefined_to_none=False)


def _check_template(source: str) -> str:
    try:
        tree = _JINJA.parse(source)
        _template(source)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"{source.strip()[:80]!r} is not valid Jinja: {error.message}") from error
    # Jinja lets an unknown filter or test pass inside a condition, until that branch runs.
    for node in tree.find_all((jinja2.nodes.Filter, jinja2.nodes.Test)):
        kind, known = ("filter", _JINJA.filters) if isinstance(node, jinja2.nodes.Filter) else ("test", _JINJA.tests)
        if node.name not in known:
            raise ValueError(f"Jinja has no {kind} named {node.name!r}")
        if node.name == "matches" and node.args and isinstance(pattern := node.args[0], jinja2.nodes.Const):
            try:
                re.compile(str(pattern.value))
            except re.error as error:
                raise ValueError(f"{pattern.value!r} is not a regular expression: {error}") from error
    return source


def _as_expression(value: Any) -> Any:
    """People write a condition bare or in braces, and YAML reads `true` or `[a, b]` as values."""
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False)
    return lone[1].strip() if isinstance(value, str) and (lone := _LONE_EXPRESSION.fullmatch(value)) else value


def _check_expression(source: str) -> str:
    try:
        _expression(source)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"{source.strip()[:80]!r} is not a valid Jinja expression: {error.message}") from error
    _check_template(f"{{{{ {source} }}}}")
    return source


Template = Annotated[str, AfterValidator(_check_template)]
Expression = Annotated[str, BeforeValidator(_as_expression), AfterValidator(_check_expression)]


def _names(scope: Scope, given: Reply) -> dict[str, Any]:
    names: dict[str, Any] = {name.replace("-", "_"): _Said.of(reply) for name, reply in scope.frame.memory.items()}
    run = scope.run
    return names | {
        "request": _Said.of(run.request),
        "history": _History(run.history),
        "input": _Said.of(given),
        **scope.names,
    }


@contextmanager
def _explained(source: str, scope: Scope) -> Iterator[None]:
    try:
        yield
    except jinja2.UndefinedError as error:
        known = ", ".join(sorted(_names(scope, Reply())))
        advice = f"The names here are: {known}. Correct it, or guard it with `| default('')`."
        raise FlowError(f"In {source.strip()[:200]!r}, {error}. {advice}") from error
    except Exception as error:
        raise FlowError(f"{source.strip()[:200]!r} failed: {error}. Correct it in the team file.") from error


def render(source: str, scope: Scope, given: Reply) -> Reply:
    """The template's text, with the files of `given`. A template that is only a reply or data keeps its data."""
    with _explained(source, scope):
        names = _names(scope, given)
        text, data = _template(source).render(names), None
        if (lone := _LONE_EXPRESSION.fullmatch(source)) and re.fullmatch(r"[\w.\s]+", lone[1]):
            value = _expression(lone[1].strip())(names)
            data = value._reply.data if isinstance(value, _Said) else value if type(value) in (dict, list) else None
        return Reply(text, data, given.files)


def holds(source: str, scope: Scope, given: Reply) -> bool:
    with _explained(source, scope):
        return bool(_expression(source)(_names(scope, given)))


def items(source: str, scope: Scope, given: Reply) -> list[Any]:
    """The expression's items, as plain JSON values."""
    with _explained(source, scope):
        value = _expression(source)(_names(scope, given))
        if isinstance(value, _Said):
            value = value.data
        if isinstance(value, str | dict | int | float | None):
            raise TypeError(f"it gives {str(value)[:80]!r}, which is not a list")
        found: list[Any] = json.loads(json.dumps(list(value), default=str))
        return found
