"""An evaluation for a person to read: what failed and why, then the totals."""

from collections.abc import Iterator

from moot.evaluation.checks import quoted
from moot.evaluation.results import Attempt, CaseResult, Evaluation
from moot_core.text import shorten

_LONGEST_LINE = 600


def summary_of(evaluation: Evaluation) -> Iterator[str]:
    for case in evaluation.cases:
        if not case.passed:
            yield from _failed_case(case)
            yield ""
    attempts = [attempt for case in evaluation.cases for attempt in case.attempts]
    unmetered = sorted({agent for attempt in attempts for agent in attempt.unmetered})
    if unmetered:
        yield f"max_cost counted nothing for {', '.join(unmetered)}, which reported no usage."
    totals = f"{evaluation.passed} passed, {evaluation.failed} failed"
    tokens = sum(attempt.tokens for attempt in attempts)
    line = f"{totals} · {time_and_cost(evaluation.seconds, tokens, evaluation.cost)}"
    judging = sum(attempt.judge_cost for attempt in attempts)
    if judging:
        line += f", of which ${judging:.4f} for judging"
    yield line


def time_and_cost(seconds: float, tokens: int, cost: float) -> str:
    facts = [f"{seconds:.1f} s"]
    if tokens:
        facts.append(f"{tokens:,} tokens")
    facts.append(f"${cost:.4f}" if cost else "no cost reported")
    return " · ".join(facts)


def _failed_case(case: CaseResult) -> Iterator[str]:
    """Attempts that failed in the same way are shown once."""
    heading = f"FAILED  {_one_line(case.name)}"
    if len(case.attempts) > 1:
        heading += f" (passed {case.passes} of {len(case.attempts)})"
    yield heading
    distinct = {tuple(map(str, attempt.failures)): attempt for attempt in case.attempts if not attempt.passed}
    for attempt in distinct.values():
        for line in _failed_attempt(attempt):
            yield f"  {_one_line(line)}"


def _failed_attempt(attempt: Attempt) -> Iterator[str]:
    yield from map(str, attempt.failures)
    if not attempt.runs:
        return
    if not any(failure.check in ("status", "run") for failure in attempt.failures):
        yield f"Answer: {quoted(attempt.answer)}"
    yield f"Run {attempt.runs[-1]} · {time_and_cost(attempt.seconds, attempt.tokens, attempt.cost)}"


def _one_line(text: str) -> str:
    return shorten(" ".join(text.split()), _LONGEST_LINE)
