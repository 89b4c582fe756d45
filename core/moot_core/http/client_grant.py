"""Access tokens by OAuth's client-credentials grant."""

import ssl

from moot_core.http.credentials import Issued, NoCredentials, OAuth
from moot_core.http.oauth import AuthMethod, NoToken, OAuthClient, Token
from moot_core.http.outgoing import trusted_session
from moot_core.http.proxy_failures import explanation

_TIMEOUT_SECONDS = 10
_REFUSED = (400, 401, 403)
# What a server says when it did not find the client's credentials where it looks for them.
_MAY_MEAN_ANOTHER_METHOD = (None, "invalid_client", "invalid_request")
# Asking again with the same credentials changes nothing, and may get the client locked out.
_REFUSAL_STANDS_SECONDS = 30


class ClientGrant:
    def __init__(self, grant: OAuth, tls: ssl.SSLContext | bool) -> None:
        self._grant = grant
        self._tls = tls
        self._method: AuthMethod | None = None  # The one that has worked.

    async def read(self) -> Issued:
        grant = self._grant
        try:
            async with trusted_session() as session:
                client = OAuthClient(session, grant.client_id, grant.client_secret, _TIMEOUT_SECONDS, self._tls)
                token = await self._fetch(client)
        except NoToken as error:
            raise _explained(error) from error
        return Issued(token.access, 0.9 * token.lifetime_seconds, token.lifetime_seconds)

    async def _fetch(self, client: OAuthClient) -> Token:
        if self._method:
            return await self._request(client, self._method)
        try:
            return await self._request(client, "client_secret_basic")
        except NoToken as error:
            if error.status not in _REFUSED or error.error not in _MAY_MEAN_ANOTHER_METHOD:
                raise
            first = error
        # Servers must take HTTP Basic (RFC 6749, 2.3.1), but many register a client for the form body alone.
        try:
            return await self._request(client, "client_secret_post")
        except NoToken as error:
            if first.description and error.error in _MAY_MEAN_ANOTHER_METHOD and first.error == "invalid_client":
                raise first from error
            raise

    async def _request(self, client: OAuthClient, method: AuthMethod) -> Token:
        grant = self._grant
        token = await client.request_token(
            grant.token_url,
            "client_credentials",
            method,
            scope=" ".join(grant.scopes),
            audience=grant.audience,
            resource=grant.resource,
        )
        self._method = method
        return token


def _explained(error: NoToken) -> NoCredentials:
    reason = ": ".join(filter(None, [error.error, " ".join(error.description.split())]))
    said = f" ({reason[:500]})" if reason else ""
    if error.status is None or (error.status >= 400 and error.status not in _REFUSED):
        advice = explanation(error) or "Check that address."
        return NoCredentials(f"Its oauth token_url gave no token{said}. {advice}", code="unreachable")
    advice = "Check client_id, client_secret and scopes, and any audience or resource."
    message = f"Its oauth server refused to give a token{said}. {advice}"
    return NoCredentials(message, stands_seconds=_REFUSAL_STANDS_SECONDS)
