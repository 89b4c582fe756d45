"""The commands that serve: the team over HTTP or stdio, or one agent."""

import logging
import os
import signal
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from moot.cli.app import OK, Options, command
from moot.config.errors import TeamError

log = logging.getLogger(__name__)

Host = Annotated[str, typer.Option(metavar="H", help="Any address but loopback needs MOOT_TOKEN.")]
Port = Annotated[int, typer.Option(metavar="P", min=0, max=65_535, help="0 takes a free one.")]


async def _until_signalled(work: Coroutine[Any, Any, None]) -> int:
    import asyncio

    task = asyncio.create_task(work)

    def stop() -> None:
        if task.cancelling():
            os._exit(1)
        task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
    return OK


@command(serves=True)
async def up(options: Options, host: Host = "127.0.0.1", port: Port = 8700) -> int:
    """Serve the team over MCP and A2A, and take up runs whose owner died."""
    from moot.assembly import assembled
    from moot.reloading import contents_of, follow_file
    from moot_coordinator.doors.a2a import TeamService
    from moot_coordinator.doors.api import api_routes
    from moot_coordinator.doors.console import console_routes
    from moot_coordinator.doors.mcp import McpDoor
    from moot_coordinator.doors.metrics import metrics_route
    from moot_protocol.address import url_of
    from moot_protocol.server import create_app, serving
    from moot_protocol.server.push import Notifier

    loaded = contents_of(options.site())
    team, site = options.load()
    address = site.address(host, port)

    async def serve() -> None:
        with address.listen() as listener:
            async with (
                assembled(team, site, serving=True) as assembly,
                McpDoor(assembly.coordinator, f"--server {address.public_url or url_of(listener)}").http_route() as mcp,
            ):
                coordinator = assembly.coordinator
                service, routes = TeamService(coordinator), [mcp, metrics_route(coordinator), *api_routes(coordinator)]
                console = console_routes(coordinator, address)
                async with (
                    Notifier(service, site.store, site.setting("ALLOW_PRIVATE")) as push,
                    serving(create_app(service, address, team.limits, [*routes, *console], push), listener) as url,
                ):
                    names = coordinator.directory.public
                    who = ", ".join(names) if len(names) <= 10 else f"{len(names)} agents"
                    log.info(f"Team {team.name} is up at {url} with {who}.")
                    log.info(f"  Console    {url}/")
                    log.info(f"  MCP        {url}/mcp")
                    log.info(f"  A2A card   {url}/.well-known/agent-card.json")
                    log.info(f"  Workspace  {site.workspace}")
                    await follow_file(assembly, team, loaded)

    return await _until_signalled(serve())


@command(serves=True)
async def mcp(
    options: Options,
    wait: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="How long a tool call waits for its run.")] = 40,
) -> int:
    """Serve the team over MCP on stdio. It reads a team file only if --team names one."""
    from moot.assembly import assembled
    from moot_coordinator.doors.mcp import McpDoor

    # A signal ends the process at once, which loses nothing: the SDK's reader cannot be stopped while stdin is open.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    async with assembled(*options.load(look_here=False)) as assembly:
        await McpDoor(assembly.coordinator, assembly.site.options, wait).serve_stdio()
    return OK


@command(serves=True)
async def agent(
    options: Options,
    name: Annotated[str, typer.Argument(metavar="NAME", help="From the team file, a built-in, or module:function.")],
    host: Host = "127.0.0.1",
    port: Port = 8701,
) -> int:
    """Serve one agent by itself, over A2A."""
    import asyncio

    from pydantic import ValidationError

    from moot.config.agent import LocalAgent
    from moot.config.errors import explain
    from moot.config.kinds import parse_agent
    from moot.launch.hosting import hosted
    from moot.launch.members import environment_of, surroundings
    from moot_agents.builtin.cards import CARDS
    from moot_coordinator.spec import unknown

    team, site = options.load()
    if name not in team.agents and name not in CARDS and ":" not in name:
        raise TeamError(f"That is an {unknown('agent', name, {*team.agents, *CARDS})}")
    try:
        spec = team.agents.get(name) or parse_agent({"python" if ":" in name else "builtin": name})
    except ValidationError as error:
        raise explain(error) from error
    if not isinstance(spec, LocalAgent):
        raise TeamError(f"{name} is at a URL, so it is served there. Name a local agent.")
    site, name = replace(site, folder=site.folder or Path.cwd()), name.rpartition(":")[2]
    address, environment = site.address(host, port), environment_of(spec, team, site)
    os.environ.clear()
    os.environ.update(environment)

    async def serve() -> None:
        async with hosted(name, spec, surroundings(name, spec, team, site), address, site.workspace) as url:
            log.info(f"Agent {name} is up at {url}")
            await asyncio.Event().wait()

    return await _until_signalled(serve())
