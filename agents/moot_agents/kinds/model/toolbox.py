"""An agent's tools, as pydantic-ai takes them."""

import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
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
from pydantic_core import to_json

from moot_agents.kinds.base import AgentContext
from moot_agents.kinds.model.long_results import LongResults
from moot_agents.kinds.model.tools import ToolSpec
from moot_agents.kinds.model.toolsets import Toolset
from moot_agents.outcome import as_outcome
from moot_agents.request_text import clipped
from moot_core import AgentError, File, Job, Reply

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
        self, tool: ToolSpec, job: Job, files: dict[str, File], long_results: LongResults, job_stack: AsyncExitStack
    ) -> Toolset:
        """It is usable until `job_stack` closes. The files that it makes are put in `files`."""
        key = (id(tool), job.workspace)
        if key not in self._toolsets:
            self._toolsets[key] = tool.toolset(self._context, job.workspace, self._stack)
        toolset = await tool.for_job(self._toolsets[key], self._context, job, job_stack)
        toolset = _ReadableResults(toolset, job, files, long_results, tool.is_server)
        if tool.approve:
            toolset = toolset.approval_required()
        return tool.guarded(toolset, self._context, job.workspace)


@dataclass
class _ReadableResults(WrapperToolset[Any]):
    """Whatever a tool returns or raises becomes something for the model to read."""

    job: Job
    files: dict[str, File]
    long_results: LongResults
    is_server: bool

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        self.job.progress(f"Using {name}")
        try:
            result = await super().call_tool(name, tool_args, ctx, tool)
            if isinstance(result, Reply):
                reply = as_outcome(result)
                assert isinstance(reply, Reply)
                self.files.update({file.name: file for file in reply.files})
                result = reply.text or reply.data
            if isinstance(result, str):
                return clipped(result)
            if self.is_server:
                text, *media = result
                page = self.long_results.first_page(text)
                return [page, *media] if media else page
            return clipped(to_json(result, fallback=str, bytes_mode="base64").decode())
        except (ApprovalRequired, CallDeferred, ModelRetry):
            raise
        except ToolFailed as error:
            raise ToolFailed(self.long_results.first_page(error.message)) from error
        except AgentError as error:
            raise ToolFailed(str(error)) from error
        except (Exception, SystemExit) as error:
            log.debug("The tool %s failed", name, exc_info=True)
            raise ToolFailed(clipped(f"{type(error).__name__}: {error}")) from error
