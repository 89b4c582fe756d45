"""Telling clients that the tools or prompts have changed, as they do with an agent's card or the team file."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, PromptsListChanged, ToolsListChanged

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.mcp.prompts import prompts
from moot_core.background import Background

_POLL_SECONDS = 1.0


class ToolChanges:
    """Each listener is a handler that lasts as long as its session or stream, so the SDK ends it with them."""

    def __init__(
        self, coordinator: Coordinator, list_tools: Callable[[], Awaitable[list[types.Tool]]], background: Background
    ) -> None:
        self._coordinator = coordinator
        self._list_tools = list_tools
        self._background = background
        self._bus = InMemorySubscriptionBus()
        self._streams = ListenHandler(self._bus)
        self._sessions: set[int] = set()
        self._latest: list[types.Tool] | None = None
        self._latest_prompts = prompts(coordinator.settings.public_flows)
        self._watcher: asyncio.Task[None] | None = None

    async def current(self) -> list[types.Tool]:
        """Every listing passes through here, so a state that only one client saw still counts as a change."""
        tools = await self._list_tools()
        before, self._latest = self._latest, tools
        if before is not None and before != tools:
            await self._bus.publish(ToolsListChanged())
        return tools

    async def current_prompts(self) -> list[types.Prompt]:
        before, self._latest_prompts = self._latest_prompts, prompts(self._coordinator.settings.public_flows)
        if before != self._latest_prompts:
            await self._bus.publish(PromptsListChanged())
        return self._latest_prompts

    async def serve_stream(
        self, context: ServerRequestContext[Any], params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        """From 2026-07-28, a client asks to be told."""
        self._start_watching()
        return await self._streams(context, params)

    async def serve_session(self, context: ServerRequestContext[Any], params: object) -> None:
        """Before that, every session is told, once it is initialized."""
        session = id(context.session.client_params)  # The one public object that a session's messages share.
        if session in self._sessions:
            return
        self._start_watching()
        self._sessions.add(session)
        changes: asyncio.Queue[object] = asyncio.Queue()
        unsubscribe = self._bus.subscribe(changes.put_nowait)
        try:
            while True:
                if isinstance(await changes.get(), PromptsListChanged):
                    await context.session.send_prompt_list_changed()
                else:
                    await context.session.send_tool_list_changed()
        finally:
            unsubscribe()
            self._sessions.discard(session)

    def _start_watching(self) -> None:
        # Not before a client is there, since listing the tools may start a local agent to learn its card.
        if self._watcher is None or self._watcher.done():
            self._watcher = self._background.start(self._watch())

    async def _watch(self) -> None:
        """The directory keeps the cards fresh. This only compares what is in memory, and calls no agent."""
        seen: object = None
        while True:
            members = self._coordinator.directory.members
            now = self._coordinator.settings, [(name, member.policy, member.card) for name, member in members.items()]
            if now != seen:
                seen = now
                await self.current_prompts()
                await self.current()
            await asyncio.sleep(_POLL_SECONDS)
