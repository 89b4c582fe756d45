"""The tables, and a task as a row of them."""

import secrets
from dataclasses import replace
from typing import TypedDict

from pydantic import TypeAdapter
from pydantic_core import to_json

from moot_core.storage.schema import Schema
from moot_core.storage.sql import key_of
from moot_protocol.a2a.tasks import Task

# `stamp` is new at each write, and `turn` is a completed task's request and answer. Indexes begin with their most
# telling column, so that PostgreSQL picks the right one even before it has statistics.
_FORMAT_1 = [
    """CREATE TABLE tasks (
        id TEXT, agent TEXT, caller TEXT NOT NULL, context TEXT NOT NULL, state TEXT NOT NULL,
        updated DOUBLE PRECISION NOT NULL, owner TEXT, tries INTEGER NOT NULL, stamp TEXT NOT NULL,
        turn TEXT, body TEXT NOT NULL, PRIMARY KEY (id, agent))""",
    "CREATE INDEX tasks_by_context ON tasks (context, agent, updated)",
    "CREATE INDEX tasks_by_time ON tasks (updated)",
    """CREATE TABLE messages (
        id TEXT, caller TEXT, agent TEXT, task TEXT NOT NULL, PRIMARY KEY (id, caller, agent)) WITHOUT ROWID""",
    """CREATE TABLE contexts (
        id TEXT, caller TEXT, agent TEXT, updated DOUBLE PRECISION NOT NULL, state TEXT NOT NULL,
        PRIMARY KEY (id, caller, agent)) WITHOUT ROWID""",
]
SCHEMA = Schema("moot_tasks", 0x4D6F5461, [_FORMAT_1])  # "MoTa"
TASK = TypeAdapter(Task)
# A coordinator gives each such call a context of its own.
_DECIDING_ROLES = ("router", "supervisor", "merge")
_SPENT_PROMPT = "(The coordinator's journal has this prompt.)"
INSERT_TASK = """INSERT INTO tasks
    SELECT :id, :agent, :caller, :context, :state, :updated, :owner, :tries, :stamp, :turn, :body"""


class TaskRow(TypedDict):
    id: str
    caller: str
    context: str
    state: str
    updated: float
    owner: str | None
    tries: int
    stamp: str
    body: str
    turn: str | None


def row_of(task: Task, user: str, owner: str | None = None, tries: int = 1) -> TaskRow:
    task = _without_spent_prompt(task)
    return {
        "id": key_of(task.id),
        "caller": key_of(user),
        "context": key_of(task.context_id),
        "state": task.state,
        "updated": task.updated,
        "owner": owner,
        "tries": tries,
        "stamp": secrets.token_hex(8),
        "body": TASK.dump_json(task).decode(),
        "turn": _turn(task),
    }


def _without_spent_prompt(task: Task) -> Task:
    """A supervisor's prompts each repeat all the replies so far. The journal has them, and nothing recalls one."""
    if not task.ended:
        return task
    prompt, *answers = task.messages
    hints = prompt.metadata.get("moot")
    if not (isinstance(hints, dict) and hints.get("role") in _DECIDING_ROLES):
        return task
    return replace(task, messages=(replace(prompt, text=_SPENT_PROMPT, data=None, files=()), *answers))


def _turn(task: Task) -> str | None:
    if task.reply is None:
        return None
    return to_json({"request": task.messages[0].text, "answer": task.reply.text}).decode()
