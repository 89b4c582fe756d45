"""Canceling a task in its agent's store. Whichever process is running the task sees that there, and stops."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from moot_core.errors import Refusal, StoreError
from moot_core.messages import Usage
from moot_core.storage.location import Location
from moot_core.users import UNNAMED
from moot_protocol.a2a.parts import BY_MESSAGE
from moot_protocol.a2a.server.task_store.store import Claim, TaskStore
from moot_protocol.a2a.tasks import Task

# How often to look whether canceled work has stopped.
STOP_POLL_SECONDS = 0.01
# How long a cancel waits to be able to say that the work has stopped.
_STOP_SECONDS = 1.0


async def once_stopped(store: TaskStore, task: Task, user: str) -> Task:
    """The canceled task, as the process that ran it stores it if that is soon."""
    with suppress(TimeoutError, StoreError):
        async with asyncio.timeout(_STOP_SECONDS):
            while not task.stopped:
                await asyncio.sleep(STOP_POLL_SECONDS)
                task = (await store.stored(task.id, user)).task
    return task


async def cancel_stored_task(location: Location, name: str) -> Usage:
    """For a team's own agent, with no server. `name` is as A2A's cancel takes it. Gives what the task used."""
    if isinstance(location, Path) and not location.exists():
        return Usage()
    async with _opened(location) as store:
        try:
            return (await _cancel(store, name, UNNAMED.name)).usage
        except Refusal:  # Its message never arrived.
            return Usage()


async def are_canceled(location: Location, claims: Iterable[Claim]) -> bool:
    async with _opened(location) as store:
        records = [await store.stored(claim.task.id, claim.user) for claim in claims]
    return all(record.task.state == "canceled" for record in records)


@asynccontextmanager
async def _opened(location: Location) -> AsyncIterator[TaskStore]:
    store = TaskStore(location)
    await store.sql.open()
    try:
        yield store
    finally:
        await store.sql.close()


async def _cancel(store: TaskStore, name: str, user: str) -> Task:
    task_id = name
    if name.startswith(BY_MESSAGE):
        task_id = await store.task_of(name.removeprefix(BY_MESSAGE), user)
    before = await store.stored(task_id, user)
    try:
        task = await store.cancel(task_id, user)
    except Refusal:  # It ended first, and what it used still counts.
        task = (await store.stored(task_id, user)).task
    if await store.sql.is_alive(before.owner):
        return await once_stopped(store, task, user)
    return task
