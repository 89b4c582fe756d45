"""One session of a coding agent, in a program of its own."""

import asyncio
import tempfile
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from acp import PROTOCOL_VERSION, schema

from moot_agents.kinds.acp.config import AcpConfig
from moot_agents.kinds.acp.connection import Connection, Declined
from moot_agents.kinds.acp.events import Inbox, PermissionRequest
from moot_agents.kinds.acp.profile import Json, ToolCall
from moot_agents.kinds.acp.program import AgentProgram
from moot_agents.processes.threads import in_thread
from moot_core import AgentError, Usage
from moot_core.config import unknown
from moot_core.hints import Hints

_START_SECONDS = 55
_CANCEL_SECONDS = 2
# Without `notices`, an agent writes its warnings into its reply.
_CAPABILITIES = schema.ClientCapabilities.model_validate({"session": {"notices": {}, "tokenUsage": {}}})

_Opened = schema.NewSessionResponse | schema.LoadSessionResponse | schema.ResumeSessionResponse


@dataclass
class PromptTokens:
    """Whether running totals count a prompt's tokens. If not: how many it is known to have taken, and were counted."""

    has_totals: bool = False
    known: int = 0
    counted: int = 0

    @property
    def uncounted(self) -> int:
        return 0 if self.has_totals else max(0, self.known - self.counted)


class Session:
    """Its program has been started, and `aclose` ends that too.

    `events` has the updates and requests of the prompt under way, then its finished task. `calls` are its tool calls.
    `totals` are the agent's running totals, as last reported. `held` is a request that waits for a person.
    """

    def __init__(self, config: AcpConfig, program: AgentProgram) -> None:
        self.id = ""
        self.program = program
        self.totals = Usage()
        self.tokens = PromptTokens()
        self.held: PermissionRequest | None = None
        self.calls: dict[str, ToolCall] = {}
        self.events: asyncio.Queue[object] = asyncio.Queue()
        self._config = config
        self._inbox = Inbox()
        self.connection = Connection(program, config.profile, self._inbox)
        self._prompting: asyncio.Task[schema.PromptResponse] | None = None

    async def open(self, earlier_id: str = "") -> None:
        """Loads the earlier session if the agent can, and otherwise makes a new one."""
        try:
            async with asyncio.timeout(_START_SECONDS):
                await self._initialize()
                await self._configure(await self._load(earlier_id) or await self._new())
        except TimeoutError as error:
            raise AgentError(
                f"{self.program.name} opened no session in {_START_SECONDS} s. "
                "Check that its command starts an ACP agent, and that it is signed in."
            ) from error

    async def _initialize(self) -> None:
        with self.connection.agent() as agent:
            hello = await agent.initialize(PROTOCOL_VERSION, _CAPABILITIES)
        if hello.protocol_version != PROTOCOL_VERSION:
            raise AgentError(
                f"{self.program.name} speaks version {hello.protocol_version} of ACP, and Moot speaks "
                f"{PROTOCOL_VERSION}. Update the older of the two."
            )
        self._capabilities = hello.agent_capabilities or schema.AgentCapabilities()
        self.connection.sign_in_ways = [way.description or way.name for way in hello.auth_methods or ()]

    @property
    def takes_images(self) -> bool:
        prompts = self._capabilities.prompt_capabilities
        return bool(prompts and prompts.image)

    async def _load(self, session_id: str) -> _Opened | None:
        sessions = self._capabilities.session_capabilities
        can_resume = sessions is not None and sessions.resume is not None
        if not (session_id and (self._capabilities.load_session or can_resume)):
            return None
        meta = self._config.profile.session_meta(self.program.setup)
        try:
            with self.connection.agent() as agent:
                load = agent.load_session if self._capabilities.load_session else agent.resume_session
                opened = await load(cwd=str(self.program.folder), session_id=session_id, mcp_servers=[], **meta)
        except Declined:
            return None
        self.id = session_id
        return opened

    async def _new(self) -> _Opened:
        meta = self._config.profile.session_meta(self.program.setup)
        with self.connection.agent() as agent:
            opened = await agent.new_session(cwd=str(self.program.folder), mcp_servers=[], **meta)
        self.id = opened.session_id
        return opened

    async def _configure(self, opened: _Opened) -> None:
        """Loading a session may reset both its mode and its model."""
        profile = self._config.profile
        mode = profile.mode(self.program.setup)
        with self.connection.agent() as agent:
            if self._config.model and not profile.takes_model_at_start:
                option, value = self._model_option(self._config.model, opened.config_options or ())
                await agent.set_config_option(config_id=option, session_id=self.id, value=value)
            if mode:
                await agent.set_session_mode(session_id=self.id, mode_id=mode)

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

    def prompt(self, blocks: list[Json]) -> None:
        request = schema.PromptRequest.model_validate(
            {"sessionId": self.id, "prompt": self._config.profile.prompt(blocks)}
        )
        self.events = self._inbox.events = asyncio.Queue()
        self._inbox.session_id = self.id
        self.calls = {}
        self.tokens = PromptTokens()
        self.connection.prompt_tokens = 0
        self._prompting = asyncio.create_task(self._prompt(request.prompt))
        self._prompting.add_done_callback(self.events.put_nowait)

    async def _prompt(self, blocks: list[Any]) -> schema.PromptResponse:
        try:
            with self.connection.agent() as agent:
                return await agent.prompt(session_id=self.id, prompt=blocks)
        finally:
            self._inbox.events = None

    async def interrupt(self) -> bool:
        """Cancels any prompt under way, and says whether the agent stopped. What it sent is left in `events`."""
        prompting, self._inbox.events = self._prompting, None
        if prompting is None:
            return True
        self._prompting = None
        with suppress(AgentError, TimeoutError):
            async with asyncio.timeout(_CANCEL_SECONDS):
                if not prompting.done():
                    with self.connection.agent() as agent:
                        await agent.cancel(session_id=self.id)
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
        async with aclosing(self.connection), aclosing(self.program):
            await self.interrupt()


async def check_agent(config: AcpConfig) -> None:
    """Opens a session in an empty folder, and gives it no work. Raises AgentError if that cannot be done."""
    with tempfile.TemporaryDirectory(prefix="moot-") as folder:
        async with aclosing(AgentProgram(replace(config, project_settings=False), Path(folder), Hints())) as program:
            await program.start()
            async with aclosing(Session(config, program)) as session:
                await session.open()
                if not await in_thread(config.profile.check_sign_in, program.setup):
                    raise session.connection.not_signed_in()
