"""Knowing when every part of a step is waiting for a person.

That is when a run is parked, and when a step's timeout stops counting.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager


class Activity:
    """Counts the strands of work under a step that can still move. It starts with the one that made it."""

    def __init__(
        self, parent: "Activity | None", changed: Callable[[bool], None], timeout: asyncio.Timeout | None = None
    ) -> None:
        self._timeout = timeout
        self._parent = parent
        self._changed = changed
        self._moving = 1

    @property
    def seconds_left(self) -> float:
        """Until the first timeout of this step and those around it, if their work goes on."""
        left = self._parent.seconds_left if self._parent else math.inf
        deadline = self._timeout.when() if self._timeout else None
        if deadline is None:
            return left
        return min(left, deadline - asyncio.get_running_loop().time())

    def add(self, strands: int) -> None:
        before, self._moving = self._moving, self._moving + strands
        if not before or not self._moving:
            self._changed(bool(self._moving))
        if self._parent:
            self._parent.add(strands)


class Gate:
    """Where a strand waits. It counts as moving from the moment the gate opens, so there is no false lull."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._opened = asyncio.Event()
        self._waiting = False

    def open(self) -> None:
        self._opened.set()
        if self._waiting:
            self._waiting = False
            self._activity.add(1)

    async def wait(self) -> None:
        if self._opened.is_set():
            return
        self._waiting = True
        self._activity.add(-1)
        try:
            await self._opened.wait()
        finally:
            self.open()


@asynccontextmanager
async def working_time(seconds: float, parent: Activity) -> AsyncIterator[Activity]:
    """Like asyncio.timeout, but its clock stops while nothing under it can move."""
    clock = asyncio.get_running_loop().time
    left = seconds

    def changed(moving: bool) -> None:
        nonlocal left
        if timeout.expired():
            return
        if not moving:
            left = (timeout.when() or 0) - clock()
        timeout.reschedule(clock() + left if moving else None)

    async with asyncio.timeout(seconds) as timeout:
        yield Activity(parent, changed, timeout)
