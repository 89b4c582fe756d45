"""The kinds of entry in a model agent's `tools`.

The coordinator reads these too, so `toolsets` and `mcp`, which load pydantic-ai, are imported only when a tool is used.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
    model_validator,
)

from moot_agents.credential_keys import CredentialKeys
from moot_agents.kinds.base import AgentContext
from moot_agents.kinds.function import FunctionReference, function_needs, load_function
from moot_agents.kinds.needs import Access, Needs
from moot_agents.processes.program import Argv, Program
from moot_agents.tools.catalog import OPTIONS, SEARCHERS, WRITERS, CommandOptions, NoOptions, make_tool
from moot_core import AgentError, Job
from moot_core.config import Place, Strict, as_list, as_url, fault, unknown

if TYPE_CHECKING:
    from moot_agents.kinds.model.toolsets import Toolset

_ASK_HUMAN = "ask_human"
TOOL_OPTIONS: dict[str, type[BaseModel]] = {**OPTIONS, _ASK_HUMAN: NoOptions}
# What every provider allows.
_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
# The tools that leave the workspace alone, and the variables that each reads.
_VARIABLES = {
    "web_search": (
        "TAVILY_API_KEY",
        "BRAVE_API_KEY",
        "BRAVE_SEARCH_API_KEY",
        "SEARXNG_URL",
        "WIKIPEDIA_CONTACT",
        "MOOT_ALLOW_PRIVATE",
    ),
    "fetch_page": ("MOOT_ALLOW_PRIVATE",),
    "http_request": ("MOOT_ALLOW_PRIVATE",),
    "slack_message": ("SLACK_BOT_TOKEN", "SLACK_CHANNEL", "SLACK_WEBHOOK_URL", "SLACK_API_URL", "MOOT_ALLOW_PRIVATE"),
    _ASK_HUMAN: (),
}


class ToolSpec(Strict):
    mark: ClassVar[str]
    # A server has many tools, so two may share a label. Its results may hold images.
    is_server: ClassVar[bool] = False

    approve: bool = False

    @classmethod
    def of(cls, entry: dict[Any, Any]) -> Self:
        return cls.model_validate(entry)

    @model_validator(mode="after")
    def _has_a_usable_name(self) -> Self:
        if not _TOOL_NAME.fullmatch(self.label):
            raise ValueError(
                f"{self.label!r} cannot name a tool. Give it a `name` of up to 64 letters, digits, _ and -"
            )
        return self

    @property
    def label(self) -> str:
        """What the model, and a supervisor that spawns, call it."""
        raise NotImplementedError

    @property
    def known_names(self) -> list[str]:
        """What the model will call its tools, as far as that is known before they are used."""
        return [self.label]

    def needs(self) -> Needs:
        return Needs()

    def agents_used(self) -> Iterator[tuple[Place, str]]:
        yield from ()

    def is_enabled(self, context: AgentContext) -> bool:
        return True

    def load(self, context: AgentContext) -> None:
        """As the agent starts. Raises AgentError if the tool could never be used."""

    def toolset(self, context: AgentContext, workspace: Path, stack: AsyncExitStack) -> "Toolset":
        """It is made once for each workspace, and lasts as long as `stack`."""
        raise NotImplementedError

    async def for_job(self, toolset: "Toolset", context: AgentContext, job: Job, stack: AsyncExitStack) -> "Toolset":
        """The toolset as one job uses it, until `stack` closes."""
        return toolset

    def guarded(self, toolset: "Toolset", context: AgentContext, workspace: Path) -> "Toolset":
        """The toolset, behind any approval that it needs whatever `approve` says."""
        return toolset


class NamedTool(ToolSpec):
    """One of Moot's own. Its options stand beside `tool` in the file."""

    mark = "tool"

    tool: str
    name: str | None = None
    options: dict[str, Any] = Field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, entry: dict[Any, Any]) -> Self:
        tool = entry["tool"]
        if not isinstance(tool, str) or tool not in TOOL_OPTIONS:
            raise ValueError(unknown("tool", str(tool), TOOL_OPTIONS))
        own = {key: entry[key] for key in ("tool", "name", "approve") if key in entry}
        options = {key: value for key, value in entry.items() if key not in own}
        known = TOOL_OPTIONS[tool].model_fields
        for key in options:
            if key not in known:
                raise fault((str(key),), unknown(f"option of {tool}", str(key), [*known, "name", "approve"]))
        TOOL_OPTIONS[tool].model_validate(options)
        return cls(**own, options=options)

    @model_serializer(mode="wrap")
    def _as_written(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        entry: dict[str, Any] = dump(self)
        options: dict[str, Any] = entry.pop("options", {})
        return entry | options

    @property
    def label(self) -> str:
        return self.name or self.tool

    def needs(self) -> Needs:
        if self.tool in _VARIABLES:
            return Needs(variables=_VARIABLES[self.tool])
        if self.tool == "run_command":
            allowed = CommandOptions.model_validate(self.options).allow
            return Needs(workspace=Access.RUN_CODE, allowed_commands=tuple(map(shlex.split, allowed)))
        if self.tool in WRITERS:
            return Needs(workspace=Access.WRITE)
        return Needs(workspace=Access.READ, embedding=self.tool in SEARCHERS)

    def toolset(self, context: AgentContext, workspace: Path, stack: AsyncExitStack) -> "Toolset":
        from moot_agents.kinds.model import toolsets

        if self.tool == _ASK_HUMAN:
            return toolsets.of_function(self.label, toolsets.ask_human)
        return toolsets.of_function(
            self.label, make_tool(self.tool, self._parsed_options(), workspace, context.embedding)
        )

    async def for_job(self, toolset: "Toolset", context: AgentContext, job: Job, stack: AsyncExitStack) -> "Toolset":
        from moot_agents.kinds.model import toolsets

        if self.tool != "query_data" or not job.files:
            return toolset
        query_data = make_tool(self.tool, self._parsed_options(), job.workspace)
        return toolsets.of_function(self.label, toolsets.over_attachments(query_data, job))

    def guarded(self, toolset: "Toolset", context: AgentContext, workspace: Path) -> "Toolset":
        from moot_agents.kinds.model import toolsets
        from moot_agents.workspace.protected_writes import Writer

        if self.tool not in WRITERS:
            return toolset
        writer = Writer(self.tool, context.runnable)
        return toolsets.ProtectedWrites(toolset, writer, workspace)

    def _parsed_options(self) -> BaseModel:
        return TOOL_OPTIONS[self.tool].model_validate(self.options)


class PythonTool(ToolSpec):
    mark = "python"

    python: FunctionReference
    name: str | None = None

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if isinstance(self.python, str):
            return re.split("[:.]", self.python)[-1]
        return getattr(self.python, "__name__", "")

    def needs(self) -> Needs:
        return function_needs(self.python)

    def load(self, context: AgentContext) -> None:
        from moot_agents.kinds.model import toolsets

        toolsets.check_parameters(self.label, load_function(self.python, context.folder))

    def toolset(self, context: AgentContext, workspace: Path, stack: AsyncExitStack) -> "Toolset":
        from moot_agents.kinds.model import toolsets

        return toolsets.of_function(self.label, load_function(self.python, context.folder))


def _check_server(value: Any) -> Any:
    if not isinstance(value, str):
        return TypeAdapter(Argv).validate_python(value)
    if "://" not in value and not re.search(r":\d", value):
        raise ValueError("this is a URL, or a command as a list: [program, argument, ...]")
    return as_url(value)


class McpTool(CredentialKeys, ToolSpec):
    """The tools of an MCP server: all of them, or `only` some. `name` is put before each one's own."""

    mark = "mcp"
    is_server = True

    mcp: Annotated[str | list[str], BeforeValidator(_check_server)] = Field(repr=False)
    name: str | None = None
    only: list[str] | None = None
    env: dict[str, str] = Field(default_factory=dict, repr=False)

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if isinstance(self.mcp, str) and self.env:
            raise fault(("env",), "`env` is for a command. A server at a URL takes `headers`")
        if isinstance(self.mcp, list) and self.credential_keys_given:
            key = self.credential_keys_given[0]
            raise fault((key,), f"`{key}` is for a URL. A command takes `env`")
        if self.only == []:
            raise fault(("only",), "this names no tool. List some, or take `only` out to have them all")
        return self

    @property
    def label(self) -> str:
        return self.name or "mcp"

    @property
    def known_names(self) -> list[str]:
        prefix = f"{self.name}_" if self.name else ""
        return [prefix + tool for tool in self.only or ()]

    def needs(self) -> Needs:
        if isinstance(self.mcp, str):
            return Needs.of_credentials(self)
        return Needs(programs=(Program(self.mcp, search_path=self.env.get("PATH"), is_started_by_check=True),))

    def toolset(self, context: AgentContext, workspace: Path, stack: AsyncExitStack) -> "Toolset":
        from moot_agents.kinds.model import mcp

        if isinstance(self.mcp, str):
            toolset = mcp.at_url(self.mcp, self.credentials(context.folder, os.environ))
        else:
            toolset = mcp.of_program(Program(self.mcp).command(context.folder), self.env, workspace, stack)
        if self.only:
            toolset = mcp.limited_to(self.only, toolset)
        if self.name:
            toolset = toolset.prefixed(self.name)
        return mcp.LegalTools(toolset)

    async def for_job(self, toolset: "Toolset", context: AgentContext, job: Job, stack: AsyncExitStack) -> "Toolset":
        from moot_agents.kinds.model import mcp

        await mcp.check_credentials(toolset)
        try:
            await stack.enter_async_context(toolset)
            offered = await mcp.names_at_server(toolset) if self.only else []
        except Exception as error:
            raise AgentError(self._why_unusable(context, mcp.explanation(error))) from error
        for tool in self.only or ():
            if tool not in offered:
                raise AgentError(f"The `only` of its MCP server has the {unknown('tool', tool, offered)}")
        return toolset

    def _why_unusable(self, context: AgentContext, advice: str | None) -> str:
        """Neither the rest of the address nor the error's own text is shown: either may hold a key."""
        if isinstance(self.mcp, str):
            where = urlsplit(self.mcp).netloc
            advice = advice or "Check that it is running, its URL, and its `token`, `oauth`, `headers` or `tls`."
            return f"It cannot use the MCP server at {where}. {advice}"
        program = Program(self.mcp).command(context.folder)[0]
        return f"It cannot start the MCP server {program}. Check that the command works by itself."


class AgentTool(ToolSpec):
    """Another agent of the team, or one of its flows."""

    mark = "agent"

    agent: str
    name: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.agent

    def agents_used(self) -> Iterator[tuple[Place, str]]:
        yield ("agent",), self.agent

    def is_enabled(self, context: AgentContext) -> bool:
        return self.agent in context.descriptions

    def toolset(self, context: AgentContext, workspace: Path, stack: AsyncExitStack) -> "Toolset":
        from moot_agents.kinds.model import toolsets

        description = f"Asks the agent {self.agent}. {context.descriptions[self.agent]}".strip()
        return toolsets.of_function(self.label, toolsets.ask_agent(self.agent), description)


TOOL_KINDS: tuple[type[ToolSpec], ...] = (NamedTool, PythonTool, McpTool, AgentTool)


def _parse_tool(value: Any) -> ToolSpec:
    if isinstance(value, ToolSpec):
        return value
    if callable(value):
        return PythonTool(python=value)
    if isinstance(value, str):
        return NamedTool.of({"tool": value})
    kinds = [kind for kind in TOOL_KINDS if isinstance(value, dict) and kind.mark in value]
    if len(kinds) != 1:
        marks = ", ".join(kind.mark for kind in TOOL_KINDS)
        raise ValueError(f"a tool is a name, or a mapping with just one of: {marks}")
    return kinds[0].of(value)


def _as_entries(value: Any) -> Any:
    return [] if value is None else as_list(value)


def _check_distinct(tools: list[ToolSpec]) -> list[ToolSpec]:
    names: set[str] = set()
    labels: set[str] = set()
    for index, tool in enumerate(tools):
        taken = names if tool.is_server else names | labels
        for name in tool.known_names:
            if name in taken:
                raise fault((index,), f"there is already a tool called {name!r}. Remove one, or give it a `name`")
        names.update(tool.known_names)
        labels.add(tool.label)
    return tools


Tools = Annotated[
    list[Annotated[SerializeAsAny[ToolSpec], BeforeValidator(_parse_tool)]],
    BeforeValidator(_as_entries),
    AfterValidator(_check_distinct),
]
