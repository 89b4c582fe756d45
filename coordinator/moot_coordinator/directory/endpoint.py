"""One server of an agent, wherever it runs."""

from typing import Protocol

from moot_coordinator.directory.agent_info import ReplicaInfo, Status
from moot_core import Card
from moot_protocol.a2a.client import Peer

# The id of an agent's process that the team starts itself.
LOCAL = "local"


class Endpoint(Protocol):
    """`id` is journalled, so it is the same in every process and holds no secret.

    `status` guides calls, and `trouble` says why it is down.
    """

    id: str
    card: Card | None
    status: Status
    trouble: str | None

    async def keep_fresh(self) -> None:
        """Keeps `card` and `status` current for as long as that needs doing."""

    async def learn_card(self) -> None:
        """Waits, briefly, until `card` is as good as it will be."""

    async def examine(self, *, needs_card: bool) -> None:
        """Waits, briefly, until `describe` is current, and `card` if that is needed. It gives the agent no work."""

    def describe(self) -> ReplicaInfo:
        """Whether a call would get through, and why not, as far as is known."""

    async def connect(self) -> Peer:
        """Raises CallError."""

    def lost(self, trouble: str) -> None:
        """A call could not reach it."""

    def called(self, refusal: str | None) -> None:
        """A call reached it. `refusal` says why its credentials were not accepted."""

    async def close(self) -> None: ...
