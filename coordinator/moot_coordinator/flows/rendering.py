"""Rendering, in sandboxed Jinja. Only the team file's text is ever compiled; replies are values."""

import json
import re
import shlex
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache, partial, wraps
from types import BuiltinMethodType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context

from moot_coordinator.flows.sandbox import BoundedEnvironment, Overrun, current_meter, evaluate
from moot_coordinator.flows.scope import Scope
from moot_coordinator.flows.template_text import FlowError, lone_expression, structured, transcript
from moot_coordinator.flows.worktree import ReplyWithChanges, describe_changes
from moot_coordinator.journal.decisions import Decision
from moot_core import Content, Failure
from moot_core.config import unknown

_FAILED = Decision[tuple[str, str, bool]]("failed")
_SHARED_IS_STATE = Decision[bool]("shared is state")


class _Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    """`a.b.c | default(0)` is guarded as a whole; any other use of a missing name is an error."""

    __slots__ = ()


class _ContentView(str):
    """A request or reply, which reads as its text."""

    _content: Content
    _run_id: str

    @classmethod
    def of(cls, content: Content, run_id: str) -> "_ContentView":
        view = cls(content.text)
        view._content, view._run_id = content, run_id
        return view

    @property
    def text(self) -> str:
        return self._content.text

    @cached_property
    def data(self) -> Any:
        try:
            return structured(self._content)
        except ValueError:
            return _Undefined(f"the reply {self[:80]!r} has no data, and is not JSON")

    @cached_property
    def changes(self) -> Any:
        if not isinstance(self._content, ReplyWithChanges):
            return _Undefined(f"the reply {self[:80]!r} is not that of a step with a worktree, so it has no changes")
        patch = self._content.patch
        text = patch.file.read().decode(errors="replace") if patch.file and patch.file.base64 else ""
        command = shlex.join(["moot", "apply", self._run_id, "--step", patch.step])
        return describe_changes(patch) | {"patch": text, "command": command}


class _History(list[dict[str, str]]):
    def __str__(self) -> str:
        return transcript(self)


class _Method(_Undefined):
    """`data.items` with no such key, or `reply.title`, finds a method of Python's. Unless called, it is not there."""

    __slots__ = ()


class _Shared(dict[str, Any]):
    """The thread's shared state."""


