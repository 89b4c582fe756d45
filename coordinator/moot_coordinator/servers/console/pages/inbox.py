"""The questions that wait for a user."""

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.servers.console.pages.page import Page
from moot_coordinator.servers.console.pages.paging import paged


async def inbox(coordinator: Coordinator, request: Request) -> Page:
    return Page("inbox.html", await paged(coordinator, request, RunQuery(0, request.state.user, asking=True)))


async def outcomes(coordinator: Coordinator, request: Request) -> Page:
    """What became of a run's closed questions, for their cards that are still on a screen."""
    run_state = await coordinator.state(request.path_params["run_id"], request.state.user)
    return Page("outcomes.html", {"run_state": run_state})
