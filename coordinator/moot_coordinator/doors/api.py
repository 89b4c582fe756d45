"""The verbs over plain HTTP, for `--server` and `Team.connect`. Programs should use those, MCP or A2A."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import from_json, to_json
from starlette.requests import Request as HttpRequest
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.interface import Request
from moot_protocol.database import StoreError
from moot_protocol.tasks import Refusal

log = logging.getLogger(__name__)

_STATUS = {"invalid": 400, "not_found": 404, "wrong_state": 409, "busy": 429}


def api_routes(coordinator: Coordinator) -> list[Route]:
    """Each is `POST /api/VERB`, with the verb's arguments as a JSON object."""
    team = coordinator

    async def start(request: Request) -> Any:
        return await team.start(request, "")

    async def watch(run_id: str) -> Any:
        await team.log(run_id, "")

        async def lines() -> AsyncIterator[bytes]:
            async with aclosing(team.watch(run_id, "")) as events:
                async for event in events:
                    yield to_json(event) + b"\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})

    async def answer(run_id: str, text: str, question_id: str | None = None) -> Any:
        return await team.answer(run_id, text, question_id, "")

    async def cancel(run_id: str) -> Any:
        return await team.cancel(run_id, "")

    async def retry(run_id: str) -> Any:
        return await team.retry(run_id, "")

    async def get(run_id: str) -> Any:
        return await team.get(run_id, "")

    async def runs(limit: int, thread: str | None = None, status: str | None = None) -> Any:
        return await team.runs(max(1, limit), thread, status, "")

    verbs: list[Callable[..., Awaitable[Any]]] = [start, watch, answer, cancel, retry, get, runs]
    verbs += [team.agents, team.route, team.prune]
    return [Route(f"/api/{verb.__name__}", _endpoint(verb), methods=["POST"]) for verb in verbs]


def _endpoint(verb: Callable[..., Awaitable[Any]]) -> Callable[[HttpRequest], Awaitable[Response]]:
    checked = validate_call(verb)

    async def endpoint(request: HttpRequest) -> Response:
        try:
            result = await checked(**_arguments(await request.body()))
        except Refusal as refusal:
            return _error(_STATUS[refusal.kind], str(refusal))
        except ValidationError as error:
            fault = error.errors()[0]
            return _error(400, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.")
        except StoreError as error:
            log.error("%s", error)
            return _error(503, "The server cannot use its store. Its log says why.")
        return result if isinstance(result, Response) else Response(to_json(result), media_type="application/json")

    return endpoint


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        return dict(from_json(body or b"{}"))
    except (TypeError, ValueError) as error:
        raise Refusal("The body must be a JSON object.") from error


def _error(status: int, message: str) -> Response:
    return Response(to_json({"error": {"code": status, "message": message}}), status, media_type="application/json")
