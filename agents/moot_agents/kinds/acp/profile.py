"""What differs from one coding agent to the next. `Profile` itself suits an agent of which nothing is known.

The coordinator imports this, so it does not import the protocol's SDK. A `Json` is as it is on the wire.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

Json = dict[str, Any]

FOLDER_KEYS = ("cwd", "workdir", "dir_path", "directory")
# Any other key, such as `args` or `env`, may change what a command does.
_COMMAND_KEYS = {"command", "description", "timeout", "run_in_background", *FOLDER_KEYS}
_PATH_KEY = re.compile(r"(?i).*(?:path|file|filename|dir|directory)s?|source|destination|target|from|to")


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
    command: Sequence[str] = ()

    @property
    def attachments(self) -> Path:
        """Where the files that do not fit in a prompt are put, for the agent to read."""
        return self.scratch / "attachments"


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
    # The variables that hold its key, which `moot compose` passes on.
    key_variables: ClassVar[tuple[str, ...]] = ()
    # With `access: read` it changes nothing unless Moot allows it. Any other agent works in a throwaway copy.
    has_read_only_mode: ClassVar[bool] = False
    # `arguments`, `variables` or `session_meta` choose its model. Otherwise the session's `model` option is set.
    takes_model_at_start: ClassVar[bool] = False

    def can_only_read(self, environment: Mapping[str, str]) -> bool:
        """Whether its read-only mode holds on this machine. It is asked at each call."""
        return self.has_read_only_mode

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
        if not (isinstance(call.input, dict) and call.input.keys() <= _COMMAND_KEYS):
            return None
        command = call.input.get("command")
        return command if isinstance(command, str) else None

    def paths(self, call: ToolCall) -> list[str]:
        """Every path that a call which reads or changes files would touch."""
        return list(dict.fromkeys([*(diff.path for diff in call.diffs), *call.locations, *_paths_in(call.input)]))

    def prepare(self, call: ToolCall, setup: Setup) -> None:
        """Done once a call is allowed, before the agent is told so."""

    def check_sign_in(self, setup: Setup) -> bool:
        """For `moot check`: False if it is plainly not signed in, though it would open a session."""
        return True


def _paths_in(value: Any, key: str = "") -> Iterator[str]:
    """At any depth, since one call may hold a list of edits."""
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _paths_in(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _paths_in(inner, key)
    elif isinstance(value, str) and _PATH_KEY.fullmatch(key):
        yield value
