"""The routes in which lessons count."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import zip_longest

from moot_coordinator.directory import Roster
from moot_coordinator.flows.kinds.route import Route
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.validation import descend
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.teaching import MOST_LESSONS, check_agents, check_text
from moot_core.errors import Refusal


def skill_routes(flows: Mapping[str, Step]) -> Iterator[Route]:
    for flow in flows.values():
        for _, step in descend(flow):
            if isinstance(step, Route) and step.by == "skills":
                yield step


def routed_by_skills(flows: Mapping[str, Step], public: Sequence[str]) -> list[str]:
    """The agents and flows that some route by skills may choose."""
    return list(dict.fromkeys(name for route in skill_routes(flows) for name in route.candidates(public)))


def check_lessons(
    lessons: Sequence[Lesson], places: Sequence[str], flows: Mapping[str, Step], roster: Roster, hidden: Set[str]
) -> list[str]:
    """Raises Refusal for a lesson that could never count, and gives warnings for those that count only in part."""
    if len(lessons) > MOST_LESSONS:
        raise Refusal(f"A store holds at most {MOST_LESSONS:,} lessons. Teach fewer.")
    tops = [route.top for route in skill_routes(flows)]
    if not tops:
        raise Refusal("Lessons count only in routes by skills, and this team has none. Add a `route` with no `by`.")
    routed_to = set(routed_by_skills(flows, roster.public)) - hidden
    others = {*roster.members, *flows}
    for lesson, place in zip_longest(lessons, places[: len(lessons)]):
        try:
            check_text(lesson.text)
            check_agents(lesson, routed_to, others)
        except Refusal as error:
            if place:
                raise Refusal(f"{place}: {error} Nothing was taught.") from error
            raise
    most = max((len(set(lesson.agents)) for lesson in lessons), default=0)
    if most > max(tops):
        return [f"A lesson names {most} agents, but routes call only the first {max(tops)}. Raise the route's `top`."]
    return []
