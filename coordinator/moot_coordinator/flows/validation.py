"""What can be known to be wrong with a team's flows before any of them runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from moot_coordinator.directory.reserved_names import MERGE_METHODS, RESERVED, ROUTE_STRATEGIES
from moot_coordinator.flows.step import Step
from moot_core.config import Place, check_spelling, fault, unknown

# For each agent and flow, the names that it calls and where.
Uses = Mapping[str, Sequence[tuple[Place, str]]]

# A flow may become an MCP tool, beside these.
_TOOLS = {"get_run", "answer", "cancel", "retry", "list_agents", "list_runs"}
_ALSO_RESERVED = {"flows": _TOOLS, "agents": {"main"}}
_WORDS: dict[str | int, Sequence[str]] = {"merge": MERGE_METHODS, "by": ROUTE_STRATEGIES}


def descend(step: Step, place: Place = ()) -> Iterator[tuple[Place, Step | str]]:
    """The step, and every step and name below it."""
    yield place, step
    options = [((key,), inner) for key, inner in (("fallback", step.fallback), ("followup", step.followup)) if inner]
    for below, part in (*step.parts(), *options):
        if isinstance(part, str):
            yield (*place, *below), part
        else:
            yield from descend(part, (*place, *below))


def reachable(name: str, flows: Mapping[str, Step]) -> dict[str, Step]:
    """The flows that a call to `name` may need."""
    found: dict[str, Step] = {}
    wanted = [name]
    while wanted:
        name = wanted.pop()
        if name in flows and name not in found:
            found[name] = flows[name]
            wanted += [part for _, part in descend(flows[name]) if isinstance(part, str)]
    return found


def names_in(step: Step, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """Every agent and flow that the step names, with those that decide or merge."""
    for below, part in descend(step, place):
        if isinstance(part, str):
            yield below, part
        else:
            yield from (((*below, *key), name) for key, name in part.agent_parts())


def check_team(agents: Collection[str], flows: Mapping[str, Step], uses: Uses) -> None:
    """Raises ValidationError, placed from the top of the team file."""
    _check_names(agents, flows)
    for name, flow in flows.items():
        for place, part in descend(flow, ("flows", name)):
            if isinstance(part, Step):
                _check_step(part, place, agents, flows, nested=part is not flow)
    for place, name in chain.from_iterable(uses.values()):
        if name not in agents and name not in flows:
            raise fault(place, unknown("agent or flow", name, [*agents, *flows]))
    _refuse_cycles(uses)


def _check_names(agents: Collection[str], flows: Mapping[str, Step]) -> None:
    seen: dict[str, str] = {}
    for section, name in [*(("agents", name) for name in agents), *(("flows", name) for name in flows)]:
        key = name.replace("-", "_")
        try:
            check_spelling(name)
        except ValueError as error:
            raise fault((section, name), str(error)) from error
        if key in RESERVED or key in _ALSO_RESERVED[section]:
            raise fault((section, name), f"{name!r} is reserved: it already has a meaning in Moot. Choose another name")
        if key in seen:
            message = (
                f"the name {name!r} is already taken by {seen[key]}. Agents and flows share names, and - counts as _"
            )
            raise fault((section, name), message)
        seen[key] = f"{section}.{name}"


def _check_step(step: Step, place: Place, agents: Collection[str], flows: Collection[str], *, nested: bool) -> None:
    if nested and step.followup:
        raise fault((*place, "followup"), "followup goes on a whole flow, not on a step inside one")
    if nested and step.internal is not None:
        raise fault((*place, "internal"), "internal goes on an agent or a whole flow, not on a step inside one")
    if step.internal and place == ("flows", "main"):
        raise fault((*place, "internal"), "main takes the requests that name nothing else, so it cannot be internal")
    if "users" in step.model_fields_set:
        if nested:
            raise fault((*place, "users"), "users goes on an agent or a whole flow, not on a step inside one")
        if place == ("flows", "main"):
            message = "main takes everybody's requests. Put `users` on its agents, or move its steps to another flow"
            raise fault((*place, "users"), message)
    for below, name in step.agent_parts():
        if name in flows:
            raise fault((*place, *below), f"{name!r} is a flow, but only an agent can decide or merge")
        if name not in agents:
            raise fault((*place, *below), unknown("agent", name, [*agents, *_WORDS.get(below[0], ())]))


def _refuse_cycles(uses: Uses) -> None:
    cleared: set[str] = set()

    def visit(trail: list[str]) -> None:
        for place, name in uses.get(trail[-1], ()):
            if name in trail:
                cycle = " -> ".join([*trail[trail.index(name) :], name])
                raise fault(place, f"this is a cycle: {cycle}. To repeat work, use `loop` or `states`")
            if name not in cleared:
                visit([*trail, name])
        cleared.add(trail[-1])

    for name in uses:
        visit([name])
