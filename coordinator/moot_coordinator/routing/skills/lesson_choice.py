"""Says in a choice what lessons decided. No reason quotes a lesson, whose words may be another user's."""

from collections.abc import Container, Sequence
from dataclasses import replace

from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.skills.choice import Choice
from moot_coordinator.routing.skills.learning import Answer

_LIKE_A_LESSON = 0.75


def as_taught(choice: Choice, lesson: Lesson, candidates: Container[str], top: int) -> Choice:
    """For the lesson's own text. If none of its agents is a candidate, `choice` stands."""
    agents = [name for name in dict.fromkeys(lesson.agents) if name in candidates][:top]
    if lesson.agents and not agents:
        return choice
    ranking = sorted(choice.ranking, key=lambda match: match.agent not in agents)
    reason = f"A lesson sends this request to {_listed(agents)}."
    return Choice(agents, ranking, 1.0, reason, True, choice.why_lexical, taught=True, is_lesson=True)


def with_lessons(untaught: Choice, choice: Choice, answer: Answer | None, names: Sequence[str], top: int) -> Choice:
    """`answer` is that of a lesson which is plainly like the request."""
    if answer == () and not choice.agents:
        reason = "A lesson sends requests like this to nobody."
        return replace(choice, confidence=_LIKE_A_LESSON, reason=reason, sure=True, taught=True)
    wanted = [names[agent] for agent in answer or ()]
    if set(wanted) & set(choice.agents):  # Else it is a follow-up, or its clauses each have an agent.
        agents = list(dict.fromkeys([*wanted, *choice.agents]))[:top]
        reason = f"A lesson sends requests like this to {_listed([name for name in agents if name in wanted])}"
        others = [name for name in agents if name not in wanted]
        if others:
            reason += f", and a part of it suits {_listed(others)}"
        confidence = max(choice.confidence, _LIKE_A_LESSON)
        return replace(choice, agents=agents, confidence=confidence, reason=f"{reason}.", sure=True, taught=True)
    if choice.agents and set(choice.agents) != set(untaught.agents):
        return replace(choice, reason=f"Lessons on similar requests favour {_listed(choice.agents)}.", taught=True)
    return choice


def _listed(agents: Sequence[str]) -> str:
    return " and ".join(agents) or "nobody"
