"""Serving a team to the team that has it as an agent: over A2A on loopback, as `moot up` would."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from moot.assembly import assembled
from moot.launch.local_endpoint import Serving, tie_to_this_process
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.servers.a2a import TeamService
from moot_core.http.address import Address
from moot_protocol.a2a.server import create_app, serving


@asynccontextmanager
async def served(team: TeamSpec, paths: TeamPaths, token: str) -> AsyncIterator[Serving]:
    address = Address(token=token)
    with address.listen() as listener:
        async with assembled(team, paths) as assembly:
            coordinator = assembly.coordinator
            async with serving(create_app(TeamService(coordinator), address, team.limits), listener) as url:
                yield Serving(url, asyncio.Event(), partial(tie_to_this_process, coordinator.directory))
