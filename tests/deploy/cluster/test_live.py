"""Progress and chunks reach a watcher on a coordinator that is not running the run."""

import asyncio
import json
from contextlib import aclosing, asynccontextmanager, closing

import httpx
import pytest
from mcp import Client

from moot.remote_team import connected
from tests.deploy.cluster.coordinators import Cluster, outcome, start
from tests.protocol.server.servers import calling
from tests.support.postgres import sql
from tests.support.processes import PATIENCE, Moot, soon
from tests.support.served import served

pytestmark = pytest.mark.slow

LARGE = 'Zoë\'s \0 "big" chunk. ' * 50_000
WORDS = [f"{number} " for number in range(500)]


class Writer:
    """Says a little, and the rest in one burst when it is `released`."""

    def __init__(self):
        self.holding, self.released = set(), set()

    def progress(self, text):
        self._loop.call_soon_threadsafe(self._job.progress, text)

    async def work(self, job):
        self._loop, self._job = asyncio.get_running_loop(), job
        job.progress("Reading")
        yield "Hello, "
        self.holding.add(job.text)
        while job.text not in self.released:
            await asyncio.sleep(0.01)
        job.progress("Writing")
        for piece in [LARGE, *WORDS] if job.text == "large" else ["world"]:
            yield piece


@pytest.fixture(scope="module")
def writer():
    writer = Writer()
    with served(writer.work) as writer.url:
        yield writer


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, writer):
    with closing(Moot(tmp_path_factory.mktemp("live"))) as moot:
        cluster = Cluster(moot, postgres.database(), agents={"w": writer.url}, flows={"main": "w"})
        cluster.both = cluster.add(2)
        yield cluster


async def begun(cluster, writer, text):
    """A run in mid-call. The queue may hand it to either coordinator, so the tests watch it on both."""
    run_id = await start(cluster.both[0], text)
    await soon(lambda: text in writer.holding)
    return run_id


@asynccontextmanager
async def watching(watch, coordinators):
    """Gives a list for each coordinator, which `watch` fills, and waits for the watches to end."""
    heard = [[] for _ in coordinators]
    async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as group:
        for coordinator, lines in zip(coordinators, heard, strict=True):
            group.create_task(watch(coordinator, lines))
        yield heard


async def all_hear(heard, text):
    await soon(lambda: all(text in str(lines) for lines in heard), text)


def add(lines, kind, text):
    """Where one chunk ends and the next begins is no part of the promise."""
    if kind == "chunk" and lines[-1][0] == "chunk":
        text = lines.pop()[1] + text
    lines.append((kind, text if kind in ("progress", "chunk") else ""))


def over_http(run_id):
    async def watch(coordinator, lines):
        async with connected(coordinator.url, None) as team, aclosing(team.watch(run_id)) as events:
            async for event in events:
                add(lines, event.type, event.text)

    return watch


def whole(rest):
    said = [("progress", "Reading"), ("chunk", "Hello, "), ("progress", "Writing"), ("chunk", rest)]
    return [("started", ""), ("calling", ""), *said, ("replied", ""), ("ended", "")]


def rows_in_transit(cluster):
    return sql(cluster.store, "SELECT id FROM moot.mailboxes UNION ALL SELECT mailbox FROM moot.parcels")


async def test_a_late_watcher_gets_all_in_order_and_nothing_stays_stored(cluster, writer):
    run_id = await begun(cluster, writer, "large")
    assert not rows_in_transit(cluster)
    async with watching(over_http(run_id), cluster.both) as heard:
        await all_hear(heard, "Hello")
        writer.released.add("large")
    assert heard == [whole(LARGE + "".join(WORDS))] * 2
    await soon(lambda: not rows_in_transit(cluster))


