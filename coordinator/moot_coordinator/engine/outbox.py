"""What a run owes the outside apart from its calls: cancels, word of approvals, and looks at agents' sign-ins.

The journal says which are owed, so whoever next owns the run sends what this owner could not.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from moot_coordinator.directory import Replica, Roster
from moot_coordinator.directory.endpoint import LOCAL
from moot_coordinator.engine import sign_in_wait
from moot_coordinator.engine.budgets import charge_day, is_owed_usage
from moot_coordinator.engine.services import Services
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import NOTIFIED
from moot_coordinator.journal.state import CallState, RunState
from moot_coordinator.journal.writer import Journal
from moot_core import Usage
from moot_core.background import Background
from moot_core.errors import StoreError
from moot_protocol.a2a.client import CallError

_CANCEL_SECONDS = 10.0
_LOCAL_CANCEL_SECONDS = 1.5
_POLL_SECONDS = 0.01
_PARKING_SECONDS = 0.1
_PAUSES = (0.0, 0.2, 0.6)
# One that cannot be delivered is sent again, less and less often, for this long.
_GIVE_UP_SECONDS = 24 * 3600


class Outbox:
    def __init__(
        self,
        journal: Journal,
        roster: Roster,
        services: Services,
        background: Background,
        poke: Callable[[], None],
    ) -> None:
        """`poke` tells the runner that an answer has come."""
        self._poke = poke
        self._journal = journal
        self._roster = roster
        self._webhook = services.approval_webhook
        self._cancel_stored = services.directory.cancel_stored
        self._background = background
        self._begun: set[tuple[str, str]] = set()

    def send(self) -> None:
        """Starts those that are owed and not yet tried."""
        run = self._journal.state
        for call in run.owed_cancels.values():
            name = call.task_name
            if name and (call.path, name) not in self._begun:
                self._begun.add((call.path, name))
                self._background.start(self._cancel(call, name))
        for asked in run.owed_webhooks.values():
            if (asked.path, asked.id) not in self._begun:
                self._begun.add((asked.path, asked.id))
                self._background.start(self._notify(asked))
        for asked in run.owed_looks.values():
            if (asked.path, asked.id) not in self._begun and self._is_time_to_look(asked):
                self._begun.add((asked.path, asked.id))
                self._background.start(self._look(asked))

    def _is_time_to_look(self, asked: ev.Asked) -> bool:
        """A run that has only just asked is let go of first, so that a command which made it can exit."""
        return self._journal.state.is_working or time.time() - asked.at >= sign_in_wait.FIRST_LOOK_SECONDS

    async def _look(self, asked: ev.Asked) -> None:
        """Once for a run that waits, which is then due again. Over and over while its other branches work."""
        run = self._journal.state
        call = run.calls[asked.path]
        while asked.id in run.open:
            replica = self._replica_of(call)
            if replica and await sign_in_wait.has_gone_on(replica, call):
                with suppress(StoreError):
                    await sign_in_wait.close_question(self._journal, asked)
                self._poke()
                return
            next_look = time.monotonic() + sign_in_wait.pause_after(time.time() - asked.at)
            while run.is_working and time.monotonic() < next_look:
                await asyncio.sleep(_PARKING_SECONDS)
            if not run.is_working:
                return

    def _replica_of(self, call: CallState) -> Replica | None:
        member = self._roster.members.get(call.agent)
        return member.replicas.get(call.replica or "") if member else None

    async def hear_last_usage(self) -> None:
        """Waits briefly for the models whose calls were given up to say what they used, for the run's own total."""
        run = self._journal.state
        while is_owed_usage(run) and any(map(self._uses_model, run.owed_cancels.values())):
            self.send()
            await asyncio.sleep(_POLL_SECONDS)

    def _uses_model(self, call: CallState) -> bool:
        member = self._roster.members.get(call.agent)
        return call.used != Usage() or (member is not None and member.policy.tools is not None)

    async def _cancel(self, call: CallState, name: str) -> None:
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            with suppress(CallError, TimeoutError, StoreError):
                await self._journal.record()  # That the call was given up on must be stored before the agent is told.
                async with asyncio.timeout(_CANCEL_SECONDS):
                    used = await self._send_cancel(call, name)
                return await self._release(call, name, used)
        return None

    async def _send_cancel(self, call: CallState, name: str) -> Usage:
        """Gives what the task used. No local agent is started for this: it may be slow to, or have left the team."""
        replica = self._replica_of(call)
        if call.replica != LOCAL or self._cancel_stored is None:
            return await _cancel_at(replica, name)
        if replica and replica.endpoint.status == "up":
            with suppress(TimeoutError):  # Its code is blocking its loop, and it may yet outlive this process.
                async with asyncio.timeout(_LOCAL_CANCEL_SECONDS):
                    return await _cancel_at(replica, name)
        return await self._cancel_stored(call.agent, name)

    async def _release(self, call: CallState, name: str, used: Usage) -> None:
        """The agent's last word on what the call used may be more than was charged when it was given up."""
        is_charged = bool(call.released or call.is_paused)
        uncharged = Usage() if is_charged else used.beyond(call.used)
        await self._journal.record(ev.Released(path=call.path, name=name, used=uncharged))
        await charge_day(self._journal, uncharged)

    async def _notify(self, asked: ev.Asked) -> None:
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            with suppress(StoreError):
                await self._journal.record()  # The link must lead to the question.
                if await self._webhook.post(self._journal.state, asked):
                    return await self._journal.record(NOTIFIED.made(asked.path, True))
        return None


async def _cancel_at(replica: Replica | None, name: str) -> Usage:
    if replica is None:
        return Usage()
    peer = await replica.endpoint.connect()
    return (await peer.cancel(name)).usage


def next_due(run: RunState) -> float | None:
    """When to try again those that are still owed."""
    now = time.time()
    ages = [now - call.finished.at for call in run.owed_cancels.values() if call.finished]
    ages += [now - asked.at for asked in run.owed_webhooks.values()]
    pauses = [min(age / 2, 300) for age in ages if age <= _GIVE_UP_SECONDS]
    ages = [now - asked.at for asked in run.owed_looks.values()]
    pauses += [sign_in_wait.pause_after(age) for age in ages if age <= _GIVE_UP_SECONDS]
    return now + min(pauses) if pauses else None
