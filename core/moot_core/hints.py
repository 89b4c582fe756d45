"""What a coordinator tells a Moot agent beside the request. It travels under the metadata key `moot`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from moot_core.errors import AgentError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# The `uri` of an earlier attachment that a call has no room for.
LEFT_OUT = "moot:left-out"

_HANDOFF_FACTS = {"role", "request", "agents", "handoffs"}
_OPTIONAL_HANDOFF_FACTS = {"data", "history", "invalid"}


@dataclass(frozen=True, kw_only=True)
class Worker:
    """One that a supervisor has defined. A call's digest holds these fields in this order."""

    name: str = ""
    instructions: str
    tools: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class BudgetLeft:
    """What is left of the caller's tightest budgets, each with the key of the team file that sets it."""

    tokens: float | None = None
    key: str = "budget.tokens"
    cost: float | None = None
    cost_key: str = "budget.cost"


@dataclass(frozen=True)
class WorktreeCopy:
    """The top of the user's repository, and the top of the worktree that an agent is to use in its place."""

    original: str
    copy: str

    def locate(self, path: Path) -> Path:
        """Where the worktree has one of the user's files or folders. A path outside the repository stays as it is."""
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if not real.is_relative_to(self.original):
            return path
        return self.copy / real.relative_to(self.original)


@dataclass(frozen=True)
class Hints:
    # The agent's part in the flow, such as `router`. With a `schema`, a decision is wanted and nothing else.
    role: str | None = None
    schema: dict[str, Any] | None = None
    spawn: Worker | None = None
    budget: BudgetLeft | None = None
    # How many teams the request has crossed, and how many calls the run has made to this agent before.
    hops: int | None = None
    turn: int = 0
    run: str | None = None
    # Only for a local agent, which serves every workspace of its team.
    workspace: str | None = None
    worktree: WorktreeCopy | None = None
    # Only for a local agent: how long it has for this message, should its coordinator not be there to stop it.
    seconds: float | None = None
    # Only for the team's own agent: the shared state that it reads. It is JSON text, or protobuf would round large ids.
    shared: str | None = None
    # Only for a built-in agent: how many of the message's first files were attached earlier in the thread.
    earlier_files: int | None = None
    # The run is a case of `moot eval`, so a team that is called makes its own run one too.
    evaluation: bool | None = None
    # Only for a model agent: its tools that are agents or flows which the requester may not use.
    withheld_tools: list[str] | None = None

    @classmethod
    def read(cls, *metadata: Mapping[str, Any]) -> Self:
        """From messages' metadata, the later winning. Raises AgentError for a hint that cannot be used."""
        given: dict[str, Any] = {}
        for each in metadata:
            if isinstance(each.get("moot"), dict):
                given |= each["moot"]
        try:
            hints: Self = _adapter().validate_python(given)
        except ValueError as error:
            name = error.errors()[0]["loc"][0]  # type: ignore[attr-defined]
            raise AgentError(f"The request's metadata has an unusable moot.{name}.") from error
        return hints

    def as_metadata(self) -> dict[str, Any]:
        return {"moot": _adapter().dump_python(self, exclude_none=True)}


@cache
def _adapter() -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # An agent's `from moot import Job` does not wait for it.

    return TypeAdapter(Hints)


def is_handoff(text: str, data: Any) -> bool:
    """Whether this is a coordinator's prompt to an agent that may pass the request on.

    It is told by its whole shape, since it keeps that on its way through other flows and teams.
    """
    if not (isinstance(data, dict) and data.get("role") == "handoff"):
        return False
    return data.keys() - _OPTIONAL_HANDOFF_FACTS == _HANDOFF_FACTS and f"{data['request']}\n\n---\n\n" in text


def unsaid_data(text: str, data: Any, hints: Hints) -> Any:
    """The data, less the facts that a coordinator's own prompt also gives in words."""
    if is_handoff(text, data):
        return data.get("data")
    is_prompt = hints.role is not None and isinstance(data, dict) and data.get("role") == hints.role
    return None if is_prompt else data
