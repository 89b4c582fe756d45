"""Puts a team together: its directory, its router and its coordinator."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from moot.config.site import Site
from moot.config.team import TeamSpec
from moot.launch.members import member_of
from moot_coordinator.coordinator import Charter, Coordinator
from moot_coordinator.directory import Directory
from moot_coordinator.routing.matcher import Matcher
from moot_protocol.client import Pool
from moot_protocol.task_store import TaskStore


@dataclass(frozen=True)
class Assembly:
    coordinator: Coordinator
    site: Site
    pool: Pool

    def extend(self, team: TeamSpec) -> None:
        """Takes on the team's flows, and those of its agents that are new."""
        directory = self.coordinator.directory
        for name, agent in team.lineup()[0].items():
            if name not in directory.members:
                directory.add(member_of(name, agent, team, self.site, self.pool))
        self.coordinator.charter = _charter(team, self.site)


def matcher_for(team: TeamSpec, site: Site) -> Matcher:
    model = team.embedding or site.setting("EMBEDDING")
    if model and site.folder and (site.folder / model).is_dir():
        model = str(site.folder / model)
    return Matcher(site.cache / "vectors", model)


def _charter(team: TeamSpec, site: Site) -> Charter:
    flows = team.lineup()[1]
    return Charter(
        team.name, team.description, flows, site.workspace, team.budget, team.limits, team.approvals == "caller"
    )


@asynccontextmanager
async def assembled(team: TeamSpec, site: Site, *, serving: bool = False) -> AsyncIterator[Assembly]:
    async def prune_agents(before: float) -> None:
        for path in site.agent_store("*").parent.glob("*.db"):
            store = TaskStore(path)
            with closing(store.database):
                await store.prune(before)
                store.database.shrink()
            await asyncio.sleep(0)

    with closing(matcher_for(team, site)) as matcher:
        async with Pool(team.limits) as pool, Directory() as directory:
            coordinator = Coordinator(
                _charter(team, site), directory, matcher, site.store, prune_agents, serving=serving
            )
            assembly = Assembly(coordinator, site, pool)
            assembly.extend(team)
            async with coordinator:
                yield assembly
