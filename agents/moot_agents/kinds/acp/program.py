"""A coding agent's process, and the protocol's connection to it."""

import asyncio
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self, cast

from acp import Client, RequestError
from acp.client.connection import ClientSideConnection
from acp.connection import StreamEvent
from pydantic import ValidationError

from moot_agents.kinds.acp.profile import Profile
from moot_agents.processes.run import descendants_of, kill_tree, start_program
from moot_agents.workspace.masking import MASK, mask
from moot_agents.workspace.secret_names import is_secret
from moot_core import AgentError
from moot_core.errors import OutcomeUnknown

_BUFFER_BYTES = 1_000_000
_TAIL_BYTES = 2000
_EXIT_SECONDS = 0.3
_AUTH_REQUIRED = -32000


class NotSignedIn(AgentError):
    def __init__(self, name: str, profile: Profile, ways: Sequence[str] = ()) -> None:
        advice = f"Sign in with {name} itself, or give it its key in `env`."
        if profile.sign_in:
            advice = f"Run: {profile.sign_in}"
        elif ways:
            advice += f" It offers: {'; '.join(ways)}"
        super().__init__(f"{name} is not signed in. {advice}")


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
    """`sign_in_ways` are what the agent says of signing in, for the error when it is not.

    `prompt_tokens` are what the latest prompt took, if its response said.
    """

    def __init__(self, name: str, profile: Profile, environment: Mapping[str, str]) -> None:
        self.name = name
        self.sign_in_ways: Sequence[str] = ()
        self.prompt_tokens = 0
        self._profile = profile
        self._secrets = [value for key, value in environment.items() if is_secret(key, value)]
        self._pipes = _Pipes()

    @classmethod
    async def start(
        cls, argv: Sequence[str], profile: Profile, folder: Path, environment: Mapping[str, str], client: object
    ) -> Self:
        if not shutil.which(argv[0], path=environment.get("PATH")):
            advice = f"Run: {profile.install}" if profile.install else "Install it, or correct the command."
            raise AgentError(f"{argv[0]} is not installed, or is not on PATH. {advice}")
        program = cls(Path(argv[0]).name, profile, environment)
        await program._connect(argv, folder, environment, cast(Client, client))
        return program

    async def _connect(self, argv: Sequence[str], folder: Path, environment: Mapping[str, str], client: Client) -> None:
        self._transport = await start_program(self._pipes, argv, folder, environment)
        self.connection = ClientSideConnection(
            client, self._pipes.stdin, self._pipes.stdout, observers=[self._note_tokens]
        )
        self._watcher = asyncio.create_task(self._hang_up_at_exit())

    def _note_tokens(self, event: StreamEvent) -> None:
        """Agents send a `usage` that is not in the protocol yet, so the SDK's model drops it."""
        match event.message:
            case {"result": {"stopReason": _, "usage": {"totalTokens": int(tokens)}}} if tokens > 0:
                self.prompt_tokens = tokens

    async def _hang_up_at_exit(self) -> None:
        """Something that it started may hold its stdout open, and a request would then wait for ever."""
        await self._pipes.exited.wait()
        await asyncio.sleep(_EXIT_SECONDS)
        with suppress(OSError):
            await self.connection.close()

    @property
    def is_running(self) -> bool:
        return not self._pipes.exited.is_set()

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turns what the SDK raises into AgentError."""
        try:
            yield
        except RequestError as error:
            if error.code == _AUTH_REQUIRED:
                raise NotSignedIn(self.name, self._profile, self.sign_in_ways) from error
            raise AgentError(f"{self.name} failed: {self._without_secrets(_message_of(error))}") from error
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"{self.name} gave a reply that is not valid ACP: {fault['loc']}: {fault['msg']}."
            raise AgentError(message, code="bad_reply") from error
        except OSError as error:
            said = self._without_secrets(self._pipes.stderr_tail.decode(errors="replace").strip())
            ending = f"\nstderr: {said}" if said else " Check that its command starts an ACP agent."
            raise OutcomeUnknown(f"{self.name} ended before it had answered.{ending}") from error

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return mask(text, "")

    async def close(self) -> None:
        """It has a moment to save its session, and then it and all that it started are killed."""
        self._watcher.cancel()
        descendants = descendants_of(self._transport)
        try:
            cast(asyncio.StreamWriter, self._pipes.stdin).close()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._pipes.exited.wait(), _EXIT_SECONDS)
        finally:
            kill_tree(self._transport, descendants)
            self._transport.close()
            with suppress(OSError, RuntimeError):
                await self.connection.close()


def _message_of(error: RequestError) -> str:
    details = error.data
    if isinstance(details, dict):
        details = details.get("details") or details.get("message") or details
    if details and str(details) not in str(error):
        return f"{error}: {details}"[:_TAIL_BYTES]
    return str(error)[:_TAIL_BYTES]
