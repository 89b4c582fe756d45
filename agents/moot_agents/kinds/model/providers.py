"""Reaching a model, and saying why that failed. Only the provider in use is imported."""

import logging
import os
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from http.client import responses
from importlib import import_module
from typing import Any
from urllib.parse import quote, unquote

from pydantic_ai import exceptions as errors
from pydantic_ai.capabilities import RetryOnModelErrors
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import infer_provider_class

from moot_agents.kinds.model.openai_compatible import CUT, Client
from moot_agents.model_choice import ModelChoice, ServedModel
from moot_core import AgentError, Usage

# pydantic-ai reaches these through SDKs of their own, but they also speak OpenAI's protocol.
_COMPATIBLE = {"groq": "https://api.groq.com/openai/v1", "xai": "https://api.x.ai/v1"}
_CHAT = ("openai-chat", "azure", "openrouter", "deepseek", "together", "fireworks", "ollama", "vllm", "litellm")
_COMMON = "openai, anthropic, google, azure, openrouter, deepseek, groq, xai, together, fireworks or ollama"
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_ADDRESS_NAME = re.compile(r"_(BASE_URL|API_BASE|ENDPOINT)$")
_URL = re.compile(r"\w+://(?:(?P<user>[^/?#]*)@)?[^/?#]*(?P<path>[^?#]*)\??(?P<query>[^#]*)")
_HTTP_LOGGERS = ("httpx", "httpx2")
_SHORTEST_SECRET = 8
_SHOWN_CHARACTERS = 500


@asynccontextmanager
async def connect(choice: str | ServedModel) -> AsyncIterator[Model]:
    """Sends nothing yet. Raises AgentError if a setting or a package is missing."""
    with _masked_logs(choice):
        async with Client(partial(without_secrets, choice=choice)) as client, _model(choice, client) as model:
            yield model


@contextmanager
def _masked_logs(choice: str | ServedModel) -> Iterator[None]:
    """The HTTP clients log each request's whole URL, in any program that shows INFO lines."""

    def mask(record: logging.LogRecord) -> bool:
        record.msg, record.args = without_secrets(record.getMessage(), choice), None
        return True

    for name in _HTTP_LOGGERS:
        logging.getLogger(name).addFilter(mask)
    try:
        yield
    finally:
        for name in _HTTP_LOGGERS:
            logging.getLogger(name).removeFilter(mask)


def _model(choice: str | ServedModel, client: Client) -> Model:
    if isinstance(choice, ServedModel):
        return _on_server(choice, "openai", client)
    provider, _, name = choice.partition(":")
    if provider in _COMPATIBLE:
        variable = f"{provider.upper()}_API_KEY"
        key = os.environ.get(variable, "").strip()
        if not key:
            raise _unset(choice, variable)
        return _on_server(ServedModel.model_construct(url=_COMPATIBLE[provider], name=name, key=key), provider, client)
    if provider == "openai" and os.environ.get("OPENAI_BASE_URL"):
        provider = "openai-chat"  # `openai` means the Responses API, which few other servers have.
    elif provider == "openai" and not os.environ.get("OPENAI_API_KEY"):
        raise _unset(choice, "OPENAI_API_KEY")  # pydantic-ai takes an empty one for a key.
    try:
        if provider not in _CHAT:
            return infer_model(f"{provider}:{name}")
        provider_class: Any = infer_provider_class(provider)
        return infer_model(f"{provider}:{name}", lambda _: provider_class(http_client=client))
    except ImportError as error:
        raise AgentError(f"The model {choice} needs another package. {error}") from error
    except errors.UserError as error:
        if str(error).startswith("Unknown model"):
            raise AgentError(f"There is no provider {provider!r}. Use {_COMMON}, or give {{url, name}}.") from error
        named_variable = _VARIABLE.search(str(error))
        if named_variable:
            raise _unset(choice, named_variable[0]) from error
        raise AgentError(f"The model {choice} cannot be used. {without_secrets(str(error), choice)}") from error


def _on_server(server: ServedModel, vendor: str, client: Client) -> Model:
    """With no key it sends a placeholder, or the SDK would hand OPENAI_API_KEY to whichever server this is."""
    options = {"base_url": server.url, "api_key": server.key or "none", "http_client": client}
    if vendor == "openai":
        provider = import_module("pydantic_ai.providers.openai").OpenAIProvider(**options)
    else:
        provider = import_module("pydantic_ai.providers.openai_compatible").OpenAICompatibleProvider(vendor, **options)
    return infer_model(f"openai-chat:{server.name}", lambda _: provider)


def _unset(choice: str, variable: str) -> AgentError:
    return AgentError(f"The model {choice} needs {variable}. Set it, or add it to .env beside the team file.")


