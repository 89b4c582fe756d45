"""An agent's version: a digest of what its replies depend on, so that the cache never gives another's."""

import hashlib
import secrets
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from pydantic_core import to_json

from moot.teamfile.paths import TeamPaths
from moot.teamfile.runnable import source_files
from moot.teamfile.team import TeamSpec
from moot.teamfile.team_agent import TeamAgent
from moot_agents.kinds.base import Agent
from moot_coordinator.flows import Call, Step
from moot_coordinator.flows.validation import descend

_NO_EFFECT_ON_REPLIES = ("timeout", "limit", "budget", "internal", "approvers", "users")
_DEEPEST = 10
_own_names: dict[int, str] = {}


class _HoldsState(Exception):
    """A function holds a value that cannot be compared with another process's."""


def version_of(agent: Agent, team: TeamSpec, paths: TeamPaths) -> str:
    tools = _reached([name for _, name in agent.agents_used()], team)
    definitions = [_definition(part, team) for part in (agent, *tools)]
    sources = sources_of([agent, *tools], team, paths)
    return hashlib.sha256(to_json([definitions, sources], fallback=_identify)).hexdigest()


def sources_of(parts: Sequence[Agent | Step], team: TeamSpec, paths: TeamPaths) -> list[str]:
    """A digest of each file of code that they run. A team that caches nothing is spared reading them."""
    files = (file for part in parts for file in _files_run(part, team, paths))
    return [digest for digest in map(_digest_of, files) if digest]


def _files_run(part: Agent | Step, team: TeamSpec, paths: TeamPaths) -> Iterator[Path]:
    if isinstance(part, TeamAgent):
        for agent in part.team.spec.agents.values():
            yield from _files_run(agent, team, part.team.paths)
    elif isinstance(part, Agent):
        needs = part.needs()
        if (needs.programs or needs.python_modules) and _uses_cache(team):
            yield from source_files(needs, paths)


def _uses_cache(team: TeamSpec) -> bool:
    return any(isinstance(step, Call) and step.cache for flow in team.flows.values() for _, step in descend(flow))


def _digest_of(file: Path) -> str | None:
    with suppress(OSError, ValueError):
        if file.is_file():
            return hashlib.sha256(file.read_bytes()).hexdigest()
    return None


# A function keeps the code that it was loaded with, whatever becomes of its file.
_first_digest_of = cache(_digest_of)


def _reached(names: list[str], team: TeamSpec) -> list[Agent | Step]:
    """Those agents and flows, and all that they may call."""
    if not names:
        return []
    parts: dict[str, Agent | Step] = {**team.agents, **team.step_functions, **team.flows}
    uses = team.uses
    found: dict[str, Agent | Step] = {}
    while names:
        name = names.pop()
        if name in found:
            continue
        part = found[name] = parts[name]
        names += [used for _, used in uses.get(name, ())]
        if isinstance(part, Step) and _calls_all(part):
            names += team.agents
    return list(found.values())


def _calls_all(flow: Step) -> bool:
    return any(isinstance(step, Step) and getattr(step, step.kind) == "all" for _, step in descend(flow))


def _definition(part: Agent | Step, team: TeamSpec) -> Any:
    if isinstance(part, Step):
        return part
    keys = dict(part) | dict.fromkeys(_NO_EFFECT_ON_REPLIES)
    if isinstance(part, TeamAgent):
        inner = part.team.spec
        agents, flows = inner.lineup()
        keys["team"] = {name: _definition(agent, inner) for name, agent in agents.items()}, flows, inner.users
    return keys, team.model if part.needs().model else None


def _identify(function: Any) -> Any:
    """The same in every process for the same code and constants. One that holds anything else is only itself."""
    with suppress(_HoldsState):
        return _describe(function, _DEEPEST)
    holder = getattr(function, "__self__", function)  # A method is made anew each time that it is looked up.
    name = secrets.token_hex(16)
    if id(holder) not in _own_names:
        with suppress(TypeError):  # With no way to see it go, its id could come to mean another.
            weakref.finalize(holder, _own_names.pop, id(holder))
            _own_names[id(holder)] = name
    return _own_names.get(id(holder), name), getattr(function, "__qualname__", "")


def _describe(value: Any, depth: int) -> Any:
    if value is None or value is Ellipsis or isinstance(value, str | bytes | int | float | complex):
        return repr(value)
    if isinstance(value, ModuleType):
        return value.__name__
    if depth == 0:
        raise _HoldsState
    if isinstance(value, frozenset):
        return sorted(str(_describe(each, depth - 1)) for each in value)
    return [_describe(part, depth - 1) for part in _parts(value)]


def _parts(value: Any) -> tuple[Any, ...]:
    if isinstance(value, tuple):
        return value
    if isinstance(value, partial):
        return value.func, value.args, *value.keywords.items()
    if isinstance(value, CodeType):
        return value.co_filename, value.co_qualname, value.co_code, value.co_names, value.co_consts
    if not isinstance(value, FunctionType):
        raise _HoldsState
    try:
        closure = tuple(cell.cell_contents for cell in value.__closure__ or ())
    except ValueError as error:  # A variable that it uses has no value yet.
        raise _HoldsState from error
    source = _first_digest_of(Path(value.__code__.co_filename))  # It has the helpers and constants that it uses.
    return source, value.__code__, value.__defaults__, closure, *(value.__kwdefaults__ or {}).items()
