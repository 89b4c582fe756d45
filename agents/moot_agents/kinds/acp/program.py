"""A coding agent's process, with its folder and environment. It is started before the protocol's SDK is loaded."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import cast

import psutil

from moot_agents.kinds.acp.config import AcpConfig, laid_over
from moot_agents.kinds.acp.copies import Copy, remove_abandoned
from moot_agents.kinds.acp.profile import Setup
from moot_agents.processes.attachments import as_files
from moot_agents.processes.run import descendants_of, kill_tree, start_program
from moot_agents.processes.threads import in_thread
from moot_agents.workspace.masking import MASK, mask
from moot_agents.workspace.secret_names import is_secret
from moot_core import AgentError, File
from moot_core.git import without_repository
from moot_core.hints import Hints

EXIT_SECONDS = 0.3
_BUFFER_BYTES = 1_000_000
_TAIL_BYTES = 2000
_SCRATCH = "moot-acp-"


def remove_leftovers() -> None:
    """The attachments and copies of processes that were killed."""
    remove_abandoned()
    for scratch in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*"):
        owner = scratch.name.removeprefix(_SCRATCH).partition("-")[0]
        with suppress(ValueError, OverflowError):
            if not psutil.pid_exists(int(owner)):
                shutil.rmtree(scratch, ignore_errors=True)


class _Pipes(asyncio.subprocess.SubprocessStreamProtocol):
    def __init__(self) -> None:
        super().__init__(_BUFFER_BYTES, asyncio.get_running_loop())
        self.stderr_tail = b""
        self.exited = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if fd == 2:
            self.stderr_tail = (self.stderr_tail + cast(bytes, data))[-_TAIL_BYTES:]
        else:
            super().pipe_data_received(fd, data)

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()


class AgentProgram:
    """It works in `copy` if there is one. After `start`, call `aclose`, even if that failed."""

    def __init__(self, config: AcpConfig, workspace: Path, hints: Hints, copy: Copy | None = None) -> None:
        self.name = Path(config.command[0]).name
        self.copy = copy
        self.folder = copy.folder if copy else workspace
        self.hops = hints.hops or 1
        self.pipes = _Pipes()
        self._config = config
        self._is_in_worktree = bool(hints.worktree)
        self._stack = AsyncExitStack()

    async def start(self) -> None:
        config, profile = self._config, self._config.profile
        inherited = self._inherited_environment()
        if not shutil.which(config.command[0], path=inherited.get("PATH")):
            advice = f"Run: {profile.install}" if profile.install else "Install it, or correct the command."
            raise AgentError(f"{config.command[0]} is not installed, or is not on PATH. {advice}")
        if self.copy:
            self._stack.push_async_callback(in_thread, self.copy.remove)
            await self.copy.refresh()
        scratch = self._stack.enter_context(
            tempfile.TemporaryDirectory(prefix=f"{_SCRATCH}{os.getpid()}-", ignore_cleanup_errors=True)
        )
        self.setup = Setup(
            folder=self.folder,
            may_edit=config.may_edit,
            model=config.model,
            project_settings=config.project_settings,
            environment=inherited,
            scratch=Path(scratch).resolve(),
            command=config.command,
        )
        self.setup.attachments.mkdir()
        argv = [*config.command, *profile.arguments(self.setup)]
        environment = laid_over(inherited, profile.variables(self.setup))
        self._secrets = [value for key, value in environment.items() if is_secret(key, value)]
        transport = await start_program(self.pipes, argv, self.folder, environment)
        self._stack.push_async_callback(self._stop, transport)

    def _inherited_environment(self) -> Mapping[str, str]:
        # An agent that has Moot as its MCP server starts from this count, so a circle ends.
        environment = self._config.environment(MOOT_HOPS=str(self.hops), PWD=str(self.folder))
        if self.copy or self._is_in_worktree:
            environment = without_repository(environment)
        if self.copy:  # Or git could find a repository above it.
            environment["GIT_CEILING_DIRECTORIES"] = str(self.folder.parent)
        return environment

    @property
    def is_running(self) -> bool:
        return not self.pipes.exited.is_set()

    @property
    def last_words(self) -> str:
        return self.without_secrets(self.pipes.stderr_tail.decode(errors="replace").strip())

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return mask(text, "")

    def save(self, file: File) -> Path:
        """An attachment, as a file that lasts as long as the program."""
        return self._stack.enter_context(as_files([file], under=self.setup.attachments)).paths[0]

    async def _stop(self, transport: asyncio.SubprocessTransport) -> None:
        """It has a moment to save its session, and then it and all that it started are killed."""
        descendants = descendants_of(transport)
        try:
            cast(asyncio.StreamWriter, self.pipes.stdin).close()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.pipes.exited.wait(), EXIT_SECONDS)
        finally:
            kill_tree(transport, descendants)
            transport.close()

    async def aclose(self) -> None:
        await self._stack.aclose()
