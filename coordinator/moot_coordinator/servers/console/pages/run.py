"""A run's page, and its events."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from pydantic_core import to_json
from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.events import Finished
from moot_coordinator.journal.run_view import view
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.console.corrections import corrections
from moot_coordinator.servers.console.decision_text import is_deciding
from moot_coordinator.servers.console.failed_steps import failed_steps, to_blame
from moot_coordinator.servers.console.fan_outs import FanOuts
from moot_coordinator.servers.console.flow_pages import FlowPages
from moot_coordinator.servers.console.outline import Outline
from moot_coordinator.servers.console.pages.page import Page, requested_run
from moot_coordinator.servers.console.rendering import anchor
from moot_coordinator.servers.console.retries import retry_values
from moot_core.users import User


async def run(coordinator: Coordinator, request: Request) -> Page:
    run_state = await requested_run(coordinator, request)
    run = view(run_state)
    failed = failed_steps(run_state)
    pages = FlowPages(run_state, failed, only_failed=request.query_params.get("only") == "failed")
    page = _page_number(request, pages)
    outline = Outline(run_state, run, failed, pages, page, coordinator.settings.hidden_from(request.state.user))
    values = {
        "run_state": run_state,
        "run": run,
        "outline": outline,
        "fan_outs": FanOuts(run_state, run, outline.step_at),
        "pages": pages,
        "page": page,
        "failed": failed,
        "to_blame": to_blame(run_state, failed),
        "replied": _latest_reply(run_state) if run_state.open else None,
    }
    offered = await corrections(coordinator, run_state, outline.nodes, request.state.user)
    retries = await retry_values(coordinator, run_state, request.state.user)
    return Page("run.html", values | retries | {"corrections": offered})


def _page_number(request: Request, pages: FlowPages) -> int:
    query = request.query_params
    if "step" in query:
        return pages.number_of(query["step"])
    return next((number for number in range(1, pages.last + 1) if str(number) == query.get("page")), 1)


def _latest_reply(run: RunState) -> Finished | None:
    replies = [call.finished for call in run.calls.values() if call.reply and not is_deciding(run, call)]
    return max(filter(None, replies), key=lambda finished: finished.at, default=None)


async def events(coordinator: Coordinator, run_id: str, user: User) -> AsyncGenerator[bytes]:
    """Server-sent events until the run stops: they carry agents' progress, and say when to fetch the page again."""
    async with aclosing(coordinator.watch(run_id, user)) as run_events:
        async for event in run_events:
            progress = event.text if event.type in ("progress", "chunk") else ""
            yield b"data: %b\n\n" % to_json({"type": event.type, "node": anchor(event.path), "text": progress})
