"""Running branches at once, for every kind of step that does."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from moot_coordinator.flows.activity import Gate
from moot_coordinator.flows.scope import NotReusable, Outcome, Scope
from moot_protocol import Reply


@dataclass(frozen=True)
class Branch:
    """`scope` has a frame of its own, forked from the step's."""

    label: str | None
    scope: Scope
    given: Reply
    work: Callable[[Scope, Reply], Awaitable[Outcome]]


async def run_branches(
    scope: Scope, branches: Sequence[Branch], *, need: int = 0, race: bool = False, limit: int | None = None
) -> dict[int, Outcome]:
    """The outcomes by position, in declared order, of the branches that ended before the step was settled.

    It is settled when all have ended, when `need` successes are out of reach or, in a race, when they are in.
    """
    if race and scope.run.decided(scope.path, "settled") is None:
        await _keep_winners(scope, branches, need)
    counted: list[int] | None = scope.run.decided(scope.path, "settled")
    if counted is not None:
        outcomes = await _Workers(scope, branches, counted, lambda won, lost: False).run(limit)
    else:

        def settled(won: int, lost: int) -> bool:
            return (race and won >= need) or len(branches) - lost < need

        outcomes = await _Workers(scope, branches, range(len(branches)), settled).run(limit)
        # Even if every branch ended: in a later walk they may end in another order, and settle the step sooner.
        if race or (need > 1 and sum(isinstance(outcome, Reply) for outcome in outcomes.values()) < need):
            await scope.run.decide(scope.path, "settled", sorted(outcomes))
    if len(outcomes) < len(branches):
        await scope.give_up("settled")
    ordered = dict(sorted(outcomes.items()))
    for index, outcome in ordered.items():
        scope.frame.join(branches[index].scope.frame, outcome)
    return ordered


async def _keep_winners(scope: Scope, branches: Sequence[Branch], need: int) -> None:
    """In a retry, settles a race before any loser starts, if its winners can win again with no new work."""
    winners: list[int] = []
    for index in scope.run.raced_before(scope.path):
        if index < len(branches) and len(winners) < need:  # The flow may have changed.
            branch = branches[index]
            with suppress(NotReusable):
                trial = replace(branch.scope, frame=branch.scope.fork(), reuse_only=True)
                if isinstance(await branch.work(trial, branch.given), Reply):
                    winners.append(index)
    if winners and len(winners) == need:
        await scope.run.decide(scope.path, "settled", winners)


class _Workers:
    def __init__(
        self, scope: Scope, branches: Sequence[Branch], wanted: Sequence[int], settled: Callable[[int, int], bool]
    ) -> None:
        self._activity = scope.activity
        self._branches = branches
        self._wanted = wanted
        self._next = iter(wanted)
        self._settled = settled
        self._done = Gate(scope.activity)
        self._over = False
        self._won = 0
        self._outcomes: dict[int, Outcome] = {}

    async def run(self, limit: int | None) -> dict[int, Outcome]:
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
        while not self._over and (index := next(self._next, None)) is not None:
            branch = self._branches[index]
            outcome = await branch.work(branch.scope, branch.given)
            if self._over:
                return
            self._outcomes[index] = outcome
            self._won += isinstance(outcome, Reply)
            if len(self._outcomes) == len(self._wanted) or self._settled(self._won, len(self._outcomes) - self._won):
                self._over = True
                self._done.open()
