"""What differs from one coding agent to the next. `Profile` itself suits an agent of which nothing is known.

The coordinator imports this, so it does not import the protocol's SDK. A `Json` is as it is on the wire.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Setup:
    """One start of a program, which serves one session in `folder`.

    `environment` is what it inherits, with the agent's `env`. `scratch` is a private folder that goes when it ends.
    """

    folder: Path
    may_edit: bool
    model: str | None
    project_settings: bool
    environment: Mapping[str, str]
    scratch: Path


@dataclass(frozen=True)
class Diff:
    """`old` is None for a new file. Both texts may be only the part of the file that changes."""

    path: str
    old: str | None
    new: str


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """All that an agent has said of one tool call, in its updates and its request for permission."""

    kind: str = "other"
    title: str = ""
    name: str = ""
    input: Any = None
    locations: Sequence[str] = ()
    diffs: Sequence[Diff] = ()
    texts: Sequence[str] = ()
    meta: Mapping[str, Any] | None = None


class Profile:
    # The command line, and the commands that a user runs to install the program and to sign in.
    command: ClassVar[tuple[str, ...]] = ()
    install: ClassVar[str] = ""
    sign_in: ClassVar[str] = ""
    # What it is, for its card.
    description: ClassVar[str] = ""
    # The variables that hold its key, which `.env` and `moot compose` pass on.
    key_variables: ClassVar[tuple[str, ...]] = ()
    # With `access: read` it changes nothing unless Moot allows it. Any other agent works in a throwaway copy.
    has_read_only_mode: ClassVar[bool] = False
    # `arguments`, `variables` or `session_meta` choose its model. Otherwise the session's `model` option is set.
    takes_model_at_start: ClassVar[bool] = False

    def arguments(self, setup: Setup) -> list[str]:
        """Added to the command line. This, `variables` and `session_meta` may raise AgentError."""
        return []

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        """Laid over `setup.environment`. None takes a variable out."""
        return {}

    def session_meta(self, setup: Setup) -> Json:
        """The `_meta` of `session/new` and `session/load`."""
        return {}

    def mode(self, setup: Setup) -> str | None:
        """Set after `session/new` and `session/load`. If that fails, so does the call."""
        return None

    def project_instructions(self, setup: Setup) -> str:
        """What the repository tells agents, if this one would not read it by itself. It opens the first prompt."""
        return ""

    def prompt(self, blocks: list[Json]) -> list[Json]:
        """The content blocks, in a form whose text reaches the model unchanged."""
        return blocks

    def shell_command(self, call: ToolCall) -> str | None:
        """The shell line that an `execute` call runs, or None if that cannot be read for certain."""
        command = call.input.get("command") if isinstance(call.input, dict) else None
        return command if isinstance(command, str) else None

    def turn_tokens(self, meta: Json) -> int:
        """From the `_meta` of a prompt's response. It is asked only of an agent that reports no `cumulativeUsage`."""
        return 0
