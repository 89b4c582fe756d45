"""The functions that flows have in place of deciding and merging agents, as internal agents."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from moot_agents.kinds.base import Agent
from moot_agents.kinds.step_function import StepFunctionAgent
from moot_coordinator.flows import Step
from moot_coordinator.flows.functions import FunctionName
from moot_coordinator.flows.validation import names_in


def with_functions_named(flows: dict[str, Step]) -> dict[str, Step]:
    """A name, such as `main-by-pick`, depends on its own flow alone, so that another process can resume the run."""
    return {name: _Namer(name).rename(flow, "") if _functions_in(flow) else flow for name, flow in flows.items()}


def agents_for_functions(flows: Mapping[str, Step]) -> dict[str, Agent]:
    return {
        str(name): StepFunctionAgent(python=name.function, internal=True, idempotent=True)
        for flow in flows.values()
        for name in _functions_in(flow)
    }


def _functions_in(flow: Step) -> list[FunctionName]:
    return [name for _, name in names_in(flow) if isinstance(name, FunctionName)]


class _Namer:
    def __init__(self, flow: str) -> None:
        self._flow = flow
        self._uses: Counter[str] = Counter()

    def rename(self, value: Any, key: str) -> Any:
        """A copy of what a step has under `key`."""
        if isinstance(value, FunctionName):
            return FunctionName.of(value.function, self._name(value, key))
        if isinstance(value, BaseModel):
            stated = {field: self.rename(item, field) for field, item in value if field in value.model_fields_set}
            return value.model_copy(update=stated)
        if isinstance(value, list):
            return [self.rename(item, key) for item in value]
        if isinstance(value, dict):
            return {name: self.rename(item, key) for name, item in value.items()}
        return value

    def _name(self, reference: FunctionName, key: str) -> str:
        own = getattr(reference.function, "__name__", "")
        name = f"{self._flow}-{key}"
        if re.fullmatch(r"\w{1,64}", own, re.ASCII):
            name += f"-{own}"
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}-{self._uses[name]}"
