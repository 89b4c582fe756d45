"""A coding agent that speaks the Agent Client Protocol, as an agent."""

import shlex
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, TypeAdapter

from moot_agents.kinds.acp.shell import simple_words
from moot_agents.kinds.base import AgentContext, LocalAgent
from moot_agents.kinds.needs import Needs
from moot_agents.processes.program import Argv, Program
from moot_core import Card, Handler
from moot_core.config import Hearing, as_list, unknown

if TYPE_CHECKING:  # Only a team with a coding agent loads these.
    from moot_agents.kinds.acp.config import AcpConfig
    from moot_agents.kinds.acp.profile import Profile

_LAUNCHERS = ("npx", "bunx", "pnpx", "node")


def _check_agent(value: Any) -> Any:
    from moot_agents.kinds.acp.known import KNOWN

    if not isinstance(value, str):
        return TypeAdapter(Argv).validate_python(value)
    if value not in KNOWN:
        raise ValueError(f"{unknown('coding agent', value, KNOWN)} Give any other as a list: [program, argument, ...]")
    return value


def _program_names(known: "Profile") -> tuple[str, str]:
    """Its own, and that of its package, by which `npx` runs it."""
    return known.command[0], Path(known.install.split()[-1]).name


def _check_allowed(entry: str) -> str:
    if simple_words(entry) is None:
        raise ValueError("this should be the words that one simple command starts with, such as `git diff`")
    return entry


class AcpAgent(LocalAgent):
    """A coding agent: `claude`, `codex`, `gemini`, `opencode`, or the command of any other that speaks ACP."""

    marks = ("acp",)
    text_keys = ("acp", "allow", "env")
    one_or_many_keys = ("allow",)
    public_keys = ("model", "access")

    acp: Annotated[str | list[str], BeforeValidator(_check_agent)]
    access: Literal["read", "edit"] = "read"
    allow: Annotated[list[Annotated[str, AfterValidator(_check_allowed)]], BeforeValidator(as_list)] = Field(
        default_factory=list, description="The words that a command may start with, to run with no approval."
    )
    model: str | None = None
    env: dict[str, str | None] = Field(default_factory=dict, repr=False)
    instructions: str = ""
    project_settings: bool = False
    timeout: PositiveFloat = 1800

    @property
    def _profile(self) -> "Profile":
        """A known agent keeps its safeguards when its command is spelled out, as for another path or option."""
        from moot_agents.kinds.acp.known import KNOWN
        from moot_agents.kinds.acp.profile import Profile

        if isinstance(self.acp, str):
            return KNOWN[self.acp]
        names = [Path(word).name.partition("@")[0] for word in self.acp if not word.startswith("-")]
        program = next((name for name in names if name not in _LAUNCHERS), "")
        return next((known for known in KNOWN.values() if program in _program_names(known)), Profile())

    @property
    def _program(self) -> Program:
        argv = self._profile.command if isinstance(self.acp, str) else self.acp
        return Program(argv, search_path=self.env.get("PATH"), is_started_by_check=True)

    @property
    def hears(self) -> Hearing:
        return "others"

    def needs(self) -> Needs:
        """As with a command, it gets nothing from `.env` but what its `env` names."""
        return Needs(
            variables=self._profile.key_variables,
            programs=(self._program,),
            allowed_commands=tuple(map(shlex.split, self.allow)),
            only_reads=self.access == "read",
            env_file=False,
        )

    def card(self, name: str, folder: Path | None) -> Card:
        return Card(name, self.description or self._profile.description, self.stated_skills)

    async def check(self, context: AgentContext, workspace: Path) -> None:
        from moot_agents.kinds.acp.session import check_agent  # It loads the protocol's SDK.

        await check_agent(self._config(context))

    @asynccontextmanager
    async def open(self, name: str, context: AgentContext) -> AsyncIterator[tuple[Handler, Card]]:
        from moot_agents.kinds.acp.handler import acp_handler

        async with acp_handler(self._config(context)) as handler:
            yield handler, self.card(name, None)

    def _config(self, context: AgentContext) -> "AcpConfig":
        from moot_agents.kinds.acp.config import AcpConfig

        return AcpConfig(
            profile=self._profile,
            command=self._program.command(context.folder),
            may_edit=self.access == "edit",
            allowed=[shlex.split(entry) for entry in self.allow],
            model=self.model,
            env=self.env,
            instructions=self.instructions,
            project_settings=self.project_settings,
            runnable=context.runnable,
            reply_bytes=context.limits.reply_bytes,
        )
