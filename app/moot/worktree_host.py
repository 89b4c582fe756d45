"""What the coordinator is lent for worktrees: a folder, and a way to run `setup` as a command agent is run."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from moot.launch.members import environment_of
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_agents.kinds.command import CommandAgent, describe_exit
from moot_agents.processes.run import run_program
from moot_coordinator.team_settings import WorktreeHost
from moot_core import AgentError
from moot_core.git import without_repository


def worktree_host(team: TeamSpec, paths: TeamPaths) -> WorktreeHost:
    own_files = [f"{paths.home}/{folder}/" for folder in ("teams", "links", "cache", "trusted")]
    if isinstance(paths.store, Path):
        own_files.append(str(paths.store))
    return WorktreeHost(paths.state / "worktrees", own_files, partial(_run_setup, team, paths))


async def _run_setup(team: TeamSpec, paths: TeamPaths, command: Sequence[str], workspace: Path) -> None:
    """Raises AgentError if it fails."""
    environment = without_repository(environment_of(CommandAgent(command=list(command)), team, paths))
    result = await run_program(command, "", workspace, environment, team.limits.reply_bytes)
    if result.code != 0:
        raise AgentError(describe_exit(Path(command[0]).name, result))
