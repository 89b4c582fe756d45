"""A team, from Python."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from os import PathLike
from pathlib import Path
from typing import Any, Self
from weakref import WeakSet

from pydantic import ValidationError

from moot.assembly import Assembly, assembled
from moot.launch.local_endpoint import tie_to_this_process
from moot.remote_team import connected
from moot.teamfile.errors import TeamError, explain
from moot.teamfile.kinds import Nestable
from moot.teamfile.paths import TeamPaths
from moot.teamfile.reading import read_team
from moot.teamfile.team import TeamSpec
from moot.teamfile.team_agent import Definition, TeamAgent, teams_in
from moot.teamfile.trust import TEAM_FILE, is_trusted, untrusted
from moot_agents.kinds.base import Agent
from moot_agents.kinds.remote import RemoteAgent
from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.flows import Step
from moot_coordinator.flows.step import KINDS
from moot_coordinator.journal.run_view import Run, RunEvent
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.preview import Ranked
from moot_coordinator.routing.teaching import check_text
from moot_coordinator.team_client import Request, TeamClient, recipient_of, result_of
from moot_core import File
from moot_core.config import as_list, unknown
from moot_core.errors import Refusal

log = logging.getLogger(__name__)

Location = str | PathLike[str]
Files = Iterable[File | Location]
Names = str | Sequence[str] | None
Shared = Mapping[str, Any] | None

# A change to a team reaches each of these that has it as an agent.
_open_teams: "WeakSet[Team]" = WeakSet()


class Team(Nestable):
    """Use it in `async with`. Agents, flows and the other keywords are as in a team file, or are the exported models.

    An agent may also be a function of a `Job`, or another `Team`. A run that fails is returned, not raised; a request
    that cannot be taken raises `Refusal`, and a team that is wrong raises `TeamError`.
    """

    def __init__(
        self,
        agents: Mapping[str, Any] | None = None,
        flows: Mapping[str, Any] | None = None,
        *,
        workspace: Location | None = None,
        **keys: Any,
    ) -> None:
        paths = TeamPaths.of(None, _optional_path(workspace), Path.cwd())
        spec = _validated({"agents": agents and dict(agents), "flows": flows and dict(flows), **keys})
        self._definition = Definition(spec, paths, states_workspace=bool(workspace))
        self._server: tuple[str, str | None] | None = None
        self._assembly: Assembly | None = None
        self._open: TeamClient | None = None
        self._stack = AsyncExitStack()

    @classmethod
    def load(cls, path: Location | None = None, *, workspace: Location | None = None) -> Self:
        """The team in a file. It shares its runs with the command line.

        With no path it is the moot.yaml of the current folder, which must be trusted.
        """
        if path is None:
            if not TEAM_FILE.exists():
                raise TeamError(f"There is no {TEAM_FILE} in {Path.cwd()}. Give the team file's path.")
            if not is_trusted(Path.cwd()):
                raise untrusted(Path.cwd())
            path = TEAM_FILE
        team = cls()
        paths = TeamPaths.of(Path(path), _optional_path(workspace))
        spec = read_team(Path(path).expanduser(), paths.environment)
        team._definition = Definition(spec, paths, states_workspace=bool(workspace))
        return team

    @classmethod
    def connect(cls, url: str, *, token: str | None = None) -> Self:
        """The team that a running `moot up` serves. `token` defaults to MOOT_TOKEN."""
        team = cls()
        team._server = (url, token or os.environ.get("MOOT_TOKEN"))
        return team

    async def __aenter__(self) -> Self:
        if self._open:
            raise RuntimeError("This team is open already.")
        if self._server:
            self._open = await self._stack.enter_async_context(connected(*self._server))
        else:
            definition = self._definition
            self._assembly = await self._stack.enter_async_context(assembled(definition.spec, definition.paths))
            self._open = self._assembly.coordinator
            _open_teams.add(self)
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._assembly and isinstance(error, KeyboardInterrupt | asyncio.CancelledError):
            tie_to_this_process(self._assembly.coordinator.directory)
        self._open = self._assembly = None
        _open_teams.discard(self)
        await self._stack.aclose()

    @property
    def _client(self) -> TeamClient:
        if self._open is None:
            raise RuntimeError("Open the team first, with `async with team:`, or use `ask_sync`.")
        return self._open

    def _as_agent(self, options: dict[str, Any]) -> Agent:
        if self._server:
            url, token = self._server
            return RemoteAgent.model_validate({"url": url, "token": token, **options})
        return TeamAgent.model_validate({"team": self._definition, **options})

    def add(self, name: str, member: Any) -> None:
        """Adds an agent or a flow, before or after the team is opened."""
        spec = self._spec_to_change()
        is_flow = isinstance(member, Step) or (isinstance(member, dict) and any(key in KINDS for key in member))
        key = "flows" if is_flow else "agents"
        members = getattr(spec, key)
        if name in members:
            raise TeamError(f"The team already has {name!r}. Choose another name.")
        spec = _replaced(spec, key, {**members, name: member})
        if self._definition in teams_in(spec):
            raise TeamError(f"This team cannot have {name!r} as an agent, since it would then be inside itself.")
        self._change_to(spec)

    def remove(self, name: str) -> None:
        """Takes out an agent or a flow, before or after the team is opened. A run that is working still has it."""
        spec = self._spec_to_change()
        if name not in spec.agents and name not in spec.flows:
            raise TeamError(f"It cannot remove the {unknown('agent or flow', name, [*spec.agents, *spec.flows])}")
        users = [user for user, uses in spec.uses.items() if any(used == name for _, used in uses)]
        if users:
            raise TeamError(f"{name!r} is used by {' and '.join(map(repr, users))}, which must be removed first.")
        key = "flows" if name in spec.flows else "agents"
        rest = {other: member for other, member in getattr(spec, key).items() if other != name}
        self._change_to(_still_guarded(_replaced(spec, key, rest), spec))

    def _spec_to_change(self) -> TeamSpec:
        if self._server:
            raise TeamError("A team at a URL is changed in its own team file.")
        return self._definition.spec

    def _change_to(self, spec: TeamSpec) -> None:
        self._definition.spec = spec
        for team in list(_open_teams):
            definition = team._definition
            if team._assembly and (team is self or self._definition in teams_in(definition.spec)):
                team._assembly.adopt(definition.spec, definition.paths)

    async def agents(self) -> list[AgentInfo]:
        """Every agent, with its card and status. Those that only flows may call are `internal`."""
        return await self._client.agents()

    async def find(self, text: str) -> list[Ranked]:
        """The agents by how well their cards fit the request, the best first. None is called."""
        return await self._client.rank(text)

    async def teach(self, text: str, agents: str | Sequence[str]) -> None:
        """From now on the text goes to these agents, or to nobody if the list is empty. Requests like it follow."""
        check_text(text)
        for warning in await self._client.teach([Lesson(text, tuple(as_list(agents)))]):
            log.warning("%s", warning)

    async def forget(self, text: str) -> None:
        """Takes back what was taught for the text."""
        check_text(text)
        await self._client.forget(text)

    async def lessons(self) -> list[Lesson]:
        """All that count, those of `examples` first."""
        return await self._client.lessons()

    async def ask(
        self,
        text: str,
        *,
        to: Names = None,
        thread: str | None = None,
        data: Any = None,
        files: Files = (),
        shared: Shared = None,
    ) -> Run:
        """The run, once it has ended or waits for an answer. Canceling this call cancels the run.

        With a list as `to`, all of them are asked at once. `shared` sets keys of the thread's state.
        """
        return await self._wait(await self._client.start(_request(text, to, thread, data, files, shared)))

    def ask_sync(
        self,
        text: str,
        *,
        to: Names = None,
        thread: str | None = None,
        data: Any = None,
        files: Files = (),
        shared: Shared = None,
    ) -> Run:
        """`ask` for code with no event loop. It opens the team and closes it again."""

        async def once() -> Run:
            async with self:
                return await self.ask(text, to=to, thread=thread, data=data, files=files, shared=shared)

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            raise RuntimeError("An event loop is running here, so use `await team.ask(...)`.")
        return asyncio.run(once())

    async def stream(
        self,
        text: str,
        *,
        to: Names = None,
        thread: str | None = None,
        data: Any = None,
        files: Files = (),
        shared: Shared = None,
    ) -> AsyncGenerator[RunEvent]:
        """`ask`, as the run's events. The last has the `run`. Leaving the loop early leaves the run going."""
        run_id = await self._client.start(_request(text, to, thread, data, files, shared))
        async with aclosing(self._client.watch(run_id)) as events:
            async for event in events:
                yield event

    async def answer(self, run_id: str, text: str, question_id: str | None = None) -> Run:
        """Answers an open question, and carries the run on as `ask` does."""
        await self._client.answer(run_id, text, question_id)
        return await self.resume(run_id)

    async def resume(self, run_id: str) -> Run:
        """Waits for a run, taking it up if its owner has died."""
        return await result_of(self._client.watch(run_id))

    async def cancel(self, run_id: str) -> Run:
        return await self._client.cancel(run_id)

    async def retry(self, run_id: str) -> Run:
        """A new run, which reuses each successful call whose path and input are unchanged."""
        return await self._wait(await self._client.retry(run_id))

    async def get(self, run_id: str) -> Run:
        """The run as it stands."""
        return await self._client.get(run_id)

    async def _wait(self, run_id: str) -> Run:
        try:
            return await self.resume(run_id)
        except asyncio.CancelledError:
            with suppress(Refusal):
                if self._open:
                    await self._open.cancel(run_id)
            raise


