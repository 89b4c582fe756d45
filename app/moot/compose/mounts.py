"""Which of the host's files each service sees. The `.env` beside the team file is never among the team's files."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_agents.kinds.base import LocalAgent
from moot_agents.kinds.needs import Access, Needs

Mount = dict[str, Any]

HOME = "/srv/moot"
_TEAM = f"{HOME}/team"
_NOT_THE_TEAMS = (".*", "*.env", "__pycache__", "compose.*yaml", "compose.*yml", "docker-compose.*")


def escaped(text: str) -> str:
    """Compose reads `$` as the start of a variable."""
    return text.replace("$", "$$")


def state(volume: str, target: str = f"{HOME}/state") -> Mount:
    return {"type": "volume", "source": volume, "target": target}


def bind(source: str, target: str, *, read_only: bool = True) -> Mount:
    # A mistyped path is then an error, not an empty folder.
    return {"type": "bind", "source": source, "target": target, "read_only": read_only} | {
        "bind": {"create_host_path": False}
    }


class Mounts:
    """`base` is the compose file's folder, from which its relative paths start."""

    def __init__(self, team: TeamSpec, paths: TeamPaths, base: Path) -> None:
        self._team, self._paths, self._base = team, paths, base
        self._folder = paths.folder or base
        self._team_file: list[Path] = []
        self._agents = [agent for agent in team.agents.values() if agent.enabled]
        self._needs = [agent.needs() for agent in self._agents] + [Needs.of_model(team.model)]
        token_files = dict.fromkeys(path for needs in self._needs for path in needs.token_files)
        # A mount of one file never shows the file that replaces it, and a mount of its folder shows all that is there.
        self._token_folders = {path: path.parent for path in token_files if self._is_alone(path)}
        self.token_files_among_others = [path for path in token_files if path not in self._token_folders]
        self.team_option: list[str] = []
        if paths.file:
            self._team_file = [Path(paths.file.name)]
            self.team_option = ["--team", escaped(f"team/{paths.file.name}")]

    def for_coordinator(self) -> list[Mount]:
        return self._beside(self._coordinators_files())

    def _coordinators_files(self) -> list[Path]:
        remotes = [agent for agent in self._agents if not isinstance(agent, LocalAgent)]
        examples = [self._team.examples] if self._team.examples else []
        credentials = [path for agent in remotes for path in self._credentials(agent.needs())]
        return [*self._team_file, *examples, *credentials, *self._embedding_folder()]

    def _credentials(self, needs: Needs) -> Iterator[Path]:
        for path in needs.mounts:
            yield self._token_folders.get(path, path)
        for program in needs.token_commands:
            # An absolute path names a program of the image.
            words = (Path(word) for word in program.argv if not word.startswith("/"))
            yield from (word for word in words if os.path.isfile(self._folder / word))  # noqa: PTH113

    def _is_alone(self, token_file: Path) -> bool:
        file = self._folder / token_file
        named = [self._folder / path for needs in self._needs for path in needs.mounts]
        # Kubernetes keeps the real file under `..data`.
        present = [entry for entry in file.parent.glob("*") if not entry.name.startswith("..")]
        inside = {path for path in (*named, *present, self._paths.workspace) if path.is_relative_to(file.parent)}
        return inside == {file}

    def _embedding_folder(self) -> list[Path]:
        embedding = self._team.embedding
        if embedding and (self._folder / embedding).is_dir():
            return [Path(embedding)]
        return []

    def for_agent(self, agent: LocalAgent) -> list[Mount]:
        needs = agent.needs().with_model(self._team.model)
        files = list(self._team_file)
        if needs.runs_team_files or self._reads_cards_from_files(agent):
            files += self._teams_files()
        files += [*self._outside_the_folder(needs), *self._credentials(needs)]
        if needs.embedding:
            files += self._embedding_folder()
        mounts = []
        if needs.access >= Access.READ:
            workspace = f"${{MOOT_WORKSPACE:-{self._source(self._paths.workspace)}}}"
            read_only = needs.only_reads or needs.access < Access.WRITE
            mounts.append(bind(workspace, f"{HOME}/workspace", read_only=read_only))
            covers = self._covers(runs_code=needs.runs_code)
            mounts += covers
            if needs.runs_code and not read_only:
                covered = {cover["target"] for cover in covers}
                mounts += [mount for mount in self._write_guards() if mount["target"] not in covered]
        return mounts + self._beside(files)

    def _reads_cards_from_files(self, agent: LocalAgent) -> bool:
        agents = self._team.agents
        return any(agents[name].needs().card_from_files for _, name in agent.agents_used() if name in agents)

    def _outside_the_folder(self, needs: Needs) -> Iterator[Path]:
        """The files and working folders of its programs that are not among the team's files."""
        for program in needs.programs:
            for word in program.argv:
                if word.startswith("../") and os.path.isfile(self._folder / word):  # noqa: PTH113 (It never raises.)
                    yield Path(word)
            if program.cwd and program.cwd.parts[:1] in (("..",), ("/",)):
                yield program.cwd

    def _covers(self, *, runs_code: bool) -> list[Mount]:
        """An empty file over each in the workspace that holds other services' secrets, or may once it is written."""
        keys = [
            self._folder / self._token_folders.get(path, path) for needs in self._needs for path in needs.secret_files
        ]
        folders = (self._base, self._folder)
        settings = [file for folder in folders for file in (folder / ".env", *sorted(folder.glob("?*.env")))]
        if runs_code:
            keys += [file for file in settings if not file.is_dir()]
        else:  # Nothing can be mounted at a new name in a workspace that is read-only.
            keys = [file for file in keys if file.exists()]
        workspace = self._paths.workspace
        inside = [file for file in dict.fromkeys(map(Path.resolve, keys)) if file.is_relative_to(workspace)]
        token_folders = [(self._folder / folder).resolve() for folder in self._token_folders.values()]
        targets = {file: escaped(f"{HOME}/workspace/{file.relative_to(workspace)}") for file in inside}
        return [
            {"type": "tmpfs", "target": target} if file in token_folders else bind("/dev/null", target)
            for file, target in targets.items()
        ]

    def _write_guards(self) -> Iterator[Mount]:
        """What the coordinator reads or runs is read-only in the workspace, since it holds every agent's token."""
        workspace = self._paths.workspace
        for file in dict.fromkeys((self._folder / path).resolve() for path in self._coordinators_files()):
            if workspace in file.parents and file.exists():
                yield bind(self._source(file), escaped(f"{HOME}/workspace/{file.relative_to(workspace)}"))

    def _teams_files(self) -> Iterator[Path]:
        """One by one, since a mount of the folder would bring its `.env`, and the coordinator's keys."""
        keys = [(self._folder / path).resolve() for needs in self._needs for path in needs.mounts]

        def under(folder: Path) -> Iterator[Path]:
            for entry in sorted(folder.iterdir()):
                if any(map(entry.match, _NOT_THE_TEAMS)) or not entry.exists():
                    continue
                if not any(key.is_relative_to(entry.resolve()) for key in keys):
                    yield entry.relative_to(self._folder)
                elif entry.is_dir() and not entry.is_symlink():
                    yield from under(entry)

        return under(self._folder)

    def _beside(self, files: list[Path]) -> list[Mount]:
        """Each at the place where the team file's name for it leads."""
        for path in files:
            if str(path).startswith("~/"):
                raise TeamError(f"A container has another home than {path}. Give that path from the team file.")
        targets = {posixpath.normpath(_TEAM / path): self._folder / path for path in files}
        return [bind(self._source(source), escaped(target)) for target, source in targets.items()]

    def _source(self, path: Path) -> str:
        relative = os.path.relpath(path, self._base)
        if relative.partition("/")[0] not in (".", ".."):
            relative = f"./{relative}"
        return escaped(relative)
