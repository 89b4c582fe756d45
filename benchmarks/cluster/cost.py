"""What a three-way fan-out costs the coordinators and the database, beside the same on SQLite."""

import asyncio
import signal
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import aiohttp
import psutil

from benchmarks.overhead.figures import Ratio, cpu_ms
from benchmarks.overhead.load import Sample, ask, session, sustain
from benchmarks.overhead.servers import FLOWS, TRIO, Bench, Server, echo_agents, running
from benchmarks.support import MOOT, table
from tests.support import postgres

ROUNDS, TURN_SECONDS, STORED = 5, 3.0, 100_000
_WORK = """SELECT sum(calls)::float8, sum(shared_blks_hit + shared_blks_read)::float8, sum(wal_bytes)::float8
    FROM pg_stat_statements WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"""
_COPY_A_RUN = f"""
INSERT INTO moot.events SELECT 'old' || n, event.id, type, body FROM generate_series(1, {STORED}) n,
    moot.events AS event WHERE run = (SELECT min(id) FROM moot.runs);
INSERT INTO moot.runs (id, "user", thread, status, updated, left_state, said, length)
    SELECT 'old' || n, "user", 'old' || n, status, updated, left_state, said, length
    FROM generate_series(1, {STORED}) n, (SELECT * FROM moot.runs LIMIT 1) AS run;
ANALYZE;
CHECKPOINT"""


@dataclass
class Case:
    """Coordinators on one store. `work` is the database's totals: statements, pages touched, log bytes, CPU seconds."""

    servers: list[Server]
    store: str | None
    samples: list[Sample] = field(default_factory=list)
    work: list[float] = field(default_factory=lambda: [0.0] * 4)

    def signal(self, number: int) -> None:
        for server in self.servers:
            server.process.send_signal(number)

    def _totals(self, database: postgres.Server) -> list[float]:
        if not self.store:
            return [0.0] * 4
        return [*postgres.sql(self.store, _WORK)[0], Server("", psutil.Process(database.pid)).cpu_seconds()]

    async def turn(self, http: aiohttp.ClientSession, database: postgres.Server, in_flight: int) -> None:
        """`in_flight` is for each coordinator."""
        work, cpu = self._totals(database), sum(server.cpu_seconds() for server in self.servers)
        began = time.perf_counter()
        requests = (partial(ask, http, server, "fanout") for server in self.servers)
        runs = sum(await asyncio.gather(*(sustain(request, in_flight, TURN_SECONDS) for request in requests)))
        await asyncio.sleep(0.1)
        cpu = sum(server.cpu_seconds() for server in self.servers) - cpu
        self.samples.append(Sample(runs, time.perf_counter() - began, cpu))
        self.work = [total + now - was for total, now, was in zip(self.work, self._totals(database), work, strict=True)]


@contextmanager
def _alone(case: Case) -> Iterator[None]:
    """The others are paused, so that their idle work is not counted as its own."""
    case.signal(signal.SIGCONT)
    yield
    case.signal(signal.SIGSTOP)


async def measure(folder: Path, database: postgres.Server) -> bool:
    async with AsyncExitStack() as stack:
        bench = Bench(folder, (await stack.enter_async_context(echo_agents(folder))).url, ROUNDS, quick=False)
        http = await stack.enter_async_context(session())

        async def case(count: int, store: str | None, *, full: bool = False) -> Case:
            command = [MOOT, "up", "--port", "0", "--team", bench.team_file(TRIO, FLOWS)]
            settings = {"MOOT_STORE": store} if store else None
            made = Case(
                [await stack.enter_async_context(running(command, folder, settings)) for _ in range(count)], store
            )
            with _alone(made):
                for server in made.servers:
                    await sustain(partial(ask, http, server, "fanout"), 32, 0.5)
                if store:
                    postgres.sql(store, "CREATE EXTENSION pg_stat_statements;" + (_COPY_A_RUN if full else ""))
            return made

        cases = {
            "SQLite": await case(1, None),
            "PostgreSQL": await case(1, database.database()),
            f"PostgreSQL, {STORED:,} stored runs": await case(1, database.database(), full=True),
            "PostgreSQL, 3 coordinators": await case(3, database.database()),
            "PostgreSQL, 6 coordinators": await case(6, database.database()),
        }
        rows, ratios = [], {}
        for in_flight in (1, 32):
            for _ in range(ROUNDS):
                for each in cases.values():
                    with _alone(each):
                        await asyncio.sleep(1.5)  # Its lease may have ended, and it takes a new one.
                        await each.turn(http, database, in_flight)
            ratios[in_flight] = Ratio.of(cpu_ms, cases["PostgreSQL"].samples, cases["SQLite"].samples)
            rows += [_row(name, in_flight, each, cases["SQLite"]) for name, each in cases.items()]
            for each in cases.values():
                each.samples, each.work = [], [0.0] * 4
    header = ("Store", "In flight on each", "Coordinator CPU, ms", "To SQLite", "Database CPU, ms")
    table((*header, "Statements", "Pages touched", "Log, kB"), rows)
    for in_flight, ratio in ratios.items():
        print(f"One coordinator with {in_flight} in flight: {ratio} times SQLite's CPU, {ratio.at_most(2)}.")
    return all(ratio.value <= 2 for ratio in ratios.values())


def _row(name: str, in_flight: int, case: Case, base: Case) -> list[str]:
    runs = sum(sample.units for sample in case.samples)
    statements, pages, log_bytes, cpu = (total / runs for total in case.work)
    database = [f"{1000 * cpu:.2f}", f"{statements:.1f}", f"{pages:.0f}", f"{log_bytes / 1000:.1f}"]
    coordinators = [f"{cpu_ms(case.samples):.2f}", f"{cpu_ms(case.samples) / cpu_ms(base.samples):.2f}"]
    return [name, str(in_flight), *coordinators, *(database if case.store else [""] * 4)]
