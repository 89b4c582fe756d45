"""Trying a model agent's model and MCP servers, for `moot check`."""

from contextlib import AsyncExitStack, suppress
from pathlib import Path

from pydantic_ai import ModelRequest
from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request_stream

from moot_agents.kinds.base import AgentContext
from moot_agents.kinds.model import providers
from moot_agents.kinds.model.config import ModelConfig
from moot_agents.kinds.model.hooks import JobHooks
from moot_agents.kinds.model.long_results import LongResults
from moot_agents.kinds.model.tool_hooks import Extras
from moot_agents.kinds.model.toolbox import Toolbox
from moot_agents.model_choice import MockModel, ServedModel
from moot_core import AgentError, Job, Usage

_FEWEST_TOKENS = 16  # OpenAI allows no fewer.


async def check_model_and_tools(config: ModelConfig, context: AgentContext, workspace: Path) -> None:
    """Raises one AgentError that names all that is wrong."""
    problems = []
    try:
        if not isinstance(config.model, MockModel):
            await _greet(config.model, context.folder)
    except AgentError as error:
        problems.append(str(error))
    hooks = JobHooks({}, Job("", workspace=workspace))
    async with AsyncExitStack() as stack:
        toolbox = Toolbox(config.tools, context, stack)
        for tool in config.tools:
            try:
                await toolbox.toolset_for(tool, hooks, Extras(hooks.job), LongResults(), stack)
            except AgentError as error:
                problems.append(str(error))
    if problems:
        raise AgentError(" ".join(problems))


async def _greet(choice: str | ServedModel, folder: Path | None) -> None:
    prompt = [ModelRequest.user_text_prompt("Say OK.")]
    try:
        with suppress(errors.UnexpectedModelBehavior):  # So few tokens may all go on thinking.
            async with (
                providers.connect(choice, folder) as model,
                model_request_stream(model, prompt, model_settings={"max_tokens": _FEWEST_TOKENS}) as stream,
            ):
                async for _ in stream:
                    pass
    except errors.ModelAPIError as error:
        raise providers.refused(error, choice, Usage()) from error
