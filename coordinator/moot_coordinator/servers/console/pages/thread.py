"""A thread, as one conversation."""

from dataclasses import dataclass

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.run_view import Run, view
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.journal.summary import RunSummary
from moot_coordinator.servers.console.pages.page import Page, requested_run

_TURNS_A_PAGE = 20


@dataclass(frozen=True)
class Turn:
    summary: RunSummary
    state: RunState
    run: Run


async def thread(coordinator: Coordinator, request: Request) -> Page:
    """The address names one of its runs, since two users' threads can have the same name.

    A follow-up goes to that run's recipient, whatever else is asked in the thread while the page is open.
    """
    user = request.state.user
    followed = await _followed(coordinator, request)
    before = request.query_params.get("before") or None
    started = followed.started
    query = RunQuery(_TURNS_A_PAGE + 1, user, started.thread, older_than=before, owner=started.owner)
    found = await coordinator.summaries(query)
    summaries = found[:_TURNS_A_PAGE]
    retried = {summary.retry_of for summary in summaries}
    shown = {summary.run_id: summary for summary in summaries if summary.run_id not in retried}
    states = await coordinator.find(RunQuery(len(shown), user, ids=list(shown)))
    turns = [Turn(shown[state.run_id], state, view(state)) for state in reversed(states)]
    older = summaries[-1].run_id if found[_TURNS_A_PAGE:] else None
    return Page("thread.html", {"followed": followed, "turns": turns, "older": older, "first": before is None})


async def _followed(coordinator: Coordinator, request: Request) -> RunState:
    """Without its files' bytes. If a list does not have it, reading it by its id says why not."""
    found = await coordinator.find(RunQuery(1, request.state.user, ids=[request.path_params["run_id"]]))
    return found[0] if found else await requested_run(coordinator, request)
