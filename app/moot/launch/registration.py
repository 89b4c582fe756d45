"""`moot agent --register`: holding a lease with a coordinator."""

import asyncio
import logging
import socket
from contextlib import suppress
from typing import NamedTuple

import aiohttp
from yarl import URL

from moot.teamfile.errors import TeamError
from moot_core.http.address import Address
from moot_core.http.outgoing import Session, read_object, trusted_session, within
from moot_core.http.proxy_failures import explanation

log = logging.getLogger(__name__)

_RENEW_SECONDS = 10.0
_RETRY_SECONDS = 1.0
_LEAVE_SECONDS = 2.0
_NO_OWN_URL = "Its name cannot be looked up here. If only a proxy can, set MOOT_PUBLIC_URL to this agent's address."
_ADVICE = {
    401: "Give the coordinator and this agent the same MOOT_REGISTER_TOKEN.",
    **dict.fromkeys((404, 405), "Registration is off there. Start that `moot up` with the same MOOT_REGISTER_TOKEN."),
    **dict.fromkeys((301, 302, 307, 308), "It redirects. Give --register the address that it redirects to."),
}


class _Answer(NamedTuple):
    """`text` is the agent's name in the team, or why it has none. `status` is None if nothing answered."""

    status: int | None
    text: str

    @property
    def accepted(self) -> bool:
        return self.status == 200

    @property
    def needs_the_user(self) -> bool:
        return self.status in _ADVICE or self.status == 409


async def stay_registered(coordinator: str, secret: str, address: Address, local_url: str, stop: asyncio.Event) -> None:
    """It leaves on `stop`, or when canceled. Raises TeamError if the coordinator will never have this agent."""
    async with trusted_session() as session:
        lease = _Lease(session, coordinator, secret, address, local_url)
        try:
            while not stop.is_set():
                is_registered = await lease.renew()
                pause = _RENEW_SECONDS if is_registered else _RETRY_SECONDS
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), pause)
        finally:
            await lease.leave()


class _Lease:
    def __init__(self, session: Session, coordinator: str, secret: str, address: Address, local_url: str) -> None:
        self._session = session
        self._coordinator = coordinator
        self._endpoint = URL(coordinator.rstrip("/") + "/agents")
        self._headers = {"Authorization": f"Bearer {secret}"}
        self._address = address
        self._local_url = local_url
        self._own_url = ""
        self._has_joined = False
        self._last_report = ""

    async def renew(self) -> bool:
        """Whether the agent is now registered."""
        try:
            self._own_url = await asyncio.to_thread(_own_url, self._address, self._local_url, self._endpoint)
            answer = await self._send("POST", _RENEW_SECONDS)
        except socket.gaierror:
            answer = _Answer(None, _NO_OWN_URL)
        except (aiohttp.ClientError, OSError) as error:
            answer = _Answer(None, explanation(error) or "It does not answer.")
        if answer.needs_the_user and not self._has_joined:
            raise TeamError(f"Cannot register with {self._coordinator}. {answer.text}")
        self._has_joined |= answer.accepted
        self._report(answer)
        return answer.accepted

    async def leave(self) -> None:
        if self._has_joined:
            with suppress(aiohttp.ClientError, OSError):
                await self._send("DELETE", _LEAVE_SECONDS)

    def _report(self, answer: _Answer) -> None:
        """Logs only a change."""
        if answer.accepted:
            report = f"Registered with {self._coordinator} as {answer.text}, at {self._own_url}."
        else:
            report = f"Not registered with {self._coordinator} yet, and trying again. {answer.text}"
        if report != self._last_report:
            log.info("%s", report)
        self._last_report = report

    async def _send(self, method: str, seconds: float) -> _Answer:
        body = {"url": self._own_url, "token": self._address.token}
        async with self._session.request(
            method, self._endpoint, json=body, headers=self._headers, timeout=within(seconds), allow_redirects=False
        ) as response:
            return _Answer(response.status, await _text_of(response))


async def _text_of(response: aiohttp.ClientResponse) -> str:
    if response.status in _ADVICE:
        return _ADVICE[response.status]
    try:
        document = await read_object(response)
        if response.ok:
            return str(document["name"])
        return str(document["error"]["message"])
    except (LookupError, TypeError, ValueError):
        return f"It answered HTTP {response.status}."


def _own_url(address: Address, local_url: str, coordinator: URL) -> str:
    """An agent that listens on every address gives the one from which it reaches the coordinator."""
    if address.public_url or address.host not in ("", "0.0.0.0", "::"):
        return address.public_url or local_url
    with socket.socket(socket.AF_INET6 if address.host == "::" else socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((coordinator.host, coordinator.port))  # It sends nothing.
        return str(URL(local_url).with_host(probe.getsockname()[0]))
