"""What a local agent plainly lacks, found without starting it or importing any of the user's code."""

import ast
import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

from moot.teamfile.paths import TeamPaths
from moot_agents.credential_keys import TokenSpec
from moot_agents.kinds.needs import Needs
from moot_agents.model_choice import ModelChoice, ServedModel, missing_key
from moot_agents.processes.program import Program
from moot_core import AgentError
from moot_core.http.authenticator import Authenticator
from moot_core.http.credentials import NoCredentials

_WAIT_FOR_TOKEN_SECONDS = 2.0


class Lacks:
    """`environment` is the agent's."""

    def __init__(
        self, needs: Needs, team_model: ModelChoice | None, paths: TeamPaths, environment: Mapping[str, str]
    ) -> None:
        self._needs = needs.with_model(team_model)
        self._model = (needs.model.own or team_model) if needs.model else None
        self._paths = paths
        self._environment = environment
        self._authenticator: Authenticator | None = None
        self._token_reading: asyncio.Task[None] | None = None
        self._token_trouble: str | None = None

    async def first(self, is_running: bool) -> str | None:
        return await asyncio.to_thread(self._first_missing, is_running) or await self._missing_token()

    def _first_missing(self, is_running: bool) -> str | None:
        """One that is running has its modules and its key, but runs its programs anew."""
        lack = _missing_program(self._needs, self._paths, self._environment)
        if lack or is_running:
            return lack
        key = missing_key(self._model, self._environment)
        if key:
            return f"Its model needs {key}. Set it, or add it to .env beside the team file."
        folders = [str(self._paths.folder or ""), *self._environment.get("PYTHONPATH", "").split(os.pathsep)]
        lacks = (_missing_module(module, list(filter(None, folders))) for module in self._needs.python_modules)
        return next(filter(None, lacks), None)

    async def _missing_token(self) -> str | None:
        """A token is kept until it is old, so its command does not run at each look."""
        model = self._model
        if not (isinstance(model, ServedModel) and isinstance(model.token, TokenSpec)):
            return None
        if self._authenticator is None:
            credentials = model.credentials(self._paths.folder, self._environment)
            self._authenticator = Authenticator(credentials, "Its model cannot be called. ")
        if self._token_reading is None or self._token_reading.done():
            self._token_reading = asyncio.create_task(self._read_token(self._authenticator))
            await asyncio.wait([self._token_reading], timeout=_WAIT_FOR_TOKEN_SECONDS)
        return self._token_trouble

    async def _read_token(self, authenticator: Authenticator) -> None:
        try:
            await authenticator.token()
        except NoCredentials as error:
            self._token_trouble = str(error)
        else:
            self._token_trouble = None


def _missing_program(needs: Needs, paths: TeamPaths, environment: Mapping[str, str]) -> str | None:
    try:
        for program in (*needs.programs, *map(_with_home, needs.token_commands)):
            search_path = program.search_path or environment.get("PATH")
            replace(program, search_path=search_path).check(paths.folder, paths.workspace)
    except AgentError as error:
        return str(error)
    return None


def _with_home(token_command: Program) -> Program:
    name, *arguments = token_command.argv
    return replace(token_command, argv=[os.path.expanduser(name), *arguments])  # noqa: PTH111 (A Path drops a ./.)


def _missing_module(module: str, folders: Sequence[str]) -> str | None:
    package = module.partition(".")[0]
    own = PathFinder.find_spec(package, folders)
    if own is None:
        if _is_installed(package):
            return None
        return f"There is no module {module!r}. Put it beside the team file, or install it."
    for name in _first_imports(own):
        if PathFinder.find_spec(name, folders):
            break  # The user's own code may change where the next ones are looked for.
        if not _is_installed(name):
            return f"The module {package} imports {name!r}, which is not installed. Install it where Moot is."
    return None


def _is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except ValueError:  # It is loaded, and has no spec.
        return True


def _first_imports(module: ModuleSpec) -> Iterator[str]:
    """The packages that it imports before it does anything else."""
    statements: list[ast.stmt] = []
    with suppress(OSError, SyntaxError, ValueError, RecursionError):
        tree = ast.parse(Path(module.origin or "").read_bytes())
        statements = tree.body if ast.get_docstring(tree) is None else tree.body[1:]
    for statement in takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), statements):
        if isinstance(statement, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            yield statement.module.partition(".")[0]
        else:
            return
