"""A list of runs, a page at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.journal.summary import Label, RunSummary

_RUNS_A_PAGE = 25


async def paged(coordinator: Coordinator, request: Request, query: RunQuery) -> dict[str, Any]:
    query = _from_here(request, query)
    return _page("run_states", await coordinator.find(query), query)


async def paged_summaries(
    coordinator: Coordinator, request: Request, query: RunQuery, label: Label | None
) -> dict[str, Any]:
    query = _from_here(request, query)
    return _page("summaries", await coordinator.summaries(query, label), query)


def _from_here(request: Request, query: RunQuery) -> RunQuery:
    """With one run more than fits, to learn whether there is another page."""
    return replace(query, limit=_RUNS_A_PAGE + 1, older_than=request.query_params.get("before") or None)


def _page(name: str, runs: Sequence[RunState | RunSummary], query: RunQuery) -> dict[str, Any]:
    older = runs[_RUNS_A_PAGE - 1].run_id if len(runs) > _RUNS_A_PAGE else None
    return {name: runs[:_RUNS_A_PAGE], "older": older, "first": query.older_than is None}
