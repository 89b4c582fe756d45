"""The keys with which a remote agent, a model or an MCP server is given credentials."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, TypeAdapter, model_validator

from moot_agents.processes.program import Argv
from moot_core.config import HeaderValue, Strict, Url, as_list, fault

if TYPE_CHECKING:
    from moot_core.http.credentials import Credentials, TokenSource


def _header_name(text: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", text, re.ASCII):
        raise ValueError("this is not a header's name")
    return text


def _check_path(path: Path) -> Path:
    if not str(path).isprintable():
        raise ValueError("a path cannot hold a line break or control character")
    try:
        path.expanduser()
    except RuntimeError:
        raise ValueError(f"there is no home folder {path.parts[0]}. Write ~/ for your own") from None
    return path


_File = Annotated[Path, AfterValidator(_check_path)]


class TokenSpec(Strict):
    """Where a token that expires is read from. `timeout` is the command's, in seconds."""

    file: _File | None = None
    command: Argv | None = Field(None, repr=False)
    timeout: PositiveFloat = 30

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (self.command is None):
            raise ValueError("give one of `file: PATH` and `command: [program, argument, ...]`")
        return self

    def source(self, folder: Path, environment: Mapping[str, str]) -> "TokenSource":
        from moot_agents.token_sources import TokenCommand, TokenFile

        if self.file:
            return TokenFile(folder / self.file.expanduser())
        assert self.command
        return TokenCommand(self.command, folder, environment, self.timeout)


def _parse_token(value: Any) -> Any:
    if isinstance(value, dict | TokenSpec):
        return TokenSpec.model_validate(value)
    if not isinstance(value, str | int | float):
        raise ValueError("a token is text, {file: PATH} or {command: [program, argument, ...]}")
    return TypeAdapter(HeaderValue).validate_python(str(value))


class OAuthSpec(Strict):
    token_url: Url
    client_id: str
    client_secret: str = Field(repr=False)
    scopes: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    audience: str | None = None
    resource: str | None = None


class TlsSpec(Strict):
    ca: _File | None = None
    cert: _File | None = None
    key: _File | None = None


class CredentialKeys(Strict):
    token: Annotated[str | TokenSpec, BeforeValidator(_parse_token)] | None = Field(None, repr=False)
    headers: dict[Annotated[str, AfterValidator(_header_name)], HeaderValue] = Field(default_factory=dict, repr=False)
    oauth: OAuthSpec | None = None
    tls: TlsSpec | None = None

    @model_validator(mode="after")
    def _one_way_to_sign_in(self) -> Self:
        if self.token and self.oauth:
            raise fault(("oauth",), "give `token` or `oauth`, not both: each sets the Authorization header")
        if (self.token or self.oauth) and "authorization" in map(str.lower, self.headers):
            raise fault(("headers",), "leave Authorization out of `headers`: `token` or `oauth` sets it already")
        if self.tls and self.tls.key and not self.tls.cert:
            raise fault(("tls", "key"), "a key needs its `cert`")
        return self

    @property
    def credential_keys_given(self) -> list[str]:
        return [key for key in CredentialKeys.model_fields if getattr(self, key)]

    def credentials(self, folder: Path | None, environment: Mapping[str, str]) -> "Credentials":
        """Files are found from `folder`, where a command also runs, with `environment`."""
        # Every local agent's process imports this module, and most have no credentials.
        from moot_core.http.credentials import Credentials, OAuth, Tls

        folder = folder or Path.cwd()
        token = self.token.source(folder, environment) if isinstance(self.token, TokenSpec) else self.token
        oauth = tls = None
        if self.oauth:
            oauth = OAuth(**dict(self.oauth))
        if self.tls:
            tls = Tls(**{key: folder / path.expanduser() for key, path in self.tls if path})
        return Credentials(token, self.headers, oauth, tls)
