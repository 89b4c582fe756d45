"""A model agent's settings, once the team's are filled in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moot_agents.kinds.model.hooks import Hooks
from moot_agents.kinds.model.tools import ToolSpec
from moot_agents.model_choice import ModelChoice, Price


@dataclass(frozen=True)
class ModelConfig:
    """`output` is a JSON Schema. `longest_wait` is how many seconds it waits, at most, when a provider asks it to."""

    model: ModelChoice
    instructions: str
    tools: Sequence[ToolSpec]
    output: dict[str, Any] | None
    settings: Mapping[str, float]
    longest_wait: float
    price: Price | None
    hooks: Hooks
    name: str = "agent"  # In traces.
