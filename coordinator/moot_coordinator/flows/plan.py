"""A plan: the flow that a caller makes for one request. It is no kind of step, so a team file cannot hold one."""

from collections import abc
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from moot_coordinator.flows.branches import Branch
from moot_coordinator.flows.kinds.call import Call
from moot_coordinator.flows.kinds.parallel import Parallel
from moot_coordinator.flows.kinds.sequence import Sequence
from moot_coordinator.flows.merging import Section, as_sections
from moot_coordinator.flows.passing_on import attachments, in_words
from moot_coordinator.flows.scope import Frame, Outcome, Scope, Skipped
from moot_coordinator.flows.step import Step, parse_step
from moot_core import Content, Failure, Reply

# The plan's name among its run's flows. No agent or flow can have it.
PLAN = "@plan"
MOST_STEPS = 20


@dataclass(frozen=True)
class PlanStep:
    """`agent` may name a flow. `instruction` is plain text, which comes before the request."""

    agent: str
    instruction: str = ""
    stage: int = 1


class _Stage(Parallel):
    parallel: list[Step]
    steps: list[PlanStep]

    def branches(self, scope: Scope, content: Content) -> list[Branch]:
        branches = []
        for index, (step, call) in enumerate(zip(self.steps, self.parallel, strict=True)):
            given = content
            if step.instruction.strip():
                given = replace(content, text=f"{step.instruction}\n\n{content.text}")
            # A flow runs as if it had been asked by name. It sees no memory or approval of an earlier stage, and its
            # `request` is all that it was given, so an approval that shows the request hides no instruction.
            frame = Frame({"request": given.as_reply()}, views=scope.frame.views, shared=scope.frame.shared)
            branches.append(self.branch(call, scope.child(index, final=len(self.steps) == 1, frame=frame), given))
        return branches


class Plan(Sequence):
    """Each stage gets the request and the earlier stages' replies. The last stage's replies are the answer."""

    @classmethod
    def of(cls, steps: abc.Sequence[PlanStep]) -> Self:
        stages: list[Step] = []
        for number in sorted({step.stage for step in steps}):
            together = [step for step in steps if step.stage == number]
            stages.append(_Stage(parallel=[Call(call=step.agent) for step in together], steps=together))
        return cls(sequence=stages)

    async def run(self, scope: Scope, content: Content) -> Outcome:
        earlier: list[Section] = []
        latest: list[Section] = []
        for index, stage in enumerate(self.sequence):
            assert isinstance(stage, _Stage)
            inner = scope.child(index, final=index == len(self.sequence) - 1)
            sections = await stage.gather(inner, stage.branches(inner, _with_replies(content, earlier, scope)))
            if isinstance(sections, Failure):
                return sections
            replies = [section for section in sections if not isinstance(section.outcome, Skipped)]
            earlier += replies
            latest = replies or latest
        return as_sections(latest) if latest else content.as_reply()


def _with_replies(request: Content, earlier: abc.Sequence[Section], scope: Scope) -> Content:
    if not earlier:
        return request
    parts = [request.text, "# Replies so far"]
    for section in earlier:
        beside = in_words(section.outcome, scope) if isinstance(section.outcome, Reply) else ""
        parts.append(f"{section}{beside}")
    files = dict.fromkeys((*request.files, *attachments(as_sections(earlier).files, scope)))
    # It keeps its type, by which an agent that is given the request may hear the thread's earlier turns.
    return replace(request, text="\n\n".join(parts), files=tuple(files))


def stored_plan(steps: abc.Sequence[PlanStep]) -> dict[str, Any]:
    return {"steps": [asdict(step) for step in steps]}


def steps_in(stored_flows: abc.Mapping[str, Any]) -> list[PlanStep]:
    return [PlanStep(**step) for step in stored_flows[PLAN]["steps"]]


def parse_flows(stored_flows: abc.Mapping[str, Any]) -> dict[str, Step]:
    """A run's own copy of its flows."""
    flows = {name: parse_step(flow) for name, flow in stored_flows.items() if name != PLAN}
    if PLAN in stored_flows:
        flows[PLAN] = Plan.of(steps_in(stored_flows))
    return flows
