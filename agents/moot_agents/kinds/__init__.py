"""The kinds of agent. Each is one file or folder here, and one line in `KINDS`. `base` says what a kind provides.

The coordinator imports them all, so a kind imports anything heavy only when it is opened or checked.
"""

from moot_agents.kinds.acp.agent import AcpAgent
from moot_agents.kinds.base import Agent
from moot_agents.kinds.builtin import BuiltinAgent
from moot_agents.kinds.command import CommandAgent
from moot_agents.kinds.function import PythonAgent
from moot_agents.kinds.model.agent import ModelAgent
from moot_agents.kinds.remote import RemoteAgent
from moot_agents.kinds.scripted import ScriptedAgent

KINDS: tuple[type[Agent], ...] = (
    RemoteAgent,
    ModelAgent,
    AcpAgent,
    CommandAgent,
    PythonAgent,
    BuiltinAgent,
    ScriptedAgent,
)
