"""Large events' pieces in PostgreSQL."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.store.bodies import LARGE, reference, split
from moot_coordinator.journal.store.postgres.changes import AddRun, Append, Post, Stop
from moot_core.errors import StoreError
from moot_core.storage.sql import Sql

C = TypeVar("C", AddRun, Append, Post, Stop)

DELETE_UNUSED_PIECES = "SELECT delete_unused_pieces(:thread, :user)"
THREADS_WITH_PIECES = """SELECT thread, "user", array_agg(id ORDER BY id) FROM runs WHERE id = ANY(:runs::text[])
    AND EXISTS (SELECT FROM pieces WHERE thread = runs.thread AND "user" = runs."user") GROUP BY 1, 2"""
_ASK_SECONDS = 2


class PostgresPieces:
    """They are not in use for as long as a coordinator that cannot read them has a lease."""

    def __init__(self, sql: Sql, *, is_in_use: bool) -> None:
        self._sql = sql
        self._is_in_use = is_in_use

    async def try_to_begin(self) -> None:
        if not self._is_in_use:
            with suppress(StoreError):  # A store that takes no writes can still be read.
                ((self._is_in_use,),) = await self._sql.read("SELECT begin_pieces()", {})

    async def begin_when_possible(self) -> None:
        while not self._is_in_use:
            await asyncio.sleep(_ASK_SECONDS)
            await self.try_to_begin()

    def packed(self, change: C, events: Sequence[ev.Event]) -> C:
        """It gets all their pieces, since one that is stored now may be pruned before it commits."""
        for row, event in zip(change["events"], events, strict=True):
            if len(row["body"]) >= LARGE and self._is_in_use:
                pieces = split(event, row["body"])
                change.setdefault("pieces", {}).update(pieces)
                row["body"] = reference(event, pieces.roots)
        return change
