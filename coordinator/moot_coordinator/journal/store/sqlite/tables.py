"""The tables, and the steps that several transactions share."""

import sqlite3
from typing import NamedTuple

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.store.events import QuestionClosed, QuestionOpened, question_change
from moot_coordinator.journal.store.lessons import LESSON_TABLES
from moot_coordinator.journal.store.mailboxes import MAILBOX_TABLES
from moot_coordinator.journal.store.query import UNFINISHED
from moot_coordinator.journal.store.sqlite.pieces import PIECE_TABLES, row_for, whole_now
from moot_core.storage.schema import Schema

_MIGRATIONS = [
    [
        """CREATE TABLE runs (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, user TEXT NOT NULL, thread TEXT NOT NULL,
            status TEXT NOT NULL, updated REAL NOT NULL, owner TEXT, due REAL, left_state INTEGER NOT NULL,
            said TEXT NOT NULL)""",
        "CREATE INDEX runs_by_thread ON runs (thread, user, seq)",
        "CREATE INDEX runs_by_user ON runs (user)",
        f"CREATE INDEX runs_unfinished ON runs (thread, user, seq) WHERE {UNFINISHED}",
        "CREATE INDEX runs_due ON runs (due, user, status) WHERE due IS NOT NULL",
        "CREATE TABLE events (id INTEGER PRIMARY KEY, run TEXT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE INDEX events_by_run ON events (run, id)",
        """CREATE TABLE questions (
            run TEXT, id TEXT, approver TEXT, open INTEGER NOT NULL, PRIMARY KEY (run, id, approver)) WITHOUT ROWID""",
        "CREATE INDEX questions_by_approver ON questions (approver, open)",
        "CREATE TABLE cache (key TEXT PRIMARY KEY, stored REAL NOT NULL, expires REAL NOT NULL, value TEXT NOT NULL)",
        """CREATE TABLE counters (
            key TEXT PRIMARY KEY, calls INTEGER NOT NULL, tokens INTEGER NOT NULL, cost REAL NOT NULL, expires REAL)""",
        """CREATE TABLE leases (
            url TEXT PRIMARY KEY, name TEXT NOT NULL, token TEXT NOT NULL, card TEXT NOT NULL,
            expires REAL NOT NULL)""",
        """CREATE TABLE audit (
            at REAL, run TEXT, number INTEGER, line TEXT NOT NULL, PRIMARY KEY (at, run, number)) WITHOUT ROWID""",
        "CREATE TABLE secret AS SELECT hex(randomblob(32)) AS secret",
    ],
    LESSON_TABLES,
    MAILBOX_TABLES,
    [
        "CREATE TABLE summaries (seq INTEGER PRIMARY KEY, label TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE TRIGGER prune_summary AFTER DELETE ON runs BEGIN DELETE FROM summaries WHERE seq = old.seq; END",
    ],
    PIECE_TABLES,
]
SCHEMA = Schema("moot", 0x4D6F5275, _MIGRATIONS)  # "MoRu"

_HEAD = f"""SELECT id, status FROM runs INDEXED BY runs_unfinished
    WHERE thread = ? AND user = ? AND {UNFINISHED} ORDER BY seq LIMIT 1"""


class Head(NamedTuple):
    """The run whose turn it is in a thread."""

    run_id: str
    status: str


def read_head(db: sqlite3.Connection, thread: str, user: str) -> Head | None:
    rows = db.execute(_HEAD, (thread, user)).fetchall()
    return Head(*rows[0]) if rows else None


def read_events(db: sqlite3.Connection, run_id: str) -> list[ev.Event]:
    rows = db.execute("SELECT body FROM events WHERE run = ? ORDER BY id", (run_id,)).fetchall()
    return [ev.load(body) for body in whole_now(db, run_id, [body for (body,) in rows])]


def insert_event(db: sqlite3.Connection, run_id: str, event: ev.Event, body: str) -> int:
    return insert_row(db, run_id, event, row_for(db, run_id, event, body))


def insert_row(db: sqlite3.Connection, run_id: str, event: ev.Event, row: str) -> int:
    """Gives the event's id."""
    match question_change(event):
        case QuestionOpened(question_id, approvers):
            rows = [(run_id, question_id, approver) for approver in approvers]
            db.executemany("INSERT INTO questions VALUES (?, ?, ?, 1)", rows)
        case QuestionClosed(question_id):
            db.execute("UPDATE questions SET open = 0 WHERE run = ? AND id = ?", (run_id, question_id))
    cursor = db.execute("INSERT INTO events (run, type, body) VALUES (?, ?, ?)", (run_id, event.type, row))
    return cursor.lastrowid or 0
