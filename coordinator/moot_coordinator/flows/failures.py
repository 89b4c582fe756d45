"""Where a failure arose. The steps above pass it on unchanged, so only the step of its origin is journalled."""

from collections.abc import Iterable
from dataclasses import dataclass

from moot_coordinator.flows.scope import Scope
from moot_core import Failure


@dataclass(frozen=True)
class Located(Failure):
    """`paths` are that of the call or step that failed, and then those of the failures that made it fail."""

    paths: tuple[str, ...] = ()


def located(failure: Failure, *paths: str) -> Located:
    return Located(failure.code, failure.message, failure.work, failure.retry_after, failure.usage, paths)


def without_location(failure: Failure) -> Failure:
    return Failure(failure.code, failure.message, failure.work, failure.retry_after, failure.usage)


def fail_at(scope: Scope, failure: Failure, causes: Iterable[Failure] = ()) -> Located:
    """Journals the failure as this step's own, unless it came from below."""
    if isinstance(failure, Located):
        return failure
    scope.run.note_failure(scope.path, failure)
    below = (path for cause in causes if isinstance(cause, Located) for path in cause.paths)
    return located(failure, scope.path, *below)
