"""One agent's tasks. Each change is made only if the task's stamp is still the one that was read."""

import json
import secrets
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import from_json

from moot_core.errors import Refusal, StoreError
from moot_core.messages import Failure, Message
from moot_core.storage.location import Location
from moot_core.storage.sql import key_of, sql_at
from moot_protocol.a2a.server.task_store.rows import INSERT_TASK, SCHEMA, TASK, row_of
from moot_protocol.a2a.tasks import Task, TaskQuery

_HISTORY_TURNS = 50
# An idempotent agent whose process dies of one task is not given that task for ever.
_MAX_TRIES = 5

_ONE = "id = :id AND agent = :agent"
_UPDATE = f"""UPDATE tasks SET state = :state, updated = :updated, owner = :owner, tries = :tries, stamp = :stamp,
    turn = :turn, body = :body WHERE {_ONE} AND stamp = :was"""
_SEEN = "SELECT task FROM messages WHERE id = :message AND caller = :caller AND agent = :agent"
_BEGIN = f"{INSERT_TASK} WHERE NOT EXISTS ({_SEEN})"
_ANSWER = f"{_UPDATE} AND NOT EXISTS ({_SEEN})"
_KEEP_MESSAGE = "INSERT INTO messages SELECT :message, :caller, :agent, :id FROM first"
_KEEP_STATE = """INSERT INTO contexts SELECT :context, :caller, :agent, :updated, :context_state FROM first
    ON CONFLICT (id, caller, agent) DO UPDATE SET updated = excluded.updated, state = excluded.state"""
_HOLD = f"UPDATE tasks SET stamp = stamp WHERE {_ONE} AND stamp = :was"
_TURNS = f"""SELECT turn FROM tasks WHERE context = :context AND agent = :agent AND caller = :caller
    AND state = 'completed' ORDER BY updated DESC LIMIT {_HISTORY_TURNS}"""
_STATE = "SELECT state FROM contexts WHERE id = :context AND caller = :caller AND agent = :agent"
_STORED = f"SELECT body, stamp, owner, tries FROM tasks WHERE {_ONE} AND caller = :caller"
_MADE = f"SELECT 1 FROM tasks WHERE {_ONE} AND stamp = :stamp"


