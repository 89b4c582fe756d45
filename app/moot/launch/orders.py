"""What a local agent is started with. Its parent sends `Orders` to its process as one line of JSON."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot_agents.kinds.base import AgentContext

# What the process answers when its lifeline closes and it has calls to finish.
ORPHANED = b"orphaned\n"


@dataclass(frozen=True)
class Launch:
    """With a workspace to `check_in`, the agent is checked before it is served."""

    name: str
    context: AgentContext
    check_in: Path | None


@dataclass(frozen=True)
class Orders:
    """`agent` is its entry, as a team file would give it. `log_pipe` is the end from which its stderr is read.

    `variables` are added to the environment that it was started with.
    """

    agent: Any = field(repr=False)
    launch: Launch
    token: str = field(repr=False)
    variables: dict[str, str] = field(repr=False)
    verbose: bool
    log_pipe: int
