"""`Counters` in SQLite."""

import sqlite3

from moot_coordinator.journal.state import Spent
from moot_core.storage.sqlite import Sqlite

# Before 3.35, as on macOS 11 and RHEL 9, SQLite has no RETURNING, and a conflict must name its column.
_ADD = """INSERT INTO counters VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
    SET calls = calls + excluded.calls, tokens = tokens + excluded.tokens, cost = cost + excluded.cost"""
_TOTAL = "SELECT calls, tokens, cost FROM counters WHERE key = ?"


class SqliteCounters:
    def __init__(self, database: Sqlite) -> None:
        self._database = database

    async def add(self, key: str, spent: Spent, expires: float | None = None) -> Spent:
        row = (key, spent.calls, spent.tokens, spent.cost, expires)

        def add_up(db: sqlite3.Connection) -> Spent:
            db.execute(_ADD, row)
            return Spent(*db.execute(_TOTAL, (key,)).fetchone())

        return await self._database.transaction(add_up)
