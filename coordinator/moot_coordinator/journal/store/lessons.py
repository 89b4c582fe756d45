"""What people have taught the router. Each change has a revision, so a process reads only what is new to it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic_core import to_json

from moot_coordinator.journal.audit import Entry
from moot_coordinator.journal.store.audit import KEEP_ENTRY
from moot_core.storage.sql import Sql

# A released migration of both databases. A forgotten lesson leaves its key, by which other processes hear of it.
LESSON_TABLES = [
    "CREATE TABLE lessons (key text PRIMARY KEY, revision bigint NOT NULL, number integer NOT NULL, body text)",
    "CREATE INDEX lessons_in_order ON lessons (revision, number)",
    "CREATE TABLE lessons_revision (revision bigint NOT NULL)",
    "INSERT INTO lessons_revision VALUES (0)",
]

# This locks the row until the commit, so revisions become visible in order.
_NEXT_REVISION = "UPDATE lessons_revision SET revision = revision + 1"
_PUT = """INSERT INTO lessons VALUES (:key, (SELECT revision FROM lessons_revision), :number, :body) ON CONFLICT (key)
    DO UPDATE SET revision = excluded.revision, number = excluded.number, body = excluded.body"""
_PUT_IF_ABSENT = f"{_PUT} WHERE lessons.body IS NULL"
_CHANGES = "SELECT key, revision, body FROM lessons WHERE revision > :revision ORDER BY revision, number"
_COUNT = "SELECT count(*) FROM lessons WHERE body IS NOT NULL"


class LessonChange(NamedTuple):
    """`body` is the lesson as JSON, or None if it was forgotten."""

    key: str
    revision: int
    body: str | None


class StoredLessons:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def changes(self, after: int = 0, *, insist: bool = False) -> list[LessonChange]:
        """Oldest first. To `insist` is to outlast any outage."""
        rows = await self._sql.read(_CHANGES, {"revision": after}, insist=insist)
        return [LessonChange(*row) for row in rows]

    async def count(self) -> int:
        ((count,),) = await self._sql.read(_COUNT, {})
        return int(count)

    async def count_among(self, keys: Sequence[str]) -> int:
        query = f"{_COUNT} AND key {self._sql.among}"
        ((count,),) = await self._sql.read(query, {"among": to_json(keys).decode()})
        return int(count)

    async def change(self, bodies: Mapping[str, str | None], audit: Sequence[Entry]) -> None:
        """All of them, with their audit entries, or none."""
        await self._write(_PUT, bodies, audit)

    async def add_missing(self, bodies: Mapping[str, str]) -> None:
        await self._write(_PUT_IF_ABSENT, bodies, ())

    async def _write(self, statement: str, bodies: Mapping[str, str | None], audit: Sequence[Entry]) -> None:
        if not bodies:
            return
        rows = [{"key": key, "number": number, "body": body} for number, (key, body) in enumerate(bodies.items())]
        entries = [entry._asdict() for entry in audit]
        await self._sql.batch([(_NEXT_REVISION, [{}]), (statement, rows), (KEEP_ENTRY, entries)])
        await self._sql.sync()
