"""One session of a coding agent, in a program of its own."""

import asyncio
import tempfile
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from acp import PROTOCOL_VERSION, schema

from moot_agents.kinds.acp.config import AcpConfig, laid_over
from moot_agents.kinds.acp.copies import Copy
from moot_agents.kinds.acp.events import Inbox, PermissionRequest
from moot_agents.kinds.acp.profile import Json, Setup, ToolCall
from moot_agents.kinds.acp.program import AgentProgram, NotSignedIn
from moot_agents.processes.attachments import as_files
from moot_agents.processes.threads import in_thread
from moot_core import AgentError, File, Usage
from moot_core.config import unknown
from moot_core.git import without_repository

_START_SECONDS = 55
_CANCEL_SECONDS = 2
# Without `notices`, an agent writes its warnings into its reply.
_CAPABILITIES = schema.ClientCapabilities.model_validate({"session": {"notices": {}, "tokenUsage": {}}})

_Opened = schema.NewSessionResponse | schema.LoadSessionResponse | schema.ResumeSessionResponse


class Session:
    """Call `open`, and in the end `aclose`, even if that failed.

    `events` has the updates and requests of the prompt under way, then its finished task. `calls` are its tool calls.
    `totals` are the agent's running totals, as last reported. `held` is a request that waits for a person.
    """

    def __init__(
        self, config: AcpConfig, folder: Path, hops: int, copy: Copy | None = None, *, is_in_worktree: bool = False
    ) -> None:
        self.id = ""
        self.hops = hops
        self.copy = copy
        self.folder = copy.folder if copy else folder
        self.totals = Usage()
        self.held: PermissionRequest | None = None
        self.calls: dict[str, ToolCall] = {}
        self.events: asyncio.Queue[object] = asyncio.Queue()
        self.attachments: list[Path] = []
        self._config = config
        self._is_in_worktree = is_in_worktree
        self._inbox = Inbox()
        self._stack = AsyncExitStack()
        self._prompting: asyncio.Task[schema.PromptResponse] | None = None

    async def open(self, earlier_id: str = "") -> None:
        """Loads the earlier session if the agent can, and otherwise makes a new one."""
        if self.copy:
            self._stack.push_async_callback(in_thread, self.copy.remove)
            await self.copy.refresh()
        await self._start()
        try:
            async with asyncio.timeout(_START_SECONDS):
                await self._initialize()
                await self._configure(await self._load(earlier_id) or await self._new())
        except TimeoutError as error:
            raise AgentError(
                f"{self.program.name} opened no session in {_START_SECONDS} s. "
                "Check that its command starts an ACP agent, and that it is signed in."
            ) from error

    async def _start(self) -> None:
        config, profile = self._config, self._config.profile
        scratch = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True))
        # An agent that has Moot as its MCP server starts from this count, so a circle ends.
        inherited = config.environment(MOOT_HOPS=str(self.hops), PWD=str(self.folder))
        if self.copy or self._is_in_worktree:
            inherited = without_repository(inherited)
        if self.copy:  # Or git could find a repository above it.
            inherited["GIT_CEILING_DIRECTORIES"] = str(self.folder.parent)
        self.setup = Setup(
            folder=self.folder,
            may_edit=config.may_edit,
            model=config.model,
            project_settings=config.project_settings,
            environment=inherited,
            scratch=Path(scratch).resolve(),
        )
        argv = [*config.command, *profile.arguments(self.setup)]
        environment = laid_over(inherited, profile.variables(self.setup))
        self.program = await AgentProgram.start(argv, profile, self.folder, environment, self._inbox)
        self._stack.push_async_callback(self.program.close)
        self._stack.push_async_callback(self.interrupt)

    async def _initialize(self) -> None:
        with self.program.errors():
            agent = await self.program.connection.initialize(PROTOCOL_VERSION, _CAPABILITIES)
        if agent.protocol_version != PROTOCOL_VERSION:
            raise AgentError(
                f"{self.program.name} speaks version {agent.protocol_version} of ACP, and Moot speaks "
                f"{PROTOCOL_VERSION}. Update the older of the two."
            )
        self._capabilities = agent.agent_capabilities or schema.AgentCapabilities()
        self.program.sign_in_ways = [way.description or way.name for way in agent.auth_methods or ()]

    @property
    def takes_images(self) -> bool:
        prompts = self._capabilities.prompt_capabilities
        return bool(prompts and prompts.image)

    async def _load(self, session_id: str) -> _Opened | None:
        connection, sessions = self.program.connection, self._capabilities.session_capabilities
        can_resume = sessions is not None and sessions.resume is not None
        if not (session_id and (self._capabilities.load_session or can_resume)):
            return None
        load = connection.load_session if self._capabilities.load_session else connection.resume_session
        meta = self._config.profile.session_meta(self.setup)
        try:
            with self.program.errors():
                opened = await load(cwd=str(self.folder), session_id=session_id, mcp_servers=[], **meta)
        except AgentError as error:
            if type(error) is not AgentError:  # It is not signed in, or has ended.
                raise
            return None
        self.id = session_id
        return opened

    async def _new(self) -> _Opened:
        meta = self._config.profile.session_meta(self.setup)
        with self.program.errors():
            opened = await self.program.connection.new_session(cwd=str(self.folder), mcp_servers=[], **meta)
        self.id = opened.session_id
        return opened

    async def _configure(self, opened: _Opened) -> None:
        """Loading a session may reset both its mode and its model."""
        connection, profile = self.program.connection, self._config.profile
        mode = profile.mode(self.setup)
        with self.program.errors():
            if self._config.model and not profile.takes_model_at_start:
                option, value = self._model_option(self._config.model, opened.config_options or ())
                await connection.set_config_option(config_id=option, session_id=self.id, value=value)
            if mode:
                await connection.set_session_mode(session_id=self.id, mode_id=mode)

    def _model_option(self, model: str, options: Sequence[object]) -> tuple[str, str]:
        for option in options:
            if isinstance(option, schema.SessionConfigOptionSelect) and "model" in (option.category, option.id):
                choices = [choice for each in option.options for choice in getattr(each, "options", [each])]
                for choice in choices:
                    if model in (choice.value, choice.name):
                        return option.id, choice.value
                values = [choice.value for choice in choices]
                raise AgentError(f"{self.program.name} has an {unknown('model', model, values)}")
        raise AgentError(f"{self.program.name} offers no choice of model. Take out `model`, and use its own options.")

    @property
    def is_waiting(self) -> bool:
        """An agent may tire of waiting for a person, and withdraw its request or end its turn."""
        return self.held is not None and not self.held.chosen.done() and self._inbox.events is not None

    def save(self, file: File) -> Path:
        """An attachment, as a file that the agent may read for as long as this program runs."""
        saved = self._stack.enter_context(as_files([file]))
        self.attachments.append(saved.folder)
        return saved.paths[0]

    def prompt(self, blocks: list[Json]) -> None:
        request = schema.PromptRequest.model_validate(
            {"sessionId": self.id, "prompt": self._config.profile.prompt(blocks)}
        )
        self.events = self._inbox.events = asyncio.Queue()
        self._inbox.session_id = self.id
        self.calls = {}
        self.program.prompt_tokens = 0
        self._prompting = asyncio.create_task(self._prompt(request.prompt))
        self._prompting.add_done_callback(self.events.put_nowait)

    async def _prompt(self, blocks: list[Any]) -> schema.PromptResponse:
        try:
            with self.program.errors():
                return await self.program.connection.prompt(session_id=self.id, prompt=blocks)
        finally:
            self._inbox.events = None

    async def interrupt(self) -> bool:
        """Cancels any prompt under way, and says whether the agent stopped. What it sent is left in `events`."""
        prompting, self._inbox.events = self._prompting, None
        if prompting is None:
            return True
        self._prompting = None
        with suppress(OSError, RuntimeError, TimeoutError):
            async with asyncio.timeout(_CANCEL_SECONDS):
                if not prompting.done():
                    await self.program.connection.cancel(session_id=self.id)
                self._cancel_requests()
                await asyncio.wait([prompting])
        has_stopped = prompting.done()
        if has_stopped and not prompting.cancelled():
            prompting.exception()  # Nobody else may look at it.
        prompting.cancel()
        return has_stopped

    def _cancel_requests(self) -> None:
        waiting = [self.events.get_nowait() for _ in range(self.events.qsize())]
        for event in (self.held, *waiting):
            if isinstance(event, PermissionRequest):
                event.choose(None)
            elif event is not None:
                self.events.put_nowait(event)
        self.held = None

    async def aclose(self) -> None:
        await self._stack.aclose()


async def check_agent(config: AcpConfig) -> None:
    """Opens a session in an empty folder, and gives it no work. Raises AgentError if that cannot be done."""
    with tempfile.TemporaryDirectory(prefix="moot-") as folder:
        async with aclosing(Session(replace(config, project_settings=False), Path(folder), hops=1)) as session:
            await session.open()
            if not await in_thread(config.profile.check_sign_in, session.setup):
                raise NotSignedIn(session.program.name, config.profile)
