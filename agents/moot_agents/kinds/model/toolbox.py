"""An agent's tools, as pydantic-ai takes them."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic_ai import (
    ApprovalRequired,
    CallDeferred,
    ModelRetry,
    RunContext,
    ToolFailed,
    ToolsetTool,
    WrapperToolset,
)

from moot_agents.kinds.base import AgentContext
from moot_agents.kinds.model.hooks import JobHooks
from moot_agents.kinds.model.long_results import LongResults
from moot_agents.kinds.model.tool_hooks import Extras, as_text, passed_result
from moot_agents.kinds.model.tools import ToolSpec
from moot_agents.kinds.model.toolsets import Toolset
from moot_agents.outcome import as_outcome
from moot_agents.request_text import clipped
from moot_agents.workspace.attached import is_attachments
from moot_core import AgentError, Reply

log = logging.getLogger(__name__)


class Toolbox:
    """MCP servers start when first needed, and last as long as `stack`."""

    def __init__(self, tools: Sequence[ToolSpec], context: AgentContext, stack: AsyncExitStack) -> None:
        self._context = context
        self._stack = stack
        # By the tool's id, since one that holds a list or a mapping has no hash.
        self._toolsets: dict[tuple[int, Path], Toolset] = {}
        for tool in tools:
            tool.load(context)

    async def toolset_for(
        self, tool: ToolSpec, hooks: JobHooks, extras: Extras, long_results: LongResults, job_stack: AsyncExitStack
    ) -> Toolset:
        """It is usable until `job_stack` closes. The files that it makes are put in `extras`."""
        job = hooks.job
        key = (id(tool), job.workspace)
        toolset = self._toolsets.get(key) or tool.toolset(self._context, job.workspace, self._stack)
        if not is_attachments(job.workspace):
            self._toolsets[key] = toolset
        toolset = await tool.for_job(toolset, self._context, job, job_stack)
        toolset = _ReadableResults(toolset, hooks, extras, long_results, tool.is_server)
        if tool.approve:
            toolset = toolset.approval_required()
        return tool.guarded(toolset, self._context, job.workspace)


@dataclass
class _ReadableResults(WrapperToolset[Any]):
    """Whatever a tool returns or raises becomes something for the model to read. `after_tool` sees it whole."""

    hooks: JobHooks
    extras: Extras
    long_results: LongResults
    is_server: bool

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        self.hooks.job.progress(f"Using {name}")
        try:
            reply, media = self._read(await super().call_tool(name, tool_args, ctx, tool))
        except (ApprovalRequired, CallDeferred):
            raise
        except ModelRetry as error:
            raise ModelRetry(await self._passed(name, error.message)) from error
        except ToolFailed as error:
            raise ToolFailed(self.long_results.first_page(await self._passed(name, error.message))) from error
        except AgentError as error:
            raise ToolFailed(await self._passed(name, str(error))) from error
        except (Exception, SystemExit) as error:
            log.debug("The tool %s failed", name, exc_info=True)
            raise ToolFailed(clipped(await self._passed(name, f"{type(error).__name__}: {error}"))) from error
        self.extras.take(reply)
        text = await self._passed(name, reply.text)
        if not self.is_server:
            return clipped(text)
        page = self.long_results.first_page(text)
        if media and text == reply.text:
            return [page, *media]
        return page

    def _read(self, result: Any) -> tuple[Reply, list[Any]]:
        """The result with the text that the model reads, and its images and PDFs."""
        if self.is_server:
            text, *media = result
            return Reply(text), media
        if not isinstance(result, Reply):
            return Reply(as_text(result)), []
        reply = as_outcome(result)
        assert isinstance(reply, Reply)
        return replace(reply, text=as_text(reply)), []

    async def _passed(self, name: str, text: str) -> str:
        return await passed_result(self.hooks, self.extras, name, text)
