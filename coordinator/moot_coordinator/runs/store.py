"""The journal in SQLite, shared by every process of one team.

`events` is the truth. `runs` is an index of it, kept in the same transactions, and says who owns each run:
`due` is when the run next needs an owner, and is null while it is queued, waiting for a person, or over.
"""

import json
import sqlite3
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from moot_coordinator.runs import events as ev
from moot_protocol import Reply
from moot_protocol.database import Database

Stored = tuple[int, ev.Event]

_KIND = 0x4D6F5275  # "MoRu"
_MIGRATIONS = [
    [
        """CREATE TABLE runs (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, user TEXT NOT NULL, thread TEXT NOT NULL,
            status TEXT NOT NULL, updated REAL NOT NULL, owner TEXT, due REAL)""",
        "CREATE INDEX runs_by_thread ON runs (thread, seq)",
        "CREATE INDEX runs_unfinished ON runs (thread, seq) WHERE status IN ('queued', 'working', 'input_required')",
        "CREATE INDEX runs_due ON runs (due) WHERE due IS NOT NULL",
        "CREATE TABLE events (id INTEGER PRIMARY KEY, run TEXT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE INDEX events_by_run ON events (run, id)",
        "CREATE TABLE cache (key TEXT PRIMARY KEY, stored REAL NOT NULL, expires REAL NOT NULL, reply TEXT NOT NULL)",
        "CREATE TABLE turns (key TEXT PRIMARY KEY, turn INTEGER NOT NULL) WITHOUT ROWID",
    ]
]
_UNFINISHED = "status IN ('queued', 'working', 'input_required')"
_FROM_OUTSIDE = "type IN ('answered', 'cancel')"
_ASKING = f"""seq IN (SELECT seq FROM runs AS live INDEXED BY runs_unfinished WHERE {_UNFINISHED} AND (
    status = 'input_required' OR EXISTS (
        SELECT 1 FROM events WHERE run = live.id AND type IN ('asked', 'answered', 'withdrawn')
        GROUP BY json_extract(body, '$.id') HAVING count(*) = 1)))"""
_SAYING = """(SELECT NOT EXISTS (SELECT 1 FROM json_each(?) WHERE said NOT GLOB value) FROM (
    SELECT json_extract(body, '$.request.text') || ' ' || run AS said FROM events WHERE run = runs.id
    ORDER BY id LIMIT 1))"""
_HISTORY_TURNS = 50
_PRUNED_AT_ONCE = 200
_REPLY = TypeAdapter(Reply)
_THREAD = TypeAdapter(ev.ThreadState)


@dataclass(frozen=True)
class RunQuery:
    """Newest first or, with `by_update`, most lately changed first and from after the `(updated, id)` in `before`.

    `words` must all be in the run's request or id. No index helps with that, so look through one `window` at a time:
    how many of the newest runs to pass over, and how many to try. `asking` runs have an open question.
    """

    limit: int
    user: str | None = None
    thread: str | None = None
    statuses: Sequence[str] = ()
    since: float | None = None
    by_update: bool = False
    before: tuple[float, str] | None = None
    older_than: str | None = None
    words: Sequence[str] = ()
    window: tuple[int, int] | None = None
    asking: bool = False


