"""A model with tools, as an agent."""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import pydantic_ai
from pydantic_ai import (
    Agent,
    AgentRunResult,
    DeferredToolRequests,
    ModelResponse,
    ModelRetry,
    ModelSettings,
    RunContext,
    UsageLimits,
)
from pydantic_ai import exceptions as errors
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.models.instrumented import InstrumentationSettings

from moot_agents.instructions import filled_in
from moot_agents.kinds.base import AgentContext
from moot_agents.kinds.model import providers
from moot_agents.kinds.model.config import ModelConfig
from moot_agents.kinds.model.fitting import ContextFit, MediaFit
from moot_agents.kinds.model.hooks import JobHooks, LoadedHooks
from moot_agents.kinds.model.json_output import Shape
from moot_agents.kinds.model.long_results import LongResults
from moot_agents.kinds.model.meter import Budget, Meter
from moot_agents.kinds.model.model_hooks import passed_prompt, passed_reply
from moot_agents.kinds.model.openai_compatible import CUT
from moot_agents.kinds.model.pauses import Pause
from moot_agents.kinds.model.reading import Habits, Reader
from moot_agents.kinds.model.tool_hooks import BeforeTool, Extras
from moot_agents.kinds.model.toolbox import Toolbox
from moot_agents.kinds.model.tools import ToolSpec
from moot_agents.kinds.model.toolsets import Toolset
from moot_agents.model_choice import MockModel
from moot_agents.processes.threads import Interruptible
from moot_core import AgentError, Handler, Job, Question, Reply, Usage, tracing
from moot_core.hints import Hints, is_handoff

MAX_TURNS = 50
_CORRECTIONS = 2
# pydantic-ai's reasons, then those of Mistral, vLLM and DeepSeek, which it passes on as they are.
_AT_THE_LIMIT = ("length", "model_length")
_GIVEN_UP = ("error", "abort", "insufficient_system_resource")
_UNEXPLAINED = ("OTHER", "IMAGE_OTHER")  # Gemini's.

pydantic_ai.BANNER_ENABLED = False  # It also starts a daily check, online, for a newer version.


class _Finished(AbstractCapability[Any]):
    """A provider says why each reply ended, unless the stream stopped before that."""

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        if not _why_it_ended(response):
            raise errors.ModelConnectionError(request_context.model.model_name, CUT, phase="read")
        if _why_it_ended(response) in _UNEXPLAINED and not (response.text or response.tool_calls):
            raise AgentError(f"The model gave no reply. {_ended_short(response)}", code="bad_reply")
        return response


@asynccontextmanager
async def model_handler(config: ModelConfig, context: AgentContext) -> AsyncIterator[Handler]:
    """Raises AgentError if the model, a tool or a hook cannot be used."""
    async with AsyncExitStack() as stack:
        toolbox = Toolbox(config.tools, context, stack)
        hooks = config.hooks.load(context.folder)
        if isinstance(config.model, MockModel):
            from moot_agents.kinds.model.mock import MockReplies

            yield _Reasoner(config, MockReplies(config.model).model_for, toolbox, hooks, Habits(False)).handle
            return
        model = await stack.enter_async_context(providers.connect(config.model, context.folder))
        yield _Reasoner(config, lambda _: model, toolbox, hooks, Habits.of(model.model_name)).handle


@dataclass(frozen=True)
class _Role:
    """What the model is for one job: itself, a worker that it spawned, or the maker of a decision."""

    instructions: str
    tools: Sequence[ToolSpec]
    shape: Shape | None = None


