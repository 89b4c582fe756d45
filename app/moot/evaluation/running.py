"""Running cases against a team, several at once."""

import asyncio
from collections.abc import Callable, Sequence

from moot.evaluation.asking import Asker
from moot.evaluation.cases import Case, Turn
from moot.evaluation.checks import agents_called, check_cost, check_run, said_by, unmetered_agents
from moot.evaluation.judging import ask_judge
from moot.evaluation.results import Attempt, CaseResult, CheckFailure
from moot.evaluation.subject import Subject
from moot_coordinator.journal.run_view import Run
from moot_core.errors import Refusal


async def run_cases(
    subject: Subject, cases: Sequence[Case], *, jobs: int, repeat: int, on_attempt: Callable[[Case, Attempt], None]
) -> list[CaseResult]:
    """Raises Refusal if the team cannot be reached, which is no fault of any case."""
    asker = Asker(subject.team)
    results = [CaseResult(name=case.title, attempts=[]) for case in cases]
    queue = (pair for _ in range(repeat) for pair in zip(cases, results, strict=True))

    async def work() -> None:
        for case, result in queue:
            attempt = await _Conversation(subject, asker, case).attempt()
            result.attempts.append(attempt)
            on_attempt(case, attempt)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(jobs, repeat * len(cases))):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return results


class _Conversation:
    """One attempt at a case, in a new thread. It stops at the first turn that fails."""

    def __init__(self, subject: Subject, asker: Asker, case: Case) -> None:
        self._subject = subject
        self._asker = asker
        self._case = case
        self._runs: list[Run] = []
        self._result = Attempt()

    async def attempt(self) -> Attempt:
        result, turns = self._result, self._case.conversation
        for number, turn in enumerate(turns, 1):
            try:
                await self._take(turn, is_last=number == len(turns))
            except Refusal as refusal:
                if refusal.kind not in ("invalid", "forbidden"):
                    raise
                self._fail("run", str(refusal))
            if result.failures:
                for failure in result.failures:
                    failure.turn = number if len(turns) > 1 else None
                break
        result.runs = [run.run_id for run in self._runs]
        result.agents = agents_called(self._runs)
        result.tokens = sum(run.usage.tokens for run in self._runs)
        result.cost = round(sum(run.usage.cost for run in self._runs), 10)
        result.seconds = round(result.seconds, 3)
        return result

    async def _take(self, turn: Turn, *, is_last: bool) -> None:
        result, expect = self._result, turn.expect
        thread = self._runs[0].thread if self._runs else None
        run, seconds = await self._asker.ask(turn.as_request(thread, self._subject.hops), turn.answers, turn.approve)
        result.seconds += seconds
        result.answer = said_by(run)
        self._runs.append(run)
        result.failures += await check_run(run, expect)
        if expect and expect.max_cost is not None:
            is_for_whole_case = is_last and self._case.expect is not None
            self._check_cost(self._runs if is_for_whole_case else [run], expect.max_cost)
        if expect and expect.judge and not result.failures:
            judgement = await ask_judge(self._asker, self._subject, expect.judge, self._runs)
            result.judge_cost += judgement.cost
            if judgement.fault:
                self._fail("judge", judgement.fault)

    def _check_cost(self, runs: Sequence[Run], most: float) -> None:
        for message in check_cost(runs, most, self._subject.free):
            self._fail("max_cost", message)
        self._result.unmetered = sorted({*self._result.unmetered, *unmetered_agents(runs)})

    def _fail(self, check: str, message: str) -> None:
        self._result.failures.append(CheckFailure(check=check, message=message))
