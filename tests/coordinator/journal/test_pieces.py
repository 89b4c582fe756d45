"""Long texts and files are stored once, as pieces."""

import asyncio
import json
import os
import random
import sqlite3
import string
import time
import weakref
from contextlib import asynccontextmanager, closing

import psycopg
import pytest

from moot import AgentError, File, Question, Reply, Team
from moot.teamfile.paths import TeamPaths
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.pieces import Assembly, Split
from moot_coordinator.journal.store import RunQuery, store_at
from moot_coordinator.journal.store.bodies import whole
from moot_core import Content
from moot_core.errors import StoreError
from tests.support.postgres import lock_waiters, sql
from tests.support.processes import soon

LOOKALIKE = '{"type":"pieces","pieces":["lAAAAAAAAAAAAAAAAAAAAAAA"]}'
COMMIT_WAITS = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND starts_with(query, 'SELECT commit')"
ALPHABETS = [string.ascii_letters + " ", "01", "x", "日本語の文章。", '\0\\"\n\u2028😀é', [LOOKALIKE, '"files":[{']]


def prose(seed, size=50_000):
    return "".join(random.Random(seed).choices(string.ascii_lowercase + "    ", k=size))


def any_text(chance, alphabets=ALPHABETS, most=40_000):
    runs = (chance.choices(chance.choice(alphabets), k=chance.randrange(most)) for _ in range(chance.randrange(4)))
    return "".join("".join(run)[:most] for run in runs)


@pytest.fixture
def query(either_store, moot, home, monkeypatch):
    """Runs a statement on the journal."""
    monkeypatch.chdir(moot.folder)

    def run(statement):
        if either_store == "postgres":
            return sql(os.environ["MOOT_STORE"] + "?options=-csearch_path%3Dmoot", statement)
        with closing(sqlite3.connect(next(home.glob("teams/*/runs.db")))) as db, db:
            return db.execute(statement).fetchall()

    return run


def stored(query):
    return sum(query(f"SELECT coalesce(sum(length(body)), 0) FROM {table}")[0][0] for table in ("events", "pieces"))


def open_store(moot):
    return store_at(TeamPaths.of(None, moot.folder).store)


def started(text, thread="t", user="", files=()):
    return ev.Started(request=Content(text, files=files), to="a", thread=thread, user=user, flows={}, workspace="/")


async def add_run(store, run_id, text, at, **options):
    await store.runs.create(run_id, started(text, **options), [], own=True)
    await store.events.stop(run_id, ev.Ended(status="completed", at=at), 0, lambda: None, release=True)


@pytest.mark.parametrize("seed", range(16))
def test_any_text_is_put_together_as_it_was(seed):
    chance = random.Random(seed)
    text = any_text(chance, [*ALPHABETS, "\ud83d\ude00\udce9a"], most=chance.choice([10, 20_000, 200_000]))
    ends = sorted(chance.randint(0, len(text)) for _ in range(2 * chance.randrange(3)))
    split = Split(text, list(zip(ends[::2], ends[1::2], strict=True)))
    pieces = dict(split)
    assembly = Assembly(split.roots)
    while assembly.missing:
        assembly.add(pieces)
    assert assembly.text(split.roots) == text


def test_a_text_that_comes_in_parts_is_cut_as_it_is_whole():
    text = prose(1, 700_000)
    parts = [text[:5], "", text[5:300_000], text[300_000:]]
    assert list(Split("", expand=lambda _: parts)) == list(Split(text))


async def test_a_long_reply_is_read_as_it_was_stored(moot, query):
    file = File.of("scan.bin", random.Random(1).randbytes(9000))
    text = prose(1, 300_000) + '"é😀'
    reply = Reply(text, {"files": [vars(file)] * 30}, [file])
    end = ev.Ended(status="completed", reply=reply, memory={"a": text})
    async with open_store(moot) as writer, open_store(moot) as reader:
        await writer.runs.create("r", started(""), [], own=True)
        await writer.events.stop("r", end, 0, lambda: None, release=True)
        for store in (writer, reader):
            assert ev.dump((await store.events.read("r"))[-1][1]) == ev.dump(end)
            assert (await store.events.read_many(["r"], files=False))["r"][-1].reply.data == reply.data


async def test_a_long_reply_that_is_in_memory_is_not_read_again_or_kept(moot, query):
    end = ev.Ended(status="completed", reply=Reply("x" * 300_000))
    async with open_store(moot) as store:
        await store.runs.create("r", started(""), [], own=True)
        await store.events.stop("r", end, 0, lambda: None, release=True)
        assert (await store.events.read("r"))[-1][1] is end
        reference = weakref.ref(end)
        del end
        assert reference() is None


