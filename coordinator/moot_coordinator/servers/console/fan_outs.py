"""The branches of each `parallel`, and of each route to several, for comparing their replies."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from moot_coordinator.flows import Call, Route, Step
from moot_coordinator.flows.candidates import AVAILABLE
from moot_coordinator.flows.kinds.map import Map
from moot_coordinator.flows.kinds.parallel import Parallel
from moot_coordinator.flows.merging import ballot
from moot_coordinator.journal.decisions import FELL_BACK, SETTLED, StepFailure
from moot_coordinator.journal.paths import is_under
from moot_coordinator.journal.run_view import Run, RunStep
from moot_coordinator.journal.state import CallState, RunState, Status

_MOST_FAN_OUTS = 6
_MOST_BRANCHES = 12


@dataclass
class Branch:
    """`call` is the last of its `calls`, and `failure` that of a step in it that is no call."""

    position: int
    label: str
    status: Status
    call: CallState
    step: RunStep
    calls: int
    failure: StepFailure | None
    has_won: bool = False


@dataclass(frozen=True)
class FanOut:
    path: str
    kind: str
    branches: list[Branch]

    @property
    def shown(self) -> list[Branch]:
        """If there are too many, the winners and the failures are among them."""
        kept = sorted(self.branches, key=lambda each: (not each.has_won, each.status != "failed"))[:_MOST_BRANCHES]
        return sorted(kept, key=lambda each: each.position)


class FanOuts:
    """`shown` are the last few that have called two branches or more, and `left_out` counts the others."""

    def __init__(self, state: RunState, run: Run, step_at: Callable[[str], Step | None]) -> None:
        self._state = state
        self._steps = {step.path: step for step in run.steps}
        self._calls: defaultdict[str, defaultdict[str, list[CallState]]] = defaultdict(lambda: defaultdict(list))
        for call in state.calls.values():
            self._file(call)
        steps = {path: step_at(path) for path, branches in self._calls.items() if len(branches) > 1}
        self._unfailed = {path for path, step in steps.items() if isinstance(step, Parallel | Route | Map)}
        self._unfailed -= state.step_failures.keys()
        found = [(path, step) for path, step in steps.items() if isinstance(step, Parallel | Route)]
        self.shown = [self._fan_out(path, step) for path, step in found[-_MOST_FAN_OUTS:]]
        self.left_out = len(found) - len(self.shown)

    def _file(self, call: CallState) -> None:
        """Under each step above it, by the branch that it is in. A call that an agent made is no branch's reply."""
        names = call.path.split("/")
        top = max((depth for depth, name in enumerate(names) if name.startswith("@calls")), default=0)
        for depth in range(top + 1, len(names)):
            if not names[depth].startswith("@"):
                self._calls["/".join(names[:depth])][names[depth].partition("#")[0]].append(call)

    def _fan_out(self, path: str, step: Parallel | Route) -> FanOut:
        listed = step.parallel if isinstance(step, Parallel) and step.parallel != "all" else None
        if listed:
            labels = {
                str(index): each.as_ or each.callee or f"{each.kind} {index}" for index, each in enumerate(listed)
            }
        else:
            routed = self._state.routes.get(path)
            names = routed.decision.agents if routed else self._state.decided(path, AVAILABLE) or ()
            labels = {name: name for name in names}
        branches = [
            self._branch(position, label, f"{path}/{name}", self._calls[path][name])
            for position, (name, label) in enumerate(labels.items())
            if name in self._calls[path]
        ]
        kind = step.kind
        if isinstance(step, Parallel) and step.race:
            kind = "race"
            self._mark_fastest(path, branches)
        elif step.merge == "vote":
            kind = "vote"
            # The journal has what agents replied, and not what a template or another step made of it.
            is_as_replied = all(isinstance(each, Call) and each.output is None for each in listed or ())
            callees = [each.callee for each in listed] if listed else list(labels)
            if is_as_replied and self._state.started.flows.keys().isdisjoint(callees):
                self._mark_majority(path, branches, len(labels))
        return FanOut(path, kind, branches)

    def _branch(self, position: int, label: str, path: str, calls: list[CallState]) -> Branch:
        telling = [each for each in calls if each.reply or not self._is_done_without(each.path, path)]
        call, failure = (telling or calls)[-1], self._own_failure(path)
        step = self._steps[call.path]
        status = "failed" if failure else step.status
        if any(is_under(asked.path, path) for asked in self._state.open.values()):
            status = "input_required"
        elif not self._state.ended and any(not each.finished for each in calls):
            status = "working"
        return Branch(position, label, status, call, step, len(calls), failure)

    def _own_failure(self, branch: str) -> StepFailure | None:
        """Unless a fallback stood in for it."""
        fallbacks = self._state.all_decided(FELL_BACK) if self._state.step_failures else {}
        mended = {path for at, paths in fallbacks.items() if is_under(at, branch) for path in paths}
        for path, failures in reversed(self._state.step_failures.items()):
            if is_under(path, branch) and path not in mended and not self._is_done_without(path, branch):
                return failures[-1]
        return None

    def _is_done_without(self, path: str, branch: str) -> bool:
        """Whether the step is in a branch of a fan-out further in, which has not failed for the lack of it."""
        while path != branch and is_under(path, branch):
            path, _, name = path.rpartition("/")
            if path in self._unfailed and not name.startswith("@"):
                return True
        return False

    def _mark_fastest(self, path: str, branches: list[Branch]) -> None:
        settled = self._state.decided(path, SETTLED)
        if settled is None:
            return
        for branch in branches:
            if branch.position not in settled:
                branch.status = "canceled"
            branch.has_won = branch.status == "completed" and path not in self._state.step_failures

    def _mark_majority(self, path: str, branches: list[Branch], voters: int) -> None:
        is_over = self._state.ended or len(branches) == voters
        if not is_over or path in self._state.step_failures:
            return
        if any(each.status not in ("completed", "failed") for each in branches):
            return
        cast = {each.position: ballot(each.step.text) for each in branches if each.status == "completed"}
        leaders = Counter(cast.values()).most_common(2)
        if len(leaders) == 1 or (leaders and leaders[0][1] > leaders[1][1]):
            for branch in branches:
                branch.has_won = cast.get(branch.position) == leaders[0][0]
