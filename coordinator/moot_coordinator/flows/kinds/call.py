"""`call`: one agent or flow."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from pydantic import PositiveFloat

from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.failures import fail_at
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.templates import Template, render
from moot_core import Content, Reply
from moot_core.config import Place


class Call(Step):
    kind = "call"

    call: str
    instructions: Template | None = None
    fresh: bool = False
    cache: PositiveFloat | None = None

    @property
    def callee(self) -> str:
        return self.call

    def parts(self) -> Iterator[tuple[Place, str]]:
        yield ("call",), self.call

    def times_itself(self, scope: Scope) -> bool:
        """On a call to an agent, the timeout is each attempt's."""
        return self.call not in scope.run.flows

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        return [End(chart.member(self.call, before))]

    async def run(self, scope: Scope, content: Content) -> Outcome:
        content = await self._with_instructions(scope, content)
        inner = scope.child(self.call, final=True, fresh=scope.fresh or self.fresh, cache=self.cache or scope.cache)
        if self.call in scope.run.flows:
            return await self._call_flow(inner, content)
        outcome = await scope.run.call(inner, self.call, content, timeout=self.timeout)
        scope.note_reply(self.call, outcome)
        return outcome

    async def _with_instructions(self, scope: Scope, content: Content) -> Content:
        if not self.instructions:
            return content
        instructions = (await render(self.instructions, scope, content)).text.rstrip()
        if not instructions:
            return content
        return replace(content, text=f"{instructions}\n\n{content.text}")

    async def _call_flow(self, scope: Scope, content: Content) -> Outcome:
        refusal = scope.run.refusal_of_flow(scope, self.call)
        if refusal:
            return fail_at(scope, refusal)
        scope.within += (self.call,)
        flow = scope.run.flows[self.call]
        if flow.followup is None:
            return await flow.execute(scope, content)
        served = f"served {self.call}"
        if served in scope.run.earlier_notes:
            return await flow.followup.execute(scope.child("@followup", final=True), content)
        outcome = await flow.execute(scope, content)
        if isinstance(outcome, Reply):
            scope.run.notes[served] = "yes"
        return outcome


@lru_cache(maxsize=4096)
def call_of(name: str) -> Call:
    return Call(call=name)
