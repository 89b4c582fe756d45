"""Local agents as the directory sees them: started when first needed, and again after a crash."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from typing import NamedTuple

from moot.launch.orders import Launch
from moot.launch.parent_process import AgentProcess, NotForked
from moot.launch.spawning import Child, Pipes, SpawnedChild
from moot_agents.kinds.base import LocalAgent
from moot_coordinator.directory import Roster
from moot_coordinator.directory.agent_info import ReplicaInfo, Status
from moot_coordinator.directory.endpoint import LOCAL
from moot_core import AgentError, Card, Failure
from moot_core.background import Background
from moot_core.errors import StoreError
from moot_core.http.outgoing import Pool
from moot_protocol.a2a.client import CallError, Credentials, Link, Peer, discover


class Serving(NamedTuple):
    """`stopped` is set if the server stops by itself. After `tie` it does not outlive this process."""

    url: str
    stopped: asyncio.Event
    tie: Callable[[], None]


# Given a token, it runs a server.
Server = Callable[[str], AbstractAsyncContextManager[Serving]]
# Given whether the agent is running, it says what the agent lacks, if anything.
FindLack = Callable[[bool], Awaitable[str | None]]

_RESTART_PAUSE_SECONDS = 1.0
# After a start that failed, with no call to prompt another. The pause doubles unless somebody is looking.
_FIRST_RETRY_SECONDS = 5.0
_LONGEST_RETRY_SECONDS = 300.0
# How long after a start began a listing will still wait for the card.
_WAIT_FOR_CARD_SECONDS = 10.0


class LocalEndpoint:
    """It is called over A2A on loopback, with a random token, exactly as a remote agent is."""

    id = LOCAL

    def __init__(self, server: Server, card: Card | None, pool: Pool, find_lack: FindLack | None = None) -> None:
        self.card = card
        self.status: Status = "idle"
        self.trouble: str | None = None
        self.start_error: str | None = None
        self._server = server
        self._pool = pool
        self._find_lack = find_lack
        self._lack: str | None = None
        self._peer: Peer | None = None
        self._serving: Serving | None = None
        self._started: asyncio.Event | None = None
        self._began = 0.0
        self._failed_at = -_RESTART_PAUSE_SECONDS
        self._went_down = asyncio.Event()
        self._background = Background()
        self._closing: asyncio.Task[None] | None = None

    async def keep_fresh(self) -> None:
        """Tries again after a start that failed. Routes pass over an agent that is down, so no call may come to."""
        while True:
            await self._went_down.wait()
            pause = _FIRST_RETRY_SECONDS
            while self.status == "down":
                await asyncio.sleep(pause)
                if self._closing:
                    return
                if self.status == "down":
                    with suppress(CallError):
                        await self.connect()
                pause = min(pause * 2, _LONGEST_RETRY_SECONDS)
            self._went_down.clear()

    async def learn_card(self) -> None:
        if self.card is None and self.status != "down":
            with suppress(CallError):
                await self.connect()

    async def examine(self, *, needs_card: bool) -> None:
        """It is started only if its last start failed, or if nothing else can give its card."""
        if self._find_lack:
            self._lack = await self._find_lack(self.status == "up")
        if self._lack:
            return
        if self.status == "down":
            if time.monotonic() - self._failed_at > _FIRST_RETRY_SECONDS:
                self._start()
        elif needs_card and self.card is None:
            self._start()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._began + _WAIT_FOR_CARD_SECONDS - time.monotonic()):
                    await self.learn_card()

    def describe(self) -> ReplicaInfo:
        if self._lack:
            return ReplicaInfo(address=LOCAL, status="down", reason=self._lack)
        if self.status != "idle":
            return ReplicaInfo(address=LOCAL, status=self.status, reason=self.trouble)
        if self._started:
            reason = "It is starting."
        elif self._serving:
            reason = "Its process stopped. It starts again when it is needed."
        else:
            reason = "It starts when it is first needed."
        return ReplicaInfo(address=LOCAL, status="idle", reason=reason)

    def _start(self) -> None:
        if self._started is None and time.monotonic() - self._failed_at > _RESTART_PAUSE_SECONDS:
            self._started, self._began = asyncio.Event(), time.monotonic()
            self._background.start(self._run(self._started))

    async def connect(self) -> Peer:
        self._start()
        if self._started:
            await self._started.wait()
        if self._peer is None:
            raise CallError(Failure("unreachable", self.trouble or "Its process stopped.", "unstarted"))
        return self._peer

    def lost(self, trouble: str) -> None:
        """The end of its process is noticed directly."""

    def called(self, refusal: str | None) -> None:
        """Its token is made for it, and is never refused."""

    def tie(self) -> None:
        if self._serving:
            self._serving.tie()

    async def close(self) -> None:
        """A second caller waits with the first. Another cancel would cut short the server's own shutdown."""
        if self._closing is None or self._closing.done():
            self._closing = asyncio.create_task(self._background.close())
        await asyncio.shield(self._closing)

    async def _run(self, started: asyncio.Event) -> None:
        token = secrets.token_urlsafe(32)
        self.start_error = None
        try:
            async with self._server(token) as serving:
                self._serving = serving
                self._peer = await discover(Link(self._pool, serving.url, Credentials(token)))
                self.card, self.status, self.trouble = self.card or self._peer.card, "up", None
                started.set()
                await serving.stopped.wait()
                self._peer, self._started, self.status = None, None, "idle"
        except (AgentError, CallError, StoreError, OSError) as error:
            self.start_error = str(error)
            self.status, self.trouble, self._failed_at = "down", f"It could not start. {error}", time.monotonic()
            self._went_down.set()
        finally:
            if self._started is started:
                self._peer, self._started = None, None
            started.set()


def tie_to_this_process(roster: Roster) -> None:
    """After Ctrl-C. The local agents that are running end with this process, even one that hears no cancel."""
    for member in roster.members.values():
        for replica in member.replicas.values():
            if isinstance(replica.endpoint, LocalEndpoint):
                replica.endpoint.tie()


def in_this_process(agent: LocalAgent, launch: Launch) -> Server:
    @asynccontextmanager
    async def server(token: str) -> AsyncIterator[Serving]:
        hosting = import_module("moot.launch.hosting")  # The A2A SDK takes a second to load, and is rarely needed here.
        async with hosting.launched(agent, launch, token) as served:
            yield Serving(served.url, asyncio.Event(), lambda: None)

    return server


def in_a_child(
    agent: LocalAgent, launch: Launch, environment: Mapping[str, str], shared_modules: Sequence[str] | None
) -> Server:
    """With `shared_modules` it is forked from a template that has loaded those, and otherwise it is a new Python."""

    @asynccontextmanager
    async def started(start_child: Callable[[Pipes], Child], token: str) -> AsyncIterator[Serving]:
        process = AgentProcess(launch, start_child)
        try:
            url = await process.start(agent.model_dump(mode="json", exclude_unset=True), token)
            yield Serving(url, process.stopped, process.tie)
        finally:
            await process.let_go()

    @asynccontextmanager
    async def server(token: str) -> AsyncIterator[Serving]:
        if shared_modules is not None:
            forking = import_module("moot.launch.forking")  # Many commands start no agent.
            with suppress(NotForked):
                async with started(partial(forking.ForkedChild, launch.name, environment, shared_modules), token) as up:
                    yield up
                return
        async with started(partial(SpawnedChild, launch.name, environment), token) as up:
            yield up

    return server
