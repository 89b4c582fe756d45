"""`supervise`: an agent instructs workers, turn by turn, until it can answer."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from moot_coordinator.flows.branches import Branch, run_branches
from moot_coordinator.flows.candidates import Listed, all_or_list, drawn_names, pinned_cards, pinned_names, too_few
from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.deciding_agents import Invalid, available, background, consult, roster
from moot_coordinator.flows.functions import OrFunction
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.merging import as_sections, labelled
from moot_coordinator.flows.passing_on import attachments, in_words
from moot_coordinator.flows.reasons import as_words
from moot_coordinator.flows.scope import Outcome, Scope, Skipped
from moot_coordinator.flows.step import Step
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_core import Card, Content, Failure, File, Reply
from moot_core.config import Place, check_spelling, fault
from moot_core.hints import Hints, Worker

_TOOLS = Decision[Sequence[str] | None]("tools")


@dataclass(frozen=True)
class _Orders:
    """One turn's calls, each an agent and its instruction, and the workers that they define."""

    calls: list[tuple[str, str]]
    spawned: dict[str, Worker]
    reason: str


@dataclass
class _Progress:
    """What has happened so far. `tools` are the supervisor's own, or None if it cannot spawn."""

    workers: list[str]
    cards: dict[str, Card]
    tools: Sequence[str] | None
    spawned: dict[str, Worker] = field(default_factory=dict)
    done: list[dict[str, Any]] = field(default_factory=list)
    done_in_words: list[str] = field(default_factory=list)
    files: dict[File, None] = field(default_factory=dict)


class Supervise(Step):
    kind = "supervise"
    child_word = "turn"

    supervise: Annotated[Listed, all_or_list(str, 0)]
    by: OrFunction[str]
    max: PositiveInt = 10
    spawn: NonNegativeInt = 0

    @model_validator(mode="after")
    def _has_workers(self) -> Self:
        if not (self.supervise or self.spawn):
            raise fault(("supervise",), "there is nobody to supervise. Name the workers, or allow `spawn`")
        return self

    @property
    def takes_everyone(self) -> bool:
        return self.supervise == "all"

    def parts(self) -> Iterator[tuple[Place, str]]:
        if self.supervise != "all":
            for index, name in enumerate(self.supervise):
                yield ("supervise", index), name

    def agent_parts(self) -> Iterator[tuple[Place, str]]:
        yield ("by",), self.by

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        supervisor = chart.member(self.by, before)
        workers = list(self.supervise and drawn_names(self.supervise, self, chart))
        if self.spawn:
            workers.append(f"up to {self.spawn} new workers")
        for name in workers:
            chart.link([End(supervisor, "instructs")], chart.member(name), "both ways")
        return [End(supervisor)]

    async def run(self, scope: Scope, content: Content) -> Outcome:
        workers = pinned_names(self.supervise, self, scope)
        if self.takes_everyone and not (workers or self.spawn):
            return too_few(workers, 1, scope)
        progress = _Progress(workers, await pinned_cards(workers, scope), self._tools(scope))
        last: Reply | None = None
        for turn in range(self.max):
            inner = scope.child(turn, fresh=True)
            prompt = self._prompt(scope, content, progress, self.max - turn)
            orders = await consult(inner.child("@by"), self.by, prompt, _SCHEMA, partial(self._read, scope, progress))
            if isinstance(orders, Failure):
                return orders
            if isinstance(orders, Reply):
                scope.frame.has_replied = True
                return Reply(orders.text, orders.data, tuple(progress.files))
            last = await self._carry_out(inner, content, orders, progress) or last
        if last is None:
            message = (
                f"Step {scope.path}: in its max of {self.max} turns no worker replied and {self.by} gave no answer."
            )
            return Failure("max_reached", message)
        scope.stop_at_max(self.max, "turns")
        return last

    def _tools(self, scope: Scope) -> Sequence[str] | None:
        if not self.spawn:
            return None
        return scope.run.pinned(scope.path, _TOOLS, partial(self._open_tools, scope))

    def _open_tools(self, scope: Scope) -> Sequence[str] | None:
        supervisor = scope.run.directory.members.get(self.by)
        if supervisor is None or supervisor.policy.tools is None:
            return None
        policy = supervisor.policy
        return [tool for tool in supervisor.policy.tools if policy.may_call.get(tool) not in scope.run.hidden]

    async def _carry_out(self, scope: Scope, content: Content, orders: _Orders, progress: _Progress) -> Reply | None:
        names = [name for name, _ in orders.calls]
        scope.run.route(scope.path, content, RoutingChoice("supervisor", tuple(names), 1.0, orders.reason))
        progress.spawned |= orders.spawned
        files = tuple(dict.fromkeys((*content.files, *attachments(progress.files, scope))))
        branches = [
            Branch(
                name,
                scope.child(index, frame=scope.fork()),
                Content(instruction, files=files),
                self._work_of(name, progress),
            )
            for index, (name, instruction) in enumerate(orders.calls)
        ]
        outcomes = await run_branches(scope, branches)
        for (name, instruction), outcome in zip(orders.calls, outcomes.values(), strict=True):
            done = {"agent": name, "instruction": instruction} | _result(outcome)
            progress.done.append(done)
            progress.done_in_words.append(_in_words(done))
            if isinstance(outcome, Reply):
                progress.done_in_words[-1] += in_words(outcome, scope)
                progress.files |= dict.fromkeys(outcome.files)
        replies: dict[int, Outcome] = {index: each for index, each in outcomes.items() if isinstance(each, Reply)}
        return as_sections(labelled(names, replies)) if replies else None

    def _work_of(self, name: str, progress: _Progress) -> Callable[[Scope, Content], Awaitable[Outcome]]:
        if name in progress.spawned:
            return partial(self._call_spawned, progress.spawned[name])
        return call_of(name).execute

    async def _call_spawned(self, worker: Worker, scope: Scope, content: Content) -> Outcome:
        """A spawned worker is a fresh context on the supervisor's own server."""
        outcome = await scope.run.call(scope.child(worker.name), self.by, content, hints=Hints(spawn=worker))
        scope.note_reply(worker.name, outcome)
        if isinstance(outcome, Reply):
            scope.frame.remember(worker.name, outcome)
        return outcome

    def _read(self, scope: Scope, progress: _Progress, reply: dict[str, Any]) -> _Orders | Reply:
        calls, answer = reply.get("calls"), reply.get("answer")
        if not calls:
            if answer is None or not str(answer).strip():
                raise Invalid('it needs either "calls" or an "answer", and not an empty one')
            return Reply(answer) if isinstance(answer, str) else Reply.of_data(answer)
        orders = _Orders([], {}, as_words(reply.get("reason")))
        for call in _checked_calls(calls):
            name, known = call["agent"], [*progress.workers, *progress.spawned, *orders.spawned]
            if name not in known:
                if not call.get("instructions") or progress.tools is None:
                    raise Invalid(f"{name!r} is not one of {', '.join(known) or 'the workers, of whom there are none'}")
                if len(progress.spawned) + len(orders.spawned) >= self.spawn:
                    raise Invalid(f"you may define only {self.spawn} new workers")
                orders.spawned[name] = _worker(name, call, progress.tools, scope)
            orders.calls.append((name, call["instruction"]))
        return orders

    def _prompt(self, scope: Scope, content: Content, progress: _Progress, turns_left: int) -> Content:
        listed, entries = roster([*progress.workers, *progress.spawned], progress.cards)
        context, facts = background(scope, content)
        so_far = "\n\n".join(progress.done_in_words)
        turns = "This is your last turn, so answer."
        if turns_left > 1:
            turns = f"You have {turns_left} turns, with this one."
        prompt = (
            "You supervise these workers. Instruct one or more of them, or give the final answer. A worker sees only "
            f"your instruction, so put in it all that the worker needs. {turns}\n\n"
            f"# Workers\n\n{listed or 'None yet.'}\n\n{context}\n\n"
            f"# Work so far\n\n{so_far or 'None.'}\n\n# Your reply\n\n"
            'Only JSON: {"calls": [{"agent": "name", "instruction": "..."}], "reason": "..."} or {"answer": "..."}'
        )
        facts |= {"role": "supervisor", "agents": entries, "replies": list(progress.done), "turns_left": turns_left}
        left = self.spawn - len(progress.spawned)
        if progress.tools is not None and left:
            prompt += (
                f'\nYou may define {left} new workers: give a call a new name, "instructions", '
                f'and "tools" from: {", ".join(progress.tools) or "(none)"}.'
            )
            facts["spawn"] = {"left": left, "tools": list(progress.tools)}
        return Content(prompt, facts, attachments([*content.files, *progress.files], scope))


