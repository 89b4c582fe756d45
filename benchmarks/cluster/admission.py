"""Whether admissions wait on each other: pgbench sends the statement with which a coordinator stores a new run.

Each client is a coordinator. In the first trials it holds each transaction open, as a slow disk or a far replica would,
so clients that share no lock scale however few the cores. "One lock" is the `pass` of format_1.sql, under its lock.
"""

import asyncio
import json
import re
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import psycopg

from benchmarks.support import table
from moot_coordinator.journal.store.open_postgres import open_postgres_store
from tests.support import postgres
from tests.support.programs import program

SECONDS, HOLD_MS = 3, 50
CLIENTS = (1, 4, 16)
WORKING = (2_000, 20_000)
NO_LIMIT = {"runs": 10**9, "runs_per_minute": 10**9}
_SCRIPT = """\\set number :number + 1
BEGIN;
SELECT commit('client-' || :client_id, :number, replace('{changes}', 'RUN', gen_random_uuid()::text)::jsonb);
\\sleep {hold} ms
COMMIT;
"""
_RESET = f"""TRUNCATE moot.runs, moot.events, moot.owners, moot.tallies, dbos.workflow_status CASCADE;
INSERT INTO moot.owners SELECT 'client-' || n, '' FROM generate_series(0, {max(CLIENTS)}) n;
INSERT INTO moot.runs (id, "user", thread, status, updated, left_state, said)
    SELECT n, 'user' || n / 200, n, 'working', 0, 0, '' FROM generate_series(1, {{working}}) n"""
_ADMITTED = "SELECT count(*) FROM moot.runs WHERE \"user\" = 'ana'"


class Trial(NamedTuple):
    """`waiting` is the mean number of clients that waited for a lock."""

    per_second: float
    waiting: float


def new_run(run_id: str, gates: list[dict[str, Any]]) -> dict[str, Any]:
    events = [{"type": "started", "body": "x" * 500}]
    change = {"do": "add", "run": run_id, "thread": run_id, "user": "ana", "status": "working", "events": events}
    return change | {"at": 0, "heard": 0, "errands": False, "left_state": 0, "said": "", "own": False, "gates": gates}


async def _store(database: postgres.Server, *, one_lock: bool) -> str:
    url = database.database()
    async with open_postgres_store(url):
        pass
    if one_lock:
        format_1 = (files("moot_coordinator.journal.store") / "postgres" / "format_1.sql").read_text("utf-8")
        (old,) = re.findall(r"CREATE FUNCTION pass.*?END \$\$;", format_1, re.DOTALL)
        postgres.sql(url, f"SET search_path = moot; DROP FUNCTION pass, count_working CASCADE; {old}")
    return url


async def _trial(folder: Path, url: str, change: dict[str, Any], clients: int, hold: int, working: int) -> Trial:
    postgres.sql(url, _RESET.format(working=working))
    postgres.sql(url, "VACUUM ANALYZE")
    script = folder / "admit.sql"
    script.write_text(_SCRIPT.format(changes=json.dumps([change]), hold=hold))
    options = ["--no-vacuum", "--define=number=0", f"--client={clients}", f"--time={SECONDS}", f"--file={script}"]
    pgbench = await asyncio.create_subprocess_exec(
        program("pgbench"), *options, f"{url}?options=-csearch_path%3Dmoot", stdout=asyncio.subprocess.PIPE
    )
    waiting = []
    with psycopg.connect(url, autocommit=True) as connection:
        while pgbench.returncode is None:
            waiting += connection.execute(postgres.LOCK_WAITERS).fetchall()[0]
            await asyncio.sleep(0.02)
    report = (await pgbench.communicate())[0].decode()
    (sent,) = re.findall(r"actually processed: (\d+)", report)
    assert pgbench.returncode == 0 and postgres.sql(url, _ADMITTED) == [(int(sent),)], report
    return Trial(float(re.findall(r"tps = ([\d.]+)", report)[0]), sum(waiting) / len(waiting))


async def measure(folder: Path, database: postgres.Server) -> bool:
    change = new_run("RUN", [{"user": "ana"} | NO_LIMIT, {"user": None} | NO_LIMIT])
    old, new = await _store(database, one_lock=True), await _store(database, one_lock=False)
    shapes = [(clients, HOLD_MS, 0) for clients in CLIENTS] + [(1, 0, working) for working in WORKING]
    rows, waited = [], False
    for shape in shapes:
        before = await _trial(folder, old, change | {"locks": ["gates"]}, *shape)
        after = await _trial(folder, new, change, *shape)
        figures = [f"{before.per_second:,.0f}", f"{before.waiting:.1f}", f"{after.per_second:,.0f}"]
        rows.append([*(f"{number:,}" for number in shape), *figures, f"{after.waiting:.1f}"])
        waited |= after.waiting >= 0.1  # A table that grows is locked for a moment.
    header = ("Clients", "Held open, ms", "Working runs at first", "One lock: runs a second", "Clients waiting")
    table((*header, "Stripes: runs a second", "Clients waiting"), rows)
    return not waited
