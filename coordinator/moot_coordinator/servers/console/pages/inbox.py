"""The questions that wait for a user."""

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.servers.console.pages.page import Page
from moot_coordinator.servers.console.pages.paging import paged


async def inbox(coordinator: Coordinator, request: Request) -> Page:
    return Page("inbox.html", await paged(coordinator, request, RunQuery(0, request.state.user, asking=True)))
