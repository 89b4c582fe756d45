"""A running `moot up`, with the same operations as a coordinator in this process."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from pydantic_core import from_json, to_json

from moot.teamfile.errors import TeamError
from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.journal.patches import PatchToApply
from moot_coordinator.journal.run_view import Run, RunEvent
from moot_coordinator.journal.summary import RunSummary
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.preview import Preview, Ranked
from moot_coordinator.team_client import Request
from moot_core.config import as_url
from moot_core.errors import Refusal
from moot_core.http.outgoing import Session, trusted_session
from moot_core.http.proxy_failures import explanation

_KINDS: dict[int, Any] = {400: "invalid", 403: "forbidden", 404: "not_found", 409: "wrong_state", 413: "invalid"}


@asynccontextmanager
async def connected(url: str, token: str | None) -> AsyncIterator["Server"]:
    try:
        url = as_url(url).rstrip("/")
    except ValueError as error:
        raise TeamError(f"The server's address is wrong: {error}.") from error
    async with trusted_session() as session:
        yield Server(session, url, token)


class Server:
    def __init__(self, session: Session, url: str, token: str | None) -> None:
        self._session = session
        self._url = url
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    @asynccontextmanager
    async def _post(self, operation: str, arguments: dict[str, Any]) -> AsyncIterator[aiohttp.ClientResponse]:
        url = f"{self._url}/api/{operation}"
        body = to_json(arguments)
        try:
            async with self._session.post(url, data=body, headers=self._headers, allow_redirects=False) as response:
                if response.status != 200:
                    raise await self._refusal(response)
                yield response
        except aiohttp.ClientConnectorError as error:
            raise Refusal(explanation(error) or self._why_not(error), "busy") from error
        except aiohttp.ClientError as error:
            raise self._cut_off() from error

    def _why_not(self, error: aiohttp.ClientConnectorError) -> str:
        if isinstance(error, aiohttp.ClientSSLError):
            return f"TLS to {self._url} failed. If its certificate is from your own authority, set SSL_CERT_FILE."
        return f"Nothing answers at {self._url}. Start `moot up` there, or correct the address."

    def _cut_off(self) -> Refusal:
        return Refusal(
            f"The connection to {self._url} broke. Runs are kept: see `moot runs` and `moot resume`.", "busy"
        )

    async def _refusal(self, response: aiohttp.ClientResponse) -> Refusal:
        if response.status == 401:
            return Refusal(f"{self._url} needs a valid token. Set MOOT_TOKEN to yours.", "busy")
        try:
            return Refusal(from_json(await response.read())["error"]["message"], _KINDS.get(response.status, "busy"))
        except (KeyError, TypeError, ValueError):
            return Refusal(f"{self._url} answered HTTP {response.status}. Is it the address of `moot up`?", "busy")

    async def _call(self, operation: str, **arguments: Any) -> Any:
        async with self._post(operation, arguments) as response:
            return await response.json()

    async def check(self, request: Request) -> None:
        await self._call("check", request=request)

    async def start(self, request: Request) -> str:
        return str(await self._call("start", request=request))

    async def watch(self, run_id: str) -> AsyncGenerator[RunEvent]:
        async with self._post("watch", {"run_id": run_id}) as response:
            pending = bytearray()
            async for piece in response.content.iter_any():
                pending += piece
                if b"\n" not in piece:
                    continue
                *lines, pending = pending.split(b"\n")
                for line in lines:
                    event = RunEvent.model_validate_json(line)
                    yield event
                    if event.run:
                        return
        raise self._cut_off()

    async def answer(self, run_id: str, text: str, question_id: str | None = None) -> None:
        await self._call("answer", run_id=run_id, text=text, question_id=question_id)

    async def cancel(self, run_id: str) -> Run:
        return Run.model_validate(await self._call("cancel", run_id=run_id))

    async def retry(self, run_id: str) -> str:
        return str(await self._call("retry", run_id=run_id))

    async def get(self, run_id: str) -> Run:
        return Run.model_validate(await self._call("get", run_id=run_id))

    async def patch(self, run_id: str, step: str) -> PatchToApply:
        return PatchToApply(**await self._call("patch", run_id=run_id, step=step))

    async def runs(self, limit: int, thread: str | None = None, status: str | None = None) -> list[Run]:
        return [Run.model_validate(run) for run in await self._call("runs", limit=limit, thread=thread, status=status)]

    async def run_summaries(self, limit: int, thread: str | None = None, status: str | None = None) -> list[RunSummary]:
        found = await self._call("run_summaries", limit=limit, thread=thread, status=status)
        return [RunSummary(**summary) for summary in found]

    async def prune(self, before: float) -> int:
        return int(await self._call("prune", before=before))

    async def agents(self) -> list[AgentInfo]:
        return [AgentInfo.model_validate(agent) for agent in await self._call("agents")]

    async def rank(self, text: str) -> list[Ranked]:
        return [Ranked.model_validate(match) for match in await self._call("rank", text=text)]

    async def route(self, text: str, top: int | None = None, attached: tuple[str, ...] = ()) -> Preview:
        return Preview.model_validate(await self._call("route", text=text, top=top, attached=attached))

    async def teach(self, lessons: Sequence[Lesson], places: Sequence[str] = ()) -> list[str]:
        return list(await self._call("teach", lessons=lessons, places=places))

    async def forget(self, text: str) -> str | None:
        place: str | None = await self._call("forget", text=text)
        return place

    async def lessons(self) -> list[Lesson]:
        return [Lesson(each["text"], tuple(each["agents"])) for each in await self._call("lessons")]
