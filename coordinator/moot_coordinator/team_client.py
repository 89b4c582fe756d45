"""What can be asked of a team, whether its coordinator is in this process or behind a URL."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.flows.plan import PLAN, PlanStep, steps_in
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.patches import PatchToApply
from moot_coordinator.journal.run_view import Run, RunEvent
from moot_coordinator.journal.summary import RunSummary
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.preview import Preview, Ranked
from moot_core import Content, File
from moot_core.config import Budget
from moot_core.shared_state import State

# An agent or flow, a plan, or None for the main flow.
Recipient = str | list[PlanStep] | None


def recipient_of(names: str | Sequence[str] | None) -> Recipient:
    """Several names are a plan that asks them all at once."""
    if names is None or isinstance(names, str):
        return names
    if len(names) == 1:
        return names[0]
    return [PlanStep(name) for name in names]


@dataclass(frozen=True)
class Request:
    """A request that comes again with the same `id` starts no second run.

    `hops` counts the teams it has crossed, and `budget` is what the last of them had left.
    `shared` has changes to the thread's shared state.
    An `evaluation` neither reads nor fills the cache of replies, and spares people most notices of approvals.
    """

    text: str
    to: Recipient = None
    thread: str | None = None
    data: Any = None
    files: Sequence[File] = ()
    id: str | None = None
    hops: int = 0
    budget: Budget | None = None
    shared: State = field(default_factory=dict)
    evaluation: bool = False

    @classmethod
    def of_run(cls, started: ev.Started) -> Self:
        """The same request again."""
        content = started.request
        to = steps_in(started.flows) if started.to == PLAN else started.to
        return cls(
            content.text, to, started.thread, content.data, content.files, hops=started.hops, shared=started.shared
        )

    @property
    def content(self) -> Content:
        """A request that is only data reads as its JSON."""
        text = self.text
        if not text and self.data is not None:
            text = Content.of_data(self.data).text
        return Content(text, self.data, tuple(self.files))


class TeamClient(Protocol):
    """Each raises Refusal for what cannot be done."""

    async def check(self, request: Request) -> None:
        """Refuses a request that can never be taken, and starts nothing."""

    async def start(self, request: Request) -> str:
        """Stores the request and gives its run's id. The run goes on whether or not anybody watches."""

    def watch(self, run_id: str) -> AsyncGenerator[RunEvent]:
        """Until the run ends or waits for an answer. Takes the run up if its owner has died."""

    async def answer(self, run_id: str, text: str, question_id: str | None = None) -> None: ...

    async def cancel(self, run_id: str) -> Run: ...

    async def retry(self, run_id: str) -> str:
        """The id of a new run that reuses what succeeded."""

    async def get(self, run_id: str) -> Run: ...

    async def patch(self, run_id: str, step: str) -> PatchToApply:
        """What the step at that path has changed in its worktree."""

    async def runs(self, limit: int, thread: str | None = None, status: str | None = None) -> list[Run]: ...

    async def run_summaries(self, limit: int, thread: str | None = None, status: str | None = None) -> list[RunSummary]:
        """Of the same runs as `runs` gives, without reading their journals."""

    async def prune(self, before: float) -> int:
        """Deletes the runs that ended before that time, and gives how many."""

    async def agents(self) -> list[AgentInfo]: ...

    async def rank(self, text: str) -> list[Ranked]: ...

    async def route(self, text: str, top: int | None = None, attached: tuple[str, ...] = ()) -> Preview: ...

    async def teach(self, lessons: Sequence[Lesson], places: Sequence[str] = ()) -> list[str]:
        """Stores all or none, and gives warnings. `places` say where each lesson came from, for an error."""

    async def forget(self, text: str) -> str | None:
        """Gives the place in the examples file of a lesson for that text, if it has one too."""

    async def lessons(self) -> list[Lesson]:
        """All that count, those of the examples file first."""


async def result_of(events: AsyncGenerator[RunEvent]) -> Run:
    """Where a watch ends."""
    run = None
    async for event in events:
        run = event.run
    assert run, "A watch ends with the run."
    return run
