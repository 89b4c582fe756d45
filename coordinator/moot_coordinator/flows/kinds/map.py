"""`map`: a branch for each item of a list."""

from collections.abc import Iterator
from typing import Any

from pydantic import PositiveInt

from moot_coordinator.flows.branches import Branch
from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.fan_out import FanOut
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import AnyStep, Step
from moot_coordinator.flows.templates import Expression, FlowError, items
from moot_coordinator.journal.decisions import Decision
from moot_core import Content, Failure, Reply
from moot_core.config import Place

_MOST_ITEMS = Decision[int]("most items")


class Map(FanOut):
    kind = "map"
    child_word = "item"

    map: AnyStep
    over: Expression
    race: bool = False
    limit: PositiveInt | None = None

    def parts(self) -> Iterator[tuple[Place, Step]]:
        yield ("map",), self.map

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        fork = chart.node("join", "map", before)
        return self.draw_merge(chart, self.map.draw_whole(chart, [End(fork, f"each of {self.over}")]))

    async def run(self, scope: Scope, content: Content) -> Outcome:
        found = await items(self.over, scope, content)
        if not found:
            return Reply.of_data([])
        if self.need != "all" and self.need > len(found):
            raise FlowError(f"need is {self.need}, but `over` gave only {len(found)} items.")
        most = scope.run.pinned(scope.path, _MOST_ITEMS, lambda: scope.run.limits.steps)
        if len(found) > most:
            message = (
                f"Step {scope.path} has {len(found):,} items, and a run may take {most:,} steps. Raise limits.steps."
            )
            return Failure("too_large", message)
        branches = [self._branch_for(scope, index, item) for index, item in enumerate(found)]
        return await self.fan_out(scope, content, branches, race=self.race, limit=self.limit, as_list=True)

    def _branch_for(self, scope: Scope, index: int, item: Any) -> Branch:
        content = Content(item) if isinstance(item, str) else Content.of_data(item)
        names = {**scope.names, "item": item, "index": index}
        inner = scope.child(index, frame=scope.fork(), fresh=True, names=names, items=(*scope.items, (index, content)))
        return self.branch(self.map, inner, content)
