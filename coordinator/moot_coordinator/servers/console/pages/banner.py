"""The banner of every page, while an edit to the team's files is not in force."""

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.console.pages.page import Page


async def banner(coordinator: Coordinator, request: Request) -> Page:
    """By itself, for a page that does not update the rest of itself."""
    return Page("banner.html", {})
