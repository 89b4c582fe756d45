"""Who is on the team: cards, health and replicas."""

from moot_coordinator.directory.directory import Directory, Roster
from moot_coordinator.directory.lease import Lease
from moot_coordinator.directory.member import Member, Policy, Replica
from moot_coordinator.directory.remote import RemoteSource
from moot_coordinator.directory.source import Source

__all__ = ["Directory", "Lease", "Member", "Policy", "RemoteSource", "Replica", "Roster", "Source"]
