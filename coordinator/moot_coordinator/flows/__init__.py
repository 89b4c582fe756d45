"""Flows are data: a tree of steps, one file for each kind. Importing a kind is what registers it."""

from moot_coordinator.flows.approve import Approve
from moot_coordinator.flows.call import Call
from moot_coordinator.flows.converse import Converse
from moot_coordinator.flows.handoff import Handoff
from moot_coordinator.flows.loop import Loop
from moot_coordinator.flows.map import Map
from moot_coordinator.flows.parallel import Parallel
from moot_coordinator.flows.route import Route
from moot_coordinator.flows.rules import Rule
from moot_coordinator.flows.sequence import Sequence
from moot_coordinator.flows.states import State, States
from moot_coordinator.flows.step import AnyStep, Step, parse_step
from moot_coordinator.flows.supervise import Supervise

__all__ = [
    "AnyStep",
    "Approve",
    "Call",
    "Converse",
    "Handoff",
    "Loop",
    "Map",
    "Parallel",
    "Route",
    "Rule",
    "Sequence",
    "State",
    "States",
    "Step",
    "Supervise",
    "parse_step",
]
