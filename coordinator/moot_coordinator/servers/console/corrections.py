"""What "Should have gone to" offers on a run's routing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot_coordinator.access.permissions import may_teach
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.flows.skill_routes import routed_by_skills
from moot_coordinator.journal.state import RunState
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.servers.console.outline import Node
from moot_core.users import User


@dataclass(frozen=True)
class Correction:
    """`text` is what was routed, `names` are where it may be sent, and `lesson` is what it has been taught so far."""

    text: str
    names: Sequence[str]
    lesson: Lesson | None


def routed_text(run: RunState, path: str) -> str | None:
    """None unless a lesson could be made of it."""
    routed = run.routes.get(path)
    if routed is None or routed.text is None:
        return None
    return routed.text or run.started.request.text


async def corrections(
    coordinator: Coordinator, run: RunState, nodes: Sequence[Node], user: User
) -> dict[str, Correction]:
    """By path. There are none for a user who may not teach."""
    if not (run.routes and may_teach(user, coordinator.settings.auth)):
        return {}
    team = coordinator.seen_by(user)
    routed_to = set(routed_by_skills(team.flows, team.roster.public)) - team.hidden
    found = {}
    for node in _all_nodes(nodes):
        text = routed_text(run, node.path)
        if node.route and text:
            names = [name for name in node.route.candidates(team.roster.public) if name in routed_to]
            lessons = await coordinator.lesson_book.current()
            lesson = lessons.for_text(text)
            if lesson and team.hidden.intersection(lesson.agents):
                lesson = None
            found[node.path] = Correction(text, names, lesson)
    return found


def _all_nodes(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _all_nodes(node.children)
