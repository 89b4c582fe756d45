"""Where one server's credentials may go, and keeping them out of everything that is shown or stored."""

import re
import ssl

from yarl import URL

from moot_core.http.credentials import Credentials, NoCredentials, TokenSource
from moot_core.http.network import AuthorityError
from moot_core.http.token_cache import TokenCache

_SECRET_HEADER = re.compile("auth|key|token|secret|cookie|pass", re.IGNORECASE)
# Anything shorter may be an ordinary word of an answer, which must not be changed.
_UNMISTAKABLE = 16


def origin_of(url: URL) -> str:
    return f"{url.scheme}://{url.host_port_subcomponent}"


class Authenticator:
    """Credentials go to the origins in `credentials.send_to`, and to those given to `allow`.

    `preface` goes before each error's message, to say whose credentials these are.
    """

    def __init__(self, credentials: Credentials, preface: str = "") -> None:
        self.credentials = credentials
        self._preface = preface
        self._origins = {origin_of(URL(other)) for other in credentials.send_to}
        self._tokens: TokenCache | None = None
        self._contexts: dict[bool, ssl.SSLContext] = {}
        self._configured_secrets = _secrets_in(credentials)

    def allow(self, url: URL) -> None:
        self._origins.add(origin_of(url))

    def allows(self, url: URL) -> bool:
        return origin_of(url) in self._origins

    async def token(self) -> str | None:
        """Raises NoCredentials."""
        if self._tokens is None:
            source = self._source()
            if source is None or isinstance(source, str):
                return source
            self._tokens = TokenCache(source)
        try:
            return await self._tokens.token()
        except NoCredentials as error:
            raise NoCredentials(self._preface + self.redact(str(error)), code=error.failure.code) from None

    def expire(self, refused: str | None) -> bool:
        """Whether the next `token` may do better than this one."""
        if not (self._tokens and refused):
            return False
        self._tokens.expire(refused)
        return True

    def context(self, *, identify: bool) -> ssl.SSLContext | bool:
        """Raises NoCredentials."""
        if not self.credentials.tls:
            return True
        if identify not in self._contexts:
            try:
                self._contexts[identify] = self.credentials.tls.context(identify=identify)
            except AuthorityError as error:
                raise NoCredentials(str(error), code="unreachable") from error
            except OSError as error:
                message = f"Its tls files cannot be used ({error}). They must exist and be PEM, with no passphrase."
                raise NoCredentials(self._preface + message) from error
        return self._contexts[identify]

    def redact(self, message: str) -> str:
        """Some servers quote the credentials that they refuse."""
        others = (value for value in self.credentials.headers.values() if len(value) >= 6)
        for secret in sorted({*self._secrets(), *others}, key=len, reverse=True):
            pattern = re.escape(secret)
            if len(secret) < 6:
                pattern = rf"(?<!\w){pattern}(?!\w)"
            message = re.sub(pattern, "***", message)
        return message

    def hide(self, content: bytes) -> bytes:
        """A response without the secrets that it echoes, since replies and questions are journalled."""
        for secret in self._secrets():
            if len(secret) >= _UNMISTAKABLE:
                content = content.replace(secret.encode(), b"***")
        return content

    def _secrets(self) -> list[str]:
        if self._tokens is None:
            return self._configured_secrets
        return [*self._configured_secrets, *self._tokens.recent]

    def _source(self) -> str | TokenSource | None:
        if self.credentials.oauth is None:
            return self.credentials.token
        from moot_core.http.client_grant import ClientGrant  # A model agent's process has no other use for aiohttp.

        return ClientGrant(self.credentials.oauth, self.context(identify=True))


def _secrets_in(credentials: Credentials) -> list[str]:
    secrets = [credentials.token] if isinstance(credentials.token, str) else []
    if credentials.oauth:
        secrets.append(credentials.oauth.client_secret)
    for name, value in credentials.headers.items():
        if _SECRET_HEADER.search(name):
            secrets.append(value.rpartition(" ")[2])  # Without a scheme such as "Bearer".
    return [secret for secret in secrets if secret]
