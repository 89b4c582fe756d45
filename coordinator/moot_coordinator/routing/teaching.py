"""What may be taught, and where a lesson sends its own text."""

from collections.abc import Collection, Sequence

from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.routing.lesson import Lesson
from moot_core.config import unknown
from moot_core.errors import Refusal

MOST_LESSONS = 50_000
LONGEST_LESSON = 10_000


def is_teachable(text: str) -> bool:
    return len(text) <= LONGEST_LESSON and bool(text.strip())


def check_text(text: str) -> None:
    if len(text) > LONGEST_LESSON:
        raise Refusal(f"A lesson's text may have {LONGEST_LESSON:,} characters. Keep the part that says what is asked.")
    if not text.strip():
        raise Refusal("The lesson's text is empty. Give a request as a user would write it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Refusal("A lesson's text must be valid Unicode. Send it as UTF-8.") from error


def check_agents(lesson: Lesson, routed_to: Collection[str], others: Collection[str] = ()) -> None:
    """`routed_to` are the names that routes by skills choose between, and `others` the rest of the team."""
    for name in lesson.agents:
        if name in routed_to:
            continue
        if name in others:
            raise Refusal(
                f"No route by skills can choose {name!r}, so the lesson would never count. "
                "List it in a `route` step that has no `by`."
            )
        raise Refusal(f"The lesson names the {unknown('agent', name[:80], routed_to)}")


def taught_choice(lesson: Lesson | None, names: Sequence[str], top: int) -> RoutingChoice | None:
    """None if there is no lesson, or it is for agents that this route does not have."""
    if lesson is None:
        return None
    agents = tuple(name for name in dict.fromkeys(lesson.agents) if name in names)[:top]
    if lesson.agents and not agents:
        return None
    return RoutingChoice("skills", agents, 1.0, f"A lesson sends this request to {' and '.join(agents) or 'nobody'}.")
