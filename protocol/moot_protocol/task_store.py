"""An agent's tasks and conversations, kept in SQLite so that they outlive its process."""

import json
import secrets
import sqlite3
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from moot_protocol.database import Database
from moot_protocol.messages import Failure, Message
from moot_protocol.tasks import Refusal, Task, TaskQuery

_KIND = 0x4D6F5461  # "MoTa"
_MIGRATIONS = [
    [
        """CREATE TABLE tasks (
            id TEXT PRIMARY KEY, user TEXT NOT NULL, context TEXT NOT NULL, state TEXT NOT NULL,
            updated REAL NOT NULL, owner TEXT, tries INTEGER NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX tasks_by_context ON tasks (context, updated)",
        "CREATE INDEX tasks_by_time ON tasks (updated)",
        """CREATE TABLE messages (
            user TEXT, id TEXT, task TEXT NOT NULL, PRIMARY KEY (user, id)) WITHOUT ROWID""",
        """CREATE TABLE contexts (
            user TEXT, id TEXT, state TEXT NOT NULL, PRIMARY KEY (user, id)) WITHOUT ROWID""",
    ]
]
_TASK = TypeAdapter(Task)
_HISTORY_TURNS = 50
# An idempotent agent whose process dies of one task is not given that task for ever.
_MAX_TRIES = 5


def now() -> float:
    """In whole microseconds, so that a time survives the trip through an A2A timestamp and a page token."""
    return time.time_ns() // 1000 / 1e6


class TaskStore:
    """A working task has an owner: the process that is running it."""

    def __init__(self, path: Path) -> None:
        self.database = Database(path, _KIND, _MIGRATIONS)

    async def accept(self, message: Message, user: str) -> tuple[Task, bool]:
        """The message's task, and whether it now has work to do: a message seen before gives it none."""
        owner = self.database.enlist()

        def change(db: sqlite3.Connection) -> tuple[Task, bool]:
            if seen := db.execute("SELECT task FROM messages WHERE user = ? AND id = ?", (user, message.id)).fetchone():
                return self.get(seen[0], user), False
            task = self._answered(message, user) if message.task_id else _new_task(message)
            db.execute("INSERT INTO messages VALUES (?, ?, ?)", (user, message.id, task.id))
            db.execute(
                "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, 1, ?)",
                (task.id, user, task.context_id, task.state, task.updated, owner, _dump(task)),
            )
            return task, True

        return await self.database.write(change)

    def _answered(self, message: Message, user: str) -> Task:
        task = self.get(message.task_id or "", user)
        if message.context_id not in (None, task.context_id):
            raise Refusal("The contextId is not that task's. Leave it out, or send the one that the task has.")
        if task.question is None:
            raise Refusal(f"The task is {task.state} and asks nothing. Send a message with no taskId.", "wrong_state")
        asked = (*task.asked, task.question.text)
        return Task(task.id, task.context_id, "working", now(), (*task.messages, message), asked=asked)

    def get(self, task_id: str, user: str | None) -> Task:
        """With no `user`, anybody's task."""
        query = "SELECT body FROM tasks WHERE id = ? AND user = coalesce(?, user)"
        for (body,) in self.database.read(query, task_id, user):
            return _TASK.validate_json(body)
        raise Refusal("No task has that id.", "not_found")

    def task_of(self, message_id: str, user: str) -> str:
        for (task_id,) in self.database.read("SELECT task FROM messages WHERE user = ? AND id = ?", user, message_id):
            return str(task_id)
        raise Refusal("No message has that id.", "not_found")

    def is_working(self, task_id: str) -> bool:
        return bool(self.database.read("SELECT 1 FROM tasks WHERE id = ? AND state = 'working'", task_id))

    def is_orphan(self, task_id: str) -> bool:
        owners = self.database.read("SELECT owner FROM tasks WHERE id = ? AND state = 'working'", task_id)
        return bool(owners) and not self.database.is_alive(owners[0][0])

    def orphans(self, user: str) -> list[str]:
        rows = self.database.read("SELECT id, owner FROM tasks WHERE user = ? AND state = 'working'", user)
        dead = {owner for owner in {owner for _, owner in rows} if not self.database.is_alive(owner)}
        return [task_id for task_id, owner in rows if owner in dead]

    async def adopt(self, task_id: str, user: str, *, idempotent: bool) -> Task | None:
        """Takes over a task whose owner died. Returns it if it is to run again; otherwise it fails."""
        owner = self.database.enlist()

        def change(db: sqlite3.Connection) -> Task | None:
            if not self.is_orphan(task_id):
                return None
            task = self.get(task_id, user)
            again = "UPDATE tasks SET owner = ?, tries = tries + 1 WHERE id = ? AND tries < ?"
            if idempotent and db.execute(again, (owner, task_id, _MAX_TRIES)).rowcount:
                return task
            reason = "Its process stopped in the middle of this work, which may be half done."
            _update(db, replace(task, state="failed", updated=now(), failure=Failure("interrupted", reason, "unknown")))
            return None

        return await self.database.write(change)

    async def settle(self, task: Task, user: str, state: str | None) -> Task:
        """Stores how a working task came out, with its conversation's new `state`, unless it was canceled first."""

        def change(db: sqlite3.Connection) -> Task:
            if not self.is_working(task.id):
                return self.get(task.id, user)
            _update(db, task)
            if state is not None:
                db.execute("INSERT OR REPLACE INTO contexts VALUES (?, ?, ?)", (user, task.context_id, state))
            return task

        return await self.database.write(change)

    async def cancel(self, task_id: str, user: str) -> Task:
        def change(db: sqlite3.Connection) -> Task:
            task = self.get(task_id, user)
            if task.ended:
                raise Refusal(f"The task is already {task.state}.", "wrong_state")
            return _update(db, replace(task, state="canceled", updated=now(), question=None))

        return await self.database.write(change)

    def conversation(self, context_id: str, user: str) -> tuple[list[dict[str, str]], str]:
        """The latest requests and answers, oldest first, and the conversation's state as JSON."""
        turns = self.database.read(
            "SELECT json_extract(body, '$.messages[0].text', '$.reply.text') FROM tasks"
            " WHERE context = ? AND user = ? AND state = 'completed' ORDER BY updated DESC LIMIT ?",
            context_id,
            user,
            _HISTORY_TURNS,
        )
        pairs = (json.loads(turn) for (turn,) in reversed(turns))
        state = self.database.read("SELECT state FROM contexts WHERE user = ? AND id = ?", user, context_id)
        return [{"request": request, "answer": answer} for request, answer in pairs], state[0][0] if state else "{}"

    def find(self, query: TaskQuery, user: str) -> tuple[list[Task], int]:
        tests: dict[str, Any] = {"context = ?": query.context_id, "state = ?": query.state, "updated >= ?": query.since}
        given = {"user = ?": user} | {test: value for test, value in tests.items() if value is not None}
        matching = "FROM tasks WHERE " + " AND ".join(given)
        rows = self.database.read(
            f"SELECT body {matching} AND (updated, id) < (?, ?) ORDER BY updated DESC, id DESC LIMIT ?",
            *given.values(),
            *(query.before or (float("inf"), "")),
            query.limit,
        )
        total = self.database.read(f"SELECT count(*) {matching}", *given.values())[0][0]
        return [_TASK.validate_json(body) for (body,) in rows], total

    async def prune(self, before: float) -> None:
        """Forgets the conversations in which nothing has happened since `before` and nothing is still asked."""

        def change(db: sqlite3.Connection) -> None:
            forget = """DELETE FROM tasks WHERE updated < :before AND NOT EXISTS (
                SELECT 1 FROM tasks AS other WHERE other.context = tasks.context
                AND (other.updated >= :before OR other.state IN ('waiting', 'working')))"""
            if db.execute(forget, {"before": before}).rowcount:
                db.execute("DELETE FROM messages WHERE task NOT IN (SELECT id FROM tasks)")
                db.execute("DELETE FROM contexts WHERE id NOT IN (SELECT context FROM tasks)")

        await self.database.write(change)


def _new_task(message: Message) -> Task:
    return Task(secrets.token_hex(16), message.context_id or secrets.token_hex(16), "working", now(), (message,))


def _dump(task: Task) -> str:
    return _TASK.dump_json(task).decode()


def _update(db: sqlite3.Connection, task: Task) -> Task:
    db.execute(
        "UPDATE tasks SET state = ?, updated = ?, owner = NULL, body = ? WHERE id = ?",
        (task.state, task.updated, _dump(task), task.id),
    )
    return task
