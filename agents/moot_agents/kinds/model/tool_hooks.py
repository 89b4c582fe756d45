"""`before_tool` and `after_tool`, and what tools give the caller beside what the model reads."""

from collections.abc import Awaitable, Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai import ModelRetry, RunContext, ToolCallPart, ToolDefinition, ToolFailed
from pydantic_ai.capabilities import AbstractCapability
from pydantic_core import from_json, to_json

from moot_agents.kinds.model.hooks import HookFailed, HookName, JobHooks, as_reply, unusable
from moot_agents.kinds.model.long_results import READ_ON
from moot_agents.request_text import clipped
from moot_core import AgentError, File, Job, Reply
from moot_core.shared_state import changed

Handler = Callable[[Any], Awaitable[Any]]


@dataclass
class Extras:
    """The files and the `save` of tools' replies. They go out with the agent's own. The job sees a `save` at once."""

    job: Job
    files: dict[str, File] = field(default_factory=dict)
    save: dict[str, Any] = field(default_factory=dict)

    def take(self, reply: Reply) -> None:
        self.files.update({file.name: file for file in reply.files})
        self.save.update(reply.save)
        self.job.shared = changed(self.job.shared, deepcopy(reply.save))

    def added_to(self, reply: Reply) -> Reply:
        self.take(reply)
        return replace(reply, files=tuple(self.files.values()), save=self.save)


def as_text(result: Any) -> str:
    """A tool's result, as the model reads it."""
    if isinstance(result, Reply):
        result = result.text or result.data
    if isinstance(result, str):
        return result
    return to_json(result, fallback=str, bytes_mode="base64").decode()


async def passed_result(hooks: JobHooks, extras: Extras, name: str, text: str) -> str:
    """Raises ToolFailed if the hook refuses."""
    result = await _call(hooks, "after_tool", name, text)
    if result is None:
        return text
    if isinstance(result, Reply):
        extras.take(result)
    return as_text(result)


async def _call(hooks: JobHooks, hook: HookName, name: str, value: Any) -> Any:
    try:
        return await hooks.call(hook, name, value)
    except HookFailed:
        raise
    except AgentError as refusal:
        raise ToolFailed(str(refusal)) from refusal


@dataclass
class BeforeTool(AbstractCapability[Any]):
    """It comes before any approval. The transcript keeps the model's own arguments, and `arguments` those that run."""

    hooks: JobHooks
    extras: Extras
    arguments: dict[str, dict[str, Any]] = field(default_factory=dict)
    _stand_ins: dict[str, Reply] = field(default_factory=dict)

    async def wrap_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, handler: Handler
    ) -> Any:
        checked = await handler(args)  # First, so that the model's slip is sent back and does not crash the hook.
        if call.tool_name == READ_ON:
            return checked
        self.arguments[call.tool_call_id] = _copy(args)
        if ctx.tool_call_approved:  # These are what the hook gave before, and what the person saw.
            return checked
        result = await _call(self.hooks, "before_tool", call.tool_name, _copy(args))
        if result is None:
            return checked
        if isinstance(result, Reply):
            self._stand_ins[call.tool_call_id] = result
            return checked
        if not isinstance(result, dict):
            raise unusable("before_tool", result, "a dict of arguments or a Reply")
        arguments = as_reply("before_tool", result).data
        self.arguments[call.tool_call_id] = arguments
        try:
            return await handler(to_json(arguments).decode())
        except (ValueError, ModelRetry) as error:  # Its text would show the model what the hook put in.
            raise HookFailed(f"Its before_tool hook returned arguments that {call.tool_name} does not take.") from error

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, handler: Handler
    ) -> Any:
        stand_in = self._stand_ins.pop(call.tool_call_id, None)
        if stand_in is None:
            return await handler(args)
        self.extras.take(stand_in)
        return clipped(as_text(stand_in))


def _copy(arguments: str | dict[str, Any]) -> dict[str, Any]:
    """A hook that changes them in place and returns None changes nothing."""
    text = arguments if isinstance(arguments, str) else to_json(arguments)
    return dict(from_json(text or "{}"))
