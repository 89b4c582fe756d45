"""A coding agent's keys, as its own process uses them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from moot_agents.kinds.acp.profile import Profile


@dataclass(frozen=True, kw_only=True)
class AcpConfig:
    """`allowed` are the words that a command may start with, and `runnable` are the files that the team runs."""

    profile: Profile
    command: Sequence[str]
    may_edit: bool
    allowed: Sequence[list[str]]
    model: str | None
    env: Mapping[str, str | None]
    instructions: str
    project_settings: bool
    runnable: tuple[Path, ...]
    reply_bytes: int

    def environment(self, **own: str) -> dict[str, str]:
        return laid_over({**os.environ, **own}, self.env)

    def needs_copy(self) -> bool:
        """An allowed command may write, and so may a repository's hooks, whatever mode the agent is in."""
        if self.may_edit:
            return False
        return bool(self.allowed) or self.project_settings or not self.profile.can_only_read(self.environment())


def laid_over(environment: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**environment, **changes}.items() if value is not None}
