"""What an agent says it can do."""

from dataclasses import dataclass, field

# The tag of a skill that answers any question about the workspace.
SEARCHES_WORKSPACE = "workspace"
# The input mode for source code in any language.
SOURCE_CODE = "text/x-source-code"


@dataclass(frozen=True)
class Skill:
    """One thing that an agent does. Routing compares requests with these words, and files with `input_modes`."""

    name: str
    description: str = ""
    tags: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    input_modes: tuple[str, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Card:
    """The part of an A2A agent card that describes the agent, without its addresses."""

    name: str
    description: str = ""
    skills: tuple[Skill, ...] = ()
