"""An agent's `limit`, across coordinators: its calls wait in the database until each is handed a ticket."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from moot_coordinator.journal.store.postgres.batches import Batches
from moot_coordinator.journal.store.postgres.changes import Wait
from moot_core.errors import StoreError
from moot_core.storage.postgres import Postgres

_LOOK_SECONDS = 0.05
_HAND_OUT = "SELECT run, path FROM hand_out(:name, :limit::bigint, :spare::bigint)"


class _Line(NamedTuple):
    agent: str
    limit: int
    spare: int


class Tickets:
    """One look at a line serves all of this process's calls that wait in it."""

    def __init__(self, database: Postgres, batches: Batches) -> None:
        self._batches = batches
        self._database = database
        self._lines: dict[_Line, dict[tuple[str, str], asyncio.Event]] = {}
        self._moved = asyncio.Event()

    async def wait(
        self, agent: str, run_id: str, path: str, *, limit: int, spare: int, share: int, patience: float
    ) -> None:
        """Waits for a ticket.

        A ticket lasts until the call's next pause or its end is journalled, whichever coordinator does that.
        """
        change = Wait(do="wait", run=run_id, path=path, agent=agent, share=share, patience=patience)
        await self._batches.commit(change)
        turn = asyncio.Event()
        line = _Line(agent, limit, spare)
        waiting = self._lines.setdefault(line, {})
        waiting[run_id, path] = turn
        self.look()
        try:
            await turn.wait()
        finally:
            del waiting[run_id, path]
            if not waiting:
                del self._lines[line]

    def look(self) -> None:
        """A line may have moved."""
        if self._lines:
            self._moved.set()

    async def call_for_ever(self) -> None:
        while True:
            seconds = _LOOK_SECONDS if self._lines else None
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._moved.wait()
            self._moved.clear()
            for line in list(self._lines):
                with suppress(StoreError):
                    await self._call_front(line)

    async def _call_front(self, line: _Line) -> None:
        # A copy, since a call that comes back meanwhile has a new ticket, which this look may not see.
        waiting = dict(self._lines.get(line, {}))
        front = await self._database.read(_HAND_OUT, {"name": line.agent, "limit": line.limit, "spare": line.spare})
        for ticket in waiting.keys() & front:
            waiting[ticket].set()
