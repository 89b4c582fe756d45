"""An agent at a URL, as the team file gives it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from moot_agents.credential_keys import CredentialKeys
from moot_agents.kinds.base import Agent
from moot_agents.kinds.needs import Needs
from moot_core.config import Hearing, Url, as_list

if TYPE_CHECKING:
    from moot_core.http.credentials import Credentials


class RemoteAgent(CredentialKeys, Agent):
    """Any A2A agent. Several URLs are replicas of one.

    Its credentials go to the origins of `url` and `send_credentials_to`, whatever its card or a redirect names.
    """

    marks = ("url",)
    text_keys = ("headers", "token", "client_id", "client_secret", "key", "audience")
    one_or_many_keys = ("url", "scopes", "send_credentials_to")
    public_keys = ("tls",)

    url: Annotated[list[Url], BeforeValidator(as_list), Field(min_length=1)]
    send_credentials_to: Annotated[tuple[Url, ...], BeforeValidator(as_list)] = ()
    history: bool = False

    @property
    def hears(self) -> Hearing:
        return "all" if self.history else "nothing"

    def credentials(self, folder: Path | None, environment: Mapping[str, str]) -> "Credentials":
        return replace(super().credentials(folder, environment), send_to=(*self.url, *self.send_credentials_to))

    def needs(self) -> Needs:
        return Needs.of_credentials(self)
