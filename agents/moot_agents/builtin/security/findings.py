"""What a scan learns about one file."""

import re
from dataclasses import dataclass, field
from typing import Literal

from moot_agents.workspace.masking import MASK, mask
from moot_core.text import shorten

Severity = Literal["high", "medium", "low"]
SecretForm = Literal["assignment", "url", "private_key", "token"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

_SNIPPET = 120
_OPAQUE = re.compile(r"""(["'])(?=[^\s"']*\d)(?=[^\s"']*[A-Za-z])[^\s"'/.]{8,}\1""")


@dataclass(frozen=True)
class Finding:
    """One problem on one line. No field holds a secret's value.

    `accepted` means that a comment on the line waives this very rule. `form` is how a secret was recognised.
    `aside` marks one in a test or example, or in vendored or generated code.
    """

    path: str
    line: int
    severity: Severity
    rule: str
    problem: str
    advice: str
    snippet: str = ""
    accepted: bool = False
    form: SecretForm | None = None
    aside: bool = False

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass
class Scanned:
    """`gap` says why the file, or the code in it, could not be checked."""

    findings: list[Finding] = field(default_factory=list)
    gap: Literal["binary", "huge", "syntax", "foreign"] | None = None


def snippet(line: str, path: str) -> str:
    """A line as a finding quotes it."""
    # An argument that mixes letters and digits may be a password, whatever it is called.
    masked = _OPAQUE.sub(rf"\1{MASK}\1", mask(line.strip()[: 10 * _SNIPPET], path))
    return shorten(masked, _SNIPPET)
