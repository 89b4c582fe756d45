"""What a local agent plainly lacks, found without starting it or running any of the user's code."""

import ast
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

from moot.teamfile.paths import TeamPaths
from moot_agents.kinds.needs import Needs
from moot_agents.model_choice import ModelChoice, missing_key
from moot_agents.processes.program import Program
from moot_core import AgentError


def first_lack(
    needs: Needs, team_model: ModelChoice | None, paths: TeamPaths, environment: Mapping[str, str], is_running: bool
) -> str | None:
    """`environment` is the agent's. One that is running has its modules and its key, but runs programs anew."""
    lack = _missing_program(needs.with_model(team_model), paths, environment)
    if lack or is_running:
        return lack
    key = missing_key(needs.model.own or team_model, environment) if needs.model else None
    if key:
        return f"Its model needs {key}. Set it, or add it to .env beside the team file."
    folders = [str(paths.folder or ""), *environment.get("PYTHONPATH", "").split(os.pathsep)]
    lacks = (_missing_module(module, list(filter(None, folders))) for module in needs.python_modules)
    return next(filter(None, lacks), None)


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
