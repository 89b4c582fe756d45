"""The list of runs, with its search."""

from typing import get_args

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.state import Status
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.servers.console.pages.page import Page
from moot_coordinator.servers.console.pages.paging import paged
from moot_core.errors import Refusal

_LONGEST_SEARCH = 200


async def runs(coordinator: Coordinator, request: Request) -> Page:
    fields = {key: request.query_params.get(key, "").strip() for key in ("q", "status", "thread")}
    filters = {key: value for key, value in fields.items() if value}
    if filters.get("status") not in (None, *get_args(Status)):
        raise Refusal(f"A run's status is one of {', '.join(get_args(Status))}.")
    if len(filters.get("q", "")) > _LONGEST_SEARCH:
        raise Refusal(f"A search may have {_LONGEST_SEARCH} characters. Use fewer words.")
    statuses = [filters["status"]] if "status" in filters else []
    words = filters.get("q", "").replace("\0", " ").split()
    query = RunQuery(0, request.state.user, filters.get("thread"), statuses, words=words)
    return Page(
        "runs.html", {"filters": filters, "statuses": get_args(Status), **await paged(coordinator, request, query)}
    )