class _Unset(jinja2.ChainableUndefined):
    """A key of the shared state that has no value, as all have in a new thread. It is false, empty and `none`."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return other is None or isinstance(other, _Unset)

    __hash__ = jinja2.Undefined.__hash__


def _unset(key: Any, found: Any) -> _Unset:
    """`found` is the method of that name, if there is one, so that `shared.items()` can still be called."""
    return _Unset(f"shared.{key} is not set", found if isinstance(found, BuiltinMethodType) else None)


def _only_to_call(name: Any, value: Any) -> Any:
    return _Method(f"there is no key {name!r}", value) if isinstance(value, BuiltinMethodType) else value


class _Environment(BoundedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Keys win over methods: `data.items` is the data's own list, when it has one."""
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if isinstance(obj, _Shared):
            return _unset(attribute, super().getattr(obj, attribute))
        return _only_to_call(attribute, super().getattr(obj, attribute))

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, _Shared) and argument not in obj:
            return _unset(argument, super().getitem(obj, argument))
        return _only_to_call(argument, super().getitem(obj, argument))

    def call(self, context: Context, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_method = isinstance(callee, _Method | _Unset) and callable(callee._undefined_obj)
        function = callee._undefined_obj if is_method else callee
        return super().call(context, function, *args, **kwargs)


def _strict(test: Any) -> Callable[..., Any]:
    """Jinja lets a misspelt name pass `is none` or `is string`."""

    @wraps(test)
    def checked(*args: Any, **kwargs: Any) -> Any:
        for value in args:
            if isinstance(value, _Undefined):
                value._fail_with_undefined_error()
        return test(*args, **kwargs)

    return checked


def _as_json(value: Any, indent: int | None = None) -> str:
    """Jinja's own `tojson` is for HTML: it escapes accents and angle brackets, and sorts the keys."""
    return json.dumps(value, ensure_ascii=False, indent=indent, default=_as_json_value)


def _as_json_value(value: Any) -> str | None:
    return None if isinstance(value, _Unset) else str(value)


def _printable(value: Any) -> Any:
    if type(value) in (dict, list, _Shared):
        value = _as_json(value)
    elif not isinstance(value, str):
        value = str(value)
    return current_meter.get().made(value)


def _matches(value: Any, pattern: str) -> bool:
    # Jinja reads '\b' as a backspace, but whoever writes it in a pattern means the edge of a word.
    return current_meter.get().matches(str(pattern).replace("\b", r"\b"), str(value))


_JINJA = _Environment(undefined=_Undefined, finalize=_printable, keep_trailing_newline=True)
_JINJA.tests["matches"] = _matches
_JINJA.tests["none"] = lambda value: value is None or isinstance(value, _Unset)
_JINJA.tests |= {name: _strict(test) for name, test in _JINJA.tests.items() if name not in ("defined", "undefined")}
_JINJA.filters["tojson"] = _as_json
# A resumed run replays its flow, and must come to the same text and choices: nothing may be left to chance.
del _JINJA.filters["random"], _JINJA.globals["lipsum"]
_JINJA.add_metering()
# An agent may be called `joiner` or `range`, and has not replied until it has.
_JINJA.globals |= {name: _Method(f"{name!r} is undefined", each) for name, each in _JINJA.globals.items()}


def _compiling() -> AbstractContextManager[None]:
    """Jinja keeps a pattern's '\\d' as it is, which is right, but Python warns of an unknown escape."""
    return warnings.catch_warnings(action="ignore", category=DeprecationWarning)


@lru_cache(maxsize=4096)
def _template(source: str) -> jinja2.Template:
    with _compiling():
        return _JINJA.from_string(source)


@lru_cache(maxsize=4096)
def _expression(source: str) -> Callable[..., Any]:
    with _compiling():
        return _JINJA.compile_expression(source, undefined_to_none=False)


def check_template(source: str) -> str:
    try:
        with _compiling():
            tree = _JINJA.parse(source)
        _template(source)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"{source.strip()[:80]!r} is not valid Jinja: {error.message}") from error
    # Jinja lets an unknown filter or test pass inside a condition, until that branch runs.
    for node in tree.find_all((nodes.Filter, nodes.Test)):
        kind, known = ("filter", _JINJA.filters) if isinstance(node, nodes.Filter) else ("test", _JINJA.tests)
        if node.name not in known:
            raise ValueError(unknown(kind, node.name, [name for name in known if not name.startswith("_")]))
        if node.name == "matches" and node.args and isinstance(node.args[0], nodes.Const):
            pattern = node.args[0]
            try:
                re.compile(str(pattern.value))
            except re.error as error:
                raise ValueError(f"{pattern.value!r} is not a regular expression: {error}") from error
    if next(tree.find_all((nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)), None):
        raise ValueError("a template cannot read another file. Put its text here")
    return source


def check_expression(source: str) -> str:
    try:
        _expression(source)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"{source.strip()[:80]!r} is not a valid Jinja expression: {error.message}") from error
    check_template(f"{{{{ {source} }}}}")
    return source


class _FailureBehindName(_Undefined):
    """`error` where the team has its own use for that name. It is undefined until that reply, but for these keys."""

    __slots__ = ("code", "message")

    def __init__(self, code: str, message: str) -> None:
        super().__init__(name="error")
        self.code, self.message = code, message


def names_after(failure: Failure, scope: Scope) -> Mapping[str, Any]:
    """The names for a fallback. The failure is journalled, since a later release may word it otherwise."""
    run = scope.run
    if run.flow_rules < 3:
        return scope.names
    code, message, is_name_taken = run.pinned(
        scope.path, _FAILED, lambda: (failure.code, failure.message, run.has_name("error"))
    )
    error = _FailureBehindName(code, message) if is_name_taken else {"code": code, "message": message}
    return {**scope.names, "error": error}


