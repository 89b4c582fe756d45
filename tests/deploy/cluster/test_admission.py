"""Limits on new runs, with coordinators' commits held open so that they overlap."""

import json
import random
from contextlib import ExitStack

import psycopg
import pytest

from moot_coordinator.journal.store.open_postgres import open_postgres_store
from tests.coordinator.journal.recording import FORMATS
from tests.support.postgres import sql

pytestmark = pytest.mark.slow


class Writer:
    """Calls `commit` as a coordinator does, but leaves the transaction open. Waiting for a lock is an error."""

    def __init__(self, name, connection):
        self.name, self.connection, self.number = name, connection, 0
        connection.execute("INSERT INTO owners VALUES (%s, '')", [name])
        connection.commit()

    def send(self, *changes):
        self.number += 1
        values = [self.name, self.number, json.dumps(changes)]
        return self.connection.execute("SELECT commit(%s, %s, %s::jsonb)", values).fetchone()[0]

    def commit(self, *changes):
        results = self.send(*changes)
        self.connection.commit()
        return results


@pytest.fixture
def url(postgres):
    return postgres.database()


@pytest.fixture
def writers(url):
    async def open_store_for(count):
        async with open_postgres_store(url):
            options = "-c search_path=moot -c lock_timeout=5s"
            connections = [stack.enter_context(psycopg.connect(url, options=options)) for _ in range(count)]
            return [Writer(f"writer-{number}", each) for number, each in enumerate(connections)]

    with ExitStack() as stack:
        yield open_store_for


def add(run=None, user="ana", thread=None, **limits):
    run = run or random.randbytes(8).hex()
    unlimited = {"runs": 10**6, "runs_per_minute": 10**6}
    gates = [{"user": user} | unlimited | limits, {"user": None} | unlimited]
    change = {"do": "add", "run": run, "thread": thread or run, "user": user, "status": "working", "gates": gates}
    return change | {"events": [], "at": 0, "heard": 0, "errands": False, "left_state": 0, "said": "", "own": True}


def stop(run, status="completed"):
    change = {"do": "stop", "run": run, "status": status, "events": []}
    return change | {"at": 0, "heard": 1000, "left_state": 0, "release": False}


def admitted(results):
    return sum("added" in result for result in results)


@pytest.mark.parametrize("key", ["runs", "runs_per_minute"])
async def test_overlapping_commits_do_not_wait_and_pass_a_limit_only_by_what_the_others_hold(writers, key):
    three = await writers(3)
    assert [admitted(each.send(*(add(**{key: 2}) for _ in range(5)))) for each in three] == [2, 2, 2]
    for each in three:
        each.connection.commit()
    assert [each.commit(add(**{key: 2})) for each in three] == [[{"gate": 0, "limit": key}]] * 3


@pytest.mark.parametrize("key", ["runs", "runs_per_minute"])
async def test_commits_that_do_not_overlap_are_exact_whichever_stripes_they_use(writers, key):
    first, second = await writers(2)
    total = admitted(first.commit(add(**{key: 3})))
    second.send(add(user="ben"))
    total += admitted(first.commit(add(**{key: 3})))
    second.connection.commit()
    assert total + admitted(second.commit(*(add(**{key: 3}) for _ in range(5)))) == 3


async def test_runs_over_the_rate_are_paid_back_and_then_more_may_start(writers, url):
    two = await writers(2)
    assert [admitted(each.send(add(runs_per_minute=1))) for each in two] == [1, 1]
    for each in two:
        each.connection.commit()
    for expected in (0, 1, 1):
        sql(url, "UPDATE moot.tallies SET at = at - interval '1 minute'")
        assert admitted(two[0].commit(add(runs_per_minute=1), add(runs_per_minute=1))) == expected


async def test_the_counts_follow_runs_through_every_change(writers, url):
    (writer,) = await writers(1)
    dice = random.Random(1)
    for _ in range(300):
        run = str(dice.randrange(60))
        answer = {"do": "post", "run": run, "events": [], "at": 0, "seen": 0}
        new = add(run, dice.choice(["ana", "null", 'b"en']), str(dice.randrange(20)))
        writer.commit(dice.choice([new, new, stop(run), stop(run, "input_required"), answer]))
    sql(url, "DELETE FROM moot.runs WHERE id LIKE '1%'")
    working = dict(sql(url, "SELECT \"user\", count(*) FROM moot.runs WHERE status = 'working' GROUP BY ROLLUP (1)"))
    tallies = sql(url, "SELECT gate::jsonb, sum(working) FROM moot.tallies GROUP BY 1")
    assert len(working) == 4 and dict(tallies) == working


async def test_an_older_coordinator_s_runs_and_calls_count_before_and_after_the_migration(writers, url):
    sql(url, (FORMATS / "1/postgres.sql").read_text("utf-8"))
    sql(url, "UPDATE moot.runs SET status = 'working', \"user\" = 'ana'")
    ((before,),) = sql(url, "SELECT count(*) FROM moot.runs")
    old, new = await writers(2)
    assert admitted(old.commit(add("old", runs=before + 2) | {"locks": ["gates"]})) == 1
    assert admitted(new.commit(add("new", runs=before + 2), add(runs=before + 2))) == 1

    def under_way():
        return sql(f"{url}?options=-csearch_path%3Dmoot", "SELECT run FROM hand_out('desk', 1, 0)")

    old.commit({"do": "ticket", "run": "old", "path": "main", "agent": "desk", "locks": ["agent desk"]})
    new.commit({"do": "wait", "run": "new", "path": "main", "agent": "desk", "share": 1, "patience": 0})
    assert under_way() == [("old",)]
    old.commit({"do": "append", "run": "old", "events": [{"type": "finished", "body": "", "ticket": "main"}]})
    assert under_way() == [("new",)]
