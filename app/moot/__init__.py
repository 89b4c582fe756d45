"""Moot makes separate agents one team.

Names are imported when first used, so that `moot --help` and an agent's `from moot import Job` load no SDK.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moot.team import Team
    from moot.teamfile.errors import TeamError
    from moot_agents.kinds.acp.agent import AcpAgent
    from moot_agents.kinds.builtin import BuiltinAgent
    from moot_agents.kinds.command import CommandAgent
    from moot_agents.kinds.function import PythonAgent
    from moot_agents.kinds.model.agent import ModelAgent
    from moot_agents.kinds.remote import RemoteAgent
    from moot_agents.kinds.scripted import ScriptedAgent
    from moot_agents.workspace.output_masking import mask_secrets
    from moot_coordinator.directory.agent_info import AgentInfo
    from moot_coordinator.flows import (
        Approve,
        Ask,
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
    from moot_coordinator.journal.run_view import Run, RunEvent
    from moot_coordinator.routing.lesson import Lesson
    from moot_coordinator.routing.preview import Ranked
    from moot_core import AgentError, File, Job, Question, Reply, Usage
    from moot_core.decoding import decode_text
    from moot_core.errors import Refusal

__all__ = [
    "AcpAgent",
    "AgentError",
    "AgentInfo",
    "Approve",
    "Ask",
    "BuiltinAgent",
    "Call",
    "CommandAgent",
    "Converse",
    "File",
    "Handoff",
    "Job",
    "Lesson",
    "Loop",
    "Map",
    "ModelAgent",
    "Parallel",
    "PythonAgent",
    "Question",
    "Ranked",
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
    "decode_text",
    "mask_secrets",
]

# The kinds of agent are in moot_agents.kinds, and the flows in moot_coordinator.flows.
_HOMES = {
    "moot_core": ("AgentError", "File", "Job", "Question", "Reply", "Usage"),
    "moot_core.decoding": ("decode_text",),
    "moot_core.errors": ("Refusal",),
    "moot_coordinator.journal.run_view": ("Run", "RunEvent"),
    "moot_coordinator.directory.agent_info": ("AgentInfo",),
    "moot_coordinator.routing.lesson": ("Lesson",),
    "moot_coordinator.routing.preview": ("Ranked",),
    "moot.teamfile.errors": ("TeamError",),
    "moot.team": ("Team",),
    "moot_agents.workspace.output_masking": ("mask_secrets",),
}


def __getattr__(name: str) -> Any:
    if name.endswith("Agent"):
        for kind in import_module("moot_agents.kinds").KINDS:
            if kind.__name__ == name:
                return kind
    if name not in __all__:
        raise AttributeError(f"module 'moot' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), "moot_coordinator.flows")
    return getattr(import_module(home), name)
