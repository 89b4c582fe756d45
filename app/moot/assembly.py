"""Puts a team together: its directory, its router and its coordinator."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from moot.launch.members import member_of, recipe_of
from moot.teamfile.embedding import embedding_model
from moot.teamfile.examples import ExamplesFile, check_for, examples_path
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot.worktree_host import worktree_host
from moot_agents.kinds.base import Agent
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.directory import Directory, Member
from moot_coordinator.engine.approval_webhook import ApprovalWebhook
from moot_coordinator.engine.worktrees.pruning import prune_with_folders
from moot_coordinator.journal.store import store_at
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_coordinator.team_settings import TeamSettings, Unapplied
from moot_core import Usage
from moot_core.http import network
from moot_core.http.outgoing import Pool

if TYPE_CHECKING:
    from moot_coordinator.directory.registration import Registry

_USUAL_URL = "http://127.0.0.1:8700"


@dataclass
class Assembly:
    coordinator: Coordinator
    paths: TeamPaths
    pool: Pool
    approval_webhook: ApprovalWebhook
    registry: "Registry | None" = None
    examples: ExamplesFile | None = None
    unapplied: Unapplied = field(default_factory=dict)
    _names: list[str] = field(default_factory=list)
    _members: dict[str, tuple[object, Member]] = field(default_factory=dict)

    def adopt(self, team: TeamSpec, paths: TeamPaths) -> None:
        """New runs get this team. An agent that would be made just as before keeps its process and its state."""
        members = {name: self._member(name, agent, team, paths) for name, agent in team.lineup()[0].items()}
        examples = self._examples_of(team, paths)
        self._members = members
        self._names = [*members, *team.agents, *team.flows]
        self.coordinator.directory.replace(member for _, member in members.values())
        self.coordinator.settings = replace(_settings_of(team, paths), unapplied=self.unapplied)
        self.approval_webhook.environment = paths.environment
        self.examples = examples
        self.coordinator.lesson_book.use_examples(examples)

    def _examples_of(self, team: TeamSpec, paths: TeamPaths) -> ExamplesFile | None:
        path = examples_path(team, paths)
        if path is None:
            return None
        if self.examples and self.examples.path == path:
            self.examples.check_with(check_for(team, paths))
            return self.examples
        return ExamplesFile(path, check_for(team, paths))

    def _member(self, name: str, agent: Agent, team: TeamSpec, paths: TeamPaths) -> tuple[object, Member]:
        """With the recipe that it is made from."""
        recipe = recipe_of(name, agent, team, paths)
        current = self._members.get(name)
        if current and current[0] == recipe:
            return current
        return recipe, member_of(name, agent, team, paths, self.pool)

    async def admit_registered(self, secret: str) -> None:
        from moot_coordinator.directory.registration import Registry  # Most teams need neither it nor its cryptography.

        team, cards = self.coordinator, self.paths.cache / "cards"
        self.registry = Registry(team.store, team.directory, self.pool, cards, secret, lambda: self._names)
        await self.registry.look()


def matcher_for(team: TeamSpec, paths: TeamPaths, *, serving: bool = False) -> SkillMatcher:
    return SkillMatcher(paths.cache / "vectors", embedding_model(team, paths), serving=serving)


def _is_in_workspace(coordinator: Coordinator, text: str, wholly: bool) -> bool:
    from moot_agents.builtin.subject import speaks_of  # Only a route in doubt needs it.

    return speaks_of(coordinator.settings.workspace, text, wholly)


def _settings_of(team: TeamSpec, paths: TeamPaths) -> TeamSettings:
    flows, caller_approves = team.lineup()[1], team.approvals == "caller"
    return TeamSettings(
        team.name,
        team.description,
        flows,
        paths.workspace,
        worktree_host(team, paths),
        team.budget,
        team.limits,
        caller_approves,
        paths.hops,
        team.auth,
        team.tool_flows,
        team.settable,
        kept_public=frozenset(name for name, agent in team.agents.items() if agent.internal is False),
        users=team.users,
    )


async def _prune_agents(paths: TeamPaths, before: float) -> None:
    from moot_protocol.a2a.server.task_store import prune_tasks  # Few commands need an agent's store.

    await prune_tasks(paths.agent_stores, before)
    for inner in paths.stored_inner_teams().values():
        await _prune_agents(inner, before)
        async with store_at(inner.store) as store:
            await prune_with_folders(store, before, inner.state / "worktrees")


async def _cancel_stored(paths: TeamPaths, agent: str, task: str) -> Usage:
    from moot_protocol.a2a.server.task_store import cancel_stored_task

    return await cancel_stored_task(paths.agent_store(agent), task)


@asynccontextmanager
async def assembled(team: TeamSpec, paths: TeamPaths, *, serving_at: str | None = None) -> AsyncIterator[Assembly]:
    rule = network.adopt(paths.environment)
    directory = Directory(partial(_cancel_stored, paths))
    with closing(matcher_for(team, paths, serving=bool(serving_at))) as matcher:
        async with store_at(paths.store) as store, Pool(team.limits, rule) as pool, directory:
            approval_webhook = ApprovalWebhook(
                pool, paths.setting("PUBLIC_URL") or serving_at or _USUAL_URL, paths.environment
            )
            prune = partial(_prune_agents, paths)
            coordinator = Coordinator(
                _settings_of(team, paths), directory, matcher, store, approval_webhook, prune, serving=bool(serving_at)
            )
            matcher.in_workspace = partial(_is_in_workspace, coordinator)
            assembly = Assembly(coordinator, paths, pool, approval_webhook)
            assembly.adopt(team, paths)
            secret = paths.setting("REGISTER_TOKEN")
            if secret:
                await assembly.admit_registered(secret)
            async with coordinator:
                yield assembly
