"""Running branches at once, for every kind of step that does."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from moot_coordinator.flows.activity import Gate
from moot_coordinator.flows.failures import fail_at
from moot_coordinator.flows.saving import why_too_large
from moot_coordinator.flows.scope import NotReusable, Outcome, Scope, Skipped
from moot_coordinator.journal.decisions import SETTLED
from moot_core import Content, Failure, Reply


@dataclass(frozen=True)
class Branch:
    """`scope` has a frame of its own, forked from the step's."""

    label: str | None
    scope: Scope
    content: Content
    work: Callable[[Scope, Content], Awaitable[Outcome]]

    async def run(self, scope: Scope) -> Outcome | Skipped:
        outcome = await self.work(scope, self.content)
        if isinstance(outcome, Reply) and scope.frame.is_skipped and not scope.run.has_first_rules:
            return Skipped()
        return outcome


@dataclass(frozen=True)
class Need:
    """How many branches must reply. A skipped branch is no reply, and `all` does not ask one of it."""

    replies: int | Literal["all"] = 0
    race: bool = False

    def is_met(self, count: "Count") -> bool:
        if self.replies == "all":
            return count.replied + count.skipped == count.branches
        return count.replied >= self.replies

    def is_out_of_reach(self, count: "Count") -> bool:
        if self.replies == "all":
            return count.failed > 0
        if not (count.replied or count.failed):  # Every branch may yet be skipped, which is no failure.
            return False
        return count.branches - count.failed - count.skipped < self.replies

    def settles(self, count: "Count") -> bool:
        return (self.race and self.is_met(count)) or self.is_out_of_reach(count)


@dataclass
class Count:
    """How the branches that have ended did so."""

    branches: int
    replied: int = 0
    failed: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, branches: int, outcomes: Iterable[Outcome | Skipped]) -> Self:
        count = cls(branches)
        for outcome in outcomes:
            count.add(outcome)
        return count

    def add(self, outcome: Outcome | Skipped) -> None:
        self.replied += isinstance(outcome, Reply)
        self.failed += isinstance(outcome, Failure)
        self.skipped += isinstance(outcome, Skipped)


_WAIT_FOR_ALL = Need()


async def run_branches(
    scope: Scope, branches: Sequence[Branch], *, need: Need = _WAIT_FOR_ALL, limit: int | None = None
) -> dict[int, Outcome | Skipped]:
    """The outcomes by position, in declared order, of the branches that ended before the step was settled.

    It is settled when all have ended, when the need is out of reach or, in a race, when it is met.
    """
    if not need.race:
        fan_outs = (*scope.fan_outs, scope.path)
        for branch in branches:
            branch.scope.fan_outs = fan_outs
    elif scope.run.decided(scope.path, SETTLED) is None:
        await _keep_winners(scope, branches, need)
    counted = scope.run.decided(scope.path, SETTLED)
    if counted is not None:
        outcomes = await _Workers(scope, branches, counted, _WAIT_FOR_ALL).run(limit)
    else:
        outcomes = await _Workers(scope, branches, range(len(branches)), need).run(limit)
        # Even if every branch ended: in a later replay they may end in another order, and settle the step sooner.
        could_end_early = len(branches) > 1 and need.replies != 1
        if need.race or (could_end_early and not need.is_met(Count.of(len(branches), outcomes.values()))):
            await scope.run.decide(scope.path, SETTLED, sorted(outcomes))
    if len(outcomes) < len(branches):
        await scope.give_up("settled")
    return {index: _join(scope, branches[index], outcomes[index], need) for index in sorted(outcomes)}


def _join(scope: Scope, branch: Branch, outcome: Outcome | Skipped, need: Need) -> Outcome | Skipped:
    """A race's loser saves nothing, however early it failed. A branch fails if its changes no longer fit."""
    frame = branch.scope.frame
    if need.race and isinstance(outcome, Failure):
        frame.saved.clear()
    too_large = why_too_large(scope, frame.saved)
    if too_large:
        frame.saved.clear()
        outcome = fail_at(branch.scope, too_large)
    scope.frame.join(frame, outcome)
    return outcome


async def _keep_winners(scope: Scope, branches: Sequence[Branch], need: Need) -> None:
    """In a retry, settles a race before any loser starts, if its winners can win again with no new work."""
    kept: list[int] = []
    count = Count(len(branches))
    for index in scope.run.settled_in_retried_run(scope.path):
        if index >= len(branches):  # The flow has changed.
            continue
        branch = branches[index]
        try:
            outcome = await branch.run(replace(branch.scope, frame=branch.scope.fork(), reuse_only=True))
        except NotReusable:
            continue
        if isinstance(outcome, Failure):
            continue
        kept.append(index)
        count.add(outcome)
        if need.is_met(count):
            await scope.run.decide(scope.path, SETTLED, kept)
            return


class _Workers:
    def __init__(self, scope: Scope, branches: Sequence[Branch], wanted: Sequence[int], need: Need) -> None:
        self._activity = scope.activity
        self._branches = branches
        self._wanted = wanted
        self._next = iter(wanted)
        self._need = need
        self._done = Gate(scope.activity)
        self._over = False
        self._count = Count(len(branches))
        self._outcomes: dict[int, Outcome | Skipped] = {}

    async def run(self, limit: int | None) -> dict[int, Outcome | Skipped]:
        count = min(limit or len(self._wanted), len(self._wanted))
        if count <= 1:
            await self._work()
            return self._outcomes
        self._activity.add(count)
        workers = [asyncio.create_task(self._work()) for _ in range(count)]
        for worker in workers:
            worker.add_done_callback(self._ended)
        try:
            await self._done.wait()
        finally:
            self._over = True
            for worker in workers:
                worker.cancel()
            results = await asyncio.gather(*workers, return_exceptions=True)
        for result in results:
            if isinstance(result, Exception):
                raise result
        return self._outcomes

    def _ended(self, worker: asyncio.Task[None]) -> None:
        if not worker.cancelled() and worker.exception():
            self._done.open()
        self._activity.add(-1)

    async def _work(self) -> None:
        while not self._over:
            index = next(self._next, None)
            if index is None:
                return
            branch = self._branches[index]
            outcome = await branch.run(branch.scope)
            if self._over:
                return
            self._outcomes[index] = outcome
            self._count.add(outcome)
            if len(self._outcomes) == len(self._wanted) or self._need.settles(self._count):
                self._over = True
                self._done.open()
