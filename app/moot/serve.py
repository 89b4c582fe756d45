"""`moot up`: a team behind its MCP, A2A and HTTP servers, and its console."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from starlette.applications import Starlette

from moot.assembly import Assembly, assembled
from moot.attachments import attachment
from moot.reloading import follow_file
from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.access.tokens import TeamUsers
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.a2a import TeamService
from moot_coordinator.servers.api import api_routes
from moot_coordinator.servers.console import console_routes
from moot_coordinator.servers.mcp import McpServer
from moot_coordinator.servers.metrics import metrics_route
from moot_coordinator.servers.registration import no_registration_route, registration_route
from moot_core.background import Background
from moot_core.http.address import Address, url_of
from moot_core.http.readiness import open_readiness
from moot_core.http.serving import FAREWELL_SECONDS
from moot_core.storage.location import Shared
from moot_protocol.a2a.server import create_app, serving
from moot_protocol.a2a.server.webhooks import Notifier

log = logging.getLogger(__name__)


async def serve_team(
    team: TeamSpec,
    paths: TeamPaths,
    loaded: Sequence[bytes | None],
    address: Address,
    stop: asyncio.Event,
    drain: float,
) -> None:
    """Until canceled, or until `stop` is set and the runs under way have had `drain` seconds to end."""
    address = replace(address, has_users=team.auth is not None)
    register_token = paths.setting("REGISTER_TOKEN")
    if register_token and register_token in (address.token, *team.user_tokens):
        raise TeamError("Agents hold MOOT_REGISTER_TOKEN, so it must differ from every caller's token. Make a new one.")
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(address.listen())
        assembly = await stack.enter_async_context(assembled(team, paths, serving_at=url_of(listener)))
        app = await _open_app(stack, assembly, team, address, register_token)
        url = await stack.enter_async_context(serving(app, listener))
        _announce(assembly, url)
        background = Background()
        stack.push_async_callback(background.close)
        background.start(follow_file(assembly, team, loaded))
        if assembly.registry:
            background.start(assembly.registry.follow())
        await stop.wait()
        await _drain(assembly.coordinator, drain)


async def _open_app(
    stack: AsyncExitStack, assembly: Assembly, team: TeamSpec, address: Address, register_token: str | None
) -> Starlette:
    coordinator, paths = assembly.coordinator, assembly.paths
    metrics = metrics_route(coordinator)  # First, because counting starts here and runs may be under way already.
    users = TeamUsers(lambda: coordinator.settings.auth, address.token, assembly.pool, coordinator.reads)
    mcp = McpServer(coordinator, f"--server {assembly.approval_webhook.console}", partial(attachment, paths))
    mcp_route = await stack.enter_async_context(mcp.http_route())
    routes = [mcp_route, metrics, *api_routes(coordinator), *console_routes(coordinator, address, users)]
    if assembly.registry and register_token:
        routes.append(registration_route(assembly.registry, register_token))
    else:
        routes.append(no_registration_route())

    webhooks = paths.store if isinstance(paths.store, Path) else Shared(paths.store, "the team")
    notifier = Notifier(TeamService(coordinator, for_webhooks=True), webhooks, paths.setting("ALLOW_PRIVATE"))
    push = await stack.enter_async_context(notifier)
    service = TeamService(coordinator)
    readiness = await stack.enter_async_context(open_readiness(coordinator.store.ping, lambda: coordinator.is_draining))
    return create_app(service, address, team.limits, routes, push, users, readiness)


async def _drain(coordinator: Coordinator, seconds: float) -> None:
    under_way = await coordinator.drain(0)
    if not under_way:
        return
    log.info("Stopping. The runs under way (%d) have %g s to end.", under_way, seconds)
    unfinished = await coordinator.drain(seconds)
    if unfinished:
        log.info("Some (%d) are left for the next coordinator to take up.", unfinished)
    await asyncio.sleep(FAREWELL_SECONDS)


def _announce(assembly: Assembly, url: str) -> None:
    names = assembly.coordinator.directory.public
    who = ", ".join(names) if 0 < len(names) <= 10 else f"{len(names)} agents"
    log.info(f"Team {assembly.coordinator.settings.name} is up at {url} with {who}.")
    log.info(f"  Console    {url}/")
    log.info(f"  MCP        {url}/mcp")
    log.info(f"  A2A card   {url}/.well-known/agent-card.json")
    log.info(f"  Workspace  {assembly.paths.workspace}")
