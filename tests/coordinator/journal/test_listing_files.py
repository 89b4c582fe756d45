"""Lists read runs without their files' bytes, except those that they give."""

import pytest

from moot import File, Reply
from moot_coordinator.journal.left_out_files import as_left_out, may_be_left_out
from moot_coordinator.journal.run_view import files_of
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.servers.console.files import download, key_of
from tests.protocol.server.servers import served

GIVEN, MADE = File.of("given.bin", b"given" * 60_000), File.of("made.bin", b"made" * 60_000)
TINY = File.of("tiny.bin", b"\x7f" * 18)


@pytest.fixture
async def server(tmp_path):
    async with served("team", {"worker": lambda job: Reply("Done.", {"n": 1.0}, [MADE, TINY])}, tmp_path) as server:
        for _ in range(2):
            await server.send("", parts=[{"text": "go"}, {"raw": GIVEN.base64, "filename": GIVEN.name}])
        yield server


async def test_lists_that_give_files_give_them_whole(server):
    coordinator = server.service._coordinator
    runs = await coordinator.runs(5)
    assert runs == [await coordinator.get(run.run_id) for run in runs]
    assert [run.files for run in runs] == [[MADE, TINY]] * 2
    tasks = (await server.call("ListTasks", includeArtifacts=True))["tasks"]
    assert [task["artifacts"][0]["parts"][2]["raw"] for task in tasks] == [MADE.base64] * 2
    tasks = (await server.call("ListTasks", historyLength=5))["tasks"]
    assert [task["history"][0]["parts"][1]["raw"] for task in tasks] == [GIVEN.base64] * 2


async def test_a_link_made_without_a_files_bytes_downloads_them(server):
    coordinator = server.service._coordinator
    listed, _ = await coordinator.find(RunQuery(5))
    files = [*listed.started.request.files, *listed.ended.reply.files]
    assert files == [as_left_out(GIVEN), as_left_out(MADE), TINY]
    assert all(map(may_be_left_out, files))
    run = await coordinator.state(listed.run_id)
    assert [download(run, key_of(file)).body for file in files] == [GIVEN.read(), MADE.read(), TINY.read()]


async def test_a_list_fetches_only_the_files_that_it_needs(server):
    runs = [run async for run in server.service._coordinator.find_with_files(RunQuery(5), files_of)]
    assert [[*run.started.request.files, *files_of(run)] for run in runs] == [[as_left_out(GIVEN), MADE, TINY]] * 2
