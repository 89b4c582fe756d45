"""The lines of progress that a journal keeps: a coding agent's, since they are the only record of its tool calls."""

from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.state import RunState

MOST_KEPT = 1000
LONGEST_KEPT = 500


def progress_line(number: int) -> Decision[str]:
    """At the call's path, from 0."""
    return Decision(f"progress {number}")


def kept_progress(run: RunState, path: str) -> list[str]:
    lines: list[str] = []
    while (line := run.decided(path, progress_line(len(lines)))) is not None:
        lines.append(line)
    return lines
