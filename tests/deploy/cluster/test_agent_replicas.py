"""Real `moot agent` processes that share a PostgreSQL, while they, it and the link between them fail."""

import asyncio
import signal
from contextlib import asynccontextmanager, closing, suppress

import psutil
import pytest
from yarl import URL

from moot.launch.members import member_of
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_core import Limits
from moot_core.http.outgoing import Pool
from tests.protocol.server.servers import answer, calling, said, state
from tests.protocol.server.webhooks import receiving
from tests.support.postgres import Server, sql
from tests.support.processes import soon
from tests.support.sockets import listening

pytestmark = pytest.mark.slow


@pytest.fixture
def events(moot):
    """What the agent has done so far. It holds a request that starts with `hold` until there is a file `release`."""
    moot.write(
        "mine.py",
        """
        import asyncio
        from pathlib import Path
        from moot import Question

        def note(event):
            with Path("events").open("a") as events:
                print(event, file=events)

        async def work(job):
            note(f"start {job.answer or job.text}")
            try:
                while job.text.startswith("hold") and not Path("release").exists():
                    await asyncio.sleep(0.02)
            except asyncio.CancelledError:
                note(f"stop {job.text}")
                raise
            if job.text == "ask" and job.answer is None:
                return Question("Which?")
            job.state["turns"] = job.state.get("turns", 0) + 1
            note(f"end {job.answer or job.text}")
            return f"{job.answer or job.text} {len(job.history)} {job.state['turns']}"
        """,
    )
    moot.write("moot.yaml", 'agents: {once: {python: "mine:work"}, safe: {python: "mine:work", idempotent: true}}')
    log = moot.write("events", "")
    return lambda: log.read_text().splitlines()


@pytest.fixture
def own_server():
    with closing(Server()) as server:
        yield server


@asynccontextmanager
async def replicas(moot, name, *urls):
    """Two, started at the same moment. Each client has its `process`."""
    settings = [{"MOOT_STORE": url, "MOOT_ALLOW_PRIVATE": "127.0.0.1"} for url in (urls[0], urls[-1])]
    first, second = await asyncio.gather(*(asyncio.to_thread(moot.serve, "agent", name, env=env) for env in settings))
    async with calling(first.url) as one, calling(second.url) as other:
        one.process, other.process = first, second
        yield one, other
    for log in (first.log, second.log):
        assert "hunter2" not in log and "Traceback" not in log, log


def pushing(hook):
    return {"returnImmediately": True, "taskPushNotificationConfig": {"url": hook.url}}


async def test_replicas_take_each_message_once_and_carry_on_each_others_conversations(moot, events, postgres, home):
    async with replicas(moot, "once", postgres.database()) as (one, other):
        for turn in range(20):
            sends = (client.send(f"m{turn}", messageId=f"m{turn}", contextId="c") for client in (one, other) * 3)
            (reply,) = {(task["id"], answer(task)) for task in await asyncio.gather(*sends)}
            assert reply[1] == f"m{turn} {turn} {turn + 1}"
        asked = await one.send("ask")
        twins = (client.send("this", taskId=asked["id"], messageId="a") for client in (other, one) * 3)
        assert {answer(task) for task in await asyncio.gather(*twins)} == {"this 0 1"}
    starts = [event.removeprefix("start ") for event in events() if event.startswith("start")]
    assert starts == [*(f"m{turn}" for turn in range(20)), "ask", "this"]
    assert not list(home.glob("**/*.db*"))


async def test_another_replica_reruns_and_posts_the_task_of_one_that_was_killed(moot, events, postgres):
    async with replicas(moot, "safe", postgres.database()) as (one, other), receiving() as hook:
        task = await one.send("hold", pushing(hook))
        await soon(events)
        one.process.kill()
        one.process.wait()
        moot.write("release", "")
        assert answer(await hook.task()) == answer(await other.stopped(task)) == "hold 0 1"
    assert events() == ["start hold", "start hold", "end hold"]


async def test_a_replica_that_was_paused_past_its_lease_stops_its_work_and_serves_on(moot, events, postgres):
    async with replicas(moot, "once", postgres.database()) as (one, other), receiving() as hook:
        taken, unnoticed = await one.send("hold taken", pushing(hook)), await one.start("hold unnoticed")
        await soon(lambda: len(events()) == 2)
        one.process.send_signal(signal.SIGSTOP)
        assert "may be half done" in said(await hook.task())
        one.process.send_signal(signal.SIGCONT)
        await soon(lambda: {"stop hold taken", "stop hold unnoticed"} <= set(events()))
        for task in (taken, unnoticed):
            assert (await one.stopped(task))["metadata"]["moot"]["code"] == "interrupted"
        assert answer(await other.stopped(await one.start("after"))) == "after 0 1"
        assert hook.posts.empty()


