"""Large events' pieces in SQLite."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.pieces import LIST
from moot_coordinator.journal.store.bodies import LARGE, REFERENCE, Bodies, reference, split
from moot_coordinator.journal.store.query import UNFINISHED
from moot_core.storage.sqlite import Sqlite

# An owner's name ends in its format, unless it predates pieces. Once they are in use, it can own no run.
_REFUSE_OLDER = """WHEN new.owner NOT LIKE '%-%' AND EXISTS (SELECT 1 FROM pieces_in_use)
    BEGIN SELECT RAISE(ABORT, 'a newer Moot has changed its format, so restart this program with that one'); END"""
PIECE_TABLES = [
    "CREATE TABLE pieces (thread TEXT NOT NULL, user TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL)",
    "CREATE UNIQUE INDEX pieces_by_key ON pieces (thread, user, key)",
    "CREATE TABLE pieces_in_use (yes INTEGER PRIMARY KEY)",
    f"CREATE TRIGGER older_adds_run BEFORE INSERT ON runs {_REFUSE_OLDER}",
    f"CREATE TRIGGER older_claims_run BEFORE UPDATE OF owner ON runs {_REFUSE_OLDER}",
]

_BEGIN_USE = f"""INSERT INTO pieces_in_use SELECT 1
    WHERE NOT EXISTS (SELECT 1 FROM runs INDEXED BY runs_due WHERE due IS NOT NULL AND owner NOT LIKE '%-%')
    AND NOT EXISTS (SELECT 1 FROM runs INDEXED BY runs_unfinished WHERE {UNFINISHED} AND owner NOT LIKE '%-%')"""
_IN_THREAD = "thread = :thread AND user = :user"
_DELETE_UNUSED = f"""WITH RECURSIVE used (key) AS (
        SELECT value FROM runs CROSS JOIN events ON run = runs.id CROSS JOIN json_each(body, '$.pieces')
        WHERE {_IN_THREAD} AND body LIKE '{REFERENCE}%'
        UNION SELECT value FROM used CROSS JOIN json_each(
            (SELECT body FROM pieces WHERE {_IN_THREAD} AND key = used.key))
        WHERE used.key GLOB '{LIST}*')
    DELETE FROM pieces WHERE {_IN_THREAD} AND key NOT IN used"""


def row_for(db: sqlite3.Connection, run_id: str, event: ev.Event, body: str | ev.Outline) -> str:
    """Stores a large body's pieces, and gives their reference. While an older Moot owns any run, it gives the body."""
    if isinstance(body, str) and len(body) < LARGE:
        return body
    is_in_use = db.execute("SELECT 1 FROM pieces_in_use").fetchall() or db.execute(_BEGIN_USE).rowcount
    if not is_in_use:
        return body if isinstance(body, str) else body.whole()
    ((thread, user),) = db.execute("SELECT thread, user FROM runs WHERE id = ?", (run_id,))
    pieces = split(event, body)
    db.executemany("INSERT OR IGNORE INTO pieces VALUES (?, ?, ?, ?)", ((thread, user, *piece) for piece in pieces))
    return reference(event, pieces.roots)


def whole_now(db: sqlite3.Connection, run_id: str, rows: Sequence[str]) -> Iterator[str]:
    bodies = Bodies(run_id, rows)
    for query, values in bodies.queries(Sqlite.among):
        bodies.add(db.execute(query, values).fetchall())
    return iter(bodies)


def delete_unused_pieces(db: sqlite3.Connection, threads: Iterable[tuple[str, str]]) -> None:
    """Each of the `threads` comes with its user."""
    for thread, user in threads:
        values = {"thread": thread, "user": user}
        if db.execute(f"SELECT 1 FROM pieces WHERE {_IN_THREAD} LIMIT 1", values).fetchall():
            db.execute(_DELETE_UNUSED, values)
