"""Finding the folder that holds a team's stores.

A home has `teams/KEY`, where the key is a hash of the team file's real path, or else of the workspace. Where a team's
folder is not at the key of the name that it was asked for by, `links/KEY` leads to it. Both are stored formats.
"""

import hashlib
import logging
import os
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_data_path

log = logging.getLogger(__name__)


def fixed_home() -> Path:
    """The user's data folder as every program of theirs sees it, whatever its XDG_DATA_HOME."""
    data = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return (Path.home() / data / "moot").resolve()


def key_of(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def has_runs(state: Path) -> bool:
    """Raises `sqlite3.Error` if the store cannot be read."""
    return _has_rows(state, "runs")


def _has_rows(state: Path, table: str) -> bool:
    store = state / "runs.db"
    if not store.is_file():
        return False
    with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
            return False
        return database.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is not None


def find_state(names: Sequence[Path], target: Path, home: Path | None) -> Path:
    """The folder for a team that goes by `names`, which today lead to `target`. `home` is MOOT_HOME, if it is set."""
    shared = home or fixed_home()
    own = home or user_data_path("moot").resolve()
    keys = [key_of(name) for name in (*names, target)]
    linked = _existing([shared / "links" / key for key in keys])
    found = _existing([place / key for key in keys for place in (own / "teams", shared / "links", shared / "teams")])
    used = found
    if len(found) > 1:
        used = [state for state in found if _is_used(state)]
    state = [*used, *linked, *found, own / "teams" / keys[-1]][0]
    for key in keys[:-1]:
        link = shared / "links" / key
        if state != shared / "teams" / key and Path(os.path.realpath(link)) not in (state, *used):
            with suppress(OSError):  # A read-only home: the folder is still found by this name and these settings.
                _link(link, state, shared)
    other = shared / "teams" / state.name
    if other != state and other in used:
        log.warning(
            f"This team has stores in both {state} and {other}. To join them, stop it, run "
            f"`moot export | XDG_DATA_HOME= moot import`, and move the first folder away."
        )
    return state


def _existing(places: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(place.resolve() for place in places if os.path.isdir(place)))  # noqa: PTH112 (It never raises.)


def _is_used(state: Path) -> bool:
    """Merely listing runs makes a store, and an empty one must not hide a full one."""
    try:
        return has_runs(state) or _has_rows(state, "lessons") or any(state.glob("agents/*.db"))
    except (OSError, sqlite3.Error):
        return True


def _link(link: Path, state: Path, home: Path) -> None:
    state.mkdir(parents=True, exist_ok=True, mode=0o700)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    # A relative link still holds when the home is copied, or mounted elsewhere.
    target = os.path.relpath(state, link.parent) if state.is_relative_to(home) else state
    link.symlink_to(target)