def _checked_calls(calls: Any) -> Iterator[dict[str, Any]]:
    malformed = Invalid('"calls" must be a list of objects, each with the strings "agent" and "instruction"')
    if not isinstance(calls, list):
        raise malformed
    for call in calls:
        if not isinstance(call, dict) or not all(isinstance(call.get(key), str) for key in ("agent", "instruction")):
            raise malformed
        if not call["instruction"].strip():
            raise Invalid(f"the instruction for {call['agent']} is empty, and is all that it would see")
        yield call


def _in_words(done: dict[str, Any]) -> str:
    heading = f"## {done['agent']}\n\nInstruction: {done['instruction']}"
    if "reply" in done:
        return f"{heading}\n\nReply: {done['reply']}"
    return f"{heading}\n\nError: {done['error']}"


def _result(outcome: Outcome | Skipped) -> dict[str, Any]:
    if isinstance(outcome, Skipped):
        return {"error": "skipped: its `when` does not hold for this instruction."}
    if isinstance(outcome, Failure):
        return {"error": f"{outcome.code}: {outcome.message}"}
    if outcome.data is None:
        return {"reply": outcome.text}
    return {"reply": outcome.text, "data": outcome.data}


def _worker(name: str, call: dict[str, Any], allowed: Sequence[str], scope: Scope) -> Worker:
    try:
        check_spelling(name)
    except ValueError as error:
        raise Invalid(str(error)) from error
    if scope.run.pinned(scope.path, Decision[bool](f"taken: {name}"), lambda: bool(available([name], scope))):
        raise Invalid(f"the name {name!r} is taken")
    tools = call.get("tools") or []
    if not isinstance(tools, list) or any(tool not in allowed for tool in tools):
        raise Invalid(f"a new worker's tools must be a list from: {', '.join(allowed) or '(none)'}")
    return Worker(name=name, instructions=str(call["instructions"]), tools=tools)


_TEXT = {"type": "string"}
_CALL = {"agent": _TEXT, "instruction": _TEXT, "instructions": _TEXT, "tools": {"type": "array", "items": _TEXT}}
_SCHEMA = {
    "type": "object",
    "properties": {
        "calls": {
            "type": "array",
            "items": {"type": "object", "properties": _CALL, "required": ["agent", "instruction"]},
        },
        "reason": _TEXT,
        "answer": _TEXT,
    },
}
