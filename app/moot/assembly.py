"""Puts a team together: its directory, its router and its coordinator."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from moot.config.site import Site
from moot.config.team import TeamSpec
from moot.launch.members import member_of, recipe_of
from moot_coordinator.charter import Charter
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.directory import Directory, Member
from moot_coordinator.routing.matcher import Matcher
from moot_coordinator.runs.notices import Notices
from moot_coordinator.runs.store import store_at
from moot_protocol.client import Pool
from moot_protocol.task_store import prune_tasks

if TYPE_CHECKING:
    from moot_coordinator.registry import Registry

_USUAL_URL = "http://127.0.0.1:8700"


@dataclass
class Assembly:
    coordinator: Coordinator
    site: Site
    pool: Pool
    notices: Notices
    registry: "Registry | None" = None
    _names: list[str] = field(default_factory=list)
    _made: dict[str, tuple[object, Member]] = field(default_factory=dict)

    def adopt(self, team: TeamSpec, site: Site) -> None:
        """New runs get this team. An agent that would be made just as before keeps its process and its state."""
        made = {}
        for name, agent in team.lineup()[0].items():
            recipe, before = recipe_of(name, agent, team, site), self._made.get(name)
            unchanged = before if before and before[0] == recipe else None
            made[name] = unchanged or (recipe, member_of(name, agent, team, site, self.pool))
        self._made, self._names = made, [*made, *team.agents, *team.flows]
        self.coordinator.directory.replace(member for _, member in made.values())
        self.coordinator.charter = _charter(team, site)
        self.notices.environment = site.environment

    async def admit_registered(self, secret: str) -> None:
        from moot_coordinator.registry import Registry  # Most teams need neither it nor its cryptography.

        team, cards = self.coordinator, self.site.cache / "cards"
        self.registry = Registry(team.store, team.directory, self.pool, cards, secret, lambda: self._names)
        await self.registry.look()


def matcher_for(team: TeamSpec, site: Site) -> Matcher:
    model = team.embedding or site.setting("EMBEDDING")
    if model and site.folder and (site.folder / model).is_dir():
        model = str(site.folder / model)
    return Matcher(site.cache / "vectors", model)


def _charter(team: TeamSpec, site: Site) -> Charter:
    flows, approves = team.lineup()[1], team.approvals == "caller"
    return Charter(
        team.name, team.description, flows, site.workspace, team.budget, team.limits, approves, site.hops, team.auth
    )


@asynccontextmanager
async def assembled(team: TeamSpec, site: Site, *, serving_at: str | None = None) -> AsyncIterator[Assembly]:
    with closing(matcher_for(team, site)) as matcher:
        async with store_at(site.store) as store, Pool(team.limits) as pool, Directory() as directory:
            notices = Notices(pool, site.setting("PUBLIC_URL") or serving_at or _USUAL_URL, site.environment)
            prune = partial(prune_tasks, site.agent_stores)
            coordinator = Coordinator(
                _charter(team, site), directory, matcher, store, notices, prune, serving=bool(serving_at)
            )
            assembly = Assembly(coordinator, site, pool, notices)
            assembly.adopt(team, site)
            if secret := site.setting("REGISTER_TOKEN"):
                await assembly.admit_registered(secret)
            async with coordinator:
                yield assembly
