"""The errors that cross from one part of Moot to another. Each has a message fit for a person."""

from typing import Literal, get_args

from moot_core.messages import ErrorCode, Failure, Usage

RefusalKind = Literal["invalid", "forbidden", "not_found", "wrong_state", "busy", "stopping"]


class AgentError(Exception):
    """Fails the task with a message for the caller. Any other exception's text stays in the agent's log.

    A `code` of the agent's own goes before the message, since callers branch on a fixed set of codes.
    """

    def __init__(self, message: str, *, code: ErrorCode = "agent_failed", usage: Usage | None = None) -> None:
        super().__init__(message)
        if code not in get_args(ErrorCode):
            code, message = "agent_failed", f"{code}: {message}"
        self.failure = Failure(code, message, usage=usage or Usage())


class OutcomeUnknown(AgentError):
    """The agent's work may have been done, though it gave no reply. So a retry does not take it to have failed."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.failure = Failure("agent_failed", message, "unknown")


class Refusal(Exception):
    """A request that cannot be met, with a message fit for the caller."""

    def __init__(self, message: str, kind: RefusalKind = "invalid") -> None:
        super().__init__(message)
        self.kind = kind


class StoreError(Exception):
    """The store cannot be opened, read or written. The message says why and what to do."""


class Unavailable(StoreError):
    """The store's server is out of reach for now. Nothing in it is harmed."""