async def test_any_event_is_read_as_it_was_stored(moot, query):
    chance = random.Random(1)
    async with open_store(moot) as store:
        for number in range(12):
            files = [
                File.of(any_text(chance, most=9), chance.randbytes(9000)),
                File("b", "", f"data:,{any_text(chance)}"),
            ]
            files *= chance.randrange(3)
            reply = Reply(any_text(chance), [json.loads(LOOKALIKE), *map(vars, files)], files)
            events = [
                started(any_text(chance), str(number), files=files),
                ev.Finished(path="a", agent="a", digest="", reply=reply),
                ev.Answered(id="q", text=any_text(chance)),
            ]
            run_id = f"r{number}"
            await store.runs.create(run_id, events[0], [], own=True)
            await store.events.append(run_id, events[1:2], lambda: None, urgent=True)
            await store.events.post(run_id, lambda _, answer=events[2]: answer)
            read = [event for _, event in await store.events.read(run_id)]
            assert list(map(ev.dump, read)) == list(map(ev.dump, events))
            assert await store.events.read_many([run_id]) == {run_id: read}
            assert await store.events.inbox(run_id, 0) == read[2:]
    assert query("SELECT count(*) FROM pieces") != [(0,)]


@pytest.mark.parametrize("to", ["supervise", "converse", "loop", "thread"])
async def test_a_long_run_or_thread_holds_little_more_than_was_said(moot, query, to):
    turns, said = 9, []

    def writer(job):
        said.append(prose(len(said), 30_000))
        return Reply(said[-1], save={f"turn{len(said)}": said[-1][:2000]} if to == "thread" else {})

    def boss(job):
        assert [each["reply"] for each in job.data["replies"]] == said
        return json.dumps({"calls": [{"agent": "a", "instruction": "Go."}]} if len(said) < turns else {"answer": "."})

    flows = {
        "supervise": {"supervise": ["a"], "by": "boss", "max": turns + 1},
        "converse": {"converse": ["a", "b"], "max": turns},
        "loop": {"loop": "a", "max": turns},
        "thread": "a",
    }
    async with Team({"a": writer, "b": writer, "boss": boss}, flows) as team:
        while len(said) < turns:
            run = await team.ask("Write.", to=to, thread="t")
            assert run.status == "completed"
        assert await team.get(run.run_id) == run
    assert stored(query) < 2.5 * sum(map(len, said))


async def test_a_supervisors_own_store_drops_each_prompt_once_it_has_decided(home):
    def boss(job):
        return {"answer": "Done."} if job.data["replies"] else {"calls": [{"agent": "a", "instruction": "Go."}]}

    async with Team({"a": lambda job: prose(1), "boss": boss}, {"main": {"supervise": ["a"], "by": "boss"}}) as team:
        assert (await team.ask("Write.")).answer == "Done."
    with closing(sqlite3.connect(next(home.rglob("agents/boss*.db")))) as db:
        sizes = [size for (size,) in db.execute("SELECT length(body) + length(turn) FROM tasks")]
    assert len(sizes) == 2
    assert max(sizes) < 5000


async def test_a_file_is_stored_once_and_follow_ups_still_find_it(moot, query):
    file = File.of("scan.bin", random.Random(1).randbytes(500_000))

    def carrier(job):
        return Reply("Here.", files=job.files)

    async with Team({"a": carrier}, {"main": {"sequence": ["a"] * 3}}) as team:
        run = await team.ask("Pass it on.", files=[file], thread="t")
        later = [await team.ask("Again.", to="a", thread="t")]
        # As an older release leaves it.
        query("""UPDATE events SET body = replace(body, '"attaching"', '"other"')""")
        later += [await team.ask("Again.", to="a", thread="t") for _ in range(2)]
        assert list((await team.get(run.run_id)).files) == [file]
    assert stored(query) < 1.05 * len(file.uri)
    async with open_store(moot) as store:
        for each in later:
            before = await store.threads.thread_before(each.run_id, started(""))
            assert [attachment.file for attachment in before.attachments] == [file]
            assert (before.turns[0].request, before.turns[0].answer) == ("Pass it on.", "Here.")
        light = await store.events.read_many([run.run_id], files=False)
    assert len(light[run.run_id][-1].reply.files[0].uri) < 100


async def test_large_runs_are_answered_retried_filtered_and_audited(moot, query):
    text, tries = prose(1), []

    def asker(job):
        return Question(text) if job.answer is None else job.answer

    def flaky(job):
        tries.append(job.text)
        if len(tries) < 3:
            raise AgentError("Not now.")
        return "Now."

    async with Team({"asker": asker, "flaky": flaky}) as team:
        waiting = await team.ask(text, to=["asker", "flaky"])
        first = await team.answer(waiting.run_id, prose(2))
        query("DELETE FROM summaries")
        async with open_store(moot) as store:
            assert await store.runs.find(RunQuery(9, may_be_partial=True)) == [first.run_id]
        last = await team.retry((await team.retry(first.run_id)).run_id)
    assert {step.agent: step.reused for step in last.steps} == {"asker": True, "flaky": False}
    assert prose(2) in last.answer and tries == [text] * 3
    async with open_store(moot) as store:
        assert await store.runs.prune(time.time()) == 3
        assert any(text[:100] in entry.line for entry in [each async for each in store.audit.pruned_entries()])
    assert query("SELECT count(*) FROM pieces") == [(0,)]