@dataclass(frozen=True)
class _Reasoner:
    config: ModelConfig
    model_for: Callable[[Job], Model]
    toolbox: Toolbox
    hooks: LoadedHooks
    habits: Habits

    async def handle(self, job: Job) -> Reply | Question:
        pause = None if job.answer is None else Pause.answered_by(job)
        if pause and pause.next():
            return pause.ask(job)
        meter = Meter(self.model_for(job), self.config, job.channel.used)
        try:
            outcome = await self._reason(job, pause, meter)
            return replace(outcome, usage=outcome.usage + meter.usage)
        except AgentError as error:
            raise AgentError(str(error), code=error.failure.code, usage=meter.usage) from error
        except errors.ModelAPIError as error:
            assert not isinstance(self.config.model, MockModel)
            raise providers.refused(error, self.config.model, meter.usage) from error
        except errors.UsageLimitExceeded as error:
            message = (
                f"It took {MAX_TURNS} model turns and gave no answer. Split the work, or sharpen its instructions."
            )
            raise AgentError(message, code="max_reached", usage=meter.usage) from error
        except (errors.AgentRunError, errors.UserError) as error:
            raise self._unusable(error, meter.usage) from error

    async def _reason(self, job: Job, pause: Pause | None, meter: Meter) -> Reply | Question:
        extras = pause.extras(job) if pause else Extras(job)
        role = self._role(job, job.channel.hints)
        withheld = job.channel.hints.withheld_tools or ()
        role = replace(role, tools=[tool for tool in role.tools if tool.label not in withheld])
        hooks = JobHooks(self.hooks, job)
        long_results = LongResults(pause.long_results if pause else [])
        opening = await _opening(hooks, pause, extras)
        if isinstance(opening, Reply):
            return extras.added_to(opening)
        # JSON is not streamed, since it may yet be refused. Nor is anything that a hook has yet to pass.
        reader = Reader(job, self.habits, silent=role.shape is not None or hooks.has("after_model"))
        media = MediaFit()
        before_tool = BeforeTool(hooks, extras)
        async with AsyncExitStack() as stack:
            stack.enter_context(Agent.using_thread_executor(Interruptible(job)))  # For tools that are plain functions.
            toolsets = [await self.toolbox.toolset_for(tool, hooks, extras, long_results, stack) for tool in role.tools]
            if toolsets:
                toolsets.append(long_results.toolset())
            result = await self._agent(role, toolsets, meter, job.channel.hints, reader, media).run(
                **opening,
                usage_limits=UsageLimits(request_limit=MAX_TURNS),
                event_stream_handler=reader.relay,
                capabilities=[before_tool] if hooks.has("before_tool") else None,
            )
        if isinstance(result.output, DeferredToolRequests):
            messages = result.all_messages()
            return Pause.at(result.output, messages, extras, long_results.texts, before_tool.arguments).ask(job)
        reply = await passed_reply(hooks, _reply(result, role.shape), role.shape)
        return replace(extras.added_to(reply), gaps=(*reply.gaps, *media.gaps))

    def _role(self, job: Job, hints: Hints) -> _Role:
        config = self.config
        instructions = filled_in(config.instructions, job.shared)
        if hints.schema is not None:
            return _Role(instructions, (), Shape(hints.schema))
        if hints.spawn:
            return self._worker_role(hints.spawn.instructions, hints.spawn.tools)
        if config.output is None:
            return _Role(instructions, config.tools)
        return _Role(instructions, config.tools, Shape(config.output, is_handoff(job.text, job.data)))

    def _worker_role(self, instructions: str, tool_names: Sequence[str]) -> _Role:
        unknown = set(tool_names) - {tool.label for tool in self.config.tools}
        if unknown:
            raise AgentError(f"A worker can have only its supervisor's tools, and not {', '.join(sorted(unknown))}.")
        return _Role(instructions, [tool for tool in self.config.tools if tool.label in tool_names])

    def _agent(
        self, role: _Role, toolsets: list[Toolset], meter: Meter, hints: Hints, reader: Reader, media: MediaFit
    ) -> Agent[Any, Any]:
        instructions = [role.instructions]
        # The last in this list is the first to see a reply or an error.
        capabilities: list[AbstractCapability[Any]] = [*providers.retry_policies(self.config.longest_wait)]
        capabilities += [reader, _Finished(), media]
        if role.shape:
            instructions.append(role.shape.instructions)
            capabilities.append(role.shape)
        capabilities.append(ContextFit())
        if hints.budget:
            capabilities.append(Budget(hints.budget, meter))
        agent = Agent(
            meter,
            name=self.config.name,
            output_type=[str, DeferredToolRequests],
            instructions=[text for text in instructions if text],
            toolsets=toolsets,
            capabilities=capabilities,
            model_settings=cast(ModelSettings, {**self.config.settings, **providers.caching(meter, bool(toolsets))}),
            retries={"tools": MAX_TURNS, "output": _CORRECTIONS},
        )
        if tracing.is_on():
            content = tracing.shows_content()
            agent.instrument = InstrumentationSettings(
                include_content=content, include_binary_content=False, include_model_request_parameters=content
            )
        if role.shape and hints.schema is None:  # The coordinator itself sends an invalid decision back.
            agent.output_validator(_checker(role.shape, may_quote="after_model" not in self.hooks))
        return agent

    def _unusable(self, error: Exception, usage: Usage) -> AgentError:
        reason = getattr(error, "message", error)
        message = providers.without_secrets(str(reason), self.config.model)
        if isinstance(error, errors.UserError):
            clash = re.search(r"conflicts with existing tool.*?: ('[^']+')", message)
            if clash:
                message = f"Two of its tools are called {clash[1]}. Give one of them, or its MCP server, a `name`."
            return AgentError(message, usage=usage)
        return AgentError(f"The model gave no usable reply. {message}", code="bad_reply", usage=usage)


