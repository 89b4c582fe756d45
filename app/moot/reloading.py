"""Following a team file as it is edited."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from moot.assembly import Assembly
from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.reading import VARIABLE, read_team
from moot.teamfile.team import TeamSpec
from moot_coordinator.team_settings import Cause, Unapplied
from moot_core.decoding import decode_text
from moot_core.http import network

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.3
# A team file may be refused for another file that it names, and that one may be mended.
_RETRY_SECONDS = 3.0
_SHORTEST_SECRET = 6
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
    unapplied = assembly.unapplied
    seen, tried_at = loaded, 0.0
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        before, seen = seen, contents_of(assembly.paths)
        is_edited = seen != loaded
        is_retry_due = "team_file" in unapplied and time.monotonic() - tried_at > _RETRY_SECONDS
        if seen == before and (is_edited or is_retry_due):  # A file that is still being written is left alone.
            loaded, tried_at = seen, time.monotonic()
            _try_reload(assembly, first, loaded[0], is_edited=is_edited)
        examples = assembly.examples
        if examples:
            await examples.read()
        _note(unapplied, "examples", examples.refusal if examples else None)


def _note(unapplied: Unapplied, cause: Cause, details: str | None) -> None:
    if details:
        unapplied[cause] = details
    else:
        unapplied.pop(cause, None)


def _try_reload(assembly: Assembly, first: TeamSpec, content: bytes | None, *, is_edited: bool) -> None:
    unapplied = assembly.unapplied
    try:
        need_restart = _reload(assembly, first, content)
    except TeamError as error:
        refusal = _without_variables(str(error), content, assembly.paths)
        if is_edited or refusal != unapplied.get("team_file"):
            log.error("%s\nThe team is unchanged.", error)
    except Exception:  # Whatever it was, the next edit must still be followed.
        refusal = "Reading it failed unexpectedly. The server's log has the details."
        if is_edited:
            log.exception("Reloading failed. The team is unchanged.")
    else:
        refusal = ""
        _note(unapplied, "restart", ", ".join(need_restart))
    _note(unapplied, "team_file", refusal)


def _without_variables(message: str, content: bytes | None, paths: TeamPaths) -> str:
    """An error may quote a value that was written as `${VAR}` to keep it secret."""
    assert paths.file
    with suppress(TeamError):
        paths = TeamPaths.of(paths.file, paths.workspace)
    names = {found[2] for found in VARIABLE.finditer(decode_text(content or b"") or "")}
    values = {paths.environment.get(name, "").strip(): name for name in names}
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST_SECRET:
            message = message.replace(value, f"${{{values[value]}}}")
    return message


def _reload(assembly: Assembly, first: TeamSpec, content: bytes | None) -> list[str]:
    """Gives the changed settings that need a restart."""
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
    return need_restart
