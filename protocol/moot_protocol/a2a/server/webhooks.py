"""Push notifications: a task is posted to its webhooks when it asks something, and when it ends.

What is owed follows from the task and the store, so there is no queue to lose, and the task never waits for a post.
"""

import asyncio
import logging
from contextlib import aclosing, suppress
from typing import Self

import aiohttp
from yarl import URL

from moot_core.background import Background
from moot_core.errors import Refusal, StoreError, Unavailable
from moot_core.http.address import ListenError
from moot_core.http.outgoing import public_session, within
from moot_core.http.private_addresses import PrivateAddressError, check_public, parse_host
from moot_core.http.proxies import ProxySettingError
from moot_core.http.proxy_failures import ProxyFailure, explanation
from moot_core.storage.location import Location
from moot_core.users import User
from moot_protocol.a2a.server.convert import notification
from moot_protocol.a2a.server.webhook_store import Key, Webhook, WebhookStore
from moot_protocol.a2a.tasks import Task, TaskService

log = logging.getLogger(__name__)

_RETRY_PAUSES = (0.5, 2, 10, 60)
_TIMEOUT = within(15)
# A waiting task holds no watcher. It is looked at in rounds, for an answer given elsewhere than at this server.
_ROUND_SECONDS = 1.0
_LOOK_SECONDS = 0.02


class Notifier:
    """Keeps its webhooks `beside` the service's own store. `allow_private` is MOOT_ALLOW_PRIVATE."""

    def __init__(self, service: TaskService, beside: Location, allow_private: str | None) -> None:
        self._service = service
        self._beside = beside
        self._allowed = [entry.strip() for entry in (allow_private or "").split(",") if entry.strip()]
        self._followed: set[Key] = set()
        self._background = Background()
        try:
            for entry in self._allowed:
                parse_host(entry)
        except ValueError as error:
            raise ListenError(f"MOOT_ALLOW_PRIVATE: {error}") from error

    async def __aenter__(self) -> Self:
        self._store = WebhookStore(self._beside)
        await self._store.sql.open()
        self._session = public_session(self._allowed)
        self._background.start(self._make_rounds())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._background.close()
        await self._session.close()
        await self._store.sql.close()

    async def check(self, webhook: Webhook) -> None:
        """Raises Refusal for one that could never be posted to."""
        in_headers = webhook.token + webhook.scheme + webhook.credentials
        if not (in_headers.isascii() and in_headers.isprintable()):
            raise Refusal("A webhook's token and authentication go in headers, so they must be printable ASCII.")
        try:
            await check_public(webhook.url, self._allowed)
        except PrivateAddressError as error:
            raise Refusal(
                f"The webhook is at a private address. To allow it, add {error.host} to this server's "
                "MOOT_ALLOW_PRIVATE."
            ) from error
        except (ProxyFailure, ProxySettingError) as error:
            raise Refusal(f"This server cannot post to the webhook. {error}") from error
        except ValueError as error:
            raise Refusal("A webhook's url must start with http:// or https://, and name a host.") from error
        except OSError as error:
            raise Refusal("This server cannot find the webhook's host. Check its url.") from error
        if webhook.scheme and URL(webhook.url).user is not None:
            raise Refusal("Give a webhook's credentials in its url or in its authentication, not in both.")

    async def add(self, task_id: str, user: str, webhook: Webhook) -> None:
        """Call `check` first. If the task has stopped already, that is posted at once."""
        await self._store.put(Key(user, task_id, webhook.id), webhook)
        await self.wake(task_id)

    async def remove(self, task_id: str, user: str, webhook_id: str) -> None:
        await self._store.delete(Key(user, task_id, webhook_id))

    async def webhooks(self, task_id: str, user: str) -> list[Webhook]:
        return await self._store.of_task(user, task_id)

    async def wake(self, task_id: str) -> None:
        """Says that a waiting task has been answered or canceled, which spares it the wait for the next round."""
        with suppress(StoreError):
            for key in await self._store.open_keys(task_id):
                self._follow(key)

    async def _make_rounds(self) -> None:
        while True:
            with suppress(StoreError):  # The next round tries again.
                await self._store.forget_old()
                await self._store.adopt_orphans()
                for key in await self._store.open_keys():
                    if key not in self._followed:
                        self._follow(key)
                        await asyncio.sleep(_LOOK_SECONDS)
            await asyncio.sleep(_ROUND_SECONDS)

    def _follow(self, key: Key) -> None:
        if key not in self._followed:
            self._followed.add(key)
            self._background.start(self._catch_up(key))

    async def _catch_up(self, key: Key) -> None:
        """Each try posts the task as it then stands, so a stale status never follows a newer one."""
        pauses = iter(_RETRY_PAUSES)
        try:
            while True:
                task = await self._stopped(key)
                webhook = await self._store.unsent(key, task)
                if webhook is None:
                    return
                trouble = await self._post(webhook, task)
                if trouble:
                    pause = next(pauses, None)
                    if pause:
                        await asyncio.sleep(pause)
                        continue
                    log.warning("Gave up posting task %s to %s: %s", task.id, URL(webhook.url).host, trouble)
                await self._store.mark_sent(key, webhook, task)
                pauses = iter(_RETRY_PAUSES)
        except Refusal:  # The task has been pruned.
            await self._store.delete(key)
        except Unavailable:  # The next round tries again.
            pass
        finally:
            self._followed.discard(key)

    async def _stopped(self, key: Key) -> Task:
        async with aclosing(self._service.watch(key.task_id, User(key.user))) as updates:
            async for update in updates:
                if isinstance(update, Task) and update.state != "working":
                    return update
        raise AssertionError("A watch lasts until its task ends.")

    async def _post(self, webhook: Webhook, task: Task) -> str | None:
        """What went wrong, if it is worth another try. An exception's own text is never used: it may hold the URL."""
        headers = {"Content-Type": "application/json" if webhook.version == "0.3" else "application/a2a+json"}
        if webhook.token:
            headers["X-A2A-Notification-Token"] = webhook.token
        if webhook.scheme and webhook.credentials:
            headers["Authorization"] = f"{webhook.scheme} {webhook.credentials}"
        try:
            # A redirect would take the token and the answer to a host that the caller never named.
            async with self._session.post(
                webhook.url,
                data=notification(task, webhook.version),
                headers=headers,
                allow_redirects=False,
                timeout=_TIMEOUT,
            ) as response:
                if 200 <= response.status < 300:
                    return None
                return f"HTTP {response.status}"
        except PrivateAddressError as error:
            log.warning(
                "Task %s was not posted to %s: it is private, and not in MOOT_ALLOW_PRIVATE", task.id, error.host
            )
            return None
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            return (explanation(error) or type(error).__name__).rstrip(".")
