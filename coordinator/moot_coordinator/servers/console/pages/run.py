"""A run's page, and its events."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.run_view import view
from moot_coordinator.servers.console.corrections import corrections
from moot_coordinator.servers.console.outline import Outline
from moot_coordinator.servers.console.pages.page import Page, requested_run
from moot_coordinator.servers.console.rendering import anchor

_CALLS_A_PAGE = 100


async def run(coordinator: Coordinator, request: Request) -> Page:
    run_state = await requested_run(coordinator, request)
    starts = range(0, len(run_state.calls) or 1, _CALLS_A_PAGE)
    skip = next((start for start in starts if str(start) == request.query_params.get("skip")), 0)
    run = view(run_state)
    hidden = coordinator.settings.hidden_from(request.state.user)
    outline = Outline(run_state, run, slice(skip, skip + _CALLS_A_PAGE), hidden)
    values = {"run_state": run_state, "run": run, "outline": outline, "skip": skip, "stride": _CALLS_A_PAGE}
    offered = await corrections(coordinator, run_state, outline.nodes, request.state.user)
    return Page("run.html", values | {"corrections": offered})


async def events(coordinator: Coordinator, request: Request) -> Response:
    """Server-sent events until the run stops: they carry agents' progress, and say when to fetch the page again."""
    run_state = await requested_run(coordinator, request)

    async def stream() -> AsyncIterator[bytes]:
        async with aclosing(coordinator.watch(run_state.run_id, request.state.user)) as run_events:
            async for event in run_events:
                progress = event.text if event.type in ("progress", "chunk") else ""
                yield b"data: %b\n\n" % to_json({"type": event.type, "node": anchor(event.path), "text": progress})

    return StreamingResponse(stream(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
