"""Whom a step may turn to, as it was when the run first came there.

The team can be edited while a run waits. A replay must send the same prompts and take the same way, so it reads
these from the journal.
"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, WrapValidator

from moot_coordinator.flows.chart import Chart
from moot_coordinator.flows.deciding_agents import available, cards_of, roster
from moot_coordinator.flows.scope import Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.journal.decisions import Decision
from moot_core import Card, Failure, Skill

AVAILABLE = Decision[list[str]]("available")
CARDS = Decision[list[dict[str, Any]]]("cards")


Listed = Literal["all"] | list[str]


def all_or_list(item: Any, fewest: int) -> WrapValidator:
    """The list is checked alone, so that an error speaks of the shape that was meant."""

    def check(value: Any, _: Any) -> Any:
        if value == "all":
            return value
        if not isinstance(value, list | tuple):
            raise ValueError("this is `all`, or a list such as [a, b]")
        if "all" in value:
            raise ValueError("`all` stands for the whole list, so write it alone and with no brackets")
        return adapter().validate_python(value)

    @cache
    def adapter() -> TypeAdapter[Any]:
        return TypeAdapter(Annotated[list[item], Field(min_length=fewest)])

    return WrapValidator(check)


def names_in(listed: Listed, step: Step, public: Sequence[str]) -> list[str]:
    """`all` is the public agents, in the team's order, without those that decide or merge for the step."""
    if listed != "all":
        return listed
    officers = {name for _, name in step.agent_parts()}
    return [name for name in public if name not in officers]


def pinned_names(listed: Listed, step: Step, scope: Scope) -> list[str]:
    """Without the agents that were switched off."""
    names = names_in(listed, step, scope.run.directory.public)
    return scope.run.pinned(scope.path, AVAILABLE, lambda: available(names, scope))


def too_few(names: Sequence[str], fewest: int, scope: Scope) -> Failure:
    """For a step whose `all` does not come to enough agents."""
    wanted = "an agent" if fewest == 1 else f"{fewest} agents"
    found = f"only {', '.join(names)}" if names else "nobody"
    message = (
        f"Step {scope.path} needs {wanted}, and `all` has {found}. It leaves out agents that are internal or switched "
        "off, and any that decides or merges for the step. Add an agent, or list them by name."
    )
    return Failure("no_agent", message, "unstarted")


def drawn_names(listed: Listed, step: Step, chart: Chart) -> list[str]:
    return names_in(listed, step, chart.public_agents) or ["agents that join"]


async def pinned_cards(names: Sequence[str], scope: Scope) -> dict[str, Card]:
    """As much of each one's card as a prompt shows."""
    is_pinned = scope.run.decided(scope.path, CARDS) is not None
    live = {} if is_pinned else await cards_of(names, scope)
    entries = scope.run.pinned(scope.path, CARDS, lambda: roster(names, live)[1])
    return {entry["name"]: _card(entry) for entry in entries}


def _card(entry: dict[str, Any]) -> Card:
    return Card(entry["name"], entry["description"], tuple(Skill(skill, skill) for skill in entry["skills"]))
