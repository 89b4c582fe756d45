"""Routing by skill: compares a request with the agents' cards, and calls no language model."""

from moot_coordinator.routing.skills.choice import Choice, Match
from moot_coordinator.routing.skills.router import SkillRouter

__all__ = ["Choice", "Match", "SkillRouter"]
