"""A flow that an agent uses as a tool.

It sees its instruction and the shared state, and leaves only its reply and what it saved. A replay skips it once the
agent has replied, as do the cache and a retry, so whatever else it read or wrote would differ with the way that the run
came. The state is safe, since it is in the agent's digest, and the changes are in the agent's reply.
"""

from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.scope import Outcome, Runtime, Scope
from moot_coordinator.journal.paths import without_attempts
from moot_core import Content, Reply


async def call_tool_flow(scope: Scope, flow: str, content: Content, caller: str) -> Outcome:
    frame = replace(scope.fork(), memory={})
    run = _RunApart(scope.run, content, {caller, *_callers_on(scope.path)})
    outcome = await call_of(flow).run(replace(scope, run=cast(Runtime, run), frame=frame, names={}), content)
    scope.frame.save(frame.saved)
    if isinstance(outcome, Reply) and frame.gaps:
        return replace(outcome, text=f"{outcome.text}\n\nThis reply is partial. {' '.join(frame.gaps)}")
    return outcome


class _RunApart:
    """The run, as if the instruction were the first request of a thread."""

    def __init__(self, run: Runtime, request: Content, callers: set[str]) -> None:
        self._run = run
        self.request = request
        self.history = ()
        self.earlier_notes: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        # Or `all` would make a cycle, which the team's own names cannot.
        self.directory = copy(run.directory)
        self.directory.public = [name for name in run.directory.public if name not in callers]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._run, name)


def _callers_on(path: str) -> list[str]:
    parts = without_attempts(path).split("/")
    return [agent for agent, part in pairwise(parts) if part.startswith("@calls")]
