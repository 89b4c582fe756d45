"""Sessions whose programs are kept running for a while, so that the next turn need not start one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from moot_agents.kinds.acp.program import AgentProgram
from moot_core.background import Background

if TYPE_CHECKING:
    from moot_agents.kinds.acp.session import Session

IDLE_SECONDS = 300
MOST_IDLE = 3  # Each takes some hundreds of megabytes.


@dataclass(frozen=True)
class _Idle:
    session: "Session"
    stamp: str
    timer: asyncio.TimerHandle


class Pool:
    """A `key` names a session, and a `stamp` the last turn that it had. Use `take` and `keep` inside `locked`."""

    def __init__(self) -> None:
        self._idle: dict[str, _Idle] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._background = Background()

    @asynccontextmanager
    async def locked(self, key: str) -> AsyncIterator[None]:
        async with self._locks.setdefault(key, asyncio.Lock()):
            yield

    async def take(self, key: str, stamp: str, *, like: AgentProgram) -> "Session | None":
        """None if it is not running, or another process has given it a turn that this program would not know of."""
        idle = self._idle.pop(key, None)
        if idle is None:
            return None
        idle.timer.cancel()
        program = idle.session.program
        is_alike = (program.folder, program.hops) == (like.folder, like.hops)
        if idle.stamp == stamp and is_alike and program.is_running:
            return idle.session
        await idle.session.aclose()
        return None

    def keep(self, key: str, stamp: str, session: "Session") -> None:
        timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire, key)
        self._idle[key] = _Idle(session, stamp, timer)
        # The oldest go first, but those that wait for a person go last.
        keys = sorted(self._idle, key=lambda each: self._idle[each].session.held is not None)
        for oldest in keys[:-MOST_IDLE]:
            self._retire(oldest)

    def _retire(self, key: str) -> None:
        self._background.start(self._close(key, self._idle[key]))

    async def _close(self, key: str, idle: _Idle) -> None:
        async with self.locked(key):
            if self._idle.get(key) is idle:
                del self._idle[key]
                idle.timer.cancel()
                await idle.session.aclose()

    async def aclose(self) -> None:
        await asyncio.gather(*(self._close(key, idle) for key, idle in list(self._idle.items())))
        await self._background.close()
