"""A program as an agent."""

import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from moot_agents.kinds.base import AgentContext, LocalAgent
from moot_agents.kinds.needs import Needs
from moot_agents.processes.attachments import Attachments, as_files
from moot_agents.processes.program import FILES, INPUT, Argv, Program, in_worktree
from moot_core import AgentError, Card, Handler, Job, Reply
from moot_core.config import Hearing
from moot_core.errors import OutcomeUnknown
from moot_core.git import without_repository

if TYPE_CHECKING:
    from moot_agents.processes.run import Exit

_LONGEST_ARGUMENT = 128_000  # Linux allows 128 KiB.
_TAIL_CHARACTERS = 2000


def _as_codes(value: Any) -> Any:
    return [value] if isinstance(value, int) else value


class CommandAgent(LocalAgent):
    """A program, run with no shell."""

    marks = ("command",)
    text_keys = ("command", "env")
    one_or_many_keys = ("ok_exit",)
    public_keys = ("cwd",)

    command: Argv
    ok_exit: Annotated[list[int], BeforeValidator(_as_codes)] = Field(default_factory=lambda: [0])
    env: dict[str, str | None] = Field(default_factory=dict, repr=False)
    cwd: Path | None = None
    history: bool = False

    @property
    def hears(self) -> Hearing:
        return "all" if self.history else "nothing"

    @property
    def _program(self) -> Program:
        return Program(self.command, self.cwd, self.env.get("PATH"))

    def needs(self) -> Needs:
        """A program gets nothing from `.env` but what its `env` names."""
        return Needs(programs=(self._program,), env_file=False)

    @asynccontextmanager
    async def open(self, name: str, context: AgentContext) -> AsyncIterator[tuple[Handler, Card]]:
        from moot_agents.processes.run import run_program

        users_command = self._program.command(context.folder)
        users_cwd = self._program.working_folder(context.folder)
        inherited = dict(os.environ)

        async def handle(job: Job) -> Reply:
            command, cwd, worktree = users_command, users_cwd, job.channel.hints.worktree
            if worktree:
                command = in_worktree(command, worktree)
                cwd = worktree.locate(cwd) if cwd else None
            with as_files(job.files) if job.files else nullcontext() as attachments:
                argv, stdin = _with_input(_with_files(command, attachments), job.text)
                environment = self._environment(inherited, job, attachments)
                result = await run_program(argv, stdin, cwd or job.workspace, environment, context.limits.reply_bytes)
            if result.code not in self.ok_exit:
                error = OutcomeUnknown if result.code < 0 else AgentError  # One that was killed reported nothing.
                raise error(describe_exit(Path(command[0]).name, result))
            return Reply(result.stdout.rstrip("\r\n"))

        yield handle, self.stated_card(name)

    def _environment(self, inherited: Mapping[str, str], job: Job, attachments: Attachments | None) -> dict[str, str]:
        if job.channel.hints.worktree:
            inherited = without_repository(inherited)
        # A program that calls Moot back starts from this count, so a circle ends.
        hops = str(job.channel.hints.hops or 1)
        folder = str(attachments.folder) if attachments else None
        variables: dict[str, str | None] = {**inherited, "MOOT_HOPS": hops, "MOOT_FILES": folder, **self.env}
        return {name: value for name, value in variables.items() if value is not None}


def _with_files(command: list[str], attachments: Attachments | None) -> list[str]:
    paths = [str(path) for path in attachments.paths] if attachments else []
    return [argument for word in command for argument in (paths if word == FILES else [word])]


def _with_input(command: list[str], text: str) -> tuple[list[str], str]:
    """The program's arguments and its stdin. The text goes in one of them."""
    if INPUT not in command:
        return command, text
    argv = list(command)
    for position, word in enumerate(command):
        if word == INPUT:
            argv[position] = _argument(text, command[:position])
    return argv, ""


def _argument(text: str, before: Sequence[str]) -> str:
    if "\0" in text or len(text.encode()) > _LONGEST_ARGUMENT:
        raise AgentError(f'The input is too long for an argument, or holds a NUL. Take out "{INPUT}" to use stdin.')
    # Not every program understands `--`, but none reads a word that starts with a space as an option.
    if text.startswith("-") and "--" not in before:
        return f" {text}"
    return text


def describe_exit(program: str, result: "Exit") -> str:
    how = f"was killed by signal {-result.code}" if result.code < 0 else f"exited with code {result.code}"
    lines = [f"{program} {how}."]
    for name, text in (("stdout", result.stdout.strip()), ("stderr", result.stderr.strip())):
        if text:
            lines.append(f"{name}: {text[-_TAIL_CHARACTERS:]}")
    return "\n".join(lines)
