"""Running a worktree's `setup` as a command agent's program is run."""

from collections.abc import Sequence
from pathlib import Path

from moot.launch.members import environment_of
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_agents.kinds.command import CommandAgent, describe_exit
from moot_agents.processes.run import run_program
from moot_core import AgentError
from moot_core.git import without_repository


async def run_setup(team: TeamSpec, paths: TeamPaths, command: Sequence[str], workspace: Path) -> None:
    """Raises AgentError if it fails."""
    environment = without_repository(environment_of(CommandAgent(command=list(command)), team, paths))
    result = await run_program(command, "", workspace, environment, team.limits.reply_bytes)
    if result.code != 0:
        raise AgentError(describe_exit(Path(command[0]).name, result))
