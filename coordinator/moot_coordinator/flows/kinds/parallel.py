"""`parallel`: every branch gets the same input."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, PositiveInt, model_validator

from moot_coordinator.flows.candidates import all_or_list, drawn_names, pinned_names, too_few
from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.fan_out import FanOut
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import AnyStep, Step, parse_step
from moot_core import Content
from moot_core.config import Place, fault


class Parallel(FanOut):
    kind = "parallel"

    parallel: Annotated[Literal["all"] | list[AnyStep], all_or_list(Annotated[Step, BeforeValidator(parse_step)], 1)]
    race: bool = False
    limit: PositiveInt | None = None

    @model_validator(mode="after")
    def _need_can_be_met(self) -> Self:
        if self.parallel != "all" and self.need != "all" and self.need > len(self.parallel):
            raise fault(("need",), f"need is {self.need}, but there are only {len(self.parallel)} branches")
        return self

    @property
    def takes_everyone(self) -> bool:
        return self.parallel == "all"

    def parts(self) -> Iterator[tuple[Place, Step]]:
        if self.parallel != "all":
            for index, step in enumerate(self.parallel):
                yield ("parallel", index), step

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        fork = [End(chart.node("join", "race" if self.race else "parallel", before))]
        if self.parallel == "all":
            return self.draw_merge(chart, [End(chart.member(name, fork)) for name in drawn_names("all", self, chart)])
        return self.draw_merge(chart, [end for step in self.parallel for end in step.draw_whole(chart, fork)])

    async def run(self, scope: Scope, content: Content) -> Outcome:
        if self.parallel == "all":
            return await self._call_everyone(scope, content)
        branches = [
            self.branch(step, scope.child(index, frame=scope.fork()), content)
            for index, step in enumerate(self.parallel)
        ]
        return await self.fan_out(scope, content, branches, race=self.race, limit=self.limit)

    async def _call_everyone(self, scope: Scope, content: Content) -> Outcome:
        """The paths have names and no positions, so a retry finds each reply whoever has joined or left since."""
        names = pinned_names("all", self, scope)
        fewest = 1 if self.need == "all" else self.need
        if len(names) < fewest:
            return too_few(names, fewest, scope)
        branches = [
            self.branch(call_of(name), replace(scope, frame=scope.fork(), final=False), content) for name in names
        ]
        return await self.fan_out(scope, content, branches, race=self.race, limit=self.limit)
