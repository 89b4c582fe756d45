"""Large events' pieces in PostgreSQL."""

import asyncio
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

from pydantic_core import to_json

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.pieces import Piece
from moot_coordinator.journal.store.bodies import LARGE, reference, split
from moot_coordinator.journal.store.postgres.changes import (
    AddRun,
    Append,
    Change,
    EventRow,
    Post,
    Staged,
    Stop,
    Unready,
)
from moot_core.errors import StoreError
from moot_core.storage.sql import Sql

C = TypeVar("C", AddRun, Post)

DELETE_UNUSED_PIECES = "SELECT delete_unused_pieces(:thread, :user)"
THREADS_WITH_PIECES = """SELECT thread, "user", array_agg(id ORDER BY id) FROM runs WHERE id = ANY(:runs::text[])
    AND EXISTS (SELECT FROM pieces WHERE thread = runs.thread AND "user" = runs."user") GROUP BY 1, 2"""
_STAGE = """INSERT INTO staged_pieces SELECT id, :name, key, value FROM runs, json_each_text(:pieces::json)
    WHERE id = :run ON CONFLICT DO NOTHING"""
# About how many characters one statement sends ahead.
_PORTION = 500_000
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
            self._pack(change, row, event, ev.dump(event))
        return change

    def packed_or_staged(
        self, change: Append | Stop, events: Sequence[ev.Event], hold: Callable[[str, ev.Event], None]
    ) -> Change | Unready:
        """A long reply is never in memory whole as JSON. `hold` is given its row and its event."""
        outlined = []
        for row, event in zip(change["events"], events, strict=True):
            body = ev.dump_or_outline(event) if self._is_in_use else ev.dump(event)
            if isinstance(body, str):
                self._pack(change, row, event, body)
            else:
                outlined.append((row, event, split(event, body)))

        async def stage() -> Change:
            all_pieces = chain.from_iterable(pieces for _, _, pieces in outlined)
            change["staged"] = await self._stage(change["run"], all_pieces)
            for row, event, pieces in outlined:
                row["body"] = reference(event, pieces.roots)
                hold(row["body"], event)
            return change

        return stage if outlined else change

    def _pack(self, change: AddRun | Append | Post | Stop, row: EventRow, event: ev.Event, body: str) -> None:
        if len(body) >= LARGE and self._is_in_use:
            pieces = split(event, body)
            change.setdefault("pieces", {}).update(pieces)
            body = reference(event, pieces.roots)
        row["body"] = body

    async def _stage(self, run_id: str, pieces: Iterable[Piece]) -> Staged:
        name = secrets.token_hex(8)
        keys: set[str] = set()
        for portion in _portions(pieces):
            keys.update(portion)
            values = {"run": run_id, "name": name, "pieces": to_json(portion).decode()}
            await self._sql.read(_STAGE, values, insist=True)
        return Staged(name=name, count=len(keys))


def _portions(pieces: Iterable[Piece]) -> Iterator[dict[str, str]]:
    portion: dict[str, str] = {}
    size = 0
    for key, body in pieces:
        portion[key] = body
        size += len(body)
        if size >= _PORTION:
            yield portion
            portion, size = {}, 0
    if portion:
        yield portion
