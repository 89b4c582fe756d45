"""Values that expire: cached replies, and the console's sessions."""

import time

from moot_core.storage.sql import Sql

_PUT = """INSERT INTO cache VALUES (:key, :now, :expires, :value) ON CONFLICT (key)
    DO UPDATE SET stored = excluded.stored, expires = excluded.expires, value = excluded.value"""
_PUT_IF_EXPIRED = f"{_PUT} WHERE cache.expires <= excluded.stored"


class Cache:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def recall(self, key: str, seconds: float) -> str | None:
        """What was remembered under the key within the last `seconds`."""
        query = "SELECT value FROM cache WHERE key = :key AND stored > :since"
        rows = await self._sql.read(query, {"key": key, "since": time.time() - seconds})
        return rows[0][0] if rows else None

    async def remember(self, key: str, seconds: float, value: str) -> None:
        await self._put(_PUT, key, seconds, value)

    async def replace(self, key: str, value: str) -> None:
        """Does nothing if the key has been forgotten."""
        await self._sql.execute("UPDATE cache SET value = :value WHERE key = :key", {"key": key, "value": value})

    async def reserve(self, key: str, seconds: float, holder: str) -> bool:
        """True for one holder among all processes, until the key is forgotten or `seconds` have passed."""
        await self._put(_PUT_IF_EXPIRED, key, seconds, holder)
        return await self.recall(key, seconds) == holder

    async def forget(self, key: str) -> None:
        await self._sql.execute("DELETE FROM cache WHERE key = :key", {"key": key})

    async def _put(self, statement: str, key: str, seconds: float, value: str) -> None:
        now = time.time()
        await self._sql.execute(statement, {"key": key, "now": now, "expires": now + seconds, "value": value})
