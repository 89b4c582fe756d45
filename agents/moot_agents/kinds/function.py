"""A Python function as an agent."""

import ast
import asyncio
import importlib
import inspect
import logging
import re
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from moot_agents.kinds.base import AgentContext, LocalAgent
from moot_agents.kinds.needs import Access, Needs
from moot_agents.outcome import as_outcome
from moot_agents.processes.threads import Interruptible
from moot_agents.streamed_reply import StreamedReply
from moot_core import AgentError, Card, Handler, Job, Limits, Question, Reply
from moot_core.shared_state import Readable

log = logging.getLogger(__name__)

_USUAL_LIMITS = Limits()


def _check_reference(value: Any) -> Any:
    if callable(value):
        return value
    if not (isinstance(value, str) and re.fullmatch(r"[\w.-]+:[\w.]+", value)):
        raise ValueError('this should be "module:function", such as "my_agents:score"')
    return value.replace(".py:", ":")


FunctionReference = Annotated[str | Callable[..., Any], BeforeValidator(_check_reference)]


class PythonAgent(LocalAgent):
    """A function of a `Job`: `module:function` for a process of its own, or the function itself."""

    marks = ("python",)
    public_keys = ("python",)

    python: FunctionReference

    def shared_keys(self) -> Readable:
        return "all"

    def needs(self) -> Needs:
        return function_needs(self.python) | Needs(card_from_files=True)

    def card(self, name: str, folder: Path | None) -> Card | None:
        if self.description:
            return self.stated_card(name)
        if callable(self.python):
            return Card(name, _docstring(self.python), self.stated_skills)
        docstring = _read_docstring(self.python, folder)
        if docstring is None:
            return None
        return Card(name, docstring, self.stated_skills)

    @asynccontextmanager
    async def open(self, name: str, context: AgentContext) -> AsyncIterator[tuple[Handler, Card]]:
        function = load_function(self.python, context.folder)
        card = Card(name, self.description or _docstring(function), self.stated_skills)
        yield self._handler(function, context.limits), card

    def _handler(self, function: Callable[[Job], Any], limits: Limits) -> Handler:
        return function_handler(function, limits)


def function_needs(reference: FunctionReference) -> Needs:
    if isinstance(reference, str):
        return Needs(python_modules=(reference.partition(":")[0],))
    return Needs(in_this_process=True, workspace=Access.RUN_CODE)


def load_function(reference: FunctionReference, folder: Path | None) -> Callable[..., Any]:
    """Imports `module:function`, looking in `folder` first."""
    if not isinstance(reference, str):
        return reference
    module_name, _, path = reference.partition(":")
    if folder and str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        target: Any = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise AgentError(
                f"There is no module {module_name!r}. Put it beside the team file, or install it."
            ) from error
        log.exception("Importing %s failed", module_name)
        raise AgentError(f"Importing {module_name} raised {type(error).__name__}. Its log has the details.") from error
    for name in path.split("."):
        target = getattr(target, name, None)
    if not callable(target):
        raise AgentError(f"The module {module_name} has no function {path!r}. Correct the name after the colon.")
    function: Callable[..., Any] = target
    return function


def function_handler(function: Callable[[Job], Any], limits: Limits = _USUAL_LIMITS) -> Handler:
    async def handle(job: Job) -> Reply | Question:
        return as_outcome(await result_of(function, job, limits))

    return handle


async def result_of(function: Callable[[Job], Any], job: Job, limits: Limits) -> Any:
    """What it returns, or all that it yields. A cancel stops the function, whether or not it is async."""
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        result = function(job)
    else:
        result = await _in_job_thread(job, function, job)
    if inspect.isawaitable(result):
        result = await result
    if inspect.isasyncgen(result):
        return await StreamedReply(job, limits).read_async(result)
    if inspect.isgenerator(result):
        return await _in_job_thread(job, StreamedReply(job, limits).read, result)
    return result


async def _in_job_thread(job: Job, function: Callable[[Any], Any], argument: Any) -> Any:
    return await asyncio.wrap_future(Interruptible(job).submit(function, argument))


def _docstring(function: Callable[..., Any]) -> str:
    return inspect.getdoc(getattr(function, "func", function)) or ""


def _read_docstring(reference: str, folder: Path | None) -> str | None:
    """From the source, where that is plain enough: the coordinator never runs a user's Python."""
    if folder is None:
        return None
    module, _, function = reference.partition(":")
    source = folder / f"{module.replace('.', '/')}.py"
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.parse(source.read_bytes()).body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == function:
                return ast.get_docstring(node) or ""
    return None
