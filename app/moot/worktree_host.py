"""What the coordinator is lent for worktrees: a folder, a way to run `setup`, and which files hold secrets."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from moot.launch.members import environment_of
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_agents.kinds.command import CommandAgent, describe_exit
from moot_coordinator.team_settings import WorktreeHost
from moot_core import AgentError
from moot_core.decoding import decode_text
from moot_core.git import without_repository

_EXAMPLES = (".example", ".sample", ".template")
_FIRST_BYTES = 200


def worktree_host(team: TeamSpec, paths: TeamPaths) -> WorktreeHost:
    own_files = [f"{paths.home}/{folder}/" for folder in ("teams", "links", "cache", "trusted", "logs")]
    if isinstance(paths.store, Path):
        own_files.append(str(paths.store))
    return WorktreeHost(paths.state / "worktrees", own_files, partial(_run_setup, team, paths), _holds_secrets)


def _holds_secrets(folder: Path, name: str) -> bool:
    """By the file tools' rules, which a team with no worktree need not load."""
    from moot_agents.workspace import secret_files
    from moot_agents.workspace.credential_files import holds_credentials, is_private_key

    if secret_files.is_named(folder, name):
        return True
    if holds_credentials(name) and not name.endswith(_EXAMPLES):
        return True
    with suppress(OSError):
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                return is_private_key(decode_text(file.read(_FIRST_BYTES)) or "")
    return False


async def _run_setup(team: TeamSpec, paths: TeamPaths, command: Sequence[str], workspace: Path) -> None:
    """Raises AgentError if it fails."""
    from moot_agents.processes.run import run_program  # Few teams have a `setup`.

    environment = without_repository(environment_of(CommandAgent(command=list(command)), team, paths))
    result = await run_program(command, "", workspace, environment, team.limits.reply_bytes)
    if result.code != 0:
        raise AgentError(describe_exit(Path(command[0]).name, result))
