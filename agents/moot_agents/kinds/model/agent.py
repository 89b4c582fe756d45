"""A model with instructions and tools, as an agent."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from moot_agents.instructions import keys_in
from moot_agents.kinds.base import AgentContext, LocalAgent
from moot_agents.kinds.model.config import ModelConfig
from moot_agents.kinds.model.hooks import Hooks
from moot_agents.kinds.model.tools import Tools
from moot_agents.kinds.needs import ModelNeed, Needs
from moot_agents.model_choice import AnyModel, MockCall, MockModel, Price
from moot_core import Card, Handler
from moot_core.config import Hearing, Place, fault, unknown
from moot_core.shared_state import Readable

_DESCRIPTION_CHARACTERS = 500


def _check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    from moot_agents.kinds.model.schemas import flaw_in  # jsonschema is slow to load, and most teams have no schema.

    flaw = flaw_in(schema)
    if flaw:
        raise fault(*flaw)
    return schema


class ModelAgent(LocalAgent):
    """A model with instructions and tools. With no `model` it uses the team's, and that model's `price`."""

    marks = ("instructions", "model", "tools", "output")
    text_keys = ("mcp", "env", "headers", "token", "key")
    one_or_many_keys = ("tools",)
    public_keys = ("model", "price")

    instructions: str = ""
    model: AnyModel | None = None
    price: Price | None = None
    tools: Tools = Field(default_factory=list)
    hooks: Hooks | None = None
    output: Annotated[dict[str, Any], AfterValidator(_check_schema)] | None = None
    temperature: NonNegativeFloat | None = None
    max_tokens: PositiveInt | None = None

    @model_validator(mode="after")
    def _has_the_tools_that_its_mock_calls(self) -> Self:
        """Only a running MCP server can say which tools it has."""
        if not isinstance(self.model, MockModel) or any(tool.is_server for tool in self.tools):
            return self
        for index, reply in enumerate(self.model.replies):
            if isinstance(reply, MockCall) and reply.tool not in self.tool_names():
                message = unknown("tool", reply.tool, self.tool_names())
                raise fault(("model", "replies", index, "tool"), message)
        return self

    @property
    def hears(self) -> Hearing:
        return "others"

    def shared_keys(self) -> Readable:
        return "all" if self.hooks else keys_in(self.instructions or self.description)

    def needs(self) -> Needs:
        needs = Needs(model=ModelNeed(self.model)) | Needs.of_model(self.model)
        if self.hooks:
            needs |= self.hooks.needs()
        for tool in self.tools:
            needs |= tool.needs()
        return needs

    def agents_used(self) -> Iterator[tuple[Place, str]]:
        for index, tool in enumerate(self.tools):
            for place, agent in tool.agents_used():
                yield ("tools", index, *place), agent

    def tool_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tool.label for tool in self.tools))

    def card(self, name: str, folder: Path | None) -> Card:
        description = self.description or " ".join(self.instructions.split())[:_DESCRIPTION_CHARACTERS]
        return Card(name, description, self.stated_skills)

    async def check(self, context: AgentContext, workspace: Path) -> None:
        from moot_agents.kinds.model.check import check_model_and_tools  # It loads pydantic-ai.

        await check_model_and_tools(self._config(context), context, workspace)

    @asynccontextmanager
    async def open(self, name: str, context: AgentContext) -> AsyncIterator[tuple[Handler, Card]]:
        from moot_agents.kinds.model.handler import model_handler  # It loads pydantic-ai.

        async with model_handler(replace(self._config(context), name=name), context) as handler:
            yield handler, self.card(name, None)

    def _config(self, context: AgentContext) -> ModelConfig:
        model = self.model or context.model
        assert model, "A team in which it has no model is refused."
        # The team's price is that of the team's model, and of no other.
        teams_price = context.price if model == context.model else None
        return ModelConfig(
            model=model,
            instructions=self.instructions or self.description,
            tools=[tool for tool in self.tools if tool.is_enabled(context)],
            output=self.output,
            settings=self.model_dump(include={"temperature", "max_tokens"}, exclude_none=True),
            longest_wait=self.timeout,
            price=self.price or teams_price,
            hooks=self.hooks or Hooks(),
        )