def _names(scope: Scope, content: Content, source: str) -> dict[str, Any]:
    run, views = scope.run, scope.frame.views
    names: dict[str, Any] = {"history": _History(run.history), **scope.names}
    # Memory comes after the request, since a plan gives each of its steps a `request` of its own there.
    for name, reply in (("request", run.request), *scope.frame.memory.items(), ("input", content)):
        if id(reply) not in views:  # The view keeps its reply alive, so no other can come to have that id.
            views[id(reply)] = _ContentView.of(reply, run.run_id)
        names[name.replace("-", "_")] = views[id(reply)]
    if "shared" in source and _means_state(scope):
        names["shared"] = _Shared(scope.frame.shared)
    return names


def _means_state(scope: Scope) -> bool:
    """Whether `shared` does: not where the team has its own use for that name, nor in an earlier release's run."""
    run = scope.run
    return run.flow_rules >= 3 and run.pinned("", _SHARED_IS_STATE, lambda: not run.has_name("shared"))


@contextmanager
def _explained(source: str, scope: Scope) -> Iterator[None]:
    try:
        yield
    except Overrun as error:
        raise FlowError(f"{source.strip()[:200]!r} {error}") from error
    except jinja2.UndefinedError as error:
        problem = str(error).replace("'dict object' has no attribute", "there is no key")
        advice = "Correct it, or guard it with `| default('')`."
        if problem.endswith(" is undefined"):
            advice = f"The names here are: {', '.join(sorted(_names(scope, Content(), source)))}. {advice}"
            dashed = next((name for name in scope.frame.memory if "-" in name and name in source), None)
            if dashed:
                advice = f"Jinja reads - as minus, so write {dashed} as {dashed.replace('-', '_')}."
        raise FlowError(f"in {source.strip()[:200]!r}, {_plain(problem)}. {advice}") from error
    except Exception as error:
        advice = "Correct it, or the reply that it reads."
        if isinstance(error, TypeError) and _ContentView.__name__ in str(error):
            advice = "A reply is text: use its `.data`, or `| float`."
        raise FlowError(f"{source.strip()[:200]!r} failed: {_plain(str(error))}. {advice}") from error


def _plain(problem: str) -> str:
    return problem.replace(f"{__name__}.", "").replace(_ContentView.__name__, "reply")


async def render(source: str, scope: Scope, content: Content) -> Content:
    """The template's text, with the files of `content`. One that is only a reply or data keeps its data and files."""
    with _explained(source, scope):
        names = _names(scope, content, source)
        template, lone = _template(source), lone_expression(source)
        name = _expression(lone) if lone and re.fullmatch(r"[\w.\s]+", lone) else None
        text, value = await evaluate(
            lambda: (template.render(names), name and name(names)), scope, source, content.text
        )
        if isinstance(value, _ContentView):
            return Content(text, value._content.data, tuple(dict.fromkeys((*value._content.files, *content.files))))
        if isinstance(value, _Shared):
            value = dict(value)
        return Content(text, value if type(value) in (dict, list) else None, content.files)


async def _value(source: str, scope: Scope, content: Content) -> Any:
    names = _names(scope, content, source)
    return await evaluate(partial(_expression(source), names), scope, source, content.text)


async def holds(source: str, scope: Scope, content: Content) -> bool:
    with _explained(source, scope):
        return bool(await _value(source, scope, content))


async def items(source: str, scope: Scope, content: Content) -> list[Any]:
    """The expression's items, as plain JSON values."""
    with _explained(source, scope):
        value = await _value(source, scope, content)
        if isinstance(value, _ContentView):
            value = value.data
        if isinstance(value, str | dict | int | float | None):
            raise TypeError(f"it gives {str(value)[:80]!r}, which is not a list")
        found: list[Any] = json.loads(json.dumps(list(value), default=str))
        return found
