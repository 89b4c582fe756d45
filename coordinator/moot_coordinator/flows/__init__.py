"""Flows are data: a tree of steps. A kind of step is one file in `kinds/`, and its line here."""

from moot_coordinator.flows.kinds.approve import Approve as Approve
from moot_coordinator.flows.kinds.call import Call as Call
from moot_coordinator.flows.kinds.converse import Converse as Converse
from moot_coordinator.flows.kinds.handoff import Handoff as Handoff
from moot_coordinator.flows.kinds.loop import Loop as Loop
from moot_coordinator.flows.kinds.map import Map as Map
from moot_coordinator.flows.kinds.parallel import Parallel as Parallel
from moot_coordinator.flows.kinds.question import Ask as Ask
from moot_coordinator.flows.kinds.route import Route as Route
from moot_coordinator.flows.kinds.sequence import Sequence as Sequence
from moot_coordinator.flows.kinds.states import State as State
from moot_coordinator.flows.kinds.states import States as States
from moot_coordinator.flows.kinds.supervise import Supervise as Supervise
from moot_coordinator.flows.rules import Rule as Rule
from moot_coordinator.flows.step import KINDS as KINDS
from moot_coordinator.flows.step import AnyStep as AnyStep
from moot_coordinator.flows.step import Step as Step
from moot_coordinator.flows.step import parse_step as parse_step
