"""Teams whose console is served from the tests' own process."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import httpx
import lxml.html

from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.access.tokens import TeamUsers
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.servers.a2a import TeamService
from moot_coordinator.servers.api import api_routes
from moot_coordinator.servers.console import console_routes
from moot_core.http.address import Address, url_of
from moot_protocol.a2a.server import create_app, serving


def echo(job):
    """Says it back."""
    return job.text


@dataclass
class Console:
    """A served team, and a client that sends what a browser on the console's own pages would."""

    url: str
    http: httpx.AsyncClient
    coordinator: Coordinator

    async def page(self, path, code=200, **params):
        response = await self.http.get(path, params=params or None)
        assert response.status_code == code, response.text
        return lxml.html.fromstring(response.text, base_url=str(response.url))

    async def post(self, verb, files=None, **form):
        return await self.http.post(f"/console/{verb}", data=form, files=files)

    async def ask(self, text, **form):
        """The run, once it has stopped."""
        response = await self.post("ask", text=text, **form)
        assert response.status_code == 303, response.text
        return await self.coordinator.outcome(response.headers["location"].rpartition("/")[2])

    async def run_page(self, run, **params):
        return await self.page(f"/console/runs/{run.run_id}", **params)


@asynccontextmanager
async def consoles(folder):
    """Gives a function that serves a team, as `moot up` does."""
    ready, done, servers = asyncio.Queue(), asyncio.Event(), []

    async def server(spec, address):
        async with AsyncExitStack() as stack:
            listener = stack.enter_context(address.listen())
            assembly = await stack.enter_async_context(assembled(spec, TeamPaths.of(None, folder)))
            team = assembly.coordinator
            users = TeamUsers(lambda: spec.auth, address.token, assembly.pool, team.reads)
            routes = [*api_routes(team), *console_routes(team, address, users)]
            await stack.enter_async_context(
                serving(create_app(TeamService(team), address, spec.limits, routes, users=users), listener)
            )
            url = url_of(listener)
            http = httpx.AsyncClient(base_url=url, headers={"Origin": url}, verify=False, trust_env=False)
            ready.put_nowait(Console(url, await stack.enter_async_context(http), team))
            await done.wait()

    async def start(agents=None, token=None, public_url=None, **keys):
        spec = TeamSpec.model_validate({"agents": {"echo": echo} | (agents or {}), "flows": {"main": "echo"}} | keys)
        servers.append(asyncio.create_task(server(spec, Address(token=token, public_url=public_url))))
        return await ready.get()

    yield start
    done.set()
    await asyncio.gather(*servers)
