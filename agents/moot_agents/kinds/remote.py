"""An agent at a URL, as the team file gives it."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from moot_agents.kinds.base import Agent
from moot_agents.kinds.needs import Needs
from moot_core.config import HeaderValue, Hearing, Strict, Url, as_list, fault

if TYPE_CHECKING:
    from moot_protocol.a2a.client import Credentials


def _header_name(text: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", text, re.ASCII):
        raise ValueError("this is not a header's name")
    return text


class OAuthSpec(Strict):
    token_url: Url
    client_id: str
    client_secret: str = Field(repr=False)
    scopes: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()


class TlsSpec(Strict):
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None


class RemoteAgent(Agent):
    """Any A2A agent. Several URLs are replicas of one.

    Its credentials go to the origins of `url` and `send_credentials_to`, whatever its card or a redirect names.
    """

    marks = ("url",)
    text_keys = ("headers", "token", "client_id", "client_secret", "key")
    one_or_many_keys = ("url", "scopes", "send_credentials_to")
    public_keys = ("tls",)

    url: Annotated[list[Url], BeforeValidator(as_list), Field(min_length=1)]
    token: HeaderValue | None = Field(None, repr=False)
    headers: dict[Annotated[str, AfterValidator(_header_name)], HeaderValue] = Field(default_factory=dict, repr=False)
    oauth: OAuthSpec | None = None
    tls: TlsSpec | None = None
    send_credentials_to: Annotated[tuple[Url, ...], BeforeValidator(as_list)] = ()
    history: bool = False

    @property
    def hears(self) -> Hearing:
        return "all" if self.history else "nothing"

    @model_validator(mode="after")
    def _one_way_to_sign_in(self) -> Self:
        if self.token and self.oauth:
            raise fault(("oauth",), "give `token` or `oauth`, not both: each sets the Authorization header")
        if (self.token or self.oauth) and "authorization" in map(str.lower, self.headers):
            raise fault(("headers",), "leave Authorization out of `headers`: `token` or `oauth` sets it already")
        if self.tls and self.tls.key and not self.tls.cert:
            raise fault(("tls", "key"), "a key needs its `cert`")
        return self

    def credentials(self, folder: Path) -> "Credentials":
        """The `tls` files are found from `folder`."""
        # Every local agent's process imports this module, and would pay for an HTTP client that it never uses.
        from moot_protocol.a2a.client import Credentials, OAuth, Tls

        oauth = tls = None
        if self.oauth:
            oauth = OAuth(self.oauth.token_url, self.oauth.client_id, self.oauth.client_secret, self.oauth.scopes)
        if self.tls:
            tls = Tls(_locate(self.tls.ca, folder), _locate(self.tls.cert, folder), _locate(self.tls.key, folder))
        return Credentials(self.token, self.headers, oauth, tls, (*self.url, *self.send_credentials_to))

    def needs(self) -> Needs:
        if self.tls is None:
            return Needs(secrets=self._secrets())
        files = tuple(filter(None, (self.tls.ca, self.tls.cert, self.tls.key)))
        keys = (self.tls.key,) if self.tls.key else ()
        return Needs(secrets=self._secrets(), mounts=files, secret_files=keys)

    def _secrets(self) -> frozenset[str]:
        secrets = [self.token]
        if self.oauth:
            secrets.append(self.oauth.client_secret)
        for value in self.headers.values():
            secrets += [value, value.rpartition(" ")[2]]  # With and without a scheme, such as Bearer.
        return frozenset(filter(None, secrets))


def _locate(path: Path | None, folder: Path) -> Path | None:
    return folder / path.expanduser() if path else None
