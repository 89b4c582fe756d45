"""The team's agents."""

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.console.pages.page import Page


async def agents(coordinator: Coordinator, request: Request) -> Page:
    return Page("agents.html", {"agents": await coordinator.agents(request.state.user)})
