"""What the router answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Match:
    """How well an agent suits a request, and the skill and example on its card that came closest."""

    agent: str
    score: float
    skill: str
    example: str | None


@dataclass(frozen=True)
class Choice:
    """The agents that fit a request, best first; none when nobody fits.

    `sure` is false when the best scores are too close or all too low. `confidence` runs from 0 to 1.
    `why_lexical` says why no embedding model was used, if none was. With `in_doubt`, searchers were added in case.
    `taught` is true when lessons decided, and `is_lesson` when one has this very text.
    """

    agents: list[str]
    ranking: list[Match]
    confidence: float
    reason: str
    sure: bool
    why_lexical: str | None = None
    in_doubt: bool = False
    taught: bool = False
    is_lesson: bool = False
