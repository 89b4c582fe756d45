"""Moot makes separate agents one team.

Names are imported when first used, so that `moot --help` and an agent's `from moot import Job` load no SDK.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moot.config.agents import CommandAgent, PythonAgent, ScriptedAgent
    from moot.config.errors import TeamError
    from moot.config.models import BuiltinAgent, ModelAgent
    from moot.config.remote import RemoteAgent
    from moot.team import Team
    from moot_coordinator.flows import (
        Approve,
        Call,
        Converse,
        Handoff,
        Loop,
        Map,
        Parallel,
        Route,
        Rule,
        Sequence,
        State,
        States,
        Supervise,
    )
    from moot_coordinator.runs.view import Run, RunEvent
    from moot_protocol import AgentError, File, Job, Question, Reply, Usage
    from moot_protocol.tasks import Refusal

__all__ = [
    "AgentError",
    "Approve",
    "BuiltinAgent",
    "Call",
    "CommandAgent",
    "Converse",
    "File",
    "Handoff",
    "Job",
    "Loop",
    "Map",
    "ModelAgent",
    "Parallel",
    "PythonAgent",
    "Question",
    "Refusal",
    "RemoteAgent",
    "Reply",
    "Route",
    "Rule",
    "Run",
    "RunEvent",
    "ScriptedAgent",
    "Sequence",
    "State",
    "States",
    "Supervise",
    "Team",
    "TeamError",
    "Usage",
]

# Lightest first.
_MODULES = (
    "moot_protocol",
    "moot_protocol.tasks",
    "moot.config.errors",
    "moot.config.agents",
    "moot.config.remote",
    "moot.config.models",
    "moot_coordinator.flows",
    "moot.team",
)


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(module), name, None):
            return found
    raise AttributeError(f"module 'moot' has no attribute {name!r}")
