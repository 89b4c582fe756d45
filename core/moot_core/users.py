"""Who is calling a server."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

# Where a request's ASGI scope holds its user. The A2A SDK copies this key into the state of its call.
SCOPE_KEY = "auth"


@dataclass(frozen=True)
class User:
    """Somebody who calls a server. Of their groups, those `claimed` came in this request's token."""

    name: str
    groups: frozenset[str] = frozenset()
    claimed: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def all_names(self) -> frozenset[str]:
        """All that a list of approvers or `users` may call the user."""
        return frozenset({self.name, *self.groups} - {""})


@dataclass(frozen=True)
class Operator:
    """Whoever opens the store itself. They see every run, and are nobody in particular."""

    name: ClassVar[str] = ""
    all_names: ClassVar[frozenset[str]] = frozenset()
    claimed: ClassVar[frozenset[str]] = frozenset()


Caller = User | Operator

# The one user of a server that names none, and the holder of MOOT_TOKEN.
UNNAMED = User("")
OPERATOR = Operator()


def user_of(scope: Mapping[str, Any]) -> User:
    """Who sent a request that the guard has let through."""
    user: User = scope.get(SCOPE_KEY, UNNAMED)
    return user


class Denied(Exception):
    """A request is turned away with this HTTP status, and a message fit for the caller."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class InsufficientScope(Denied):
    """The token is valid, but was not granted all that is `required` (RFC 6750, 3.1)."""

    def __init__(self, required: Sequence[str], missing: Sequence[str]) -> None:
        advice = "Sign in again and ask for it, or change auth.oidc.required_scopes."
        super().__init__(403, f"The token lacks the scope {' '.join(missing)} (insufficient_scope). {advice}")
        self.required = required


class Users(Protocol):
    """Those who may call a server. `issuer` is the OpenID provider at which they ask for `scopes`, if there is one."""

    @property
    def issuer(self) -> str | None: ...

    @property
    def scopes(self) -> Sequence[str]: ...

    @property
    def needs_token(self) -> bool: ...

    async def exact_issuer(self) -> str | None:
        """As the provider spells it, with or without a last slash. Clients compare the two exactly (RFC 8414, 3.3)."""

    async def admit(self, token: str) -> User:
        """The token's user, once it is their turn. Raises Denied."""

    def charge(self, user: User, size: int) -> None:
        """A named user sends or is sent that many bytes, which may put off their next turn."""


class OneUser:
    """`Users` where all callers are one, and show the server's token if it has one."""

    issuer = None
    scopes = ()

    def __init__(self, token: str | None) -> None:
        self.needs_token = bool(token)
        self._token = (token or "").encode(errors="replace")

    async def exact_issuer(self) -> None:
        return None

    def accepts(self, token: str) -> bool:
        return self.needs_token and hmac.compare_digest(token.encode("latin-1", errors="replace"), self._token)

    async def admit(self, token: str) -> User:
        if self.needs_token and not self.accepts(token):
            raise Denied(401, "Send this server's token in the header `Authorization: Bearer TOKEN`.")
        return UNNAMED

    def charge(self, user: User, size: int) -> None:
        """Nobody else is waiting."""
