"""The team as one caller finds it."""

from collections.abc import Mapping
from dataclasses import dataclass

from moot_coordinator.directory import Roster
from moot_coordinator.flows import Step


@dataclass(frozen=True)
class TeamView:
    """`hidden` are the agents and flows whose `users` leave the caller out. Nothing else here has them.

    The caller may ask for `open_agents` and `public_flows` by name.
    """

    hidden: frozenset[str]
    roster: Roster
    flows: Mapping[str, Step]
    open_agents: list[str]

    @property
    def public_flows(self) -> dict[str, Step]:
        return {name: flow for name, flow in self.flows.items() if not flow.internal}
