"""Which process carries each run.

In the table `runs`, `due` is when a run next needs an owner. It is null while the run is queued, waiting for a person,
or over.
"""

from collections.abc import Collection
from typing import Protocol

from moot_core.errors import StoreError


class Fenced(StoreError):
    """The run is no longer this process's, and the write was not made."""


class Owners(Protocol):
    takeover_seconds: float
    """How long a run's owner can take to hear a cancel, even if it has died and another must take over."""

    async def claim(self, run_id: str) -> int:
        """Makes this process the owner of a run with work left and no other living owner. Its length, or else 0."""

    async def release(self, run_id: str, due: float | None) -> bool:
        """Lets go of a parked or ended run. False if an answer or cancel has set it going again."""

    async def due(self, *, orphans: bool) -> list[str]:
        """The due runs that this process owns and, with `orphans`, those that no living process does."""

    async def changes(self, owned: Collection[str], watched: Collection[str]) -> list[str] | None:
        """Runs, at least of those given, that another process may have added to, or opened a mailbox for.

        None if nothing that another process has written can matter to this one.
        """
