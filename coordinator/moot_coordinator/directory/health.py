"""Agents and their replicas as a listing shows them, by what was last found of each."""

import time
from collections.abc import Iterable, Sequence

from moot_coordinator.directory.agent_info import AgentInfo, ReplicaInfo, Status
from moot_coordinator.directory.member import RESTING, LapsedLease, Member, Replica

_LAPSE_SHOWN_SECONDS = 600
_BEST_FIRST: tuple[Status, ...] = ("up", "idle", "down")


def describe_member(member: Member) -> AgentInfo:
    """An agent is as well as its best replica."""
    replicas = [*map(_describe_replica, member.replicas.values()), *map(_describe_lapse, recent(member.lapsed))]
    best = min(replicas, key=lambda replica: _BEST_FIRST.index(replica.status))
    card = member.card
    return AgentInfo(
        name=member.name,
        description=card.description if card else "",
        skills=list(card.skills) if card else [],
        status=best.status,
        internal=member.policy.internal,
        reason=best.reason if best.status == "down" else None,
        priced=member.policy.priced,
        replicas=replicas,
    )


def describe_departed(name: str, leases: Sequence[LapsedLease]) -> AgentInfo:
    """An agent that is no longer on the team, since all its leases have ended."""
    replicas = [_describe_lapse(lease) for lease in leases]
    return AgentInfo(name=name, description="", skills=[], status="down", reason=replicas[0].reason, replicas=replicas)


def recent(leases: Iterable[LapsedLease]) -> list[LapsedLease]:
    return [lease for lease in leases if time.time() - lease.ended < _LAPSE_SHOWN_SECONDS]


def _describe_replica(replica: Replica) -> ReplicaInfo:
    info = replica.endpoint.describe()
    if replica.rest_left and info.status != "down":
        return ReplicaInfo(address=info.address, status="down", reason=RESTING)
    return info


def _describe_lapse(lease: LapsedLease) -> ReplicaInfo:
    reason = "Its lease ended, since it stopped renewing it. Check that it is running and can reach the coordinator."
    return ReplicaInfo(address=lease.address, status="down", reason=reason)
