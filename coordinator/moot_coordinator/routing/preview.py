"""Who a request would go to, for `moot route`."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_core import Card


class Ranked(BaseModel):
    """How well an agent fits, by which skill, and the example that is nearest."""

    agent: str
    score: float
    skill: str
    example: str | None


class Preview(BaseModel):
    """Who a request would go to."""

    agents: list[str]
    ranking: list[Ranked]
    reason: str
    confidence: float


async def preview_of(
    matcher: SkillMatcher,
    text: str,
    cards: Mapping[str, Card],
    top: int,
    attached: Sequence[str] = (),
    lessons: tuple[Lesson, ...] = (),
) -> Preview:
    """`attached` are the media types of the request's files."""
    choice = await matcher.choose(text, cards, top, attached=attached, lessons=lessons)
    ranking = [
        Ranked(agent=match.agent, score=round(match.score, 4), skill=match.skill, example=match.example)
        for match in choice.ranking
    ]
    return Preview(agents=list(choice.agents), ranking=ranking, reason=choice.reason, confidence=choice.confidence)
