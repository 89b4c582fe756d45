"""`approve`: a person says whether the run may go on."""

from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.templates import Template, render
from moot_protocol import Failure, Reply
from moot_protocol.messages import is_approval


class Approve(Step):
    kind = "approve"

    approve: Template

    async def run(self, scope: Scope, given: Reply) -> Outcome:
        answer = await scope.run.approve(scope, render(self.approve, scope, given).text, given)
        if is_approval(answer):
            return given
        return Failure("rejected", f"Step {scope.path} was not approved. The answer was {answer[:500]!r}, not yes.")