def later(than: float = 0) -> float:
    """Now, but after `than` even if another machine's clock gave that.

    In whole microseconds, so that a time survives the trip through an A2A timestamp and a page token.
    """
    return max(time.time_ns() // 1000, round(than * 1e6) + 1) / 1e6


@dataclass(frozen=True)
class Claim:
    """A task as it was stored. If it is working, its owner may settle it for as long as it keeps this stamp."""

    task: Task
    user: str
    stamp: str
    owner: str | None
    tries: int


class TaskStore:
    """A working task has an owner: the process that is running it.

    A message is on the disk before it is acknowledged or worked on, and an outcome before anybody is given it.
    """

    def __init__(self, location: Location) -> None:
        self.sql = sql_at(location, SCHEMA)

    async def accept(self, message: Message, user: str) -> tuple[str, Claim | None]:
        """The id of the message's task, and the work that it now has: a message seen before gives it none."""
        while True:
            task_id = await self._find_task_of(message.id, user)
            if task_id is not None:
                await self.sql.sync()
                return task_id, None
            if message.task_id:
                claim = await self._store_answer(message.task_id, message, user)
            else:
                claim = await self._store_message(_new_task(message), message, user, None)
            if claim:
                await self._sync_or_fail(claim)
                return claim.task.id, claim

    async def _store_answer(self, task_id: str, message: Message, user: str) -> Claim | None:
        before = await self._read(task_id, user)
        if not before.task.question and await self._find_task_of(message.id, user) is not None:
            return None  # Its twin has just answered.
        return await self._store_message(_with_answer(before.task, message), message, user, before.stamp)

    async def _store_message(self, task: Task, message: Message, user: str, old_stamp: str | None) -> Claim | None:
        """None if another write came first. A new task has no `old_stamp`."""
        owner = await self.sql.enlist()
        row = row_of(task, user, owner)
        values = {**row, "message": key_of(message.id), "as_owner": owner, "was": old_stamp}
        statement = _ANSWER if old_stamp else _BEGIN
        if not await self._write(statement, values, _KEEP_MESSAGE):
            return None
        return Claim(task, user, row["stamp"], owner, 1)

    async def _sync_or_fail(self, claim: Claim) -> None:
        """Nobody will work on a task whose message was refused, so it must not be left working."""
        try:
            await self.sql.sync()
        except StoreError:
            failure = Failure("agent_failed", "It could not store the message, and did no work on it.")
            with suppress(StoreError):
                await self.settle(claim, _with_failure(claim.task, failure), None)
            raise

    async def _write(self, first: str, values: dict[str, Any], *followers: str) -> bool:
        """The stamp tells a write that lost a race from one that was made, and whose reply was lost."""
        if await self.sql.write(first, values, *followers):
            return True
        return bool(await self.sql.read(_MADE, values, insist=True))

    async def stored(self, task_id: str, user: str, *, insist: bool = False) -> Claim:
        claim = await self._read(task_id, user, insist=insist)
        if claim.task.state != "working":
            await self.sql.sync()
        return claim

    async def _read(self, task_id: str, user: str, *, insist: bool = False) -> Claim:
        values = {"id": key_of(task_id), "caller": key_of(user)}
        rows = await self.sql.read(_STORED, values, insist=insist)
        if not rows:
            raise Refusal("No task has that id.", "not_found")
        body, stamp, owner, tries = rows[0]
        return Claim(TASK.validate_json(body), user, stamp, owner, tries)

    async def task_of(self, message_id: str, user: str) -> str:
        task_id = await self._find_task_of(message_id, user)
        if task_id is None:
            raise Refusal("No message has that id.", "not_found")
        await self.sql.sync()
        return task_id

    async def _find_task_of(self, message_id: str, user: str) -> str | None:
        rows = await self.sql.read(_SEEN, {"message": key_of(message_id), "caller": key_of(user)})
        return rows[0][0] if rows else None

    async def lost(self, claims: Collection[Claim]) -> list[Claim]:
        """Those of this process's claims that no longer hold, as after a cancel elsewhere or a long pause."""
        if not (claims and self.sql.changed_elsewhere()):
            return []
        owner = await self.sql.enlist()
        query = f"SELECT stamp FROM tasks WHERE agent = :agent AND id {self.sql.among}"
        rows = await self.sql.read(query, {"among": json.dumps([claim.task.id for claim in claims])})
        stamps = {stamp for (stamp,) in rows}
        return [claim for claim in claims if claim.stamp not in stamps or claim.owner != owner]

    async def orphans(self, user: str) -> list[str]:
        query = "SELECT id, owner FROM tasks WHERE agent = :agent AND caller = :caller AND state = 'working'"
        rows = await self.sql.read(query, {"caller": key_of(user)})
        owners = {owner for _, owner in rows}
        dead = {owner for owner in owners if not await self.sql.is_alive(owner)}
        return [task_id for task_id, owner in rows if owner in dead]

    async def adopt(self, orphan: Claim, *, idempotent: bool) -> Claim | None:
        """Takes over a task whose owner died, unless another is first. It is to run again, or else it fails."""
        owner = await self.sql.enlist()
        tries = orphan.tries + 1
        guards = {"as_owner": owner, "was": orphan.stamp}
        if not idempotent or tries > _MAX_TRIES:
            reason = "Its process stopped in the middle of this work, which may be half done."
            task = _with_failure(orphan.task, Failure("interrupted", reason, "unknown"))
            await self._write(_UPDATE, {**row_of(task, orphan.user, None, tries), **guards})
            return None
        row = row_of(orphan.task, orphan.user, owner, tries)
        if not await self._write(_UPDATE, {**row, **guards}):
            return None
        return Claim(orphan.task, orphan.user, row["stamp"], owner, tries)

    async def settle(self, claim: Claim, task: Task, state: str | None) -> Task:
        """If the claim holds, stores the outcome and its conversation's new `state`. Gives the task as stored."""
        values = {**row_of(task, claim.user), "as_owner": claim.owner, "was": claim.stamp, "context_state": state}
        followers = [] if state is None else [_KEEP_STATE]
        if await self.sql.write(_UPDATE, values, *followers):
            await self.sql.sync()
            return task
        return (await self.stored(task.id, claim.user, insist=True)).task

    async def keep_state(self, claim: Claim, state: str) -> None:
        """Stores the conversation's `state` while the task is still working, if the claim holds."""
        values = {**row_of(claim.task, claim.user), "as_owner": claim.owner, "was": claim.stamp, "context_state": state}
        await self.sql.write(_HOLD, values, _KEEP_STATE)

    async def cancel(self, task_id: str, user: str) -> Task:
        while True:
            before = await self.stored(task_id, user)
            if before.task.ended:
                raise Refusal(f"The task is already {before.task.state}.", "wrong_state")
            task = replace(before.task, state="canceled", updated=later(before.task.updated), question=None)
            if await self._write(_UPDATE, {**row_of(task, user), "was": before.stamp}):
                await self.sql.sync()
                return task

    async def conversation(self, context_id: str, user: str) -> tuple[list[dict[str, str]], str]:
        """The latest requests and answers, oldest first, and the conversation's state as JSON."""
        values = {"context": key_of(context_id), "caller": key_of(user)}
        turns = await self.sql.read(_TURNS, values, insist=True)
        states = await self.sql.read(_STATE, values, insist=True)
        history = [from_json(turn) for (turn,) in reversed(turns)]
        state = states[0][0] if states else "{}"
        return history, state

    async def find(self, query: TaskQuery, user: str) -> tuple[list[Task], int]:
        time_before, id_before = query.before or (float("inf"), "")
        values: dict[str, object] = {"caller": key_of(user), "state": query.state, "since": query.since}
        matching = "FROM tasks WHERE agent = :agent AND caller = :caller"
        if query.context_id is not None:
            values["context"] = key_of(query.context_id)
            matching += " AND context = :context"
        if query.state is not None:
            matching += " AND state = :state"
        if query.since is not None:
            matching += " AND updated >= :since"
        rows = await self.sql.read(
            f"SELECT body {matching} AND (updated, id) < (:time, :id) ORDER BY updated DESC, id DESC LIMIT :limit",
            values | {"time": time_before, "id": key_of(id_before), "limit": query.limit},
        )
        ((total,),) = await self.sql.read(f"SELECT count(*) {matching}", values)
        await self.sql.sync()
        return [TASK.validate_json(body) for (body,) in rows], total


def _new_task(message: Message) -> Task:
    return Task(secrets.token_hex(16), message.context_id or secrets.token_hex(16), "working", later(), (message,))


def _with_failure(task: Task, failure: Failure) -> Task:
    return replace(task, state="failed", updated=later(task.updated), failure=failure)


def _with_answer(task: Task, message: Message) -> Task:
    if message.context_id not in (None, task.context_id):
        raise Refusal("The contextId is not that task's. Leave it out, or send the one that the task has.")
    if task.question is None:
        raise Refusal(f"The task is {task.state} and asks nothing. Send a message with no taskId.", "wrong_state")
    asked = (*task.asked, task.question.text)
    return Task(task.id, task.context_id, "working", later(task.updated), (*task.messages, message), asked=asked)
