"""Where a team lives and works: its file, its workspace, its settings and its stores."""

import hashlib
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dotenv import dotenv_values
from platformdirs import user_data_path

from moot.config.errors import TeamError
from moot_protocol.address import Address
from moot_protocol.location import Location, agent_location


@dataclass(frozen=True)
class Site:
    """`folder` is where paths and modules are found. `environment` includes the `.env` beside the team file."""

    file: Path | None
    folder: Path | None
    workspace: Path
    environment: Mapping[str, str] = field(repr=False)

    @classmethod
    def of(cls, file: Path | None, workspace: Path | None, folder: Path | None = None) -> Self:
        workspace = Path(workspace or os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()).expanduser().resolve()
        if not workspace.is_dir():
            raise TeamError(f"The workspace {workspace} is not a folder. Check --workspace.")
        if file is None:
            return cls(None, folder, workspace, dict(os.environ))
        file = file.expanduser()
        folder = file.absolute().parent
        try:
            saved = dotenv_values(folder / ".env", encoding="utf-8-sig") if (folder / ".env").is_file() else {}
        except (OSError, UnicodeError) as error:
            raise TeamError(f"Cannot read {folder / '.env'}. Check that it is UTF-8 text that you may read.") from error
        return cls(
            file, folder, workspace, {name: value for name, value in saved.items() if value is not None} | os.environ
        )

    def setting(self, name: str) -> str | None:
        return self.environment.get(f"MOOT_{name}", "").strip() or None

    def address(self, host: str, port: int) -> Address:
        return Address(host, port, self.setting("TOKEN"), self.setting("PUBLIC_URL"))

    @property
    def hops(self) -> int:
        """How many teams are above this process, when a command agent's program started it."""
        return int(hops) if (hops := self.setting("HOPS") or "").isdecimal() else 0

    @property
    def options(self) -> str:
        """What a command needs in order to find this team's runs from any folder."""
        flag, path = ("--team", self.file.resolve()) if self.file else ("--workspace", self.workspace)
        return f"{flag} {shlex.quote(str(path))}"

    @property
    def home(self) -> Path:
        return Path(self.setting("HOME") or user_data_path("moot")).expanduser().resolve()

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @property
    def state(self) -> Path:
        """This team's own folder. Its name is part of the stored format."""
        owner = self.file.resolve() if self.file else self.workspace
        return self.home / "teams" / hashlib.sha256(os.fsencode(owner)).hexdigest()[:16]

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
        return store if isinstance(store := self.store, str) else self.state / "agents"

    def agent_store(self, name: str) -> Location:
        return agent_location(self.agent_stores, name)
