"""What each page shows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.run_view import view
from moot_coordinator.journal.state import RunState, Status
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.servers.console.corrections import corrections
from moot_coordinator.servers.console.files import download
from moot_coordinator.servers.console.outline import Outline
from moot_coordinator.servers.console.rendering import anchor, prose_and_data
from moot_core import Reply
from moot_core.errors import Refusal

_RECENT_RUNS = 8
_RUNS_A_PAGE = 25
_CALLS_A_PAGE = 100
_SEARCHED_AT_ONCE = 2000
_LONGEST_SEARCH = 200


@dataclass(frozen=True)
class Page:
    template: str
    values: dict[str, Any] = field(default_factory=dict)
    status: int = 200


async def home(coordinator: Coordinator, request: Request) -> Page:
    """It shows health as last known, since asking would hold the page up for an agent that is down."""
    run_states = await coordinator.find(RunQuery(_RECENT_RUNS, request.state.user))
    team = coordinator.seen_by(request.state.user)
    return Page(
        "home.html",
        {
            "flows": [name for name in team.public_flows if name != "main"],
            "agents": team.open_agents,
            "members": list(team.roster.members.values()),
            "run_states": run_states,
        },
    )


async def agents(coordinator: Coordinator, request: Request) -> Page:
    return Page("agents.html", {"agents": await coordinator.agents(request.state.user)})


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
        "runs.html", {"filters": filters, "statuses": get_args(Status), **await _paged(coordinator, request, query)}
    )


async def inbox(coordinator: Coordinator, request: Request) -> Page:
    return Page("inbox.html", await _paged(coordinator, request, RunQuery(0, request.state.user, asking=True)))


async def _paged(coordinator: Coordinator, request: Request, query: RunQuery) -> dict[str, Any]:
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


async def _requested_run(coordinator: Coordinator, request: Request) -> RunState:
    return await coordinator.state(request.path_params["run_id"], request.state.user)


async def run(coordinator: Coordinator, request: Request) -> Page:
    run_state = await _requested_run(coordinator, request)
    starts = range(0, len(run_state.calls) or 1, _CALLS_A_PAGE)
    skip = next((start for start in starts if str(start) == request.query_params.get("skip")), 0)
    run = view(run_state)
    hidden = coordinator.settings.hidden_from(request.state.user)
    outline = Outline(run_state, run, slice(skip, skip + _CALLS_A_PAGE), hidden)
    values = {"run_state": run_state, "run": run, "outline": outline, "skip": skip, "stride": _CALLS_A_PAGE}
    offered = await corrections(coordinator, run_state, outline.nodes, request.state.user)
    return Page("run.html", values | {"corrections": offered})


async def text(coordinator: Coordinator, request: Request) -> Response:
    """The whole of a text that a page cuts short."""
    run_state = await _requested_run(coordinator, request)
    input_text, reply = _input_and_reply(run_state, request.query_params.get("path"))
    prose, data = prose_and_data(reply or Reply())
    match request.query_params.get("part"):
        case "input":
            return PlainTextResponse(input_text)
        case "data":
            return PlainTextResponse(data)
        case _:
            return PlainTextResponse(prose)


def _input_and_reply(run: RunState, path: str | None) -> tuple[str, Reply | None]:
    """Of the call at `path`, or of the run itself."""
    if path is None:
        reply = run.ended.reply if run.ended else None
        return run.started.request.text, reply
    call = run.calls.get(path)
    if call is None:
        raise Refusal("This run has no such step. Follow a link on the run's page.", "not_found")
    input_text = call.calling.text if call.calling else ""
    reply = call.finished.reply if call.finished else None
    return input_text, reply


async def file(coordinator: Coordinator, request: Request) -> Response:
    run_state = await _requested_run(coordinator, request)
    return download(run_state, request.path_params["key"])


async def events(coordinator: Coordinator, request: Request) -> Response:
    """Server-sent events until the run stops: they carry agents' progress, and say when to fetch the page again."""
    run_state = await _requested_run(coordinator, request)

    async def stream() -> AsyncIterator[bytes]:
        async with aclosing(coordinator.watch(run_state.run_id, request.state.user)) as run_events:
            async for event in run_events:
                progress = event.text if event.type in ("progress", "chunk") else ""
                yield b"data: %b\n\n" % to_json({"type": event.type, "node": anchor(event.path), "text": progress})

    return StreamingResponse(stream(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
