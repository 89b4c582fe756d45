"""Counting what a model uses, turn by turn, and holding it to a budget."""

import asyncio
import math
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from genai_prices import calc_price
from pydantic_ai import ModelMessage, ModelResponse, ModelSettings, RequestUsage, RunContext, ToolCallPart
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ModelConnectionError
from pydantic_ai.models import Model, ModelRequestContext, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_core import to_json

from moot_agents.kinds.model.config import ModelConfig
from moot_agents.model_choice import Price, is_free
from moot_core import AgentError, Usage
from moot_core.hints import BudgetLeft

_CHARACTERS_A_TOKEN = 4
_MEDIA_CHARACTERS = 4000  # An image is about 1,000 tokens, whatever its size in bytes.


class Meter(WrapperModel):
    """The model for one job. It counts every request that the provider took, however that ended."""

    def __init__(self, model: Model, config: ModelConfig, report: Callable[[Usage], None]) -> None:
        super().__init__(model)
        self.usage = Usage()
        self._price = config.price
        if self._price is None and is_free(config.model):
            self._price = Price(input=0, output=0)
        self._report = report

    @property
    def is_priced(self) -> bool:
        return self._cost(RequestUsage(input_tokens=1, output_tokens=1), self.model_name) is not None

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        stream, is_taken = None, False
        try:
            async with super().request_stream(
                messages, model_settings, model_request_parameters, run_context
            ) as stream:
                yield stream
        except asyncio.CancelledError:
            is_taken = True
            raise
        except ModelConnectionError as error:
            is_taken = error.phase == "read"
            raise
        finally:
            if stream or is_taken:
                response = stream.get() if stream else ModelResponse([])
                self._add(_used(messages, model_request_parameters, response), response.model_name)

    def _add(self, used: RequestUsage, answered_as: str | None) -> None:
        """A reply may name its model more exactly than the request did, or by a name that no list has."""
        costs = (self._cost(used, name) for name in (answered_as, self.model_name) if name)
        self.usage += Usage(used.total_tokens, next((cost for cost in costs if cost is not None), 0.0))
        self._report(self.usage)

    def _input_charged(self, used: RequestUsage) -> float:
        """Anthropic charges a tenth for a token read from its cache, and a quarter more for one written there."""
        if self.system != "anthropic":
            return used.input_tokens
        return used.input_tokens - 0.9 * used.cache_read_tokens + 0.25 * used.cache_write_tokens

    def _cost(self, used: RequestUsage, name: str) -> float | None:
        if self._price:
            return (self._input_charged(used) * self._price.input + used.output_tokens * self._price.output) / 1e6
        if used.cost is not None:  # A gateway says what it charged.
            return float(used.cost)
        if self.wrapped.base_url:
            with suppress(LookupError, ValueError):
                return float(calc_price(used, name, provider_api_url=self.wrapped.base_url).total_price)
        with suppress(LookupError, ValueError):
            return float(calc_price(used, name, provider_id=self.system).total_price)
        return None


def _used(messages: list[ModelMessage], parameters: ModelRequestParameters, response: ModelResponse) -> RequestUsage:
    """Counts come at the end of a stream, and some servers send none. What is missing is estimated from its length."""
    used = response.usage
    if not used.input_tokens:
        tools = sum(len(to_json([tool.description, tool.parameters_json_schema])) for tool in parameters.function_tools)
        instructions = sum(len(part.content) for part in parameters.instruction_parts or ())
        history = sum(length_of(message.parts) for message in messages)
        used = replace(used, input_tokens=math.ceil((tools + instructions + history) / _CHARACTERS_A_TOKEN))
    if not (used.output_tokens and response.finish_reason):
        output_tokens = math.ceil(length_of(response.parts) / _CHARACTERS_A_TOKEN)
        used = replace(used, output_tokens=max(used.output_tokens, output_tokens))
    return used


def length_of(parts: Sequence[Any]) -> int:
    return sum(_content_length(_content_of(part)) for part in parts)


def _content_of(part: Any) -> list[Any]:
    if isinstance(part, ToolCallPart):
        return [part.args_as_json_str()]
    content = getattr(part, "content", "")
    return content if isinstance(content, list) else [content]


def _content_length(items: list[Any]) -> int:
    texts = [str(item) for item in items if not hasattr(item, "media_type")]
    media_count = len(items) - len(texts)
    return sum(map(len, texts)) + media_count * _MEDIA_CHARACTERS


@dataclass
class Budget(AbstractCapability[Any]):
    """Checked before each request, so that an answer which has been paid for is never thrown away."""

    left: BudgetLeft
    meter: Meter

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        left, used = self.left, self.meter.usage
        if left.tokens is not None and used.tokens >= left.tokens:
            raise _spent(left.key)
        if left.cost is None:
            return request_context
        if not self.meter.is_priced:
            raise AgentError(
                f"The model {self.meter.model_name} has no known price, so it cannot be held to {left.cost_key}. "
                "Add `price: {input, output}` beside `model`, in US dollars a million tokens.",
                code="over_budget",
            )
        if used.cost >= left.cost:
            raise _spent(left.cost_key)
        return request_context


def _spent(key: str) -> AgentError:
    return AgentError(f"It stopped before it had an answer, because {key} is spent. Raise it.", code="over_budget")
