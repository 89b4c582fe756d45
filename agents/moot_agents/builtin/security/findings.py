"""What a scan learns about one file."""

from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


@dataclass(frozen=True)
class Finding:
    """One problem on one line. No field holds a secret's value.

    `accepted` means that a comment on the line waives this very rule.
    """

    path: str
    line: int
    severity: Severity
    rule: str
    problem: str
    advice: str
    snippet: str = ""
    accepted: bool = False


@dataclass
class Scanned:
    """`gap` says why the file, or the Python in it, could not be checked."""

    findings: list[Finding] = field(default_factory=list)
    gap: Literal["binary", "huge", "syntax"] | None = None
