"""How Moot proves itself to an agent, a model or an MCP server. No secret appears in a repr, and so none in a log."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from moot_core import AgentError
from moot_core.http import network
from moot_core.messages import ErrorCode


class NoCredentials(AgentError):
    """They cannot be had, so nothing was sent. The source is not asked again for `stands_seconds`."""

    def __init__(self, message: str, *, code: ErrorCode = "unauthorized", stands_seconds: float = 0) -> None:
        super().__init__(message, code=code)
        self.stands_seconds = stands_seconds


@dataclass(frozen=True)
class Issued:
    """A token is asked for again after `fresh_seconds`. If that fails, it serves until `valid_seconds` are up."""

    token: str = field(repr=False)
    fresh_seconds: float
    valid_seconds: float = 0


class TokenSource(Protocol):
    async def read(self) -> Issued:
        """Raises NoCredentials."""


@dataclass(frozen=True)
class Tls:
    """An authority to trust, and a certificate and key to present."""

    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    def context(self, *, identify: bool) -> ssl.SSLContext:
        context = network.current().new_context(self.ca)
        if self.cert and identify:
            context.load_cert_chain(self.cert, self.key, password="")  # Never prompt for a passphrase.
        return context


@dataclass(frozen=True)
class OAuth:
    """The client-credentials grant (RFC 6749, 4.4). `resource` is RFC 8707's."""

    token_url: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: tuple[str, ...] = ()
    audience: str | None = None
    resource: str | None = None


@dataclass(frozen=True)
class Credentials:
    """`send_to` are addresses, besides the server's own, whose origins may see these."""

    token: str | TokenSource | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    oauth: OAuth | None = None
    tls: Tls | None = None
    send_to: tuple[str, ...] = ()
