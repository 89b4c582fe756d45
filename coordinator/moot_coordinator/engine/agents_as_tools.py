"""The calls that an agent asks for. The coordinator makes them, so each is journalled, budgeted and cancellable."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from moot_coordinator.directory import Member
from moot_coordinator.engine.flows_as_tools import call_tool_flow
from moot_coordinator.flows.branches import Branch, run_branches
from moot_coordinator.flows.merging import Section
from moot_coordinator.flows.passing_on import attachments
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.journal.decisions import Decision
from moot_core import Content, Failure, Question, Reply
from moot_core.hints import Worker

CallAgent = Callable[[Scope, str, Content], Awaitable[Outcome]]

_MAY_CALL = Decision[Sequence[str]]("may call")


async def call_tool_agents(
    scope: Scope, member: Member, worker: Worker | None, question: Question, call_agent: CallAgent
) -> Content:
    """The answer for the agent: each reply in text, and as `{"replies": [...]}`."""
    allowed = scope.run.pinned(scope.path, _MAY_CALL, lambda: _may_call(member, worker))

    async def call(name: str, scope: Scope, content: Content) -> Outcome:
        if name not in allowed:
            tools = ", ".join(tool for tool in allowed if tool not in scope.run.hidden) or "it has none"
            return Failure("no_agent", f"{name!r} is not among this agent's tools: {tools}.")
        if name in scope.run.flows:
            return await call_tool_flow(scope, name, content, member.name)
        return await call_agent(scope.child(name), name, content)

    wanted = [_read_call(each) for each in question.data["calls"]]
    branches = [
        Branch(name, scope.child(index, frame=scope.fork()), Content(instruction), partial(call, name))
        for index, (name, instruction) in enumerate(wanted)
    ]
    outcomes = await run_branches(scope, branches)
    sections = [Section(wanted[index][0], outcome) for index, outcome in outcomes.items()]
    files = [file for outcome in outcomes.values() if isinstance(outcome, Reply) for file in outcome.files]
    replies = [_as_data(section) for section in sections]
    return Content("\n\n".join(map(str, sections)), {"replies": replies}, attachments(files, scope))


def _may_call(member: Member, worker: Worker | None) -> list[str]:
    names = [name for tool, name in member.policy.may_call.items() if worker is None or tool in worker.tools]
    return list(dict.fromkeys(names))


def _read_call(call: Any) -> tuple[str, str]:
    if not isinstance(call, dict):
        call = {}
    return str(call.get("agent")), str(call.get("instruction", ""))


def _as_data(section: Section) -> dict[str, Any]:
    reply = section.outcome
    if not isinstance(reply, Reply):
        return {"agent": section.label, **section.value}
    entry: dict[str, Any] = {"agent": section.label, "text": reply.text}
    if reply.data is not None:
        entry["data"] = reply.data
    if reply.files:
        entry["files"] = [{"name": file.name, "media_type": file.media_type} for file in reply.files]
    return entry
