"""Following a team file as it is edited."""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path

from moot.assembly import Assembly
from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.reading import read_team
from moot.teamfile.team import TeamSpec
from moot_core.http import network

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.3
_SETTINGS = ("HOME", "STORE", "TOKEN", "REGISTER_TOKEN", "PUBLIC_URL", "EMBEDDING", "ALLOW_PRIVATE")


def contents_of(paths: TeamPaths) -> Sequence[bytes | None]:
    """Compared as bytes, since editors save by renaming and mounts may report no events."""

    def read(path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except OSError:
            return None

    if not (paths.file and paths.folder):
        return []
    return [read(paths.file), read(paths.folder / ".env")]


async def follow_file(assembly: Assembly, first: TeamSpec, loaded: Sequence[bytes | None]) -> None:
    """Never returns. `loaded` is what the files held before `first` was read from them."""
    seen = loaded
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        before, seen = seen, contents_of(assembly.paths)
        if seen == before and seen != loaded:  # A file that is still being written is left alone.
            loaded = seen
            try:
                _reload(assembly, first, loaded[0])
            except TeamError as error:
                log.error("%s\nThe team is unchanged.", error)


def _reload(assembly: Assembly, first: TeamSpec, content: bytes | None) -> None:
    started = assembly.paths
    assert started.file
    if content is not None and not content.strip():
        raise TeamError(f"{started.file} is empty.")
    paths = TeamPaths.of(started.file, started.workspace)
    team = read_team(started.file, paths.environment)
    need_restart = [key for key in ("limits", "embedding") if getattr(team, key) != getattr(first, key)]
    need_restart += [f"MOOT_{name}" for name in _SETTINGS if paths.setting(name) != started.setting(name)]
    need_restart += [name for name in network.VARIABLES if paths.environment.get(name) != started.environment.get(name)]
    first_settings = {f"MOOT_{name}": started.setting(name) or "" for name in _SETTINGS}
    paths = TeamPaths(paths.file, paths.folder, paths.workspace, {**paths.environment, **first_settings})
    assembly.adopt(team.model_copy(update={"limits": first.limits, "embedding": first.embedding}), paths)
    if need_restart:
        log.info("Reloaded %s. To change %s, restart.", started.file, ", ".join(need_restart))
    else:
        log.info("Reloaded %s.", started.file)
