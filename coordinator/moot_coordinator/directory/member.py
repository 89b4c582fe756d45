"""One agent of the team: its rules, and the servers that can take its calls."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from moot_coordinator.directory.agent_info import Status
from moot_coordinator.directory.endpoint import Endpoint
from moot_core import Card, Failure, Skill
from moot_core.config import Budget, Hearing
from moot_core.shared_state import Readable
from moot_protocol.a2a.client import CallError, Peer

RESTING = "It keeps failing, and is being rested."
_FAULTS_BEFORE_REST = 5
_FIRST_REST_SECONDS = 5.0
_LONGEST_REST_SECONDS = 60.0


@dataclass(frozen=True)
class Policy:
    """`may_call` has the agents and flows that it may use, by tool name. `tools` is None unless it can spawn workers.

    `version` changes with its definition, so that no reply cached from an earlier one is used.
    `approvers` may allow it what puts the machine at risk.
    One that `has_own_workspace` is served elsewhere, and uses files there that it cannot be led away from.
    """

    timeout: float = 600.0
    limit: int | None = None
    idempotent: bool = False
    internal: bool = False
    local: bool = False
    has_own_workspace: bool = False
    leased: bool = False
    budget: Budget | None = None
    may_call: Mapping[str, str] = field(default_factory=dict)
    tools: tuple[str, ...] | None = None
    version: str = ""
    approvers: tuple[str, ...] = ()
    hears: Hearing = "nothing"
    gets_earlier_files: bool = False
    # Of the thread's shared state: what it is sent, and whether its reply may change it.
    shared_keys: Readable = ()
    may_save: bool = False
    # Its lines of progress are journalled.
    keeps_progress: bool = False
    # Its model is free or has a stated price, so a cost of nothing is not an unknown one.
    priced: bool = False


@dataclass(frozen=True)
class LapsedLease:
    """A registered replica that stopped renewing its lease. `address` is its origin."""

    name: str
    address: str
    ended: float


class Replica:
    """An endpoint, how busy it is, and whether it is resting after faults in a row."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.busy = 0
        self.last_used = 0.0
        self._faults = 0
        self._rest = 0.0
        self._rested_at = 0.0
        self._answered_at = 0.0

    @property
    def rest_left(self) -> float:
        return max(0.0, self._rested_at + self._rest - time.monotonic())

    def answered(self) -> None:
        self._faults = 0
        self._rest = 0.0
        self._answered_at = time.time()
        self.endpoint.called(None)

    def faulted(self, began: float) -> None:
        """A call that began then has gone wrong. If another was answered meanwhile, the server is not to blame."""
        if self._answered_at > began:
            return
        self._faults += 1
        if self._faults >= _FAULTS_BEFORE_REST and not self.rest_left:
            self._rest = min(max(self._rest * 2, _FIRST_REST_SECONDS), _LONGEST_REST_SECONDS)
            self._rested_at = time.monotonic()

    async def connect(self) -> Peer:
        """For new work, which a resting replica does not take."""
        left = self.rest_left
        if left:
            message = f"It failed {self._faults} times in a row and is being rested. Try again in {math.ceil(left)} s."
            raise CallError(Failure("unreachable", message, "unstarted", retry_after=left))
        return await self.endpoint.connect()


class Member:
    """`description` and `skills` add to what the agent's own card says."""

    def __init__(
        self,
        name: str,
        servers: Sequence[Endpoint | Replica],
        policy: Policy,
        description: str = "",
        skills: Sequence[Skill] = (),
    ) -> None:
        self.name = name
        self.policy = policy
        replicas = (each if isinstance(each, Replica) else Replica(each) for each in servers)
        self.replicas = {replica.endpoint.id: replica for replica in replicas}
        self.lapsed: Sequence[LapsedLease] = ()
        self.load = 0  # Calls under way, waiting for a slot, or just routed here.
        self._additions = Card(name, description, tuple(skills))
        self._own_card: Card | None = None
        self._card = self._additions if description or skills else None

    @property
    def card(self) -> Card | None:
        own = next((replica.endpoint.card for replica in self.replicas.values() if replica.endpoint.card), None)
        if own is not None and own is not self._own_card:
            self._own_card = own
            self._card = self._with_additions(own)
        return self._card

    def _with_additions(self, own: Card) -> Card:
        extra = self._additions
        skills = extra.skills
        if extra.description and own.skills and not skills:
            # The router reads a card's skills, so an added description is given one.
            skills = (Skill(self.name, extra.description),)
        descriptions = dict.fromkeys(filter(None, (extra.description, own.description)))
        return Card(own.name, " ".join(descriptions), own.skills + skills)

    @property
    def status(self) -> Status:
        states = {replica.endpoint.status for replica in self.replicas.values() if not replica.rest_left}
        if "up" in states:
            return "up"
        if "idle" in states:
            return "idle"
        return "down"

    @property
    def trouble(self) -> str | None:
        if self.status != "down":
            return None
        first = next(iter(self.replicas.values()))
        return first.endpoint.trouble or RESTING

    async def wake(self) -> None:
        """Starts a local agent that is not running. Why that failed, if it did, is for the call to find."""
        for replica in self.replicas.values():
            if replica.endpoint.status == "idle":
                with suppress(CallError):
                    await replica.endpoint.connect()

    def pick(self, preferred: str | None, tried: Collection[str]) -> Replica | None:
        """The replica that a conversation is with, else the least busy of those that seem well."""

        def order(replica: Replica) -> tuple[bool, bool, bool, int, float]:
            endpoint = replica.endpoint
            down = endpoint.status == "down" and endpoint.id != preferred
            return bool(replica.rest_left), down, endpoint.id != preferred, replica.busy, replica.last_used

        untried = [replica for key, replica in self.replicas.items() if key not in tried]
        if not untried:
            return None
        best = min(untried, key=order)
        best.last_used = time.monotonic()
        return best
