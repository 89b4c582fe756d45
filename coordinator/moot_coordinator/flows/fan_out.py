"""What `parallel`, `map` and `route` share: how many branches must succeed, and how their replies are merged."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from moot_coordinator.directory.reserved_names import MERGE_METHODS
from moot_coordinator.flows.branches import Branch, Count, Need, run_branches
from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.failures import fail_at
from moot_coordinator.flows.functions import OrFunction
from moot_coordinator.flows.merging import Section, labelled, merge
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.journal.paths import numbered
from moot_core import Content, Failure, Reply
from moot_core.config import Place

_FAILURES_SHOWN = 5
_NUMBERS_FAILURES_SINCE = 5


def _check_need(value: Any) -> Any:
    if value != "all" and (type(value) is not int or value < 1):
        raise ValueError("need is a whole number from 1 up, or `all`")
    return value


class FanOut(Step):
    need: Annotated[int | Literal["all"], BeforeValidator(_check_need)] = 1
    merge: OrFunction[str] = "sections"

    def agent_parts(self) -> Iterator[tuple[Place, str]]:
        if self.merge not in MERGE_METHODS:
            yield ("merge",), self.merge

    def parts_after(self, is_marked: Callable[[Step], bool]) -> Collection[Place]:
        has_marked_branch = any(isinstance(part, Step) and is_marked(part) for _, part in self.parts())
        return {("merge",)} if has_marked_branch else ()

    def draw_merge(self, chart: Chart, ends: list[End]) -> list[End]:
        if self.merge in MERGE_METHODS:
            return [End(chart.node("join", self.merge, ends))]
        return [End(chart.member(self.merge, ends))]

    def branch(self, step: Step, scope: Scope, content: Content) -> Branch:
        return Branch(step.as_ or step.callee, scope, content, step.execute)

    async def fan_out(
        self,
        scope: Scope,
        content: Content,
        branches: Sequence[Branch],
        *,
        race: bool = False,
        limit: int | None = None,
        as_list: bool = False,
    ) -> Outcome:
        sections = await self.gather(scope, branches, race=race, limit=limit)
        if isinstance(sections, Failure):
            return sections
        if not sections:
            return content.as_reply()
        return await merge(self.merge, sections, scope, content, as_list=as_list)

    async def gather(
        self, scope: Scope, branches: Sequence[Branch], *, race: bool = False, limit: int | None = None
    ) -> list[Section] | Failure:
        """What there is to merge. That is nothing if `when` skipped every branch."""
        need = Need(self.need, race)
        outcomes = await run_branches(scope, branches, need=need, limit=limit)
        count = Count.of(len(branches), outcomes.values())
        if not (count.replied or count.failed):
            return []
        sections = labelled([branch.label for branch in branches], outcomes)
        failures = {index: each for index, each in outcomes.items() if isinstance(each, Failure)}
        word = self.child_word if scope.run.flow_rules >= _NUMBERS_FAILURES_SINCE else None
        if not need.is_met(count):
            return fail_at(scope, _not_enough(scope, failures, need, count, word), failures.values())
        if race:  # A branch that failed lost the race like any other, so the answer does not depend on when it did.
            sections = [section for section in sections if isinstance(section.outcome, Reply)]
        else:
            lacking = [section.label for section in sections if isinstance(section.outcome, Failure)]
            if word:
                lacking = [numbered(word, index) for index in failures]
            scope.frame.gaps += [f"Step {scope.path} lacks {label}, which failed." for label in lacking]
        return sections


def _not_enough(scope: Scope, failed: Mapping[int, Failure], need: Need, count: Count, word: str | None) -> Failure:
    """`failed` is by position, and `word` is what a branch is called if it goes by its position."""
    failures = list(failed.values())
    if count.branches == 1:
        return failures[0]
    wanted = count.branches - count.skipped if need.replies == "all" else need.replies
    needs = f"Step {scope.path} needs {wanted} of its {count.branches} branches to succeed"
    if not failures:
        return Failure("bad_flow", f"{needs}, and `when` skipped {count.skipped}. Lower `need`, or write `need: all`.")
    lines = [f"{needs}, and {len(failures)} failed:"]
    for index, failure in islice(failed.items(), _FAILURES_SHOWN):
        lines.append(f"- {numbered(word, index)}: {failure.message}" if word else f"- {failure.message}")
    unknown = any(failure.work == "unknown" for failure in failures)
    return Failure(failures[0].code, "\n".join(lines), "unknown" if unknown else "ended")