async def test_prune_frees_what_no_run_uses_and_users_share_nothing(moot, query):
    old, both, new = (prose(seed, 300_000) for seed in range(3))
    async with open_store(moot) as store:
        await add_run(store, "kept", both + new, at=9, user="ann")
        only_kept = query("SELECT * FROM pieces")
        before = stored(query)
        await add_run(store, "other", both + new, at=1, user="bob")
        assert stored(query) > 1.99 * before
        await add_run(store, "old", old + both, at=1, user="ann")
        assert await store.runs.prune(5) == 2
        assert sorted(query("SELECT * FROM pieces")) == sorted(only_kept)
        assert (await store.events.read("kept"))[0][1].request.text == both + new


async def test_prune_takes_nothing_that_a_new_run_has_just_found_there(moot, query):
    text = prose(1)

    async def prune_for_ever(store):
        while True:
            await store.runs.prune(5)

    async with open_store(moot) as writer, open_store(moot) as pruner:
        pruning = asyncio.create_task(prune_for_ever(pruner))
        for number in range(30):
            await add_run(writer, f"old{number}", text, at=1, thread=str(number))
            await asyncio.sleep(number / 5000)
            await add_run(writer, f"new{number}", text, at=9, thread=str(number))
            for _, event in (await writer.events.read(f"old{number}"))[:1]:
                assert event.request.text == text
        assert pruning.cancel()
        await asyncio.wait([pruning])
        journals = await writer.events.read_many([f"new{number}" for number in range(30)])
    assert [events[0].request.text for events in journals.values()] == [text] * 30


@pytest.mark.slow
async def test_only_a_writer_to_the_same_thread_waits_for_prune(postgres):
    url, text = postgres.database(), prose(1)
    async with store_at(url) as writer, store_at(url) as other_writer, store_at(url) as pruner:
        await add_run(writer, "old", text, at=1)
        with psycopg.connect(url) as blocker:
            blocker.execute("SELECT FROM moot.pieces FOR UPDATE")  # The prune stops as it deletes them.
            pruning = asyncio.create_task(pruner.runs.prune(5))
            await soon(lambda: lock_waiters(url))
            await add_run(other_writer, "other", text, at=9, thread="other")
            adding = asyncio.create_task(add_run(writer, "new", text, at=9))
            await soon(lambda: lock_waiters(url) == 2)
        await asyncio.gather(pruning, adding)
        assert (await writer.events.read("new"))[0][1].request.text == text


@asynccontextmanager
async def commit_held(url, store, run_id, end):
    """Ends the run. For the length of the block its pieces are staged, and its commit has yet to lock the thread."""
    with psycopg.connect(url) as blocker:
        blocker.execute("SELECT FROM moot.owners FOR UPDATE")
        stopping = asyncio.create_task(store.events.stop(run_id, end, 0, lambda: None, release=True))
        await soon(lambda: sql(url, COMMIT_WAITS))
        yield stopping


@pytest.mark.slow
async def test_prune_takes_nothing_that_a_long_reply_has_sent_ahead(postgres):
    url, text = postgres.database(), prose(1, 1_200_000)
    end = ev.Ended(status="completed", reply=Reply(text), at=9)
    async with store_at(url) as writer, store_at(url) as reader:
        await add_run(writer, "old", text, at=1)
        await writer.runs.create("new", started(""), [], own=True)
        async with commit_held(url, writer, "new", end) as stopping:
            # As a prune does that chose its runs before the new one came.
            pruning = "SET search_path = moot; DELETE FROM runs WHERE id = 'old'; SELECT delete_unused_pieces('t', '')"
            sql(url, pruning)
            assert sql(url, "SELECT count(*) FROM moot.pieces") == [(0,)]
        await stopping
        assert ev.dump((await reader.events.read("new"))[-1][1]) == ev.dump(end)
    assert sql(url, "SELECT count(*) FROM moot.staged_pieces") == [(0,)]


