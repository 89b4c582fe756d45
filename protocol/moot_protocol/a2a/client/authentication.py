"""One agent's credentials, as the A2A client uses them. Every failure is a CallError."""

import ssl
from dataclasses import replace

from yarl import URL

from moot_core.http.authenticator import Authenticator, origin_of
from moot_core.http.credentials import Credentials, NoCredentials
from moot_core.messages import Failure
from moot_protocol.a2a.client.errors import CallError

__all__ = ["Authentication", "origin_of"]


class Authentication(Authenticator):
    """Credentials go to the origin of `url`, and to those in `credentials.send_to`."""

    def __init__(self, url: URL, credentials: Credentials) -> None:
        super().__init__(credentials)
        self.allow(url)

    async def headers(self, url: URL) -> dict[str, str]:
        """The headers for a request to `url`."""
        if not self.allows(url):
            return {}
        try:
            token = await self.token()
        except NoCredentials as error:
            raise _unsent(error) from error
        headers = dict(self.credentials.headers)
        if token:
            headers["Authorization"] = f"Bearer {token}"
        return headers

    def renew(self, refused: dict[str, str]) -> bool:
        """Whether the next `headers` may do better than these."""
        return self.expire(refused.get("Authorization", "").removeprefix("Bearer "))

    def tls(self, url: URL) -> ssl.SSLContext | bool:
        try:
            return self.context(identify=self.allows(url))
        except NoCredentials as error:
            raise _unsent(error) from error

    def refusal(self, url: URL, status: str) -> CallError:
        if self.allows(url):
            message = f"It needs credentials that it accepts ({status}). Set or correct its token, headers or oauth."
        else:
            message = (
                f"It sends callers on to {origin_of(url)}, which needs credentials ({status}). They go only to the "
                f"address they were set for. If you trust that one, add `send_credentials_to: {origin_of(url)}`."
            )
        return CallError(Failure("unauthorized", message, "unstarted"))


def _unsent(error: NoCredentials) -> CallError:
    return CallError(replace(error.failure, work="unstarted"))
