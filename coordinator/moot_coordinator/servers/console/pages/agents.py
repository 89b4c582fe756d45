"""The team's agents."""

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.console.pages.page import Page


async def agents(coordinator: Coordinator, request: Request) -> Page:
    on_team = await coordinator.agents(request.state.user)
    hidden = coordinator.settings.hidden_from(request.state.user)
    departed = [agent for agent in coordinator.directory.departed() if agent.name not in hidden]
    return Page("agents.html", {"agents": [*on_team, *departed], "departed": [agent.name for agent in departed]})
