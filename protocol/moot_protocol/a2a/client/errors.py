"""Every way in which a call goes wrong, as one exception."""

import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from moot_core.messages import Failure

# What the client can work around: nobody listens there, the endpoint speaks another version or binding, it lacks
# the operation, it does not know the task, the task is already over, or the connection broke. Or it refuses
# the kind of a part, or says HTTP 415, which may mean that or another binding. Or it finds the request invalid,
# or wants an extension turned on.
Cause = Literal[
    "no_listener",
    "dialect",
    "unsupported",
    "no_task",
    "task_over",
    "broken",
    "parts",
    "media_type",
    "invalid",
    "extension",
]

_RPC_CAUSES: dict[int, Cause] = {
    -32001: "no_task",
    -32002: "task_over",
    -32004: "unsupported",
    -32005: "parts",
    -32008: "extension",
    -32009: "dialect",
    -32600: "dialect",
    -32601: "dialect",
    -32602: "invalid",
}
_REST_CAUSES: dict[str, Cause] = {
    "TASK_NOT_FOUND": "no_task",
    "TASK_NOT_CANCELABLE": "task_over",
    "UNSUPPORTED_OPERATION": "unsupported",
    "CONTENT_TYPE_NOT_SUPPORTED": "parts",
    "EXTENSION_SUPPORT_REQUIRED": "extension",
    "VERSION_NOT_SUPPORTED": "dialect",
}
_STATUS_CAUSES: dict[int, Cause] = {
    400: "invalid",
    422: "invalid",
    404: "dialect",
    405: "dialect",
    406: "dialect",
    415: "media_type",
    501: "dialect",
}
_BUSY = (429, 503)


class CallError(Exception):
    """`unwell` marks trouble with the server itself, as opposed to one piece of work."""

    def __init__(self, failure: Failure, cause: Cause | None = None, *, unwell: bool = False) -> None:
        super().__init__(failure.message)
        self.failure = failure
        self.cause = cause
        self.unwell = unwell
        self.is_before_any_task = False

    @property
    def is_too_large(self) -> bool:
        return self.failure.code == "too_large"

    def __str__(self) -> str:
        return self.failure.message


def not_reached(why: str) -> CallError:
    return CallError(Failure("unreachable", why, "unstarted"), "no_listener")


def broken(why: str | None = None) -> CallError:
    message = why or "The connection to it broke, so the work may or may not have run."
    return CallError(Failure("interrupted", message, "unknown"), "broken", unwell=True)


def ended_early() -> CallError:
    message = "Its stream ended early, before it named a task, so the work may or may not have run."
    return CallError(Failure("interrupted", message, "unknown"), "broken", unwell=True)


def busy(status: str, retry_after: float | None, *, unwell: bool = False) -> CallError:
    message = f"It is too busy ({status}). Try again later, or give the step `retries`."
    return CallError(Failure("unreachable", message, "unstarted", retry_after), unwell=unwell)


def bad_reply(what: str) -> CallError:
    return CallError(Failure("bad_reply", f"{what}. Check that its address leads to an A2A agent.", "unknown"))


def too_large(what: str, limit: int, key: str) -> CallError:
    message = f"Its {what} is over {limit:,} bytes. Ask for less, or raise limits.{key}."
    return CallError(Failure("too_large", message, "unknown"))


def from_body(error: Any) -> CallError:
    """The `error` member of a JSON-RPC or REST response."""
    if not isinstance(error, dict):
        error = {"message": error}
    reason = error.get("message") or error.get("detail") or "no reason given"
    if error.get("code") in _BUSY:
        return busy(str(reason)[:200], None)
    if isinstance(error.get("data"), str):  # JSON-RPC's message is often only the name of its code.
        reason = f"{reason} ({error['data']})"
    return CallError(Failure("agent_failed", f"It refused the call: {reason}"), _cause(error))


def _cause(error: dict[str, Any]) -> Cause | None:
    code = error.get("code")
    if isinstance(code, int) and code in _RPC_CAUSES:
        return _RPC_CAUSES[code]
    details = error.get("details")
    if not isinstance(details, list):
        return None
    reasons = [detail.get("reason") for detail in details if isinstance(detail, dict)]
    for reason, cause in _REST_CAUSES.items():
        if reason in reasons:
            return cause
    return None


def from_status(status: int, headers: Mapping[str, str], body: Any) -> CallError:
    """An HTTP error. `body` is the response's JSON, or None."""
    if status == 413:
        return CallError(Failure("too_large", "The request is too large for it (HTTP 413). Send less.", "unstarted"))
    if status in _BUSY:
        return busy(f"HTTP {status}", retry_after_of(headers), unwell=status == 503)
    if status in (502, 504):  # A gateway gave up on the agent, which may be working still.
        message = f"A gateway in front of it gave up (HTTP {status}), so the work may or may not have run."
        return CallError(Failure("interrupted", message, "unknown"), "broken", unwell=True)
    message = f"It answered HTTP {status}."
    if isinstance(body, dict):
        refusal = from_body(body.get("error", body))
        if refusal.cause:
            return refusal
        message += f" {refusal}"
    failure = Failure("agent_failed", message, retry_after=retry_after_of(headers))
    return CallError(failure, _STATUS_CAUSES.get(status), unwell=status >= 500)


def retry_after_of(headers: Mapping[str, str]) -> float | None:
    """Seconds, or an HTTP date (RFC 9110, 10.2.3)."""
    value = headers.get("Retry-After", "").strip()
    try:
        if value[:1].isdecimal():
            return float(value)
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
