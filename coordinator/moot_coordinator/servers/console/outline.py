"""A run as its flow: the journal's paths, grown into a tree and named from the run's copy of its flows."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from moot_coordinator.flows import Call, Route, Step
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.plan import parse_flows
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import STATE_ENTERED
from moot_coordinator.journal.paths import numbered
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.journal.run_view import Run, RunStep
from moot_coordinator.journal.state import CallState, RunState
from moot_coordinator.servers.console.decision_text import decision_text
from moot_coordinator.servers.console.failed_steps import FailedStep
from moot_coordinator.servers.console.flow_pages import FlowPages, Tree
from moot_core import Usage

Doing = Literal["starting", "working", "waiting"]

_ROLES = {
    "@fallback": "fallback",
    "@followup": "follow-up",
    "@default": "default",
    "@by": "decides",
    "@merge": "merges",
    "@again": "asked again",
    "@calls": "as a tool",
}


@dataclass(frozen=True)
class Span:
    """A stretch of the timeline, in hundredths of the whole. A call is `starting` until its agent can take it."""

    left: float
    width: float
    doing: Doing


@dataclass
class Node:
    """A call (with `call` and `step`), an approval, or a group of nodes. `tags` say what it is to its parent.

    One with `elsewhere` stands for that many steps on other pages. Its `page` has the nearest of them.
    """

    path: str
    kind: str = ""
    name: str = ""
    tags: list[str] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    decision: RoutingChoice | None = None
    route: Route | None = None
    call: CallState | None = None
    step: RunStep | None = None
    usage: Usage = field(default_factory=Usage)
    asked: list[ev.Asked] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    reached: bool = True
    failures: list[FailedStep] = field(default_factory=list)
    decision_text: list[tuple[str, str]] = field(default_factory=list)
    elsewhere: int = 0
    page: int = 0


class Outline:
    """`nodes` are those of one page. The timeline is `seconds` long.

    A step that the run has not reached does not name an agent or flow that is `hidden`.
    """

    def __init__(
        self,
        state: RunState,
        run: Run,
        failed: Mapping[str, list[FailedStep]],
        pages: FlowPages,
        page: int,
        hidden: frozenset[str],
    ) -> None:
        self._state = state
        self._hidden = hidden
        self._failed = failed
        self._pages = pages
        self._page = page
        self._shown = pages.shown(page)
        self._flows = _parsed(state.started.flows)
        self._steps = {step.path: step for step in run.steps}
        self._states_entered = state.all_decided(STATE_ENTERED)
        self._asked: defaultdict[str, list[ev.Asked]] = defaultdict(list)
        for asked in state.asked.values():
            self._asked[asked.path].append(asked)
        stopped = state.ended or state.parked
        self._end = stopped.at if stopped else time.time()
        self.seconds = max(self._end - state.started.at, 0.001)
        self.nodes = self._children("", call_of(state.started.to), pages.tree)

    def step_at(self, path: str) -> Step | None:
        """None where the flow names none."""
        step: Step | None = call_of(self._state.started.to)
        names = path.split("/")
        for depth, name in enumerate(names, 1):
            step = self._step_at(step, name, "/".join(names[:depth]))
        return step

    def _children(self, path: str, step: Step | None, tree: Tree) -> list[Node]:
        nodes: list[Node] = []
        paths = {name: f"{path}/{name}".removeprefix("/") for name in self._names_in_order(step, tree)}
        for is_here, group in groupby(paths, lambda name: name not in tree or paths[name] in self._shown):
            names = list(group)
            if is_here:
                for name in names:
                    nodes += self._child(paths[name], step, name, tree.get(name))
            elif not self._pages.only_failed:
                nodes.append(self._elsewhere([paths[name] for name in names]))
        return nodes

    def _child(self, path: str, parent: Step | None, name: str, tree: Tree | None) -> list[Node]:
        step = self._step_at(parent, name, path)
        if tree is None:
            found = [Node(path, _kind(step), self._shown_callee(step), reached=False)]
        else:
            found = self._nodes(path, step, tree)
        tag = self._tag(parent, name, path)
        if tag:
            if len(found) != 1:
                found = [Node(f"{path}/", children=found)]
            found[0].tags.insert(0, tag)
        return found

    def _elsewhere(self, paths: list[str]) -> Node:
        page = self._pages.number_of(paths[0])
        if page < self._page:
            page = self._pages.number_of(paths[-1])
        return Node(paths[0], elsewhere=len(paths), page=page)

    def _shown_callee(self, step: Step | None) -> str:
        if step and step.callee and step.callee not in self._hidden:
            return step.callee
        return ""

    def _names_in_order(self, step: Step | None, tree: Tree) -> list[str]:
        """With the stages that the run has not reached."""
        if step and step.has_stages and not self._pages.only_failed:
            stages = [str(number) for number, _ in enumerate(step.parts())]
            return stages + [name for name in tree if not name.isdigit()]
        return list(tree)

    def _nodes(self, path: str, step: Step | None, tree: Tree) -> list[Node]:
        """The node at the path or, where that would say nothing, those inside it."""
        name = path.rpartition("/")[2]
        node = Node(path, children=self._children(path, step, tree), asked=self._asked[path])
        if not isinstance(step, Call):
            node.kind = _kind(step)
        node.failures = self._failed.get(path, [])
        node.spans = [self._wait(asked) for asked in node.asked]
        if path in self._state.routes:
            node.decision = self._state.routes[path].decision
            node.route = step if isinstance(step, Route) else None
        if path in self._steps:
            self._add_call(node, self._state.calls[path], attempt=name.partition("#")[2])
        elif name in self._state.started.flows:
            node.name = name
        elif node.failures:
            node.name = self._shown_callee(step)
        if node.kind or node.name or node.decision or node.failures:
            return [node]
        return node.children

    def _add_call(self, node: Node, call: CallState, attempt: str) -> None:
        node.kind, node.name = "call", call.agent
        node.call, node.step, node.usage = call, self._steps[call.path], _usage(call)
        node.decision_text = decision_text(self._state, call)
        if attempt:
            node.tags.append(f"attempt {attempt}")
        ended = call.finished.at if call.finished else self._end
        sent = call.exchanges[0].began if call.exchanges else ended
        node.spans.insert(0, self._span(call.began, sent, "starting"))
        for exchange in call.exchanges:
            stopped = exchange.paused.at if exchange.paused else ended
            node.spans.append(self._span(exchange.began, stopped, "working"))

    def _step_at(self, parent: Step | None, name: str, path: str) -> Step | None:
        """The step that runs at a path. None where the flow names none."""
        if name in self._flows:
            return self._flows[name]
        if parent is None:
            return None
        if name.isdigit():
            return parent.child(int(name), self._states_entered.get(path))
        # A role such as `@fallback` is named after the key that holds its step.
        inner = getattr(parent, name[1:], None) if name.startswith("@") else None
        return inner if isinstance(inner, Step) else None

    def _tag(self, parent: Step | None, name: str, path: str) -> str | None:
        if name.startswith("@"):
            return _ROLES.get(name.rstrip("0123456789"))
        if path in self._states_entered:
            return f"state {self._states_entered[path]}"
        if parent and parent.child_word and name.isdigit():
            return numbered(parent.child_word, int(name))
        return None

    def _wait(self, asked: ev.Asked) -> Span:
        answered = self._state.answers.get(asked.id)
        return self._span(asked.at, answered.at if answered else self._end, "waiting")

    def _span(self, began: float, ended: float, doing: Doing) -> Span:
        """Never too thin to see."""
        width = min(100, max(1, 100 * (ended - began) / self.seconds))
        left = min(100 - width, max(0, 100 * (began - self._state.started.at) / self.seconds))
        return Span(round(left, 2), round(width, 2), doing)


def _parsed(flows: dict[str, Any]) -> dict[str, Step]:
    try:
        return parse_flows(flows)
    except ValueError:  # They have a kind of step that only the program which made the run defines.
        return {}


def _kind(step: Step | None) -> str:
    return step.kind if step else ""


def _usage(call: CallState) -> Usage:
    questions = [exchange.paused.question.usage for exchange in call.exchanges if exchange.paused]
    return sum(questions, call.used)
