"""The wire: Moot's own types for what agents say, an A2A client, and an A2A server.

This module imports no SDK. `moot_protocol.client` and `moot_protocol.server` do the talking.
"""

from moot_protocol.card import Card, Skill
from moot_protocol.job import AgentError, Channel, Handler, Job
from moot_protocol.limits import Limits
from moot_protocol.messages import ErrorCode, Failure, File, Message, Question, Reply, Usage

__all__ = [
    "AgentError",
    "Card",
    "Channel",
    "ErrorCode",
    "Failure",
    "File",
    "Handler",
    "Job",
    "Limits",
    "Message",
    "Question",
    "Reply",
    "Skill",
    "Usage",
]
