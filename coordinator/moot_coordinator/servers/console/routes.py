"""The console's addresses, and what every request to them goes through."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from urllib.parse import quote, urlsplit

from starlette.datastructures import FormData, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route, Router
from starlette.types import Message, Receive, Scope, Send

from moot_coordinator.access.code_flow import Tokens
from moot_coordinator.access.permissions import may_answer, owns
from moot_coordinator.access.tokens import TeamUsers, UnknownToken
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.api import STATUS
from moot_coordinator.servers.console import actions
from moot_coordinator.servers.console.assets import asset
from moot_coordinator.servers.console.pages import agents, banner, contents, home, inbox, run, runs, thread
from moot_coordinator.servers.console.pages.page import Page, requested_run
from moot_coordinator.servers.console.rendering import render
from moot_coordinator.servers.console.sign_in import FROM_PROVIDER, TO_PROVIDER, SignIn
from moot_core.errors import Refusal, StoreError
from moot_core.http.address import Address
from moot_core.http.guards import PageRoute
from moot_core.http.overload import retry_headers
from moot_core.users import Denied, User

log = logging.getLogger(__name__)

Handler = Callable[[Coordinator, Request], Awaitable[Page | Response]]

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With no-referrer, a browser would not name the origin of our own posts.
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_OWN_PAGE = re.compile(r"(console/(agents|inbox|runs(/\w+)?|threads/\w+))?(\?[!-~]*)?", re.ASCII)
_SIGN_IN_BYTES = 65_536


def console_routes(coordinator: Coordinator, address: Address, users: TeamUsers) -> list[BaseRoute]:
    """`GET /`, and everything under `/console`."""
    console = _Console(coordinator, SignIn(address, users, coordinator.store))
    return [
        PageRoute("/", console, methods=["GET"]),
        PageRoute("/console", console),
        PageRoute("/console/{_:path}", console),
    ]


class _Console:
    def __init__(self, coordinator: Coordinator, sign_in: SignIn) -> None:
        self._coordinator = coordinator
        self._sign_in = sign_in
        routes = [
            self._route("/", home.home),
            self._route("/console/agents", agents.agents),
            self._route("/console/banner", banner.banner),
            self._route("/console/inbox", inbox.inbox),
            self._route("/console/runs", runs.runs),
            self._route("/console/runs/{run_id}", run.run),
            self._route("/console/runs/{run_id}/events", self._events),
            self._route("/console/runs/{run_id}/outcomes", inbox.outcomes),
            self._route("/console/runs/{run_id}/text", contents.text),
            self._route("/console/runs/{run_id}/files/{key}", contents.file),
            self._route("/console/threads/{run_id}", thread.thread),
            *(self._form(action) for action in (actions.ask, actions.answer, actions.cancel, actions.retry)),
            self._form(actions.teach),
            self._route("/console/sign-in", self._submit_token, "POST", public=True),
            self._route("/console/sign-out", self._sign_out, "POST", public=True),
            self._route(TO_PROVIDER, self._to_provider, public=True),
            self._route(FROM_PROVIDER, self._from_provider, public=True),
            self._route("/console/static/{name}", _asset, public=True),
            self._route("/{path:path}", self._elsewhere),
        ]
        self._router = Router(routes, redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        with suppress(ClientDisconnect):
            await self._router(scope, receive, protected)

    def _route(self, path: str, handler: Handler, method: str = "GET", *, public: bool = False) -> Route:
        async def endpoint(request: Request) -> Response:
            user = None
            try:
                if handler not in (_asset, self._sign_out):
                    user = await self._sign_in.user(request)
                request.state.user = user
                result = await self._handle(request, handler, public=public)
                return await self._respond(request, result, user)
            except Refusal as refusal:
                problem = _problem(STATUS[refusal.kind], str(refusal), getattr(request.state, "typed", ""))
            except Denied as denial:
                problem = _problem(denial.status, str(denial))
            except HTTPException as error:
                problem = _problem(error.status_code, error.detail)
            except StoreError as error:
                log.error("%s", error)
                problem, user = _problem(503, "The server cannot use its store. Its log says why."), None
            return await self._respond(request, problem, user)

        return Route(path, endpoint, methods=[method])

    async def _handle(self, request: Request, handler: Handler, *, public: bool) -> Page | Response:
        if request.method == "POST" and not self._sign_in.is_from_own_page(request):
            return _problem(403, "Only the console's own pages may send this. Open it there.")
        if request.state.user is None and not public:
            return self._sign_in_page(request, _requested_page(request))
        return await handler(self._coordinator, request)

    async def _respond(self, request: Request, result: Page | Response, user: User | None) -> Response:
        if isinstance(result, Response):
            return result
        values = await self._common_values(request, user) | result.values
        # A long reply's Markdown takes a while, and the event loop carries the runs.
        html = await asyncio.to_thread(render, result.template, values)
        response = HTMLResponse(html, result.status, retry_headers(result.status))
        if result.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response

    async def _common_values(self, request: Request, user: User | None) -> dict[str, object]:
        """What every template is given. A visitor who has not signed in learns nothing of the team."""
        values = {"root": self._sign_in.root(request), "can_sign_out": self._sign_in.users.needs_token}
        if user is None:
            return {
                **values,
                "team": None,
                "user": None,
                "waiting": 0,
                "can_sign_out": self._sign_in.has_cookie(request),
            }
        return {
            **values,
            "team": self._coordinator.settings,
            "user": user.name,
            "waiting": await self._coordinator.store.questions.count_open(user),
            "unapplied": self._coordinator.settings.unapplied_for(user),
            "owns": lambda run: owns(user, run.started.owner),
            "may_answer": lambda run, asked: may_answer(user, run.started.owner, asked.by),
        }

    def _form(self, action: Callable[[Coordinator, FormData, User], Awaitable[str]]) -> Route:
        async def handler(coordinator: Coordinator, request: Request) -> Response:
            limit = coordinator.settings.limits.request_bytes
            _check_length(request, limit, "Send less, or raise limits.request_bytes.")
            async with request.form(max_part_size=limit) as form:
                request.state.typed = actions.field_text(form, "text")
                return self._redirect(request, await action(coordinator, form, request.state.user))

        return self._route(f"/console/{action.__name__}", handler, "POST")

    async def _events(self, coordinator: Coordinator, request: Request) -> Response:
        run_state = await requested_run(coordinator, request)
        chunks = self._sign_in.while_signed_in(request, run.events(coordinator, run_state.run_id, request.state.user))
        return StreamingResponse(chunks, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    async def _submit_token(self, coordinator: Coordinator, request: Request) -> Page | Response:
        _check_length(request, _SIGN_IN_BYTES, "Send only the token.")
        async with request.form(max_files=0) as form:
            next_page, token = actions.field_text(form, "next"), actions.field_text(form, "token")
        response = self._redirect_to_own_page(request, next_page)
        try:
            if self._sign_in.users.needs_token:
                await self._sign_in.sign_in(request, response, Tokens(token.strip()))
        except UnknownToken:
            return self._sign_in_page(request, next_page, "That is not the token of any user. Check it and try again.")
        except Denied as denial:
            return self._sign_in_page(request, next_page, str(denial))
        return response

    async def _to_provider(self, coordinator: Coordinator, request: Request) -> Response:
        return await self._sign_in.to_provider(request, request.query_params.get("next", ""))

    async def _from_provider(self, coordinator: Coordinator, request: Request) -> Page | Response:
        try:
            return await self._sign_in.from_provider(request, partial(self._redirect_to_own_page, request))
        except Denied as denial:
            next_page = request.query_params.get("state", "").partition(".")[2]
            return self._sign_in_page(request, next_page, str(denial))

    def _sign_in_page(self, request: Request, next_page: str, trouble: str = "") -> Page:
        values = {"next": next_page, "trouble": trouble, "provider": self._sign_in.provider_link(request)}
        return Page("sign_in.html", values | {"host": urlsplit(self._sign_in.users.issuer or "").hostname}, 401)

    def _redirect_to_own_page(self, request: Request, next_page: str) -> Response:
        if _OWN_PAGE.fullmatch(next_page):
            return self._redirect(request, next_page)
        return self._redirect(request, "")

    async def _sign_out(self, coordinator: Coordinator, request: Request) -> Response:
        response = self._redirect(request, "#signed-out")  # The page's script then tells the other tabs.
        await self._sign_in.sign_out(request, response)
        return response

    async def _elsewhere(self, coordinator: Coordinator, request: Request) -> Response:
        if request.path_params["path"].rstrip("/") in ("console", "console/sign-in"):
            return self._redirect(request, "")
        raise Refusal("The console has no such page.", "not_found")

    def _redirect(self, request: Request, page: str) -> Response:
        return RedirectResponse(self._sign_in.root(request) + page, 303)


async def _asset(coordinator: Coordinator, request: Request) -> Response:
    return asset(request.path_params["name"])


def _requested_page(request: Request) -> str:
    """From the console's root."""
    path = quote(request.scope["path"][1:])
    query = request.scope["query_string"].decode("latin-1")
    return f"{path}?{query}" if query else path


def _check_length(request: Request, limit: int, advice: str) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "A form must state its Content-Length.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise HTTPException(413, f"The request is over {limit:,} bytes. {advice}")


def _problem(status: int, message: str, typed: str = "") -> Page:
    return Page("problem.html", {"message": message, "typed": typed}, status)
