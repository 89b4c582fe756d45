"""An agent, as callers see it listed."""

from typing import Literal

from pydantic import BaseModel, Field

from moot_core import Skill

Status = Literal["up", "down", "idle"]


class ReplicaInfo(BaseModel):
    """One server of an agent. `address` is its origin, or `local`. `reason` says why it is not up."""

    address: str
    status: Status
    reason: str | None = None


class AgentInfo(BaseModel):
    """`reason` says why an agent is down. If one is `priced`, tokens that it reports with no cost were free."""

    name: str
    description: str
    skills: list[Skill]
    status: Status
    internal: bool = False
    reason: str | None = None
    priced: bool = Field(False, exclude_if=lambda priced: not priced)
    replicas: list[ReplicaInfo] = Field(default_factory=list)

    @property
    def replicas_down(self) -> list[ReplicaInfo]:
        return [replica for replica in self.replicas if replica.status == "down"]
