"""Reaching a model, and saying why that failed. Only the provider in use is imported."""

import logging
import os
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from http.client import responses
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pydantic_ai import exceptions as errors
from pydantic_ai.capabilities import RetryOnModelErrors
from pydantic_ai.models import Model

from moot_agents.kinds.model.openai_compatible import CUT, Client
from moot_agents.kinds.model.provider_setup import key_setting, make_model, transport_for, unset
from moot_agents.model_choice import ModelChoice, ServedModel
from moot_core import AgentError, Usage
from moot_core.http.credentials import NoCredentials
from moot_core.http.proxy_failures import explanation, is_about_tls

_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_ADDRESS_NAME = re.compile(r"_(BASE_URL|API_BASE|ENDPOINT)$")
_URL = re.compile(r"\w+://(?:(?P<user>[^/?#]*)@)?[^/?#]*(?P<path>[^?#]*)\??(?P<query>[^#]*)")
_HTTP_LOGGERS = ("httpx", "httpx2")
_SHORTEST_SECRET = 8
_SHOWN_CHARACTERS = 500


@asynccontextmanager
async def connect(choice: str | ServedModel, folder: Path | None) -> AsyncIterator[Model]:
    """Sends nothing yet. Raises AgentError if a setting or a package is missing."""
    transport = transport_for(choice, folder, _label(choice))
    with _masked_logs(choice):
        async with (
            Client(transport, partial(without_secrets, choice=choice)) as client,
            _model(choice, client) as model,
        ):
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
    label = _label(choice)
    try:
        return make_model(choice, client, label)
    except ImportError as error:
        raise AgentError(f"The model {label} needs another package. {error}") from error
    except errors.UserError as error:
        named_variable = _VARIABLE.search(str(error))
        if named_variable:
            raise unset(label, named_variable[0]) from error
        raise AgentError(f"The model {label} cannot be used. {without_secrets(str(error), choice)}") from error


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
    cause: BaseException | None = error
    while cause and not isinstance(cause, NoCredentials):
        cause = cause.__cause__
    if isinstance(cause, NoCredentials):  # Some SDKs report it as a connection that failed.
        return AgentError(str(cause), code=cause.failure.code, usage=usage)
    about_the_network = explanation(error)
    if about_the_network:
        return AgentError(f"{model} failed. {about_the_network}", usage=usage)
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
    if choice.url is None:
        return f"{choice.provider}:{choice.name}"
    return f"{choice.name} at {without_secrets(re.split('[?#]', choice.url)[0], choice)}"


def _key_setting(choice: str | ServedModel) -> str:
    if isinstance(choice, ServedModel):
        return f"the model's `{key_setting(choice) or 'key'}`"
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
    if is_about_tls(error):
        return "If its certificate is from your own authority, name that under the model's tls.ca, or in SSL_CERT_FILE."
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
    if isinstance(choice, ServedModel) and choice.url:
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
