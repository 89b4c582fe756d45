"""Group commit on PostgreSQL: changes are made in order, many to a statement, and each exactly once."""

import asyncio
import itertools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic_core import to_json

from moot_coordinator.journal.store.owners import Fenced
from moot_coordinator.journal.store.postgres.changes import Change, Result, Unready
from moot_core.errors import StoreError, Unavailable
from moot_core.storage.postgres import Postgres
from moot_core.storage.postgres_pool import PATIENCE_SECONDS

T = TypeVar("T")

_LINGER_SECONDS = 0.002
# Each change takes a lock, and PostgreSQL has room for only so many.
_MOST_CHANGES = 100
_MOST_BYTES = 8_000_000
_COMMIT = "SELECT commit(:writer, :number::bigint, :changes::jsonb)"


@dataclass
class _Pending:
    """One that is `unready` has no text yet."""

    text: bytes
    unready: Unready | None
    check: Callable[[], None] | None
    convert: Callable[[Result], Any]
    future: asyncio.Future[Any]

    def is_wanted(self) -> bool:
        if self.future.done():
            return False
        try:
            if self.check:
                self.check()
        except Exception as error:
            self.fail(error)
            return False
        return True

    async def make_ready(self, unready: Unready) -> None:
        self.unready = None
        if not self.is_wanted():
            return
        try:
            self.text = to_json(await unready())
        except Exception as error:
            self.fail(error)
            await asyncio.sleep(0)  # A journal must hear of a failure before its next change is checked.

    def resolve(self, result: Result) -> None:
        if "fenced" in result:
            self.fail(Fenced("Another coordinator has taken the run over."))
        elif not self.future.done():
            self.future.set_result(self.convert(result))

    def fail(self, error: Exception) -> None:
        if not self.future.done():
            self.future.set_exception(error)


class Batches:
    """`on_due` is called when a batch has put runs in the queue."""

    def __init__(self, database: Postgres) -> None:
        self.on_due: Callable[[], None] = lambda: None
        self._database = database
        self._pending: deque[_Pending] = deque()
        self._numbers = itertools.count(1)
        self._ready = asyncio.Event()
        self._timer: asyncio.Handle | None = None

    def submit(
        self,
        change: Change | Unready,
        check: Callable[[], None] | None,
        convert: Callable[[Result], T],
        *,
        urgent: bool,
    ) -> asyncio.Future[T]:
        """Gives what `convert` makes of the result, after any outage, or raises Fenced.

        A change that is canceled before it is sent is dropped, as is one that `check` refuses.
        """
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()
        if isinstance(change, dict):
            self._pending.append(_Pending(to_json(change), None, check, convert, future))
        else:
            self._pending.append(_Pending(b"", change, check, convert, future))
        if urgent:
            self._ready.set()
        elif self._timer is None:
            self._timer = loop.call_later(_LINGER_SECONDS, self._ready.set)
        return future

    async def commit(self, change: Change | Unready, check: Callable[[], None] | None = None) -> Result:
        return await self.submit(change, check, lambda result: result, urgent=True)

    async def commit_for_caller(self, change: Change) -> Result:
        """A run waits out any outage, but a caller is told."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await self.commit(change)
        except TimeoutError:
            message = "The database does not answer. When it does, list the runs to see if this was stored."
            raise Unavailable(message) from None

    async def send_for_ever(self) -> None:
        while await self._ready.wait():
            await asyncio.sleep(0)  # Others that this turn of the loop sets going join the batch.
            await self._send(self._take_batch())

    def _take_batch(self) -> list[_Pending]:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        batch: list[_Pending] = []
        size = 0
        while self._pending and len(batch) < _MOST_CHANGES and size < _MOST_BYTES:
            batch.append(self._pending.popleft())
            size += len(batch[-1].text)
        if not self._pending:
            self._ready.clear()
        return batch

    async def _send(self, batch: list[_Pending]) -> None:
        for change in batch:
            if change.unready:
                await change.make_ready(change.unready)
        batch = [change for change in batch if change.is_wanted()]
        if not batch:
            return
        number = next(self._numbers)
        try:
            results = await self._execute(number, batch)
        except StoreError as error:
            await self._recover(number, batch, error)
            await asyncio.sleep(0)  # A journal must hear of a failure before its next change is checked.
        else:
            self._resolve(batch, results)

    def _resolve(self, batch: list[_Pending], results: list[Result]) -> None:
        for change, result in zip(batch, results, strict=True):
            change.resolve(result)
        if any(result.get("due") for result in results):
            self.on_due()

    async def _recover(self, number: int, batch: list[_Pending], error: StoreError) -> None:
        """What was refused may be a second try of a batch that was made. An empty one with its number finds out."""
        try:
            results = await self._execute(number, [])
        except StoreError:  # Any of the changes may have been made, so none is sent again.
            for change in batch:
                change.fail(error)
            return
        if results:
            self._resolve(batch, results)
        elif len(batch) == 1:
            batch[0].fail(error)
        else:
            for change in batch:  # One by one, so that only the one at fault fails.
                await self._send([change])

    async def _execute(self, number: int, batch: list[_Pending]) -> list[Result]:
        """Under a new name if the lease has ended. The runs are then not this writer's, so their changes are fenced."""
        changes = b"[%b]" % b",".join(change.text for change in batch)
        values = {"number": number, "changes": changes.decode()}
        old_name = ""
        while True:
            writer = await self._database.enlist(instead_of=old_name, patience=math.inf)
            ((results,),) = await self._database.read(_COMMIT, values | {"writer": writer}, insist=True)
            if results is not None:
                return list(results)
            old_name = writer