async def _opening(hooks: JobHooks, pause: Pause | None, extras: Extras) -> dict[str, Any] | Reply:
    """What the model starts from, as arguments of `Agent.run`, or a hook's reply that stands in for it."""
    if pause:
        results = await pause.results(hooks, extras)
        if isinstance(results, Reply):
            return results
        return {"message_history": pause.messages(), "deferred_tool_results": results}
    passed = await passed_prompt(hooks)
    if isinstance(passed, Reply):
        return passed
    prompt, history = passed
    return {"user_prompt": prompt, "message_history": history}


def _checker(shape: Shape, may_quote: bool) -> Any:
    async def check(ctx: RunContext[Any], text: str) -> str:
        try:
            shape.read(text)
        except ModelRetry as misfit:
            last = ctx.messages[-1]
            if isinstance(last, ModelResponse) and _ended_short(last):
                advice = " Raise `max_tokens`, or ask for less." if _why_it_ended(last) in _AT_THE_LIMIT else ""
                raise AgentError(
                    f"It gave no whole `output`. {_ended_short(last)}{advice}", code="bad_reply"
                ) from misfit
            if ctx.last_attempt:
                detail = f" {misfit}" if may_quote else ""
                raise AgentError(f"The model kept missing its `output`.{detail}", code="bad_reply") from misfit
            raise
        return text

    return check


def _reply(result: AgentRunResult[Any], shape: Shape | None) -> Reply:
    with suppress(ModelRetry):
        if shape:
            return Reply.of_data(shape.read(result.output))
    gap = _ended_short(result.response)
    if gap:
        return Reply(result.output, gaps=(gap,))
    return Reply(result.output)


def _why_it_ended(response: ModelResponse) -> str | None:
    return response.finish_reason or (response.provider_details or {}).get("finish_reason")


def _ended_short(response: ModelResponse) -> str | None:
    reason = _why_it_ended(response)
    if reason in _AT_THE_LIMIT:
        return "The reply was cut off at the model's token limit."
    if reason == "content_filter":
        return "The reply was cut off by the provider's content filter."
    if reason in _GIVEN_UP:
        return "The reply was cut off, because the provider gave up on it."
    if reason in _UNEXPLAINED:
        return f"The reply was cut off by the provider, whose only reason was {reason}."
    return None
