"""`approve`: a person says whether the run may go on."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.templates import Template, render
from moot_coordinator.journal.consent import is_stored_yes
from moot_core import Content, Failure
from moot_core.config import Names

# A run stores its flows, so a webhook's address that is a secret stays a name until it is used.
VARIABLE = re.compile(r"\$\{(\w+)\}")


def _check_webhook(url: str) -> str:
    parts = urlsplit(url)
    if not VARIABLE.fullmatch(url) and (parts.scheme not in ("http", "https") or not parts.hostname or "${" in url):
        raise ValueError("this should be a webhook's address, such as https://example.com/hook, or all of it a ${NAME}")
    return url


class Approve(Step):
    kind = "approve"

    approve: Template
    by: Annotated[Names, Field(min_length=1)] | None = None
    notify: Annotated[str, AfterValidator(_check_webhook)] | None = None

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        return [End(chart.node("person", f"approve: {self.approve}", before), "yes")]

    async def run(self, scope: Scope, content: Content) -> Outcome:
        text = (await render(self.approve, scope, content)).text
        answer = await scope.run.approve(scope, text, content, self.by or (), self.notify)
        if not is_stored_yes(answer):
            return rejection(scope, scope.path, answer)
        scope.frame.has_replied = True
        scope.frame.approvals += (scope.path,)
        return content.as_reply()


def rejection(scope: Scope, path: str, answer: str) -> Failure:
    """It quotes the whole answer, which a fallback may pass on as the reason."""
    if scope.run.flow_rules < 3:
        answer = answer[:500]
    return Failure("rejected", f"Step {path} was not approved. The answer was {answer!r}, not yes.")
