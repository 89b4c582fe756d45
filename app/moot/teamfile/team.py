"""The team file as a whole."""

import json
import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, TypeAdapter, ValidationInfo, model_validator

from moot.teamfile.kinds import AnyAgent
from moot.teamfile.step_functions import agents_for_functions, with_functions_named
from moot_agents.builtin.cards import CARDS
from moot_agents.kinds.base import Agent
from moot_agents.kinds.builtin import BuiltinAgent
from moot_agents.kinds.model.agent import ModelAgent
from moot_agents.model_choice import AnyModel, ModelChoice, Price, parse_model
from moot_coordinator.access.config import Auth
from moot_coordinator.flows import AnyStep, Approve, Route, Step
from moot_coordinator.flows.behind_approval import guarded_names
from moot_coordinator.flows.saving import SharedKey
from moot_coordinator.flows.validation import Uses, check_team, descend, names_in
from moot_core import Limits
from moot_core.config import Budget, Place, Strict, as_list, fault, unknown

Part = TypeVar("Part", Agent, Step)

_SYNTHESISER = "You join a team's replies into one clear answer for the person who asked."


def _as_limits(value: Any) -> Any:
    if isinstance(value, Limits):
        return value
    known = [field.name for field in fields(Limits)]
    keys = TypeAdapter(dict[str, PositiveInt]).validate_python(value)
    for key in keys:
        if key not in known:
            raise fault((key,), unknown("limit", key, known))
    return Limits(**keys)


def _built_ins() -> dict[str, Agent]:
    return {name: BuiltinAgent.model_validate({"builtin": name}) for name in CARDS}


def _default_model(environment: Mapping[str, str]) -> ModelChoice | None:
    text = environment.get("MOOT_MODEL", "").strip()
    if not text:
        return None
    try:
        if text.startswith("{"):
            return parse_model(json.loads(text))
        return parse_model(text)
    except ValueError as error:
        expected = 'provider:name, such as openai:gpt-5, or JSON: {"url": "http://localhost:8080/v1", "name": "qwen"}'
        raise fault((), f"MOOT_MODEL should be {expected}") from error


class TeamSpec(Strict):
    """The context of its validation, if there is one, is the environment in which MOOT_MODEL is looked up."""

    name: str = Field("moot", min_length=1)
    description: str = ""
    model: AnyModel | None = None
    price: Price | None = None
    agents: dict[str, AnyAgent] = Field(default_factory=_built_ins)
    flows: Annotated[dict[str, AnyStep], AfterValidator(with_functions_named)] = Field(default_factory=dict)
    embedding: str | None = None
    examples: Path | None = None
    approvals: Literal["person", "caller"] = "person"
    settable: Annotated[tuple[SharedKey, ...], BeforeValidator(as_list)] = ()
    auth: Auth | None = None
    budget: Budget | None = None
    limits: Annotated[Limits, BeforeValidator(_as_limits)] = Limits()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, value: Any, info: ValidationInfo) -> Any:
        """A key whose entries are all commented out reads as null."""
        if not isinstance(value, dict):
            return value
        if value.get("auth", True) is None:
            raise fault(("auth",), "this names no users. Give `tokens` or `oidc`, or take it out to let anybody in")
        keys = {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}
        if "model" not in keys:
            keys["model"] = _default_model(info.context or os.environ)
        return keys

    @model_validator(mode="after")
    def _has_its_models(self) -> Self:
        for name, agent in self.agents.items():
            need = agent.needs().model
            if agent.enabled and need and need.is_required and not (need.own or self.model):
                message = (
                    "this needs a model. Give it or the team `model: openai:gpt-5` (or another), or set MOOT_MODEL"
                )
                raise fault(("agents", name), message)
        return self

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        check_team([*self.agents, *self.step_functions], self.flows, self.uses)
        return self

    @model_validator(mode="after")
    def _approvers_exist(self) -> Self:
        if self.auth is None:
            return self
        for flow_name, flow in self.flows.items():
            for place, step in descend(flow, ("flows", flow_name)):
                if isinstance(step, Approve):
                    for name in step.by or ():
                        self.auth.check_name(name, (*place, "by"))
        for agent_name, agent in self.agents.items():
            for name in agent.approvers:
                self.auth.check_name(name, ("agents", agent_name, "approvers"))
        return self

    @model_validator(mode="after")
    def _users_exist(self) -> Self:
        sections: dict[str, Mapping[str, Agent | Step]] = {"agents": self.agents, "flows": self.flows}
        for section, parts in sections.items():
            for name, part in parts.items():
                if "users" in part.model_fields_set:
                    self._check_users(part.users, (section, name, "users"))
        return self

    def _check_users(self, users: tuple[str, ...], place: Place) -> None:
        if not users:
            raise fault(place, "this names nobody. List users or groups, or take it out to let everybody in")
        if self.auth is None:
            raise fault(place, "this needs the team key `auth`, which says who the users and groups are")
        for position, name in enumerate(users):
            self.auth.check_name(name, (*place, position))

    @property
    def users(self) -> dict[str, tuple[str, ...]]:
        """Who may use each agent and flow that is not for everybody."""
        parts: dict[str, Agent | Step] = {**self.agents, **self.flows}
        return {name: part.users for name, part in parts.items() if part.users}

    @property
    def uses(self) -> Uses:
        uses = {name: list(names_in(flow, ("flows", name))) for name, flow in self.flows.items()}
        for name, agent in self.agents.items():
            uses[name] = [(("agents", name, *place), used) for place, used in agent.agents_used()]
        return uses

    @property
    def step_functions(self) -> dict[str, Agent]:
        """The agents that serve the functions in the flows."""
        return agents_for_functions(self.flows)

    @property
    def tool_flows(self) -> list[str]:
        """The flows that agents have as tools."""
        used = (name for agent in self.agents.values() if agent.enabled for _, name in agent.agents_used())
        return [name for name in dict.fromkeys(used) if name in self.flows]

    @property
    def user_tokens(self) -> list[str]:
        if self.auth is None:
            return []
        return list(self.auth.tokens.values())

    def lineup(self) -> tuple[dict[str, Agent], dict[str, Step]]:
        """The agents that are switched on, and the flows with `main` among them.

        What stands behind an approval is internal, unless it says otherwise.
        """
        guarded = guarded_names(
            self.flows, {name: [used for _, used in agent.agents_used()] for name, agent in self.agents.items()}
        )
        agents = {name: _hidden_if(name in guarded, agent) for name, agent in self.agents.items() if agent.enabled}
        agents |= self.step_functions
        flows = {name: _hidden_if(name in guarded, flow) for name, flow in self.flows.items()}
        merge = "sections"
        if self.model and "main" not in self.flows and sum(not agent.internal for agent in agents.values()) > 1:
            merge = "synthesiser"
            while merge in self.agents or merge in self.flows:
                merge += "_"
            agents[merge] = ModelAgent(instructions=_SYNTHESISER, internal=True, idempotent=True)
        main = flows.get("main") or Route(route="all", top=3, merge=merge)
        return agents, {"main": main, **flows}


def _hidden_if(is_guarded: bool, part: Part) -> Part:
    if is_guarded and part.internal is None:
        return part.model_copy(update={"internal": True})
    return part