class RunStore:
    def __init__(self, path: Path) -> None:
        self._db = Database(path, _KIND, _MIGRATIONS)
        self._cursor = self._db.read("SELECT coalesce(max(id), 0) FROM events")[0][0]

    def close(self) -> None:
        self._db.close()

    async def create(self, run_id: str, started: ev.Started, busy: Callable[[list[ev.Event], str], ev.Ended]) -> bool:
        """Adds a run to its thread, unless it is there already. True if it is this process's to begin now.

        While the thread's run waits for an answer, the new one ends at once as `busy` says, given that run.
        """
        owner, body = self._db.enlist(), ev.dump(started)

        def change(db: sqlite3.Connection) -> bool:
            if db.execute("SELECT 1 FROM runs WHERE id = ?", (run_id,)).fetchone():
                return False
            head = self._head(started.thread, started.user)
            status = "working" if not head else "failed" if head[1] == "input_required" else "queued"
            db.execute(
                "INSERT INTO runs (id, user, thread, status, updated, owner, due) VALUES (?, ?, ?, ?, ?, ?, ?)",
                (run_id, started.user, started.thread, status, started.at, owner, None if head else 0),
            )
            _insert(db, run_id, started.type, body)
            if head and status == "failed":
                _insert(db, run_id, "ended", ev.dump(busy(self._events(head[0]), head[0])))
            return not head

        return await self._db.write(change)

    def append(
        self, run_id: str, events: Sequence[ev.Event], check: Callable[[], None], urgent: bool
    ) -> Awaitable[list[int]]:
        """Queued at once, so events are stored in the order of these calls. `check` may refuse them by raising."""
        rows = [(event.type, ev.dump(event)) for event in events]

        def change(db: sqlite3.Connection) -> list[int]:
            check()
            return [_insert(db, run_id, *row) for row in rows]

        return self._db.write(change, urgent=urgent)

    async def stop(
        self, run_id: str, event: ev.Parked | ev.Ended, heard: int, check: Callable[[], None], release: bool
    ) -> tuple[int, str | None] | None:
        """Parks or ends the run, and gives the event's id and the thread's next run. It may `release` the run too.

        Does nothing, and gives None, if an answer or cancel has come beyond the `heard` that the owner knows of.
        """
        body = ev.dump(event)

        def change(db: sqlite3.Connection) -> tuple[int, str | None] | None:
            check()
            posted = f"SELECT count(*) FROM events WHERE run = runs.id AND {_FROM_OUTSIDE}"
            thread, user, told = db.execute(
                f"SELECT thread, user, ({posted}) FROM runs WHERE id = ?", (run_id,)
            ).fetchone()
            if told > heard:
                return None
            status = event.status if isinstance(event, ev.Ended) else "input_required"
            let_go = ", owner = NULL, due = NULL" if release else ""
            db.execute(f"UPDATE runs SET status = ?, updated = ?{let_go} WHERE id = ?", (status, event.at, run_id))
            head = self._head(thread, user)
            following = head[0] if head and head[1] == "queued" else None
            if following:
                db.execute("UPDATE runs SET status = 'working', due = 0 WHERE id = ?", (following,))
            return _insert(db, run_id, event.type, body), following

        return await self._db.write(change)

    async def post(self, run_id: str, decide: Callable[[list[ev.Event]], ev.Answered | ev.Cancel | None]) -> None:
        """Appends what `decide` makes of the run's events, with no other writer in between. The run becomes due."""

        def change(db: sqlite3.Connection) -> None:
            if event := decide(self._events(run_id)):
                _insert(db, run_id, event.type, ev.dump(event))
                db.execute(
                    "UPDATE runs SET status = iif(status = 'queued', status, 'working'), updated = ?, due = 0"
                    " WHERE id = ?",
                    (event.at, run_id),
                )

        await self._db.write(change)

    async def claim(self, run_id: str) -> bool:
        """True if the run has work left and is now this process's, having had no other living owner."""

        def is_free() -> bool:
            rows = self._db.read("SELECT owner FROM runs WHERE id = ? AND due IS NOT NULL", run_id)
            return any(held == self._db.owner or not self._db.is_alive(held) for (held,) in rows)

        def change(db: sqlite3.Connection) -> bool:
            return is_free() and bool(db.execute("UPDATE runs SET owner = ? WHERE id = ?", (owner, run_id)))

        if not is_free():
            return False
        owner = self._db.enlist()
        return await self._db.write(change)

    async def release(self, run_id: str, due: float | None) -> bool:
        """Lets go of a parked or ended run. False if an answer or cancel has set it going again."""
        update = "UPDATE runs SET owner = NULL, due = ? WHERE id = ? AND status != 'working'"
        return await self._db.write(lambda db: bool(db.execute(update, (due, run_id)).rowcount))

    async def due(self, *, orphans: bool) -> list[str]:
        """The due runs that this process owns and, with `orphans`, those that no living process does."""
        rows = self._db.read("SELECT id, owner FROM runs INDEXED BY runs_due WHERE due <= ?", time.time())
        others = {owner for _, owner in rows} - {self._db.owner}
        passed_over = {owner for owner in others if not orphans or self._db.is_alive(owner)}
        return [run_id for run_id, owner in rows if owner not in passed_over]

    async def head(self, thread: str, user: str) -> str | None:
        """The run whose turn it is."""
        return head[0] if (head := self._head(thread, user)) else None

    def _head(self, thread: str, user: str) -> Any:
        query = (
            f"SELECT id, status FROM runs INDEXED BY runs_unfinished WHERE thread = ? AND user = ? AND {_UNFINISHED}"
        )
        return next(iter(self._db.read(f"{query} ORDER BY seq LIMIT 1", thread, user)), None)

    async def read(self, run_id: str, after: int = 0) -> list[Stored]:
        rows = self._db.read("SELECT id, body FROM events WHERE run = ? AND id > ? ORDER BY id", run_id, after)
        return [(event_id, ev.load(body)) for event_id, body in rows]

    def _events(self, run_id: str) -> list[ev.Event]:
        return [ev.load(body) for (body,) in self._db.read("SELECT body FROM events WHERE run = ? ORDER BY id", run_id)]

    async def inbox(self, run_id: str, heard: int) -> list[ev.Event]:
        """The answers and cancels after the first `heard`."""
        query = f"SELECT body FROM events WHERE run = ? AND {_FROM_OUTSIDE} ORDER BY id LIMIT -1 OFFSET ?"
        return [ev.load(body) for (body,) in self._db.read(query, run_id, heard)]

    async def changes(self) -> list[str] | None:
        """Runs to which another process may have added since this was last asked. None if none has written at all."""
        newest = self._db.read("SELECT coalesce(max(id), 0) FROM events")[0][0]
        if not self._db.changed_elsewhere():
            self._cursor = newest
            return None
        rows = self._db.read("SELECT run, max(id) FROM events NOT INDEXED WHERE id > ? GROUP BY run", self._cursor)
        self._cursor = max((event_id for _, event_id in rows), default=self._cursor)
        return [run_id for run_id, _ in rows]

    async def thread_before(self, run_id: str, started: ev.Started) -> tuple[list[dict[str, str]], ev.ThreadState]:
        """The thread's latest requests and answers, oldest first, and what its last run left behind."""

        def field(event: str, path: str) -> str:
            return f"(SELECT json_extract(body, '{path}') FROM events WHERE run = runs.id AND type = '{event}')"

        values = (started.thread, started.user, run_id)
        earlier = "FROM runs WHERE thread = ? AND user = ? AND seq < (SELECT seq FROM runs WHERE id = ?)"
        query = (
            f"SELECT {field('ended', '$.thread')} AS state {earlier} AND state IS NOT NULL ORDER BY seq DESC LIMIT 1"
        )
        if not (state := self._db.read(query, *values)):
            return [], ev.ThreadState()
        turns = self._db.read(
            f"SELECT {field('started', '$.request')}, {field('ended', '$.reply')} {earlier}"
            f" AND status = 'completed' ORDER BY seq DESC LIMIT {_HISTORY_TURNS}",
            *values,
        )
        history = [{"request": json.loads(asked)["text"], "answer": json.loads(said)["text"]} for asked, said in turns]
        return history[::-1], _THREAD.validate_json(state[0][0])

    async def find(self, query: RunQuery) -> list[str]:
        where, values = _matching(query)
        order = "updated DESC, id DESC" if query.by_update else "seq DESC"
        if query.before:
            where, values = f"{where} AND (updated, id) < (?, ?)", [*values, *query.before]
        return [
            row[0]
            for row in self._db.read(
                f"SELECT id FROM runs WHERE {where} ORDER BY {order} LIMIT ?", *values, query.limit
            )
        ]

    async def count(self, query: RunQuery) -> int:
        where, values = _matching(query)
        return int(self._db.read(f"SELECT count(*) FROM runs WHERE {where}", *values)[0][0])

    async def unfinished(self) -> dict[str, int]:
        query = f"SELECT status, count(*) FROM runs INDEXED BY runs_unfinished WHERE {_UNFINISHED} GROUP BY status"
        return dict.fromkeys(("queued", "working", "input_required"), 0) | dict(self._db.read(query))

    async def cached(self, key: str, seconds: float) -> Reply | None:
        rows = self._db.read("SELECT reply FROM cache WHERE key = ? AND stored > ?", key, time.time() - seconds)
        return _REPLY.validate_json(rows[0][0]) if rows else None

    async def cache(self, key: str, seconds: float, reply: Reply) -> None:
        row = (key, time.time(), time.time() + seconds, _REPLY.dump_json(reply).decode())
        await self._db.write(lambda db: db.execute("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)", row).rowcount)

    async def next_turn(self, key: str) -> int:
        upsert = "INSERT INTO turns VALUES (?, 0) ON CONFLICT DO UPDATE SET turn = turn + 1 RETURNING turn"
        return await self._db.write(lambda db: int(db.execute(upsert, (key,)).fetchall()[0][0]))

    async def prune(self, before: float) -> int:
        """Deletes the runs that ended before then, except in threads with work left. Gives how many."""

        def change(db: sqlite3.Connection) -> int:
            old = db.execute(
                f"""SELECT id FROM runs AS run WHERE updated < ? AND due IS NULL AND NOT EXISTS (
                    SELECT 1 FROM runs WHERE thread = run.thread AND {_UNFINISHED}) LIMIT {_PRUNED_AT_ONCE}""",
                (before,),
            ).fetchall()
            # A last row that belongs to no run keeps ids rising, which `changes` relies on.
            db.execute("DELETE FROM events WHERE run = '' AND id < ?", (_insert(db, "", "pruned", ""),))
            db.executemany("DELETE FROM events WHERE run = ?", old)
            db.executemany("DELETE FROM runs WHERE id = ?", old)
            db.execute("DELETE FROM cache WHERE expires < ?", (time.time(),))
            return len(old)

        pruned = 0
        while count := await self._db.write(change):  # In batches, so that other writers get their turn.
            pruned += count
        self._db.shrink()
        return pruned


