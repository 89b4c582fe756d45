"""The files that a team runs, which its agents may not write unasked."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from moot.teamfile.examples import examples_path
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot.teamfile.team_agent import TeamAgent
from moot_agents.kinds.needs import Needs
from moot_agents.workspace.scripts import ANY_MODULE, Scripts
from moot_coordinator.flows import Step
from moot_coordinator.flows.validation import descend

_WORKSPACE = Path()
# What a program runs without being given its name.
_RUN_UNNAMED = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile",),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_INTERPRETER = re.compile(r"(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php|awk")
_DOCUMENTS = (".md", ".rst", ".csv", ".tsv", ".svg", ".html", ".log")


def runnable_files(team: TeamSpec, paths: TeamPaths) -> tuple[Path, ...]:
    """Whether or not they exist yet. A relative one is in a job's workspace, which may be a worktree."""
    files = [paths.file.absolute()] if paths.file else []
    examples = examples_path(team, paths)
    if examples:  # Or an agent could send others' requests to itself.
        files.append(examples)
    for agent in team.agents.values():
        files += _run_by(agent.needs(), paths.folder)
    files += _run_by(Needs.of_model(team.model), paths.folder)
    for command in _setup_commands(team):
        files += _named_in(command, _WORKSPACE, [])
    copies = [file.relative_to(paths.workspace) for file in files if file.is_relative_to(paths.workspace)]
    # A Python agent imports from the team's folder and never from a worktree, so its modules have no copies.
    for agent in team.agents.values():
        files += _imported_by(agent.needs(), paths.folder)
        if isinstance(agent, TeamAgent):
            files += runnable_files(agent.team.spec, agent.team.paths)
    return tuple(dict.fromkeys([*files, *copies]))


def source_files(needs: Needs, paths: TeamPaths) -> list[Path]:
    """The scripts and modules that an agent runs, with those beside them that they use."""
    named = [*_run_by(needs, paths.folder), *_imported_by(needs, paths.folder)]
    return sorted(Scripts(paths.workspace, named).sources)


def _setup_commands(team: TeamSpec) -> Iterator[Sequence[str]]:
    for flow in team.flows.values():
        for _, step in descend(flow):
            if isinstance(step, Step) and step.worktree and step.worktree.setup:
                yield step.worktree.setup


def _imported_by(needs: Needs, folder: Path | None) -> Iterator[Path]:
    if folder:
        for module in needs.python_modules:
            yield from (folder / ANY_MODULE, folder / _top_module(module))


def _run_by(needs: Needs, folder: Path | None) -> Iterator[Path]:
    beside = [folder] if folder else []
    for program in (*needs.programs, *needs.token_commands):
        yield from _named_in(program.argv, program.working_folder(folder) or _WORKSPACE, beside)
    for command in needs.allowed_commands:
        yield from _named_in(command, _WORKSPACE, [])


def _named_in(command: Sequence[str], works_in: Path, beside: list[Path]) -> Iterator[Path]:
    # An argument may be a shell's line, or an option with its value.
    words = [word for part in command for word in re.findall(r"""[^\s=;&|<>()"'`]+""", part)]
    programs = [Path(word).name for word in words]
    runs_anything = _INTERPRETER.fullmatch(Path(command[0]).name)
    for word in (*command, *words):
        is_path = re.fullmatch(r"[^-\0\n][^\0\n]{,250}", word) and word.strip("./")
        if is_path and (runs_anything or not word.endswith(_DOCUMENTS)):
            yield from (folder / word for folder in (works_in, *beside))
    for program in programs:
        yield from (works_in / name for name in _RUN_UNNAMED.get(program, ()))
    for option, module in pairwise(words):
        if option == "-m" and any(program.startswith(("python", "uv")) for program in programs):
            yield works_in / _top_module(module)


def _top_module(reference: str) -> str:
    """It stands for the package of that name too."""
    return f"{re.split('[.:]', reference)[0]}.py"
