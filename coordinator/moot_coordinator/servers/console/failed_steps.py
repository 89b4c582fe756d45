"""What failed in a run, and what came of each failure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from moot_coordinator.journal.decisions import ENDED_BY, FELL_BACK
from moot_coordinator.journal.state import RunState
from moot_core import ErrorCode

# It is `unsettled` while the run goes on, and `passed` if the run came to another end.
Effect = Literal["ended", "retried", "fell_back", "passed", "unsettled"]

_NAMES_A_STEP = re.compile(r"Step ([^\s:]+)")


@dataclass(frozen=True)
class FailedStep:
    path: str
    code: ErrorCode
    message: str
    effect: Effect

    @property
    def is_absorbed(self) -> bool:
        return self.effect in ("retried", "fell_back")


def failed_steps(run: RunState) -> dict[str, list[FailedStep]]:
    """By path. A step that only passed on a failure from below is not among them."""
    failures = _failures(run)
    ended_by = set(_ended_by(run, failures))
    fell_back = {path for paths in run.all_decided(FELL_BACK).values() for path in paths}

    def effect(path: str, is_last: bool) -> Effect:
        if _next_attempt(path) in run.calls:
            return "retried"
        if path in ended_by and is_last:
            return "ended"
        if path in fell_back:
            return "fell_back"
        return "passed" if run.ended else "unsettled"

    return {
        path: [FailedStep(path, *failure, effect(path, failure is here[-1])) for failure in here]
        for path, here in failures.items()
    }


def to_blame(run: RunState, failed: Mapping[str, list[FailedStep]]) -> list[str]:
    """The paths that the run's error or its gaps come from, without the steps that failed only because of them."""
    if not run.ended or not (run.ended.failure or run.ended.gaps):
        return []
    effect = "ended" if run.ended.failure else "passed"
    paths = [path for path, here in failed.items() if here[-1].effect == effect]
    above = {path[:end] for path in paths for end, character in enumerate(path) if character == "/"}
    return [path for path in paths if path not in above]


def _failures(run: RunState) -> dict[str, list[tuple[ErrorCode, str]]]:
    failures = {}
    for path, call in run.calls.items():
        if call.finished and call.finished.failure:
            failures[path] = [(call.finished.failure.code, call.finished.failure.message)]
    for path, own in run.step_failures.items():
        failures.setdefault(path, []).extend((each["code"], each["message"]) for each in own)
    error = run.ended.failure if run.ended else None
    if error and not run.is_decided("", ENDED_BY):  # An older run has only its error, which may name the step.
        named = _NAMES_A_STEP.match(error.message)
        if named and named[1].partition("/")[0] == run.started.to:
            failures.setdefault(named[1], [(error.code, error.message)])
    return failures


def _ended_by(run: RunState, failures: dict[str, list[tuple[ErrorCode, str]]]) -> list[str]:
    error = run.ended.failure if run.ended else None
    if error is None:
        return []
    paths = run.decided("", ENDED_BY)
    if paths is not None:
        return paths
    return [path for path, here in failures.items() if here[-1][1] in error.message]


def _next_attempt(path: str) -> str:
    above, slash, name = path.rpartition("/")
    agent, _, attempt = name.partition("#")
    return f"{above}{slash}{agent}#{int(attempt or 1) + 1}"
