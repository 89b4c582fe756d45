"""Making a provider's model, with its address and credentials. Only the provider in use is imported."""

import os
import re
from functools import partial
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import infer_provider_class

from moot_agents.kinds.model.authenticated import AuthenticatedTransport, bearer
from moot_agents.model_choice import ServedModel
from moot_core import AgentError
from moot_core.http.authenticator import Authenticator
from moot_core.http.credentials import Credentials

# pydantic-ai reaches these through SDKs of their own, but they also speak OpenAI's protocol.
_COMPATIBLE = {"groq": "https://api.groq.com/openai/v1", "xai": "https://api.x.ai/v1"}
_CHAT = ("openai-chat", "azure", "openrouter", "deepseek", "together", "fireworks", "ollama", "vllm", "litellm")
_OWN_PROTOCOL = ("openai", "openai-responses", "azure-responses", "anthropic", "google", "google-cloud")
_COMMON = "openai, anthropic, google, azure, openrouter, deepseek, groq, xai, together, fireworks or ollama"
_ADDRESS_OPTIONS = ("base_url", "azure_endpoint", "api_base")
# These take an access token as a bearer token, like all the others, but an API key only in a header of their own.
_API_KEYS = {
    "anthropic": ("x-api-key", r"sk-ant-api.*"),
    "azure": ("api-key", r"[0-9a-f]{32}|[0-9A-Za-z]{84}"),
    "google": ("x-goog-api-key", r"(AIza|AQ\.).*"),
}
_KEY_HEADERS = ("authorization", *(header for header, _ in _API_KEYS.values()))
# An SDK that is given no key refuses to start, or hands the one in its variable to whichever server this is.
_NO_KEY = "none"
_LIMITS = httpx2.Limits(max_connections=1000)


def transport_for(choice: str | ServedModel, folder: Path | None, label: str) -> AuthenticatedTransport:
    if isinstance(choice, str):
        return AuthenticatedTransport(Authenticator(Credentials()), limits=_LIMITS)
    authenticator = Authenticator(choice.credentials(folder, os.environ), f"The model {label} was not called. ")
    stand_ins = _KEY_HEADERS if key_setting(choice) else ()
    return AuthenticatedTransport(authenticator, partial(_carry, choice.provider or ""), stand_ins, limits=_LIMITS)


def key_setting(model: ServedModel) -> str | None:
    """The setting that takes the place of an API key, if one does."""
    if model.token:
        return "token"
    if model.oauth:
        return "oauth"
    if not model.key and any(name.lower() in _KEY_HEADERS for name in model.headers):
        return "headers"
    return None


def _carry(provider: str, token: str) -> dict[str, str]:
    header, shape = _API_KEYS.get(provider.partition("-")[0], ("", ""))
    return {header: token} if re.fullmatch(shape, token) else bearer(token)


def unset(label: str, variable: str) -> AgentError:
    return AgentError(f"The model {label} needs {variable}. Set it, or add it to .env beside the team file.")


def make_model(choice: str | ServedModel, client: httpx2.AsyncClient, label: str) -> Model:
    """Raises AgentError, or ImportError or UserError from the provider."""
    if isinstance(choice, str):
        provider, _, name = choice.partition(":")
        if provider not in (*_COMPATIBLE, *_CHAT, *_OWN_PROTOCOL):
            return _with_its_own_client(provider, name)
        choice = ServedModel.model_construct(provider=provider, name=name)
    provider = choice.provider or "openai"
    key = choice.key
    if not key and (choice.url or key_setting(choice)):
        key = _NO_KEY
    if provider in _COMPATIBLE:
        key = key or _from_variable(f"{provider.upper()}_API_KEY", label)
        compatible = import_module("pydantic_ai.providers.openai_compatible").OpenAICompatibleProvider
        made = compatible(provider, base_url=choice.url or _COMPATIBLE[provider], api_key=key, http_client=client)
        return infer_model(f"openai-chat:{choice.name}", lambda _: made)
    if provider == "openai" and (choice.url or os.environ.get("OPENAI_BASE_URL")):
        provider = "openai-chat"  # `openai` means the Responses API, which few other servers have.
    elif provider == "openai":
        key = key or _from_variable("OPENAI_API_KEY", label)  # pydantic-ai takes an empty one for a key.
    provider_class = _class_of(provider)
    options = _options(provider, provider_class, choice.url, key, label)
    return infer_model(f"{provider}:{choice.name}", lambda _: provider_class(http_client=client, **options))


def _with_its_own_client(provider: str, name: str) -> Model:
    try:
        return infer_model(f"{provider}:{name}")
    except UserError as error:
        if str(error).startswith("Unknown model"):
            raise _unknown(provider) from error
        raise


def _class_of(provider: str) -> Any:
    try:
        return infer_provider_class(provider)
    except ValueError as error:
        raise _unknown(provider) from error


def _unknown(provider: str) -> AgentError:
    return AgentError(f"There is no provider {provider!r}. Use {_COMMON}, or give {{url, name}}.")


def _options(provider: str, provider_class: Any, url: str | None, key: str | None, label: str) -> dict[str, Any]:
    accepted = signature(provider_class.__init__).parameters
    address_option = next((name for name in _ADDRESS_OPTIONS if name in accepted), None)
    takes_our_client = provider in _OWN_PROTOCOL or {"openai_client", "http_client", "api_key"} <= accepted.keys()
    if not takes_our_client or (url and not address_option):
        advice = "Leave `provider` out, and give the `url` of its OpenAI-compatible API."
        raise AgentError(f"The model {label} cannot be set up that way. {advice}")
    options: dict[str, Any] = {}
    if url and address_option:
        options[address_option] = url
    if provider == "google-cloud" and key == _NO_KEY:
        # With any API key it would leave the project out of its addresses.
        options["credentials"] = import_module("google.oauth2.credentials").Credentials(_NO_KEY)
        options["project"] = _from_variable("GOOGLE_CLOUD_PROJECT", label)
    elif key:
        options["api_key"] = key
    return options


def _from_variable(variable: str, label: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise unset(label, variable)
    return value
