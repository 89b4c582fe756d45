"""Who is on the team: cards, health and replicas."""

from moot_coordinator.directory.directory import AgentInfo, Directory
from moot_coordinator.directory.member import Member, Policy, Replica
from moot_coordinator.directory.remote import RemoteSource
from moot_coordinator.directory.source import Source, Status

__all__ = ["AgentInfo", "Directory", "Member", "Policy", "RemoteSource", "Replica", "Source", "Status"]
