"""A run's whole texts, and its files."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.console.files import download
from moot_coordinator.servers.console.pages.page import requested_run
from moot_coordinator.servers.console.rendering import prose_and_data
from moot_core import Reply
from moot_core.errors import Refusal


async def text(coordinator: Coordinator, request: Request) -> Response:
    """The whole of a text that a page cuts short."""
    run_state = await requested_run(coordinator, request)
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
    run_state = await requested_run(coordinator, request)
    return download(run_state, request.path_params["key"])