def _validated(keys: dict[str, Any]) -> TeamSpec:
    try:
        return TeamSpec.model_validate(keys)
    except ValidationError as error:
        raise explain(error) from None


def _replaced(spec: TeamSpec, key: str, members: Mapping[str, Any]) -> TeamSpec:
    keys = {field: value for field, value in spec if value is not None}
    return _validated(keys | {key: members})


def _still_guarded(spec: TeamSpec, before: TeamSpec) -> TeamSpec:
    """What stood behind an approval stays internal, though the flow that asked for it has gone."""
    agents, flows = before.lineup()
    was: dict[str, Agent | Step] = {**agents, **flows}
    for key in ("agents", "flows"):
        spec = _replaced(spec, key, {name: was.get(name, member) for name, member in getattr(spec, key).items()})
    return spec


def _optional_path(location: Location | None) -> Path | None:
    return Path(location) if location else None


def _request(text: str, to: Names, thread: str | None, data: Any, files: Files, shared: Shared) -> Request:
    attachments = [_attachment(file) for file in files]
    return Request(text, recipient_of(to), thread, data, attachments, shared=dict(shared or {}))


def _attachment(file: File | Location) -> File:
    if isinstance(file, File):
        return file
    path = Path(file)
    return File.of(path.name, path.read_bytes())
