"""The protocol's connection to a running program, and its errors in Moot's words."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

from acp import Client, RequestError
from acp.client.connection import ClientSideConnection
from acp.connection import StreamEvent
from pydantic import ValidationError

from moot_agents.kinds.acp.events import Inbox
from moot_agents.kinds.acp.profile import Profile
from moot_agents.kinds.acp.program import EXIT_SECONDS, AgentProgram
from moot_core import AgentError
from moot_core.errors import OutcomeUnknown

_AUTH_REQUIRED = -32000
_LONGEST_MESSAGE = 2000


def _without_traceback(record: logging.LogRecord) -> bool:
    """The SDK drops an update that it cannot read. Agents gain new kinds of update, and those are no fault."""
    error = record.exc_info and record.exc_info[1]
    if not isinstance(error, ValidationError):
        return True
    fault = error.errors()[0]
    record.msg, record.args = "A coding agent's update was not valid ACP: %s: %s.", (fault["loc"], fault["msg"])
    record.exc_info = None
    return (fault["type"], fault["loc"]) != ("union_tag_invalid", ("update",))


logging.getLogger("acp.connection").addFilter(_without_traceback)


class Declined(AgentError):
    """The agent answered a request with an error, and is still there."""


class Connection:
    """`sign_in_ways` are what the agent says of signing in. `prompt_tokens` are what its latest prompt took."""

    def __init__(self, program: AgentProgram, profile: Profile, inbox: Inbox) -> None:
        self.sign_in_ways: Sequence[str] = ()
        self.prompt_tokens = 0
        self._program = program
        self._profile = profile
        pipes = program.pipes
        self._agent = ClientSideConnection(
            cast(Client, inbox), pipes.stdin, pipes.stdout, observers=[self._note_tokens]
        )
        self._watcher = asyncio.create_task(self._hang_up_at_exit())

    def _note_tokens(self, event: StreamEvent) -> None:
        """Agents send a `usage` that is not in the protocol yet, so the SDK's model drops it."""
        match event.message:
            case {"result": {"stopReason": _, "usage": {"totalTokens": int(tokens)}}} if tokens > 0:
                self.prompt_tokens = tokens

    async def _hang_up_at_exit(self) -> None:
        """Something that it started may hold its stdout open, and a request would then wait for ever."""
        await self._program.pipes.exited.wait()
        await asyncio.sleep(EXIT_SECONDS)
        await self._hang_up()

    async def _hang_up(self) -> None:
        with suppress(OSError, RuntimeError):
            await self._agent.close()

    @contextmanager
    def agent(self) -> Iterator[ClientSideConnection]:
        """Inside, what the SDK raises becomes AgentError."""
        program = self._program
        try:
            yield self._agent
        except RequestError as error:
            message = program.without_secrets(_message_of(error))[:_LONGEST_MESSAGE]
            if error.code == _AUTH_REQUIRED:
                # Outside ACP that code is any server error, so its own words may hold the real cause.
                said = "" if message == str(RequestError.auth_required()) else f"\nIt said: {message}"
                raise AgentError(f"{self.not_signed_in()}{said}") from error
            raise Declined(f"{program.name} failed: {message}") from error
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"{program.name} gave a reply that is not valid ACP: {fault['loc']}: {fault['msg']}."
            raise AgentError(message, code="bad_reply") from error
        except (OSError, RuntimeError) as error:  # uvloop raises the second for a pipe that has closed.
            said = program.last_words
            ending = f"\nstderr: {said}" if said else " Check that its command starts an ACP agent."
            raise OutcomeUnknown(f"{program.name} ended before it had answered.{ending}") from error

    def not_signed_in(self) -> AgentError:
        advice = "Sign in with the program itself, or give it its key in `env`."
        if self._profile.sign_in:
            advice = f"Run: {self._profile.sign_in}"
        elif self.sign_in_ways:
            advice += f" It offers: {'; '.join(self.sign_in_ways)}"
        return AgentError(f"{self._program.name} is not signed in. {advice}")

    async def aclose(self) -> None:
        self._watcher.cancel()
        await self._hang_up()


def _message_of(error: RequestError) -> str:
    details = error.data
    if isinstance(details, dict):
        details = details.get("details") or details.get("message") or details
    if details and str(details) not in str(error):
        return f"{error}: {details}"
    return str(error)
