"""Setting and reading shared state through each server and the command line."""

import json
import os
from contextlib import closing
from unittest import mock

import pytest

from moot import Refusal, Team
from moot_coordinator.servers.mcp.results import RESULT_BYTES
from tests.coordinator.access.clients import A2a, Api, Console, Mcp, Refused
from tests.support.mcp import stdio_client
from tests.support.processes import Moot
from tests.support.served import served

LARGE = 2**63 + 1
TEAM = {
    "agents": {"echo": {"command": ["cat"]}},
    "flows": {"main": {"call": "echo", "input": "{{ shared }}"}},
    "settable": ["name", "id"],
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MOOT_")}
    with closing(Moot(folder)) as moot, served(lambda job: job.text) as echo:
        flows = TEAM["flows"] | {"refund": {"approve": "Go?", "by": ["ben"]}}
        auth = {"tokens": {name: f"secret-of-{name}" for name in ("ana", "ben")}}
        moot.write("moot.yaml", json.dumps(TEAM | {"agents": {"echo": echo}, "flows": flows, "auth": auth}))
        with mock.patch.dict(os.environ, plain, clear=True):
            up = moot.serve("up", env={"MOOT_HOME": str(folder / "home"), "MOOT_TRUSTED": str(folder)})
        yield up.url


async def by_api(url, user, thread, shared, to=None):
    try:
        async with Team.connect(url, token=f"secret-of-{user}") as team:
            return await team.ask("go", to=to, thread=thread, shared=shared)
    except Refusal as refusal:
        raise Refused(str(refusal)) from refusal


async def api(url, user, thread, shared):
    return (await by_api(url, user, thread, shared)).shared


async def mcp(url, user, thread, shared):
    return (await Mcp(url, f"secret-of-{user}").call("ask", request="go", thread=thread, shared=shared))["shared"]


async def a2a(url, user, thread, shared):
    task = await A2a(url, f"secret-of-{user}").send("go", contextId=thread, metadata={"shared": shared})
    return json.loads(task["artifacts"][0]["parts"][0]["text"])


@pytest.mark.parametrize("ask", [api, mcp, a2a])
async def test_a_caller_sets_only_settable_keys_and_only_in_their_own_thread(url, ask):
    thread = ask.__name__
    assert repr((await ask(url, "ana", thread, {"name": "Ana", "id": 7}))["id"]) == "7"
    for value in (True, None):
        with pytest.raises(Refused, match=r"may not set the shared key 'verified'.*`settable`.*name, id"):
            await ask(url, "ana", thread, {"name": "Eve", "verified": value})
    assert await ask(url, "ben", thread, {}) == {}
    assert await ask(url, "ana", thread, {"id": None}) == {"name": "Ana"}


async def test_a_large_id_arrives_whole_or_is_refused(url):
    assert await api(url, "ana", None, {"id": LARGE}) == {"id": LARGE}
    for ask in (mcp, a2a):
        assert await ask(url, "ana", None, json.dumps({"id": LARGE})) == {"id": LARGE}
        with pytest.raises(Refused, match=r"must be a.* object"):
            await ask(url, "ana", None, "[1]")
    with pytest.raises(Refused, match="as a string"):
        await a2a(url, "ana", None, {"id": [2**53 + 1]})


async def test_an_approver_is_shown_none_of_it_and_an_answer_sets_none(url):
    run = await by_api(url, "ana", None, {"name": "private-name"}, "refund")
    assert run.shared == {"name": "private-name"}
    for kind in (Api, Mcp, A2a, Console):
        approver = kind(url, "secret-of-ben")
        assert "private-name" not in await approver.read(run.run_id) + await approver.listing()
    with pytest.raises(Refused, match="An answer cannot set"):
        await A2a(url, "secret-of-ben").send("yes", taskId=run.run_id, metadata={"shared": {"name": "Ben"}})
    async with Team.connect(url, token="secret-of-ben") as team:
        done = await team.answer(run.run_id, "yes")
    assert (done.status, done.shared) == ("completed", {})


async def test_mcp_names_the_keys_and_pages_a_long_state(url):
    async with Mcp(url, "secret-of-ana").session() as session:
        ask = (await session.list_tools()).tools[0]
        assert "name, id" in ask.input_schema["properties"]["shared"]["description"]
        result = await session.call_tool("ask", {"request": "go", "shared": {"name": "é" * 30_000}})
        summary, text, offset = result.structured_content, "", 0
        assert len(result.model_dump_json().encode()) < RESULT_BYTES
        assert summary["shared"] is None and "@shared" in summary["next"]
        while offset is not None:
            page = await session.call_tool(
                "get_run", {"run_id": summary["run_id"], "step": "@shared", "offset": offset}
            )
            text, offset = text + page.structured_content["answer"], page.structured_content["next_offset"]
    assert json.loads(text) == {"name": "é" * 30_000}


@pytest.mark.slow
async def test_an_assistant_on_stdio_is_a_caller_too(moot):
    moot.write("moot.yaml", json.dumps(TEAM | {"settable": []}))
    async with stdio_client(moot) as session:
        assert "shared" not in (await session.list_tools()).tools[0].input_schema["properties"]
        result = await session.call_tool("ask", {"request": "go", "shared": '{"verified": true}'})
    assert result.is_error and "`settable`" in result.content[0].text


@pytest.mark.slow
def test_the_command_line_sets_any_key_and_reads_values_as_people_mean_them(moot):
    moot.write("moot.yaml", json.dumps(TEAM))
    meant = {"false": False, "True": True, "12": 12, "-0.5": -0.5, str(LARGE): LARGE, "[1,2]": [1, 2], '"12"': "12"}
    meant |= {text: text for text in ("007", "1.10", "1e5", "NaN", "no", "", "a=b", "[draft] one", "Zoë")}
    options = [word for index, text in enumerate(meant) for word in ("--set", f"k{index}={text}")]
    run = moot.json("ask", "go", *options, "--set", "gone=null")
    assert json.dumps(list(run["shared"].values())) == json.dumps(list(meant.values()))
    assert "KEY=VALUE" in moot.run("ask", "go", "--set", "plan", code=2).stderr


@pytest.mark.slow
def test_export_and_import_carry_it_and_prune_deletes_it(moot, either_store, tmp_path_factory):
    moot.write("moot.yaml", json.dumps(TEAM))
    moot.run("ask", "go", "--thread", "t", "--set", f"id={LARGE}")
    export = moot.write("export.jsonl", moot.run("export").stdout)
    moot.run("prune", "--days", 0)
    assert str(LARGE) not in moot.run("export").stdout
    assert moot.json("ask", "go", "--thread", "t")["shared"] == {}
    elsewhere = {"MOOT_HOME": str(tmp_path_factory.mktemp("elsewhere")), "MOOT_STORE": ""}
    moot.run("import", export, env=elsewhere)
    assert moot.json("ask", "go", "--thread", "t", env=elsewhere)["shared"] == {"id": LARGE}
