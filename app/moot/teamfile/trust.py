"""Whether a team file that was only found may be used. Nothing in its folder has a say, its `.env` least of all."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from moot.teamfile.errors import TeamError
from moot.teamfile.store_folder import fixed_home, has_runs, key_of

TEAM_FILE = Path("moot.yaml")


def is_trusted(folder: Path) -> bool:
    folder = folder.resolve()
    if _is_listed(folder):
        return True
    if any(os.path.isfile(_record(home, folder)) for home in _homes(folder)):  # noqa: PTH113 (It never raises.)
        return True
    if not _has_been_run(folder):
        return False
    with suppress(TeamError):
        trust(folder)  # So that it outlasts `moot prune`.
    return True


def trust(folder: Path) -> None:
    folder = folder.resolve()
    record = _record(_homes(folder)[0], folder)
    try:
        record.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        record.write_bytes(os.fsencode(folder) + b"\n")
    except OSError as error:
        raise TeamError(
            f"Cannot record the trust in {record.parent}: {error.strerror}. "
            f"Set MOOT_TRUSTED to {folder}, or pass --team {TEAM_FILE}."
        ) from error


def untrusted(folder: Path) -> TeamError:
    return TeamError(
        f"{folder / TEAM_FILE} can run commands as you, and you have not trusted its folder. "
        "Read it and any .env beside it, then run `moot trust` there."
    )


def _is_listed(folder: Path) -> bool:
    entries = [Path(entry) for entry in os.environ.get("MOOT_TRUSTED", "").split(os.pathsep)]
    for entry in filter(Path.is_absolute, entries):
        if entry.resolve() == folder or (entry.name == "*" and folder.is_relative_to(entry.parent.resolve())):
            return True
    return False


def _record(home: Path, folder: Path) -> Path:
    return home / "trusted" / key_of(folder)


def _homes(folder: Path) -> list[Path]:
    """Where trust is recorded. New records go in the first."""
    named = Path(os.environ.get("MOOT_HOME", "").strip()).expanduser()
    if _is_users_own(named, folder):
        return [named, fixed_home()]
    return [fixed_home()]


def _is_users_own(home: Path, folder: Path) -> bool:
    """A home such as `.moot` or `$PWD/.moot` may have come with the folder, or with the repository around it."""
    project = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), folder)
    if Path.home().resolve().is_relative_to(project):  # A repository of dotfiles.
        project = folder
    # On a disk that ignores case, $PWD is spelled as the user typed it.
    above = [str(each.resolve()).casefold() for each in (home, *home.parents)]
    return home.is_absolute() and str(project).casefold() not in above


def _has_been_run(folder: Path) -> bool:
    """By the file's own name: a link to a team that has runs would bring its own folder's `.env` and modules."""
    key, data = key_of(folder / TEAM_FILE), user_data_path("moot")
    homes = _homes(folder)
    if _is_users_own(data, folder):
        homes.append(data)
    for state in (home / kind / key for home in homes for kind in ("teams", "links")):
        with suppress(OSError, sqlite3.Error):
            if has_runs(state):
                return True
    return False
