"""Telling a user's clients that their tools or prompts have changed, as they do with a card or the team file."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, PromptsListChanged, ToolsListChanged

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.mcp.callers import caller
from moot_coordinator.servers.mcp.prompts import prompts
from moot_core.background import Background
from moot_core.users import User

_POLL_SECONDS = 0.5


class _Audience:
    """One user's clients, and the lists that were last made for them. `edition` is the team's at the last look."""

    def __init__(self) -> None:
        self.bus = InMemorySubscriptionBus()
        self.streams = ListenHandler(self.bus)
        self.listeners = 0
        self.edition = 0
        self.tools: list[types.Tool] | None = None
        self.prompts: list[types.Prompt] | None = None


class ToolChanges:
    """Each listener is a handler that lasts as long as its session or stream, so the SDK ends it with them.

    Nobody is told of a change to what is hidden from them.
    """

    def __init__(
        self,
        coordinator: Coordinator,
        list_tools: Callable[[User], Awaitable[list[types.Tool]]],
        background: Background,
    ) -> None:
        self._coordinator = coordinator
        self._list_tools = list_tools
        self._background = background
        # By name and the token's own groups, since the team file's groups may change while a client listens.
        self._audiences: defaultdict[tuple[str, frozenset[str]], _Audience] = defaultdict(_Audience)
        self._sessions: set[int] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def current(self, user: User) -> list[types.Tool]:
        """Every listing passes through here, so a state that only one client saw still counts as a change."""
        tools = await self._list_tools(user)
        audience = self._audience(user)
        before, audience.tools = audience.tools, tools
        if before is not None and before != tools:
            await audience.bus.publish(ToolsListChanged())
        return tools

    async def current_prompts(self, user: User) -> list[types.Prompt]:
        offered = prompts(self._coordinator.seen_by(user).public_flows)
        audience = self._audience(user)
        before, audience.prompts = audience.prompts, offered
        if before is not None and before != offered:
            await audience.bus.publish(PromptsListChanged())
        return offered

    async def serve_stream(
        self, context: ServerRequestContext[Any], params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        """From 2026-07-28, a client asks to be told."""
        with self._listening(caller(context)) as audience:
            return await audience.streams(context, params)

    async def serve_session(self, context: ServerRequestContext[Any], params: object) -> None:
        """Before that, every session is told, once it is initialized."""
        session = id(context.session.client_params)  # The one public object that a session's messages share.
        if session in self._sessions:
            return
        self._sessions.add(session)
        changes: asyncio.Queue[object] = asyncio.Queue()
        with self._listening(caller(context)) as audience:
            unsubscribe = audience.bus.subscribe(changes.put_nowait)
            try:
                while True:
                    if isinstance(await changes.get(), PromptsListChanged):
                        await context.session.send_prompt_list_changed()
                    else:
                        await context.session.send_tool_list_changed()
            finally:
                unsubscribe()
                self._sessions.discard(session)

    def _audience(self, user: User) -> _Audience:
        return self._audiences[user.name, user.claimed]

    @contextmanager
    def _listening(self, user: User) -> Iterator[_Audience]:
        # Not before a client is there, since listing the tools may start a local agent to learn its card.
        if self._watcher is None or self._watcher.done():
            self._watcher = self._background.start(self._watch())
        audience = self._audience(user)
        audience.listeners += 1
        try:
            yield audience
        finally:
            audience.listeners -= 1

    async def _watch(self) -> None:
        """The directory keeps the cards fresh. This only compares what is in memory, and calls no agent."""
        seen: object = None
        edition = 0
        while True:
            members = self._coordinator.directory.members
            now = self._coordinator.settings, [(name, member.policy, member.card) for name, member in members.items()]
            if now != seen:
                seen = now
                edition += 1
            for (name, claimed), audience in list(self._audiences.items()):
                if audience.listeners and audience.edition != edition:
                    audience.edition = edition
                    user = self._user(name, claimed)
                    await self.current_prompts(user)
                    await self.current(user)
            await asyncio.sleep(_POLL_SECONDS)

    def _user(self, name: str, claimed: frozenset[str]) -> User:
        auth = self._coordinator.settings.auth
        return auth.user(name, claimed) if auth else User(name)