def retry_policies(longest_wait: float) -> list[RetryOnModelErrors[Any]]:
    """A busy provider is waited for. One that is broken or absent is reported soon."""
    busy = (errors.ModelRateLimitError, errors.ModelUnavailableError)
    broken = (errors.ModelServerError, errors.ModelConnectionError, errors.ModelEmptyResponseError)
    return [
        RetryOnModelErrors(retry_on=busy, max_attempts=8, max_delay=longest_wait),
        RetryOnModelErrors(retry_on=broken, max_attempts=3, initial_delay=0.25),
    ]


def caching(model: Model, has_tools: bool) -> dict[str, bool]:
    """Anthropic caches only when asked, and charges for it. Messages are sure to be sent again only in a tool loop."""
    if model.system != "anthropic":
        return {}
    return {
        "anthropic_cache_tool_definitions": True,
        "anthropic_cache_instructions": True,
        "anthropic_cache_messages": has_tools,
    }


def refused(error: errors.ModelAPIError, choice: str | ServedModel, usage: Usage) -> AgentError:
    model = f"The model {_label(choice)}"
    status = error.status_code if isinstance(error, errors.ModelHTTPError) else None
    if status == 401 or isinstance(error, errors.ModelAuthenticationError):
        # Providers quote parts of the key that they refuse, so what they said is left out.
        return AgentError(f"{model} refused its key. Check {_key_setting(choice)}.", code="unauthorized", usage=usage)
    reason = without_secrets(_reason(error), choice)[:_SHOWN_CHARACTERS].rstrip(". ")
    failure = f"failed with HTTP {status}" if status else "failed"
    message = f"{model} {failure}: {reason}. {_advice(error, status)}"
    return AgentError(message.rstrip(), usage=usage)


def _label(choice: str | ServedModel) -> str:
    if isinstance(choice, str):
        return choice
    return f"{choice.name} at {without_secrets(re.split('[?#]', choice.url)[0], choice)}"


def _key_setting(choice: str | ServedModel) -> str:
    if isinstance(choice, ServedModel):
        return "the model's `key`"
    variable = f"{re.split('[-:]', choice)[0].upper()}_API_KEY"
    if variable in os.environ:
        return variable
    return "the provider's API key"


def _reason(error: errors.ModelAPIError) -> str:
    if isinstance(error, errors.ModelHTTPError) and str(error.body or "<").lstrip().startswith("<"):
        return responses.get(error.status_code, "no reason given")  # A gateway's page says no more than that.
    if isinstance(error, errors.ModelConnectionError) and error.phase == "read" and not error.body:
        if isinstance(error, errors.ModelTimeoutError):
            return error.message
        return CUT
    body = error.body
    while isinstance(body, dict):
        inner = body.get("error") or body.get("message")
        if not inner:
            break
        body = inner
    return " ".join(str(body or error.message).split())


def _advice(error: errors.ModelAPIError, status: int | None) -> str:
    if status in (502, 504):
        return "A gateway got no good reply from the model's server. Check that the server behind it is running."
    if isinstance(error, errors.ModelConnectionError) and error.phase == "read":
        return "Try again, and check its server's log and any gateway in front of it."
    if isinstance(error, errors.ModelConnectionError):
        return "Check that its server is running and can be reached."
    if isinstance(error, errors.ModelEmptyResponseError):
        return "Check that the address is the server's API."
    if isinstance(error, errors.ModelQuotaExceededError):
        return "Check the account's credit and quota."
    if isinstance(error, errors.ModelRateLimitError):
        return "Its rate limit did not lift in time. Try later, or set this agent's `limit`."
    if isinstance(error, errors.ModelContextWindowExceededError):
        return "Send less, start a new thread, or use a model with a larger context."
    if status == 404:
        return "Check the model's name, and that a `url` includes its /v1."
    return ""


def without_secrets(text: str, choice: ModelChoice) -> str:
    secrets = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    urls = [value.strip() for name, value in os.environ.items() if _ADDRESS_NAME.search(name)]
    if isinstance(choice, ServedModel):
        urls.append(choice.url)
    secrets += [secret for url in urls for secret in _secrets_in(url)]
    secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
    if isinstance(choice, ServedModel) and choice.key:
        secrets.append(choice.key)
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def _secrets_in(url: str) -> set[str]:
    """Any part but the host may be one. A server may quote it as it was written, encoded or decoded."""
    found = _URL.match(url)
    if not found:
        return set()
    user, query = found["user"] or "", found["query"]
    values = [pair.split("=", 1)[-1] for pair in query.split("&")]
    parts = [user, *user.split(":"), *found["path"].split("/"), query, *values]
    return {spelling for part in parts for spelling in (part, unquote(part), quote(part, safe="%"))}
