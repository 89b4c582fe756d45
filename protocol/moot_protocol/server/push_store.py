"""Callers' webhooks, kept in SQLite with how far each has been told."""

import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from moot_protocol.database import Database
from moot_protocol.tasks import Refusal, Task

_KIND = 0x4D6F5075  # "MoPu"
_MIGRATIONS = [
    [
        # `told` is the `updated` of the last status sent, and `closed` is when the task's end was.
        """CREATE TABLE webhooks (
            user TEXT, task TEXT, id TEXT, body TEXT NOT NULL, told REAL, closed REAL, PRIMARY KEY (user, task, id))""",
        "CREATE INDEX webhooks_by_closing ON webhooks (closed)",
    ]
]
_ONE = "user = ? AND task = ? AND id = ?"
_MOST_FOR_A_TASK = 10
_KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Webhook:
    """`version` is the A2A that its owner speaks. A URL can be a secret too."""

    id: str
    url: str = field(repr=False)
    token: str = field(repr=False)
    scheme: str
    credentials: str = field(repr=False)
    version: Literal["1.0", "0.3"]


class Key(NamedTuple):
    user: str
    task_id: str
    id: str


_WEBHOOK = TypeAdapter(Webhook)


class PushStore:
    def __init__(self, path: Path) -> None:
        self._db = Database(path, _KIND, _MIGRATIONS)

    def close(self) -> None:
        self._db.close()

    async def put(self, key: Key, webhook: Webhook) -> None:
        """The same webhook again changes nothing. Another with its id takes its place, and starts untold."""

        def change(db: sqlite3.Connection) -> None:
            others = [each for each in self.of_task(key.user, key.task_id) if each.id != key.id]
            if len(others) >= _MOST_FOR_A_TASK:
                raise Refusal(f"A task may have {_MOST_FOR_A_TASK} webhooks. Delete one first.")
            db.execute(
                "INSERT INTO webhooks VALUES (?, ?, ?, ?, NULL, NULL) ON CONFLICT"
                " DO UPDATE SET body = excluded.body, told = NULL, closed = NULL WHERE body != excluded.body",
                (*key, _dump(webhook)),
            )

        await self._db.write(change)

    async def delete(self, key: Key) -> None:
        await self._db.write(lambda db: db.execute(f"DELETE FROM webhooks WHERE {_ONE}", key).rowcount)

    def of_task(self, user: str, task_id: str) -> list[Webhook]:
        rows = self._db.read("SELECT body FROM webhooks WHERE user = ? AND task = ? ORDER BY rowid", user, task_id)
        return [_WEBHOOK.validate_json(body) for (body,) in rows]

    def untold(self, key: Key, task: Task) -> Webhook | None:
        """The webhook, unless it is gone or has had the task as it stands."""
        rows = self._db.read(f"SELECT body FROM webhooks WHERE {_ONE} AND told IS NOT ?", *key, task.updated)
        return _WEBHOOK.validate_json(rows[0][0]) if rows else None

    async def mark_told(self, key: Key, webhook: Webhook, task: Task) -> None:
        update = f"UPDATE webhooks SET told = ?, closed = ? WHERE {_ONE} AND body = ?"
        values = (task.updated, time.time() if task.ended else None, *key, _dump(webhook))
        await self._db.write(lambda db: db.execute(update, values).rowcount)

    async def forget_old(self) -> None:
        """Credentials are not kept long past their use."""
        old, before = "FROM webhooks WHERE closed < ?", time.time() - _KEPT_SECONDS
        if self._db.read(f"SELECT 1 {old} LIMIT 1", before):
            await self._db.write(lambda db: db.execute(f"DELETE {old}", (before,)).rowcount)

    def open_keys(self) -> list[Key]:
        """Those that have not had their task's end."""
        return [Key(*row) for row in self._db.read("SELECT user, task, id FROM webhooks WHERE closed IS NULL")]


def _dump(webhook: Webhook) -> str:
    return _WEBHOOK.dump_json(webhook).decode()
