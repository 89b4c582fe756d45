"""The commands that serve: the team over HTTP or stdio, or one agent."""

import logging
import os
import signal
from collections.abc import Coroutine
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli.app import OK, Options, command
from moot.importing import collector_paused, quick_imports, schemas_deferred
from moot.lazy_packages import defer_a2a_extras, defer_mcp_extras
from moot.teamfile.errors import TeamError

if TYPE_CHECKING:
    import asyncio

log = logging.getLogger(__name__)

Host = Annotated[str, typer.Option(metavar="H", help="Any address but loopback needs a token.")]
Port = Annotated[int, typer.Option(metavar="P", min=0, max=65_535, help="0 takes a free one.")]
Drain = Annotated[float, typer.Option(metavar="SECONDS", min=0, help="How long SIGTERM waits for the work under way.")]


async def _until_signalled(work: Coroutine[Any, Any, None], gently: "asyncio.Event") -> int:
    """A signal cancels the work, and a second ends the process. Before those, a first SIGTERM sets `gently`."""
    import asyncio

    task = asyncio.create_task(work)

    def stop(number: int) -> None:
        if number == signal.SIGTERM and not gently.is_set():
            gently.set()
        elif task.cancelling():
            os._exit(1)
        else:
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop, number)
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
    return OK


@command(serves=True)
async def up(
    options: Options,
    host: Host = "127.0.0.1",
    port: Port = 8700,
    drain: Drain = 8,
) -> int:
    """Serve the team over MCP and A2A, and take up runs whose owner died."""
    import asyncio

    defer_mcp_extras()
    defer_a2a_extras()
    with quick_imports():
        from moot.reloading import contents_of
        from moot.serve import serve_team

    loaded = contents_of(options.paths())
    draining = asyncio.Event()
    team, paths = options.load()
    return await _until_signalled(serve_team(team, paths, loaded, paths.address(host, port), draining, drain), draining)


@command(serves=True)
async def mcp(
    options: Options,
    wait: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="How long a tool call waits for its run.")] = 40,
) -> int:
    """Serve the team over MCP on stdio. It reads a team file only if --team names one."""
    defer_mcp_extras()
    with quick_imports():
        from moot.assembly import assembled
        from moot.attachments import attachment
        from moot_coordinator.servers.mcp import McpServer

    # A signal ends the process at once, which loses nothing: the SDK's reader cannot be stopped while stdin is open.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    async with assembled(*options.load(look_here=False)) as assembly:
        paths = assembly.paths
        await McpServer(assembly.coordinator, paths.options, partial(attachment, paths), wait).serve_stdio()
    return OK


@command(serves=True)
async def agent(
    options: Options,
    name: Annotated[str, typer.Argument(metavar="NAME", help="From the team file, a built-in, or module:function.")],
    host: Host = "127.0.0.1",
    port: Port = 8701,
    register: Annotated[str | None, typer.Option(metavar="URL", help="Join the team of the `moot up` there.")] = None,
    token_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Holds its token, for MOOT_TOKEN.")] = None,
    drain: Drain = 8,
) -> int:
    """Serve one agent by itself, over A2A."""
    import asyncio

    defer_a2a_extras()
    with collector_paused(), schemas_deferred():
        from pydantic import ValidationError

        from moot.launch.hosting import hosted
        from moot.launch.members import context_of, environment_of
        from moot.launch.token_file import read_token_file
        from moot.teamfile.errors import explain
        from moot.teamfile.kinds import parse_agent
        from moot_agents.builtin.cards import CARDS
        from moot_agents.kinds.base import LocalAgent
        from moot_core.config import as_url, unknown

    team, paths = options.load()
    agents = team.agents | team.lineup()[0]
    if name not in agents and name not in CARDS and ":" not in name:
        raise TeamError(f"That is an {unknown('agent', name, {*agents, *CARDS})}")
    secret = paths.setting("REGISTER_TOKEN")
    if register and not secret:
        raise TeamError("--register needs MOOT_REGISTER_TOKEN. Set it to the same secret as the coordinator's.")
    try:
        register = register and as_url(register)
    except ValueError as error:
        raise TeamError(f"--register is wrong: {error}.") from error
    try:
        kind = "python" if ":" in name else "builtin"
        spec = agents.get(name) or parse_agent({kind: name})
    except ValidationError as error:
        raise explain(error) from error
    if not isinstance(spec, LocalAgent):
        raise TeamError(f"{name} is at a URL, so it is served there. Name a local agent.")
    paths = replace(paths, folder=paths.folder or Path.cwd())
    name = name.rpartition(":")[2]
    address = paths.address(host, port)
    if token_file:
        address = replace(address, token=read_token_file(token_file, "--token-file"))
    environment = environment_of(spec, team, paths)
    os.environ.clear()
    os.environ.update(environment)
    stop = asyncio.Event()

    async def serve() -> None:
        async with hosted(name, spec, context_of(name, spec, team, paths), address, paths.workspace, drain) as url:
            log.info(f"Agent {name} is up at {url}")
            if register and secret:
                from moot.launch.registration import stay_registered

                await stay_registered(register, secret, address, url, stop)
            await stop.wait()

    return await _until_signalled(serve(), stop)
