"""What every kind of agent shares. A kind is a subclass, known by its `marks`."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from pydantic import PositiveFloat, PositiveInt

from moot_agents.kinds.needs import Needs
from moot_agents.model_choice import ModelChoice, Price
from moot_core import Card, Handler, Limits, Skill
from moot_core.config import Audience, Budget, Hearing, Names, Place, SkillSpec, Strict
from moot_core.embedding import EmbeddingChoice
from moot_core.shared_state import Readable
from moot_core.storage.location import Location


@dataclass(frozen=True)
class AgentContext:
    """What a local agent needs to know of its team. It is sent to the agent's process as JSON.

    `folder` is where the team file is. `model` and `price` are the team's, and `runnable` are the files that it runs.
    `descriptions` are those of the agents that this one may call.
    """

    folder: Path | None
    store: Location
    limits: Limits
    model: ModelChoice | None = None
    price: Price | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    runnable: tuple[Path, ...] = ()
    embedding: EmbeddingChoice | None = None


class Agent(Strict):
    # A subclass's fields are its keys in the team file. Any one of these says that an agent is of this kind.
    marks: ClassVar[tuple[str, ...]]
    # Keys whose values are text even when they look like something else, as in `[sleep, 1.50]`.
    text_keys: ClassVar[tuple[str, ...]] = ()
    # Lists that may be written as their one item, which the schema has to allow.
    one_or_many_keys: ClassVar[tuple[str, ...]] = ()
    # Keys that hold no secret, so that `moot compose` gives their `${VAR}`s to every service.
    public_keys: ClassVar[tuple[str, ...]] = ()

    description: str = ""
    skills: tuple[SkillSpec, ...] = ()
    timeout: PositiveFloat = 600
    limit: PositiveInt | None = None
    idempotent: bool = False
    budget: Budget | None = None
    enabled: bool = True
    internal: bool | None = None
    approvers: Names = ()
    users: Audience = ()

    @property
    def stated_skills(self) -> tuple[Skill, ...]:
        return tuple(spec.skill() for spec in self.skills)

    @property
    def hears(self) -> Hearing:
        return "nothing"

    def shared_keys(self) -> Readable:
        """What it reads of its thread's shared state. It is sent no more."""
        return ()

    def needs(self) -> Needs:
        return Needs()

    def card(self, name: str, folder: Path | None) -> Card | None:
        """None if only the running agent can say."""
        return None

    def agents_used(self) -> Iterator[tuple[Place, str]]:
        """The agents that it may call as tools, each with its place below this one."""
        yield from ()

    def tool_names(self) -> tuple[str, ...] | None:
        """None unless it can spawn workers."""
        return None


class LocalAgent(Agent):
    """One that Moot serves itself. Its code is imported only in the process that serves it."""

    def card(self, name: str, folder: Path | None) -> Card | None:
        return self.stated_card(name)

    def stated_card(self, name: str) -> Card:
        return Card(name, self.description, self.stated_skills)

    async def check(self, context: AgentContext, workspace: Path) -> None:
        """For `moot check`, before it is opened. Raises AgentError if its work would lack something."""
        for program in self.needs().programs:
            if not program.is_started_by_check:
                program.check(context.folder, workspace)

    def open(self, name: str, context: AgentContext) -> AbstractAsyncContextManager[tuple[Handler, Card]]:
        """Raises AgentError if it cannot be served."""
        raise NotImplementedError
