"""The files that hold a team's tokens and keys, which its agents' tools must leave alone."""

from pathlib import Path

from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot.teamfile.team_agent import TeamAgent
from moot_agents.kinds.needs import Needs
from moot_coordinator.flows import Step
from moot_coordinator.flows.validation import descend


def secret_files_of(team: TeamSpec, paths: TeamPaths) -> list[Path]:
    """A relative one is the copy in a worktree."""
    needs = [Needs.of_model(team.model), *(agent.needs() for agent in team.agents.values())]
    folder = paths.folder or Path.cwd()
    files = [folder / file.expanduser() for each in needs for file in each.secret_files]
    for agent in team.agents.values():
        if isinstance(agent, TeamAgent):
            files += secret_files_of(agent.team.spec, agent.team.paths)
    if files and _has_worktrees(team):
        workspace, real = paths.workspace.resolve(), [file.resolve() for file in files if file.is_absolute()]
        files += [file.relative_to(workspace) for file in real if file.is_relative_to(workspace)]
    return files


def _has_worktrees(team: TeamSpec) -> bool:
    return any(isinstance(step, Step) and step.worktree for flow in team.flows.values() for _, step in descend(flow))
