"""Long texts, data and files, which do not pass through protobuf, reach a caller as short ones do."""

import asyncio
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from a2a import types as pb
from google.protobuf.json_format import ParseDict

from moot import File, Reply, Team
from moot_coordinator.servers.api import api_routes
from moot_core import Limits
from moot_core.http.address import Address
from moot_protocol.a2a.server import create_app, serving
from tests.protocol.server.servers import NEW, answer, message, old_message, served, team_service
from tests.protocol.server.webhooks import receiving

TEXT = 'é"\\\n😀' * 60_000
DATA = {"z": 2**60 + 1, "whole": 1.0, "rows": [{"id": row, "name": 'a "b" ' * 50} for row in range(900)]}
FILE = File.of("a.bin", bytes(range(256)) * 1_000)


def long(job):
    return Reply(TEXT, DATA, [FILE])


def check(artifact):
    text, data, file = artifact["parts"]
    assert (text["text"], data["data"], file["raw"]) == (TEXT, DATA, FILE.base64)
    assert data["metadata"]["moot.json"] == json.dumps(DATA, separators=(",", ":"))
    assert ParseDict(artifact, pb.Artifact()).parts[2].raw == FILE.read()


@pytest.mark.parametrize("kind", ["agent", "team"])
async def test_every_way_to_get_a_long_reply_gives_it_whole(kind, tmp_path):
    async with served(kind, {"worker": long}, tmp_path) as server:
        task = await server.send("go")
        check(task["artifacts"][0])
        assert task["history"][0]["parts"] == [{"text": TEXT}]
        check((await server.call("ListTasks", includeArtifacts=True))["tasks"][0]["artifacts"][0])
        async with server.http.get(f"{server.url.rstrip('/')}/tasks/{task['id']}", headers=NEW) as response:
            check((await response.json())["artifacts"][0])
        async with server._post("SendStreamingMessage", {"message": message("go")}) as response:
            lines = (await response.read()).splitlines()
        events = [json.loads(line[5:])["result"] for line in lines if line.startswith(b"data:")]
        check(events[-2]["artifactUpdate"]["artifact"])
        assert answer(await server.call("message/send", message=old_message("go"))) == TEXT


async def test_an_older_caller_gets_a_long_reply_behind_a_newer_one_on_one_connection(tmp_path):
    async with served("agent", {"worker": lambda job: "x" * 300_000}, tmp_path) as server:
        task, url = await server.send("go"), urlsplit(server.url)
        request = f"/tasks/{task['id']}?historyLength=0 HTTP/1.1\r\nHost: {url.netloc}\r\n"
        reader, writer = await asyncio.open_connection(url.hostname, url.port)
        with closing(writer):
            writer.write(f"GET {request}A2A-Version: 1.0\r\n\r\nGET /v1{request}Connection: close\r\n\r\n".encode())
            older = json.loads((await reader.read()).rpartition(b"\r\n\r\n")[2])
    assert len(older["artifacts"][0]["parts"][0]["text"]) == 300_000


async def test_a_webhook_is_posted_a_long_reply(tmp_path):
    async with receiving() as hook, served("team", {"worker": lambda job: TEXT}, tmp_path, allow="127.0.0.1") as server:
        await server.send("go", {"taskPushNotificationConfig": {"url": hook.url}})
        assert answer(await hook.task()) == TEXT


async def test_long_data_with_a_number_beyond_a_double_is_still_readable(tmp_path):
    async with served("agent", {"worker": lambda job: {"n": 10**400, "text": TEXT}}, tmp_path) as server:
        (artifact,) = (await server.send("go"))["artifacts"]
    assert ParseDict(artifact, pb.Artifact()).parts[1].data.struct_value["n"] == str(10**400)


async def test_a_long_reply_passes_exactly_through_a_team_and_its_http_api(tmp_path):
    async with team_service({"worker": long}, tmp_path, Limits()) as team:
        with Address().listen() as listener:
            app = create_app(team, Address(), Limits(), api_routes(team._coordinator))
            async with serving(app, listener) as url, Team.connect(url) as remote:
                run = await remote.ask("go")
                assert [run] == [await remote.get(run.run_id)] == await remote._client.runs(5)
    assert (run.answer, run.steps[0].text, run.files) == (TEXT, TEXT, [FILE])
    assert json.dumps(run.data) == json.dumps(DATA)