async def test_a_replica_whose_lease_ended_cannot_store_its_reply(moot, events, postgres):
    async with replicas(moot, "once", url := postgres.database()) as (one, other):
        task = await one.start("hold", contextId="c")
        await soon(events)
        one.process.send_signal(signal.SIGSTOP)
        ours = "SELECT 1 FROM moot_tasks.owners JOIN moot_tasks.tasks ON owner = owners.id"
        await soon(lambda: not sql(url, ours))
        moot.write("release", "")  # It wakes with its work done, and nobody has touched the task.
        one.process.send_signal(signal.SIGCONT)
        await soon(lambda: "end hold" in events())
        assert answer(await one.send("next", contextId="c")) == "next 0 1"
        assert state(await other.stopped(task)) == "FAILED"


async def test_a_database_crash_longer_than_a_lease_loses_no_task_and_no_reply(moot, events, own_server):
    async with replicas(moot, "once", own_server.database()) as (one, other), receiving() as hook:
        done, asked, held = await one.send("hi"), await one.send("ask"), await one.send("hold", pushing(hook))
        await soon(lambda: "start hold" in events())
        await asyncio.to_thread(own_server.crash)
        moot.write("release", "")
        during = asyncio.create_task(other.send("during"))
        await asyncio.sleep(10)
        await asyncio.to_thread(own_server.start)
        assert answer(await other.stopped(held)) == answer(await hook.task()) == "hold 0 1"
        assert answer(await during) == "during 0 1"
        assert answer(await other.stopped(done)) == "hi 0 1"
        assert answer(await other.send("this", taskId=asked["id"])) == "this 0 1"
        assert hook.posts.empty()
    assert events().count("start hold") == 1


@asynccontextmanager
async def losing_replies(url, lost):
    """A link to the database that breaks after each write that took effect, in place of its reply."""

    async def link(reader, writer):
        theirs, to_server = await asyncio.open_connection("127.0.0.1", URL(url).port)
        write = None

        async def forward():
            nonlocal write
            with suppress(OSError), closing(to_server):
                while sent := await reader.read(65536):
                    write = sent if b'"context_id"' in sent else None  # A task's body.
                    to_server.write(sent)

        async def answer_back():
            with suppress(OSError), closing(writer):
                while reply := await theirs.read(65536):
                    if write and b"SELECT 1\0" in reply:
                        lost.append(write)
                        break
                    writer.write(reply)

        with closing(to_server):
            await asyncio.gather(forward(), answer_back())

    async with listening(link) as port:
        yield str(URL(url).with_port(port))


async def test_a_commit_whose_reply_is_lost_is_neither_repeated_nor_dropped(moot, events, postgres):
    url, lost = postgres.database(), []
    async with losing_replies(url, lost) as faulty, replicas(moot, "once", faulty, url) as (one, other):
        asked = await one.send("ask", contextId="c")
        assert answer(await one.send("this", taskId=asked["id"])) == "this 0 1"
        assert answer(await one.send("next", contextId="c")) == "next 1 2"
        assert state(await one.call("CancelTask", id=(await one.start("hold"))["id"])) == "CANCELED"
        assert (await other.call("ListTasks"))["totalSize"] == 3
        await soon(lambda: b'"stopped":true' in lost[-1])
        one.process.kill()
    # A canceled task is written again when its work stops, and once more before that if it is slow to stop.
    canceled = [write for write in lost if b'"state":"canceled"' in write]
    assert len(canceled) in (2, 3)
    assert len(lost) - len(canceled) == 7
    assert events()[:5] == ["start ask", "start this", "end this", "start next", "end next"]


async def test_a_teams_child_waits_for_the_database_and_has_its_url_in_neither_environment_nor_arguments(
    moot, events, own_server, monkeypatch
):
    monkeypatch.setenv("MOOT_STORE", url := own_server.database())
    team = TeamSpec.model_validate({"agents": {"a": {"replies": ["hi"]}}})
    own_server.crash()
    async with Pool(Limits()) as pool:
        (replica,) = member_of("a", team.agents["a"], team, TeamPaths.of(None, moot.folder), pool).replicas.values()
        try:
            connecting = asyncio.create_task(replica.endpoint.connect())
            await asyncio.sleep(4)
            (child,) = [each for each in psutil.Process().children() if "moot.launch" in each.cmdline()]
            assert "hunter2" not in f"{child.cmdline()} {child.environ()}"
            await asyncio.to_thread(own_server.start)
            await connecting
            await soon(lambda: sql(url, "SELECT 1 FROM moot_tasks.owners"))
        finally:
            await replica.endpoint.close()


def test_an_agent_whose_database_is_out_of_reach_says_so_without_the_password(moot, events, postgres):
    failed = moot.run("agent", "once", "--port", 0, env={"MOOT_STORE": postgres.database() + "_absent"}, code=1)
    assert "_absent" in failed.stderr and "Check MOOT_STORE" in failed.stderr
    assert "hunter2" not in failed.stderr and "Traceback" not in failed.stderr
