"""The team's agents by name."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import BaseModel

from moot_coordinator.directory.member import Member
from moot_coordinator.directory.source import Source, Status
from moot_protocol import Card, Skill
from moot_protocol.background import Background


class AgentInfo(BaseModel):
    """`reason` says why an agent is down."""

    name: str
    description: str
    skills: list[Skill]
    status: Status
    internal: bool = False
    reason: str | None = None


class Directory:
    """Discovery starts for all agents at once, and nothing waits for an agent that it does not need."""

    def __init__(self) -> None:
        self.members: dict[str, Member] = {}
        self._background = Background()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._background.close()
        await asyncio.gather(*(source.close() for source in _sources(self.members.values())))

    def add(self, member: Member) -> None:
        self.members[member.name] = member
        for source in _sources([member]):
            self._background.start(source.keep_fresh())

    @property
    def public(self) -> list[str]:
        return [name for name, member in self.members.items() if not member.policy.internal]

    async def cards(self, names: Iterable[str]) -> dict[str, Card]:
        """The cards that are known, of those named."""
        members = [self.members[name] for name in names if name in self.members]
        unsettled = [source for source in _sources(members) if source.status == "down" or source.card is None]
        if unsettled:
            await asyncio.gather(*(source.learn_card(recheck=False) for source in unsettled))
        return {member.name: card for member in members if (card := member.card)}

    async def describe(self) -> list[AgentInfo]:
        await asyncio.gather(*(source.learn_card(recheck=True) for source in _sources(self.members.values())))
        return [
            AgentInfo(
                name=name,
                description=member.card.description if member.card else "",
                skills=list(member.card.skills) if member.card else [],
                status=member.status,
                internal=member.policy.internal,
                reason=member.trouble,
            )
            for name, member in self.members.items()
        ]


def _sources(members: Iterable[Member]) -> Sequence[Source]:
    return [replica.source for member in members for replica in member.replicas.values()]
