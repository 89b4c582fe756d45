"""Which model an agent or a team uses, what it costs, and the variables that its provider reads."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from moot_agents.credential_keys import CredentialKeys
from moot_core.config import HeaderValue, Strict, Url, fault

# Any other provider reads NAME_API_KEY and NAME_BASE_URL.
_PROVIDER_VARIABLES = {
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "OPENAI_API_VERSION"),
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_DEFAULT_REGION"),
    "gateway": ("PYDANTIC_AI_GATEWAY_API_KEY", "PYDANTIC_AI_GATEWAY_BASE_URL"),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "google-cloud": ("GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"),
}
# These have no other way to sign in than their variables.
_KEYED_PROVIDERS = ("anthropic", "azure", "deepseek", "google", "groq", "mistral", "openai", "openrouter")


class ServedModel(CredentialKeys):
    """A model at a `url`, of a `provider`, or both. With no provider, `url` is OpenAI-compatible and has its `/v1`."""

    url: Url | None = Field(None, repr=False)
    provider: str | None = Field(None, min_length=1)
    name: str = Field(min_length=1)
    key: HeaderValue | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if not (self.url or self.provider):
            raise fault(("url",), "this is required, unless the model has a `provider`, such as anthropic")
        if self.key and (self.token or self.oauth):
            raise fault(("key",), "leave `key` out: `token` or `oauth` takes its place")
        return self


class MockCall(Strict):
    """A mock model's call of a tool."""

    tool: str = Field(min_length=1)
    arguments: dict[str, JsonValue] = Field(default_factory=dict)


def _as_mock_reply(value: Any) -> str | MockCall:
    if isinstance(value, MockCall) or (isinstance(value, dict) and value.keys() & {"tool", "arguments"}):
        return MockCall.model_validate(value)
    if value is None or not str(value).strip():
        raise ValueError("this reply is empty. Give text, JSON, or {tool: NAME, arguments: {...}}")
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError("a reply is text, JSON, or {tool: NAME, arguments: {...}}") from error


MockReply = Annotated[
    str | MockCall, BeforeValidator(_as_mock_reply, json_schema_input_type=str | dict[str, Any] | list[Any])
]


class MockModel(Strict):
    """Gives its replies in order, for testing. A mapping with no `tool` is given as its JSON."""

    replies: list[MockReply] = Field(min_length=1)


ModelChoice = str | ServedModel | MockModel


class Price(Strict):
    """What a model costs, in US dollars a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)


def is_free(model: ModelChoice | None) -> bool:
    return isinstance(model, MockModel) or _provider_of(model) == "ollama"


def parse_model(value: Any) -> ModelChoice:
    if isinstance(value, MockModel) or (isinstance(value, dict) and "replies" in value):
        return MockModel.model_validate(value)
    if isinstance(value, dict | ServedModel):
        return ServedModel.model_validate(value)
    if isinstance(value, str) and re.fullmatch(r"[\w/-]+:(?!//)\S+", value.strip()):
        return value.strip()
    raise ValueError(
        "a model is provider:name, such as openai:gpt-5, or {url, name, key} for a compatible server, "
        "or {replies} for a mock"
    )


AnyModel = Annotated[ModelChoice, BeforeValidator(parse_model)]


def provider_variables(model: ModelChoice | None) -> tuple[str, ...]:
    provider = _provider_of(model)
    if provider is None:
        return ()
    if provider not in _PROVIDER_VARIABLES:
        provider = re.split("[-/]", provider)[0]
    return _PROVIDER_VARIABLES.get(provider) or (f"{provider.upper()}_API_KEY", f"{provider.upper()}_BASE_URL")


def missing_key(model: ModelChoice | None, environment: Mapping[str, str]) -> str | None:
    """The variable to set, if the model is sure to have no key."""
    if isinstance(model, ServedModel) and (model.url or model.key or model.token or model.oauth or model.headers):
        return None
    if (_provider_of(model) or "").removesuffix("-chat").removesuffix("-responses") not in _KEYED_PROVIDERS:
        return None
    variables = provider_variables(model)
    if any(environment.get(name, "").strip() for name in variables):
        return None
    return variables[0]


def _provider_of(model: ModelChoice | None) -> str | None:
    if isinstance(model, str):
        return model.partition(":")[0]
    return model.provider if isinstance(model, ServedModel) else None
