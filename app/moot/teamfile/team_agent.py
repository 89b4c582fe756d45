"""A `Team` as an agent of another. It can come only from Python."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import InstanceOf

from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_agents.kinds.base import Agent
from moot_agents.kinds.needs import Access, Needs
from moot_core import Card

# What a process's environment says of the outermost team alone.
_OUTER_SETTINGS = ("MOOT_STORE", "MOOT_AGENT_URLS", "MOOT_AGENT_TOKENS", "MOOT_REGISTER_TOKEN")


class Definition:
    """What a `Team` is made from. It changes as members are added and removed."""

    def __init__(self, spec: TeamSpec, paths: TeamPaths, *, states_workspace: bool) -> None:
        self.spec = spec
        self.paths = paths
        self._states_workspace = states_workspace

    def paths_inside(self, outer: TeamPaths, name: str, secrets: Collection[str]) -> TeamPaths:
        """As the outer team's agent `name`, which is not to hold `secrets`.

        It never has the outer team's store, whose coordinator would take up its runs with the wrong agents.
        """
        environment = dict(self.paths.environment)
        for key in _OUTER_SETTINGS:
            is_own = self.paths.file and environment.get(key) not in (os.environ.get(key), outer.environment.get(key))
            if not is_own:
                environment.pop(key, None)
        paths = replace(
            self.paths,
            workspace=self.paths.workspace if self._states_workspace else outer.workspace,
            environment=environment,
            outer_secrets=outer.outer_secrets.union(secrets),
        )
        if paths.file and paths.state != outer.state:
            return paths
        return replace(
            paths, own_state=outer.inner_teams / name, environment=environment | {"MOOT_HOME": str(outer.home)}
        )


class TeamAgent(Agent):
    team: InstanceOf[Definition]

    def needs(self) -> Needs:
        inner = [agent.needs().with_model(self.team.spec.model) for agent in self.team.spec.agents.values()]
        return Needs(
            workspace=max((needs.access for needs in inner), default=Access.NONE),
            secrets=frozenset(secret for needs in inner for secret in needs.secrets),
            in_this_process=True,
        )

    def card(self, name: str, folder: Path | None) -> Card:
        spec = self.team.spec
        public = [member for member, agent in spec.lineup()[0].items() if not (agent.internal or agent.users)]
        return Card(name, self.description or spec.description or f"A team of agents: {', '.join(public)}.")


def teams_in(spec: TeamSpec) -> Iterator[Definition]:
    """At any depth."""
    for agent in spec.agents.values():
        if isinstance(agent, TeamAgent):
            yield agent.team
            yield from teams_in(agent.team.spec)
