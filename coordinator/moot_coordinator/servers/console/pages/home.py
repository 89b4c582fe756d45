"""The first page, with the Ask box."""

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.servers.console.pages.page import Page

_RECENT_RUNS = 8


async def home(coordinator: Coordinator, request: Request) -> Page:
    """It shows health as last known, since asking would hold the page up for an agent that is down."""
    summaries = await coordinator.summaries(RunQuery(_RECENT_RUNS, request.state.user))
    team = coordinator.seen_by(request.state.user)
    return Page(
        "home.html",
        {
            "flows": [name for name in team.public_flows if name != "main"],
            "agents": team.open_agents,
            "members": coordinator.directory.glance(team.roster),
            "summaries": summaries,
        },
    )
