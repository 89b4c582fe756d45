"""A list of runs, a page at a time."""

import asyncio
from dataclasses import replace
from typing import Any

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery

_RUNS_A_PAGE = 25
_SEARCHED_AT_ONCE = 2000


async def paged(coordinator: Coordinator, request: Request, query: RunQuery) -> dict[str, Any]:
    query = replace(query, limit=_RUNS_A_PAGE + 1, older_than=request.query_params.get("before") or None)
    if query.words:
        run_states = await _search(coordinator, query)
    else:
        run_states = await coordinator.find(query)
    older = run_states[_RUNS_A_PAGE - 1].run_id if len(run_states) > _RUNS_A_PAGE else None
    return {"run_states": run_states[:_RUNS_A_PAGE], "older": older, "first": query.older_than is None}


async def _search(coordinator: Coordinator, query: RunQuery) -> list[RunState]:
    """A little at a time, because the store is read on the event loop, which the runs under way need too."""
    found: list[RunState] = []
    passed = 0
    while len(found) < query.limit and await coordinator.store.runs.count(RunQuery(1, window=(passed, 1))):
        # New runs push old ones into the next window, so it starts after the last that was found.
        after = found[-1].run_id if found else query.older_than
        window = (passed, _SEARCHED_AT_ONCE)
        found += await coordinator.find(replace(query, limit=query.limit - len(found), older_than=after, window=window))
        passed += _SEARCHED_AT_ONCE
        await asyncio.sleep(0)
    return found
