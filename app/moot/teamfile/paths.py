"""Where a team lives and works: its file, its workspace, its settings and its stores."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from moot.teamfile.errors import TeamError
from moot.teamfile.store_folder import find_state
from moot_core.http import network
from moot_core.http.address import Address
from moot_core.storage.location import Location, agent_location


@dataclass(frozen=True)
class TeamPaths:
    """`folder` is where paths and modules are found. `environment` includes the `.env` beside the team file.

    A team inside another may be given its `own_state`, and keeps the `outer_secrets` from its agents.
    """

    file: Path | None
    folder: Path | None
    workspace: Path
    environment: Mapping[str, str] = field(repr=False)
    own_state: Path | None = None
    outer_secrets: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def of(cls, file: Path | None, workspace: Path | None, folder: Path | None = None) -> Self:
        workspace = Path(workspace or os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()).expanduser().resolve()
        if not workspace.is_dir():
            raise TeamError(f"The workspace {workspace} is not a folder. Check --workspace.")
        if file is None:
            return cls(None, folder, workspace, dict(os.environ))
        file = file.expanduser()
        folder = file.absolute().parent
        saved = network.as_saved_in(folder, _saved_in(folder / ".env"))
        return cls(file, folder, workspace, saved | _stores_beside(folder, saved) | os.environ)

    def setting(self, name: str) -> str | None:
        return self.environment.get(f"MOOT_{name}", "").strip() or None

    def address(self, host: str, port: int) -> Address:
        return Address(host, port, self.setting("TOKEN"), self.setting("PUBLIC_URL"))

    @property
    def hops(self) -> int:
        """How many teams are above this process, when a command agent's program started it."""
        hops = self.setting("HOPS") or ""
        return int(hops) if hops.isdecimal() else 0

    @property
    def options(self) -> str:
        """What a command needs in order to find this team's runs from any folder."""
        if self.file:
            return f"--team {shlex.quote(str(self._names[0]))}"
        return f"--workspace {shlex.quote(str(self.workspace))}"

    @property
    def _names(self) -> list[Path]:
        """The team file's path as it was given, and then with its folder's real path. Either may be a link."""
        if self.file is None:
            return [self.workspace]
        absolute = self.file.absolute()
        in_real_folder = absolute.parent.resolve() / absolute.name
        tidy = Path(os.path.normpath(absolute))  # After a link, `..` leads elsewhere than it reads.
        if tidy.parent.resolve() == in_real_folder.parent:
            return [tidy, in_real_folder]
        return [in_real_folder]

    @property
    def _named_home(self) -> Path | None:
        named = self.setting("HOME")
        if not named:
            return None
        return Path(named).expanduser().resolve()

    @property
    def home(self) -> Path:
        return self._named_home or self.state.parent.parent

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @cached_property
    def state(self) -> Path:
        """This team's own folder."""
        if self.own_state:
            return self.own_state
        return find_state(self._names, Path(os.path.realpath(self.file or self.workspace)), self._named_home)

    @property
    def inner_teams(self) -> Path:
        """It has the `state` of each team that is an agent of this one."""
        return self.state / "teams"

    def of_inner_team(self, name: str) -> Self:
        """Enough to find its stores."""
        return replace(self, own_state=self.inner_teams / name, environment={})

    def stored_inner_teams(self) -> dict[str, Self]:
        return {folder.name: self.of_inner_team(folder.name) for folder in sorted(self.inner_teams.glob("*/"))}

    @property
    def store(self) -> Path | str:
        """A SQLite file, or the URL of a PostgreSQL database. A URL may hold a password, so it is never shown."""
        named = self.setting("STORE")
        if not named:
            return self.state / "runs.db"
        if named.startswith(("postgresql://", "postgres://")):
            return named
        if "://" in named:
            raise TeamError(
                "MOOT_STORE is a URL of a kind that Moot cannot use. "
                "Give the path of a SQLite file, or postgresql://USER:PASSWORD@HOST/DATABASE."
            )
        return Path(named).expanduser().resolve()

    @property
    def agent_stores(self) -> Path | str:
        """Where the team's local agents keep their tasks: a folder of SQLite files, or the database of `store`."""
        store = self.store
        if isinstance(store, str):
            return store
        return self.state / "agents"

    def agent_store(self, name: str) -> Location:
        return agent_location(self.agent_stores, name)


def _stores_beside(folder: Path, saved: Mapping[str, str]) -> dict[str, str]:
    """A relative path in `.env` starts from its folder, unless it leads to a store from the current one."""
    paths = {}
    for name, inside in (("MOOT_HOME", "teams"), ("MOOT_STORE", "")):
        value = saved.get(name, "").strip()
        is_relative = value and "://" not in value and not value.startswith(("/", "~"))
        if is_relative:
            start = Path.cwd() if os.path.lexists(Path(value, inside)) else folder
            paths[name] = str(start / value)
    return paths


def _saved_in(env_file: Path) -> dict[str, str]:
    # A virtualenv may be named `.env`.
    if not os.path.lexists(env_file) or os.path.isdir(env_file):  # noqa: PTH112 (It never raises.)
        return {}
    from moot.teamfile.env_file import read_env_file  # Its parser is slow to load.

    return read_env_file(env_file)
