"""The team file as a whole."""

from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, TypeAdapter, model_validator

from moot.config.agent import Agent
from moot.config.agents import BuiltinAgent
from moot.config.kinds import AnyAgent
from moot_agents.builtin.cards import CARDS
from moot_coordinator.flows import AnyStep, Route, Step
from moot_coordinator.flows.check import check_team, refuse_cycles
from moot_coordinator.spec import Budget, Strict, fault, unknown
from moot_protocol import Limits


def _as_limits(value: Any) -> Any:
    if isinstance(value, Limits):
        return value
    known = [field.name for field in fields(Limits)]
    given = TypeAdapter(dict[str, PositiveInt]).validate_python(value)
    for key in given:
        if key not in known:
            raise fault((key,), unknown("limit", key, known))
    return Limits(**given)


def _built_ins() -> dict[str, Agent]:
    return {name: BuiltinAgent.model_validate({"builtin": name}) for name in CARDS}


class TeamSpec(Strict):
    name: str = Field("moot", min_length=1)
    description: str = ""
    agents: dict[str, AnyAgent] = Field(default_factory=_built_ins)
    flows: dict[str, AnyStep] = Field(default_factory=dict)
    embedding: str | None = None
    approvals: Literal["person", "caller"] = "person"
    budget: Budget | None = None
    limits: Annotated[Limits, BeforeValidator(_as_limits)] = Limits()

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, value: Any) -> Any:
        """A key whose entries are all commented out reads as null."""
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}
        return value

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        check_team(self.agents, self.flows)
        uses = {
            name: [(("agents", name, *place), used) for place, used in agent.agents_used()]
            for name, agent in self.agents.items()
        }
        for place, used in (use for each in uses.values() for use in each):
            if used not in self.agents:
                raise fault(place, unknown("agent", used, self.agents))
        refuse_cycles(uses)
        return self

    def lineup(self) -> tuple[dict[str, Agent], dict[str, Step]]:
        """The agents that are switched on, and the flows with `main` among them."""
        agents = {name: agent for name, agent in self.agents.items() if agent.enabled}
        return agents, {"main": Route(route="all", top=3), **self.flows}
