"""A user's functions around a model and its tools: how they are named, loaded and called."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from moot_agents.kinds.function import FunctionReference, function_needs, load_function
from moot_agents.kinds.needs import Needs
from moot_agents.outcome import as_outcome
from moot_agents.processes.threads import Interruptible
from moot_core import AgentError, Job, Reply
from moot_core.config import Strict, fault

log = logging.getLogger(__name__)

HookName = Literal["before_model", "after_model", "before_tool", "after_tool"]
LoadedHooks = Mapping[str, Callable[..., Any]]

_PARAMETERS = {
    "before_model": ("job", "text"),
    "after_model": ("job", "text"),
    "before_tool": ("job", "name", "arguments"),
    "after_tool": ("job", "name", "result"),
}


class Hooks(Strict):
    """Functions that see, change or refuse what goes to and from a model and its tools."""

    before_model: FunctionReference | None = None
    after_model: FunctionReference | None = None
    before_tool: FunctionReference | None = None
    after_tool: FunctionReference | None = None

    @model_validator(mode="after")
    def _can_be_called(self) -> Self:
        for hook, reference in self._given().items():
            if callable(reference) and not _takes_its_arguments(hook, reference):
                raise fault((hook,), f"this function should take ({', '.join(_PARAMETERS[hook])})")
        return self

    def needs(self) -> Needs:
        needs = Needs()
        for reference in self._given().values():
            needs |= function_needs(reference)
        return needs

    def load(self, folder: Path | None) -> LoadedHooks:
        """Raises AgentError if one could never be called."""
        functions = {hook: load_function(reference, folder) for hook, reference in self._given().items()}
        for hook, function in functions.items():
            if not _takes_its_arguments(hook, function):
                raise AgentError(f"Its {hook} hook should take ({', '.join(_PARAMETERS[hook])}).")
        return functions

    def _given(self) -> dict[str, FunctionReference]:
        return {hook: reference for hook, reference in self if reference is not None}


def _takes_its_arguments(hook: str, function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(*_PARAMETERS[hook])
    except TypeError:
        return False
    except ValueError:  # Some built-in functions do not say what they take.
        pass
    return True


class HookFailed(AgentError):
    """A hook crashed or gave something unusable. Unlike a refusal, that always fails the call."""


@dataclass(frozen=True)
class JobHooks:
    functions: LoadedHooks
    job: Job

    def has(self, hook: HookName) -> bool:
        return hook in self.functions

    async def call(self, hook: HookName, *arguments: Any) -> Any:
        """None if there is no such hook. A `Reply` comes back as plain JSON values."""
        if not self.has(hook):
            return None
        try:
            result = await self._run(self.functions[hook], arguments)
        except AgentError:
            raise
        except (Exception, SystemExit) as error:
            log.exception("The %s hook failed", hook)
            raise HookFailed(f"Its {hook} hook raised {type(error).__name__}. Its log has the details.") from error
        if isinstance(result, Reply):
            return as_reply(hook, result)
        return result

    async def _run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if inspect.iscoroutinefunction(function):
            result = function(self.job, *arguments)
        else:
            result = await asyncio.wrap_future(Interruptible(self.job).submit(function, self.job, *arguments))
        if inspect.isawaitable(result):
            return await result
        return result


def as_reply(hook: HookName, result: Any) -> Reply:
    if not isinstance(result, str | dict | list | Reply):
        raise unusable(hook, result, "a str, dict, list or Reply")
    try:
        reply = as_outcome(result)
    except AgentError as error:
        raise HookFailed(f"Its {hook} hook gave nothing usable. {error}") from error
    assert isinstance(reply, Reply)
    return reply


def unusable(hook: HookName, result: Any, wanted: str) -> HookFailed:
    return HookFailed(f"Its {hook} hook returned {type(result).__name__}. Return None, {wanted}.")
