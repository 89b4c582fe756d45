"""A `TeamClient` over plain HTTP, for `--server` and `Team.connect`. Programs should use those, MCP or A2A."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import from_json, to_json
from starlette.requests import Request as HttpRequest
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from moot_coordinator.access.permissions import check_may_prune
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.run_view import Run
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.servers.run_json import event_line, runs_json
from moot_coordinator.team_client import Request
from moot_core.errors import Refusal, StoreError
from moot_core.http.overload import retry_headers
from moot_core.users import user_of

log = logging.getLogger(__name__)

Endpoint = Callable[[HttpRequest], Awaitable[Response]]
_Method = Callable[..., Awaitable[Any]]

STATUS = {"invalid": 400, "forbidden": 403, "not_found": 404, "wrong_state": 409, "busy": 429, "stopping": 503}


def api_routes(coordinator: Coordinator) -> list[Route]:
    """Each is `POST /api/METHOD`, with the method's arguments as a JSON object. The `user` is the token's."""

    async def check(user: Any, /, request: Request) -> Any:
        return await coordinator.check(request, user)

    async def start(user: Any, /, request: Request) -> Any:
        return await coordinator.start(request, user)

    async def watch(user: Any, /, run_id: str) -> Any:
        await coordinator.state(run_id, user)

        async def lines() -> AsyncIterator[bytes]:
            async with aclosing(coordinator.watch(run_id, user)) as events:
                async for event in events:
                    async for piece in event_line(event):
                        yield piece

        return StreamingResponse(lines(), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})

    async def answer(user: Any, /, run_id: str, text: str, question_id: str | None = None) -> Any:
        return await coordinator.answer(run_id, text, question_id, user)

    async def cancel(user: Any, /, run_id: str) -> Any:
        return await coordinator.cancel(run_id, user)

    async def retry(user: Any, /, run_id: str) -> Any:
        return await coordinator.retry(run_id, user)

    async def get(user: Any, /, run_id: str) -> Any:
        return _streamed(await coordinator.get(run_id, user))

    async def patch(user: Any, /, run_id: str, step: str) -> Any:
        return await coordinator.patch(run_id, step, user)

    async def runs(user: Any, /, limit: int, thread: str | None = None, status: str | None = None) -> Any:
        return _streamed(await coordinator.runs(min(max(1, limit), 2**31), thread, status, user))

    async def run_summaries(user: Any, /, limit: int, thread: str | None = None, status: str | None = None) -> Any:
        return await coordinator.run_summaries(min(max(1, limit), 2**31), thread, status, user)

    async def agents(user: Any, /) -> Any:
        return await coordinator.agents(user)

    async def rank(user: Any, /, text: str) -> Any:
        return await coordinator.rank(text, user)

    async def route(user: Any, /, text: str, top: int | None = None, attached: tuple[str, ...] = ()) -> Any:
        return await coordinator.route(text, top, attached, user)

    async def prune(user: Any, /, before: float) -> Any:
        check_may_prune(coordinator.settings.auth)
        return await coordinator.prune(before)

    async def teach(user: Any, /, lessons: list[Lesson], places: tuple[str, ...] = ()) -> Any:
        return await coordinator.teach(lessons, places, user)

    async def forget(user: Any, /, text: str) -> Any:
        return await coordinator.forget(text, user)

    async def lessons(user: Any, /) -> Any:
        return await coordinator.lessons(user)

    methods: list[_Method] = [check, start, watch, answer, cancel, retry, get, patch, runs, agents, rank, route, prune]
    methods += [run_summaries, teach, forget, lessons]
    return [_route(method) for method in methods]


def _streamed(runs: Run | list[Run]) -> Response:
    return StreamingResponse(runs_json(runs), media_type="application/json")


def _route(method: _Method) -> Route:
    validated_method = validate_call(method)

    async def endpoint(request: HttpRequest) -> Response:
        try:
            result = await validated_method(user_of(request.scope), **_arguments(await request.body()))
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refusal(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
        if isinstance(result, Response):
            return result
        return Response(to_json(result), media_type="application/json")

    return Route(f"/api/{method.__name__}", with_error_responses(endpoint), methods=["POST"])


def with_error_responses(endpoint: Endpoint) -> Endpoint:
    """Turns what cannot be done into an error response."""

    async def answer(request: HttpRequest) -> Response:
        try:
            return await endpoint(request)
        except Refusal as refusal:
            return _error(STATUS[refusal.kind], str(refusal))
        except StoreError as error:
            log.error("%s", error)
            return _error(503, "The server cannot use its store. Its log says why.")

    return answer


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        return dict(from_json(body or b"{}"))
    except (TypeError, ValueError) as error:
        raise Refusal("The body must be a JSON object.") from error


def _error(status: int, message: str) -> Response:
    body = to_json({"error": {"code": status, "message": message}})
    return Response(body, status, retry_headers(status), media_type="application/json")
