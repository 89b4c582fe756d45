"""Which agents and flows stand behind an approval, so that no caller may reach them by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from moot_coordinator.flows.kinds.approve import Approve
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.validation import descend, reachable

# Here `all` counts as one more name. No agent or flow can have it.
EVERYONE = "all"


def guarded_names(flows: Mapping[str, Step], tools: Mapping[str, Iterable[str]]) -> set[str]:
    """Those that the flows name only after an `approve` step, directly or through such a flow.

    `tools` has the agents that each agent uses. One that no flow names is guarded if all who use it are.
    A flow with `users` may go without the approval, and that opens nothing to anybody else.
    """
    namers: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    for flow, step in flows.items():
        for name, after_approval in _names(step, False, flows):
            namers[name].append((flow, after_approval))
    named_by_flows = set(namers)
    for agent, used in tools.items():
        for name in set(used) - named_by_flows:
            namers[name].append((agent, False))
    namers.pop("main", None)  # Every request that names nothing else names it.

    @cache
    def is_guarded(name: str) -> bool:
        is_ever_guarded = any(after or is_guarded(namer) for namer, after in namers.get(name, ()))
        return is_ever_guarded and has_no_open_way(name)

    def has_no_open_way(name: str) -> bool:
        return name in namers and all(after or is_guarded(namer) or is_for_some(namer) for namer, after in namers[name])

    @cache
    def is_for_some(name: str) -> bool:
        flow = flows.get(name)
        return flow is not None and bool(flow.users or (flow.internal and has_no_open_way(name)))

    return set(filter(is_guarded, namers))


def named_in(flows: Mapping[str, Step]) -> set[str]:
    """By the flows that are for everybody."""
    return {name for step in flows.values() if not step.users for name, _ in _names(step, False, flows)}


def ways_to(name: str, flows: Mapping[str, Step]) -> list[str]:
    """The public flows that ask for an approval, and reach the name."""
    ways = []
    for flow, step in flows.items():
        if not step.internal and _approves(step, flows) and name in _parts_reached(step, flows):
            ways.append(flow)
    return ways


def _names(step: Step, after_approval: bool, flows: Mapping[str, Step]) -> Iterator[tuple[str, bool]]:
    """Each name in the step, and whether an approval comes before it."""
    if step.takes_everyone:
        yield EVERYONE, after_approval
    later = step.parts_after(lambda part: _approves(part, flows))
    for place, part in (*step.agent_parts(), *step.parts()):
        if isinstance(part, str):
            yield part, after_approval or place in later
        else:
            yield from _names(part, after_approval or place in later, flows)
    if step.fallback:  # It runs after a rejection too.
        yield from _names(step.fallback, after_approval, flows)
    if step.followup:  # It runs once the flow has answered.
        first_time = step.model_copy(update={"followup": None})
        yield from _names(step.followup, after_approval or _approves(first_time, flows), flows)


def _approves(step: Step, flows: Mapping[str, Step]) -> bool:
    return any(isinstance(part, Approve) for part in _parts_reached(step, flows))


def _parts_reached(step: Step, flows: Mapping[str, Step]) -> list[Step | str]:
    """Every step and name below the step, and in the flows that it calls."""
    parts = [part for _, part in descend(step)]
    called = {name: flow for part in parts if isinstance(part, str) for name, flow in reachable(part, flows).items()}
    parts += [part for flow in called.values() for _, part in descend(flow)]
    steps = [part for part in parts if isinstance(part, Step)]
    if any(each.takes_everyone for each in steps):
        parts.append(EVERYONE)
    return parts + [name for each in steps for _, name in each.agent_parts()]
