"""The team key `auth`: who the users are, and how much each may use."""

import re
from collections.abc import Iterable
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from moot_core.config import Budget, Name, Names, Place, Strict, fault, unknown
from moot_core.users import User

_OPENID_SCOPES = ("openid", "profile", "email", "address", "phone", "offline_access")


def _check_token(token: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise ValueError("a token is printable ASCII, such as the output of `openssl rand -hex 32`, and not empty")
    return token


def _check_issuer(url: str) -> str:
    if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
        raise ValueError("this should be the provider's address, exactly as its tokens give it in `iss`")
    return url


def _check_scope(scope: str) -> str:
    if scope.split() != [scope]:
        raise ValueError("a scope has no spaces. List them, as in [profile, groups]")
    if not re.fullmatch(r"[!#-\[\]-~]+", scope):  # RFC 6749, 3.3.
        raise ValueError("a scope is printable ASCII, with no double quote or backslash")
    return scope


_Scope = Annotated[str, AfterValidator(_check_scope)]


class Oidc(Strict):
    """A claim's name may have dots, to reach inside another. With `client_id`, the console signs users in."""

    issuer: Annotated[str, AfterValidator(_check_issuer)]
    audience: str = Field(min_length=1)
    user_claim: str = "sub"
    groups_claim: str = "groups"
    scopes: list[_Scope] = Field(default_factory=list)
    required_scopes: list[_Scope] | None = None
    client_id: str | None = None
    client_secret: str | None = Field(None, repr=False)

    @property
    def scopes_to_require(self) -> list[str]:
        if self.required_scopes is not None:
            return self.required_scopes
        # Entra's `.default` asks for whatever the client has been granted, and is in no token.
        return [each for each in self.scopes if each not in _OPENID_SCOPES and each.split("/")[-1] != ".default"]

    @property
    def scopes_to_request(self) -> list[str]:
        """A required scope is added unless `scopes` has it, perhaps with its resource's prefix or as `.default`."""
        names = {*self.scopes, *(each.split("/")[-1] for each in self.scopes)}
        if ".default" in names:
            return self.scopes
        return [*self.scopes, *(each for each in self.scopes_to_require if each not in names)]

    @model_validator(mode="after")
    def _secret_has_its_client(self) -> Self:
        if self.client_secret and not self.client_id:
            raise fault(("client_secret",), "this needs `client_id`, the console's id at the provider")
        return self


class Quota(Strict):
    """For one user. `runs` is how many may be working at once, and `budget` is for a day in UTC."""

    runs: PositiveInt = 200
    runs_per_minute: PositiveInt = 60_000
    requests_per_second: PositiveFloat = 50
    budget: Budget | None = None


class Auth(Strict):
    """`limits_for` changes `limits` for a user or a group. `teachers` are those who may teach the router.

    `admins` are shown why an edit to the team's files is not in force.
    """

    tokens: dict[Name, Annotated[str, AfterValidator(_check_token)]] = Field(default_factory=dict, repr=False)
    groups: dict[Name, Names] = Field(default_factory=dict)
    teachers: Names = ()
    admins: Names = ()
    oidc: Oidc | None = None
    limits: Quota = Field(default_factory=Quota)
    limits_for: dict[Name, Quota] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not (self.tokens or self.oidc):
            raise fault((), "this names no users. Give `tokens`, `oidc` or both")
        holders: dict[str, str] = {}
        for name, token in self.tokens.items():
            first = holders.setdefault(token, name)
            if first != name:
                raise fault(("tokens", name), f"{first} has the same token. Give each user their own")
        for group, members in self.groups.items():
            if group in self.tokens:
                raise fault(("groups", group), f"{group!r} is already a user's name. Choose another for the group")
            for position, member in enumerate(members):
                if member in self.groups or not (self.oidc or member in self.tokens):
                    raise fault(("groups", group, position), unknown("user", member, self.tokens))
        for name in self.limits_for:
            self.check_name(name, ("limits_for", name))
        for position, name in enumerate(self.teachers):
            self.check_name(name, ("teachers", position))
        for position, name in enumerate(self.admins):
            self.check_name(name, ("admins", position))
        return self

    def check_name(self, name: str, place: Place) -> None:
        """A provider may know users and groups that the file does not."""
        if not self.oidc and name not in self.tokens and name not in self.groups:
            raise fault(place, unknown("user or group", name, [*self.tokens, *self.groups]))

    def user(self, name: str, claimed: Iterable[str] = ()) -> User:
        from_file = {group for group, members in self.groups.items() if name in members}
        from_token = {group for group in claimed if group not in self.tokens}
        return User(name, frozenset(from_file | from_token), frozenset(from_token))

    def quota(self, user: User) -> tuple[Quota, str]:
        """With the key that sets it: the user's own, else that of the first of their groups, else everybody's."""
        groups = [name for name in self.limits_for if name in user.groups]
        name = next((name for name in (user.name, *groups) if name in self.limits_for), None)
        if name is None:
            return self.limits, "auth.limits"
        overrides = self.limits_for[name]
        changes = {key: getattr(overrides, key) for key in overrides.model_fields_set}
        return self.limits.model_copy(update=changes), f"auth.limits_for.{name}"
