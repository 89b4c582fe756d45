"""Puts a team together: its directory, its router and its coordinator."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field

from moot.config.site import Site
from moot.config.team import TeamSpec
from moot.launch.members import member_of, recipe_of
from moot_coordinator.charter import Charter
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.directory import Directory, Member
from moot_coordinator.routing.matcher import Matcher
from moot_protocol.client import Pool
from moot_protocol.task_store import TaskStore


@dataclass(frozen=True)
class Assembly:
    coordinator: Coordinator
    site: Site
    pool: Pool
    _made: dict[str, tuple[object, Member]] = field(default_factory=dict)

    def adopt(self, team: TeamSpec, site: Site) -> None:
        """New runs get this team. An agent that would be made just as before keeps its process and its state."""
        made = {}
        for name, agent in team.lineup()[0].items():
            recipe, before = recipe_of(name, agent, team, site), self._made.get(name)
            unchanged = before if before and before[0] == recipe else None
            made[name] = unchanged or (recipe, member_of(name, agent, team, site, self.pool))
        self._made.clear()
        self._made.update(made)
        self.coordinator.directory.replace(member for _, member in made.values())
        self.coordinator.charter = _charter(team, site)


def matcher_for(team: TeamSpec, site: Site) -> Matcher:
    model = team.embedding or site.setting("EMBEDDING")
    if model and site.folder and (site.folder / model).is_dir():
        model = str(site.folder / model)
    return Matcher(site.cache / "vectors", model)


def _charter(team: TeamSpec, site: Site) -> Charter:
    flows, approves, hops = team.lineup()[1], team.approvals == "caller", site.setting("HOPS") or ""
    above = int(hops) if hops.isdecimal() else 0
    return Charter(team.name, team.description, flows, site.workspace, team.budget, team.limits, approves, above)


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
            assembly.adopt(team, site)
            async with coordinator:
                yield assembly