async def test_a_gap_in_the_parcels_starts_a_new_feed_and_nothing_is_told_twice(cluster, writer):
    run_id = await begun(cluster, writer, "lost")
    async with watching(over_http(run_id), cluster.both) as heard:
        await all_hear(heard, "Hello")
        ((mailbox,),) = sql(cluster.store, "SELECT id FROM moot.mailboxes WHERE run = %s", run_id)
        sql(cluster.store, "INSERT INTO moot.parcels VALUES (%s, 'a feed', 1, '[]')", mailbox)
        query = "SELECT 1 FROM moot.mailboxes WHERE run = %s AND id != %s"
        await soon(lambda: sql(cluster.store, query, run_id, mailbox))
        async with watching(over_http(run_id), cluster.both) as later:  # Once they hear, so has the new mailbox.
            await all_hear(later, "Hello")
            writer.released.add("lost")
    assert heard == later == [whole("world")] * 2


async def test_the_console(cluster, writer):
    run_id = await begun(cluster, writer, "console")

    async def watch(coordinator, lines):
        async with (
            httpx.AsyncClient(trust_env=False, timeout=None) as browser,
            browser.stream("GET", f"{coordinator.url}/console/runs/{run_id}/events") as response,
        ):
            async for line in response.aiter_lines():
                if line:
                    event = json.loads(line.removeprefix("data: "))
                    add(lines, event["type"], event["text"])

    async with watching(watch, cluster.both) as heard:
        await all_hear(heard, "Hello")
        writer.released.add("console")
    assert heard == [whole("world")] * 2


async def test_an_a2a_stream(cluster, writer):
    run_id = await begun(cluster, writer, "a2a")

    async def watch(coordinator, lines):
        async with calling(coordinator.url) as client:
            client.http.headers["A2A-Extensions"] = "urn:moot:drafts:1"
            async with client.stream("SubscribeToTask", id=run_id) as events:
                async for event in events:
                    lines.append(event)

    async with watching(watch, cluster.both) as heard:
        await all_hear(heard, "Hello")
        writer.released.add("a2a")
    for events in heard:
        updates = [event["artifactUpdate"] for event in events if "artifactUpdate" in event]
        draft = [update["artifact"]["parts"][0]["text"] for update in updates if not update.get("lastChunk")]
        assert draft == ["Hello, ", "world"]
        assert "w: Reading" in str(events) and "w: Writing" in str(events)


async def test_mcp(cluster, writer):
    run_id = await begun(cluster, writer, "mcp")

    async def watch(coordinator, lines):
        async def report(progress, total, message):
            lines.append(message)

        async with Client(f"{coordinator.url}/mcp") as client:
            await client.call_tool("get_run", {"run_id": run_id}, progress_callback=report)

    async with watching(watch, cluster.both) as heard:
        await all_hear(heard, "Reading")
        writer.released.add("mcp")
    for lines in heard:
        assert [line for line in lines if line.startswith("w: ")] == ["w: Reading", "w: Writing"]


async def test_after_a_takeover_progress_goes_on_and_nothing_is_told_twice(cluster, writer):
    """Last, since it kills a coordinator."""
    run_id = await begun(cluster, writer, "takeover")
    owner, other = cluster.both
    await soon(lambda: not rows_in_transit(cluster))
    probe = []
    watch = asyncio.create_task(over_http(run_id)(other, probe))
    await all_hear([probe], "Hello")
    if not rows_in_transit(cluster):  # The owner's own watchers need no mailbox.
        owner, other = other, owner
    watch.cancel()

    async with watching(over_http(run_id), [other]) as heard:
        await all_hear(heard, "Hello")
        owner.kill()
        owner.wait()
        # Its lease need not be waited out.
        sql(cluster.store, "DELETE FROM moot.owners WHERE id = (SELECT owner FROM moot.runs WHERE id = %s)", run_id)
        writer.progress("Taken over")
        await all_hear(heard, "Taken over")
        writer.released.add("takeover")
    said = [text for _, text in heard[0] if text]
    assert said == ["Reading", "Hello, ", "Taken over", "Writing"]
    assert (await outcome(other, run_id)).answer == "Hello, world"