def _insert(db: sqlite3.Connection, run_id: str, kind: str, body: str) -> int:
    return db.execute("INSERT INTO events (run, type, body) VALUES (?, ?, ?)", (run_id, kind, body)).lastrowid or 0


def _matching(query: RunQuery) -> tuple[str, list[Any]]:
    tests: dict[str, Any] = {
        "user = ?": query.user,
        "thread = ?": query.thread,
        "updated >= ?": query.since,
        "iif(status = 'queued', 'working', status) IN (SELECT value FROM json_each(?))": (
            json.dumps(query.statuses) if query.statuses else None
        ),
        "seq < (SELECT seq FROM runs WHERE id = ?)": query.older_than,
        "seq IN (SELECT seq FROM runs ORDER BY seq DESC LIMIT ?, ?)": query.window,
        _ASKING: () if query.asking else None,
        _SAYING: json.dumps([_anywhere(word) for word in query.words]) if query.words else None,
    }
    given = {test: value if isinstance(value, tuple) else (value,) for test, value in tests.items()}
    given = {test: values for test, values in given.items() if values != (None,)}
    return " AND ".join(given) or "true", [value for values in given.values() for value in values]


def _anywhere(word: str) -> str:
    """A GLOB pattern for the word in any letter case. LIKE knows the cases of ASCII only."""
    cases = ({letter, letter.lower()[0], *(upper for upper in [letter.upper()] if len(upper) == 1)} for letter in word)
    parts = (f"[{''.join(each)}]" if len(each) > 1 or each & set("*?[") else "".join(each) for each in cases)
    return f"*{''.join(parts)}*"