@pytest.mark.slow
async def test_a_long_reply_is_refused_if_the_database_has_lost_what_was_sent_ahead(postgres):
    url = postgres.database()
    end = ev.Ended(status="completed", reply=Reply(prose(1, 300_000)))
    async with store_at(url) as store:
        await store.runs.create("r", started(""), [], own=True)
        async with commit_held(url, store, "r", end) as stopping:
            sql(url, "DELETE FROM moot.staged_pieces WHERE key = (SELECT max(key) FROM moot.staged_pieces)")
        with pytest.raises(StoreError, match="lost part of a long reply"):
            await stopping
        assert len(await store.events.read("r")) == 1
        await store.events.stop("r", ev.Ended(status="failed", at=1), 0, lambda: None, release=True)
        assert await store.runs.prune(5) == 1
    assert sql(url, "SELECT count(*) FROM moot.staged_pieces") == [(0,)]


@pytest.mark.slow
async def test_a_long_answer_that_a_cancel_came_before_leaves_nothing_behind(postgres):
    url = postgres.database()
    end = ev.Ended(status="completed", reply=Reply(prose(1, 300_000)))
    async with store_at(url) as store:
        await store.runs.create("r", started(""), [], own=True)
        await store.events.post("r", lambda _: ev.Cancel())
        assert await store.events.stop("r", end, 0, lambda: None, release=True) is None
    assert sql(url, "SELECT key FROM moot.staged_pieces UNION SELECT key FROM moot.pieces") == []


async def test_data_that_quotes_a_file_is_whole_in_a_listing(moot, query):
    file = File.of("scan.bin", random.Random(1).randbytes(9000))
    reply = Reply("Here.", {"files": [vars(file)]}, [file])
    async with open_store(moot) as store:
        await store.runs.create("r", started(""), [], own=True)
        await store.events.stop("r", ev.Ended(status="completed", reply=reply), 0, lambda: None, release=True)
        listed = await store.events.read_many(["r"], files=False)
    assert listed["r"][-1].reply.data == reply.data


@pytest.mark.parametrize("thread", ["t", "other"])
async def test_a_run_that_has_the_id_of_a_pruned_one_is_not_taken_for_it(moot, query, thread):
    async with open_store(moot) as store:
        await add_run(store, "reused", "", at=1)
        await store.runs.create("last", started(""), [], own=True)
        end = ev.Ended(status="failed", thread=ev.ThreadState(attaching=("reused",)))
        await store.events.stop("last", end, 0, lambda: None, release=True)
        assert await store.runs.prune(5) == 1
        await store.runs.create("next", started(""), [], own=True)
        await store.runs.create("reused", started("", thread, files=[File.of("a.txt", b"a")]), [], own=True)
        if thread != "t":
            await store.events.stop("reused", ev.Ended(status="failed", roles={}), 0, lambda: None, release=True)
        assert (await store.threads.thread_before("next", started(""))).attachments == []


async def test_a_run_starts_though_a_prune_under_way_takes_its_thread_s_past(moot, query, monkeypatch):
    async def prune_first(*arguments, **options):
        """As on PostgreSQL, when the prune chose its runs before this one came."""
        for statement in ("events WHERE run = 'old'", "runs WHERE id = 'old'", "pieces"):
            query(f"DELETE FROM {statement}")
        return await whole(*arguments, **options)

    async with open_store(moot) as store:
        await store.runs.create("old", started(""), [], own=True)
        end = ev.Ended(status="completed", reply=Reply(prose(1)), thread=ev.ThreadState())
        await store.events.stop("old", end, 0, lambda: None, release=True)
        await store.runs.create("new", started(""), [], own=True)
        monkeypatch.setattr("moot_coordinator.journal.store.threads.whole", prune_first)
        assert (await store.threads.thread_before("new", started(""))).turns == []


async def test_a_lost_piece_is_an_error(moot, query):
    async with open_store(moot) as store:
        await add_run(store, "r", prose(1), at=1)
        query("DELETE FROM pieces WHERE key = (SELECT max(key) FROM pieces)")
        with pytest.raises(StoreError, match="lacks part of what was said in the thread of run r"):
            await store.events.read("r")


@pytest.mark.slow
async def test_an_export_holds_each_piece_once_and_is_refused_without_it(moot, home, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(moot.folder)
    async with Team({"a": lambda job: job.text + prose(len(job.text))}, {"main": {"loop": "a", "max": 12}}) as team:
        run = await team.ask("é\0")
    runs, exported = moot.json("runs"), moot.run("export").stdout
    assert len(exported) < 2 * len(run.answer)

    monkeypatch.setenv("MOOT_HOME", str(tmp_path_factory.mktemp("home")))
    first_piece = exported.split("\n")[1]
    for damaged in (first_piece.replace('"body":"', '"body":" '), ""):
        assert "is not as" in moot.run("import", stdin=exported.replace(first_piece, damaged), code=2).stderr
    assert moot.json("import", stdin=exported) == {"imported": 1, "skipped": 0}
    assert moot.json("runs") == runs
