"""A run's whole texts, and its files."""

import asyncio

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from moot_coordinator.access.permissions import owns
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.patches import patch_to_apply, patches_of
from moot_coordinator.journal.shared_state import shared_of
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.console.files import attachment, download, key_of
from moot_coordinator.servers.console.pages.page import requested_run
from moot_coordinator.servers.console.rendering import prose_and_data
from moot_coordinator.servers.console.shared_state import as_json
from moot_core import File, Reply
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
        case "shared":
            if not owns(request.state.user, run_state.started.owner):
                raise Refusal("Only the thread's user may see its shared state.", "forbidden")
            return PlainTextResponse(as_json(shared_of(run_state)))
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
    key = request.path_params["key"]
    if owns(request.state.user, run_state.started.owner):
        for patch in patches_of(run_state):
            link = patch.file
            if link and link.base64 is None and key_of(link) == key:  # It is kept apart, and may hold secrets.
                whole = await asyncio.to_thread(patch_to_apply, run_state, patch.step)
                return attachment(File.of_base64(link.name, whole.base64, link.media_type))
    return download(run_state, key)
