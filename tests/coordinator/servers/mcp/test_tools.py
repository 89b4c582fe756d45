"""The MCP server, through the SDK's client on both protocol versions."""

import asyncio
import base64
import json
import re

import pytest
from mcp import Client, MCPError
from mcp.types import ElicitResult, Implementation

from moot import File, Question, Reply
from tests.support.mcp import stdio_client
from tests.support.processes import Moot, soon
from tests.support.project import QUESTION, write_project
from tests.support.served import Worker, served

LONG = "".join(f'{number} "é天\n' for number in range(40_000)) + "END"
LONG_NAME = "f" * 100
worker = Worker()


async def agent(job):
    """Does odd jobs."""
    match job.text:
        case "long":
            return Reply(LONG, data={"rows": list(range(5000))})
        case "file":
            return Reply("see file", files=[File.of("a.bin", b"\x00\xff\x10")])
        case "files":
            return Reply("see files", {"rows": 1}, [File.of("a.csv", "é,b".encode()), File.of("a.bin", b"\0")])
        case "order":
            return Question("Which order?") if job.answer is None else f"refunded {job.answer}"
        case "fail":
            raise ValueError
    job.progress("thinking")
    return await worker.work(job)


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def store(request):
    """The settings that choose it."""
    return {"MOOT_STORE": request.getfixturevalue("postgres").database()} if request.param == "postgres" else {}


@pytest.fixture(scope="module")
def url(tmp_path_factory, store):
    worker.started.clear()
    moot = Moot(tmp_path_factory.mktemp("mcp"))
    with served(agent) as agent_url:
        flows = {
            "send": {"description": "Sends a reply.", "sequence": ["odd", {"approve": "Send {{ input }}?"}]},
            LONG_NAME: {"description": "Has a long name.", "call": "odd"},
            "many": {"map": "odd", "over": "range(150)"},
        }
        agents = {"odd": agent_url, "hidden": {"url": agent_url, "internal": True}}
        moot.write("moot.yaml", json.dumps({"agents": agents, "flows": flows}))
        yield moot.serve("up", env={"MOOT_HOME": str(moot.folder / "home"), **store}).url + "/mcp"
        moot.close()


@pytest.fixture(params=["legacy", "auto"])
def connect(request, url):
    return lambda **options: Client(url, mode=request.param, **options)


async def call(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).structured_content


@pytest.mark.usefixtures("either_store")
@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.quick_cases(1)
@pytest.mark.sample("sqlite-legacy", "postgres-auto")
async def test_the_main_job_works_over_stdio_with_progress(moot, mode):
    write_project(moot)
    notes = []

    async def progress(done, total, message):
        notes.append((done, message))

    async with stdio_client(moot, mode=mode) as client:
        result = await client.call_tool("ask", {"request": QUESTION}, progress_callback=progress)
    run, text = result.structured_content, result.content[0].text
    assert "shop/auth.py:5" in run["answer"]
    assert all(run[key] in text for key in ("answer", "run_id", "thread", "next"))
    assert "memory" not in run
    assert "text" not in run["steps"][0]
    assert "security is working" in [message for _, message in notes]
    assert [done for done, _ in notes] == sorted({done for done, _ in notes})


def is_plain(schema):
    """One type, with no union, reference or object of any shape."""
    inner = {"array": [schema.get("items")], "object": list(schema.get("properties", {}).values()) or [None]}
    known = schema.keys() <= {"type", "description", "items", "properties", "required"}
    has_type = schema["type"] in ("string", "number", "integer", "array", "object")
    return known and has_type and all(map(is_plain, inner.get(schema["type"], ())))


@pytest.mark.quick_cases(1)
async def test_schemas_are_plain_and_names_are_safe(connect):
    async with connect() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        fixed = {"ask", "get_run", "answer", "cancel", "retry", "list_agents", "list_runs", "send"}
        (shortened,) = tools.keys() - fixed
        assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in tools)
        for tool in tools.values():
            for schema in tool.input_schema["properties"].values():
                assert is_plain(schema), schema
        assert "- odd: Does odd jobs." in tools["ask"].description
        assert "hidden" not in tools["ask"].description
        assert (tools["get_run"].annotations.read_only_hint, tools["ask"].annotations.read_only_hint) == (True, False)
        assert (await call(client, shortened, request="x", thread="", wait_seconds=None))["answer"] == "did x"
        assert [(a["name"], a["status"]) for a in (await call(client, "list_agents"))["agents"]] == [("odd", "up")]


async def test_every_tool_takes_its_optional_arguments_left_out_or_filled_in(url):
    async def values():
        run = await call(client, "ask", request="order", to="odd")
        return {
            "request": "x",
            "to": "odd",
            "steps": [],
            "files": ["moot.yaml"],
            "data": "[1]",
            "thread": f"after {run['run_id']}",
            "wait_seconds": "30.5",
            "run_id": run["run_id"],
            "offset": 0.0,
            "step": "odd",
            "text": "A-17",
            "question_id": run["questions"][0]["id"],
            "limit": "5",
        }

    async with Client(url) as client:
        for tool in (await client.list_tools()).tools:
            for keys in (tool.input_schema["required"], tool.input_schema["properties"]):
                given = await values()
                if tool.name == "retry":
                    await call(client, "cancel", run_id=given["run_id"])
                result = await client.call_tool(tool.name, {key: given[key] for key in keys})
                assert not result.is_error, (tool.name, result.content[0].text)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("ask", {}, "ask needs `request`"),
        ("ask", {"requst": "x"}, "Did you mean 'request'?"),
        ("ask", {"request": "x", "wait_seconds": -1}, "non-negative number"),
        ("ask", {"request": "x", "wait_seconds": "inf"}, "non-negative number"),
        ("ask", {"request": "x", "thread": "t" * 300}, "`thread` is too long"),
        ("get_run", {"run_id": "r", "offset": 1.5}, "non-negative integer"),
        ("ask", {"request": "x", "to": "hidden"}, "Unknown agent or flow 'hidden'"),
        ("ask", {"request": "fail"}, "Failed (agent_failed): odd: It raised ValueError"),
        ("get_run", {"run_id": "r_absent"}, "No run has the id"),
    ],
)
async def test_what_goes_wrong_is_an_error_that_the_model_can_read(connect, tool, arguments, said):
    async with connect() as client:
        result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert said in result.content[0].text


async def test_a_long_answer_comes_in_pages_that_join_to_the_whole(url):
    async def read(result, **arguments):
        pages = []
        while True:
            assert len(result.model_dump_json().encode()) < 25_000
            pages.append((run := result.structured_content)["answer"])
            if run["next_offset"] is None:
                return "".join(pages)
            assert f"offset={run['next_offset']}" in result.content[0].text
            result = await client.call_tool(
                "get_run", {"run_id": run["run_id"], "offset": run["next_offset"], **arguments}
            )

    async with Client(url) as client:
        first = await client.call_tool("ask", {"request": "long"})
        assert await read(first) == LONG
        data = await client.call_tool("get_run", {"run_id": first.structured_content["run_id"], "step": "@data"})
        assert json.loads(await read(data, step="@data")) == {"rows": list(range(5000))}

        many = await client.call_tool("ask", {"request": "x", "to": "many"})
        run = many.structured_content
        assert len(many.model_dump_json().encode()) < 25_000
        assert len(run["steps"]) + run["more_steps"] == 150
        assert (await call(client, "get_run", run_id=run["run_id"], step="many/149/odd"))["answer"] == "did 149"


async def test_files_are_resource_links(connect):
    async with connect() as client:
        link = (await client.call_tool("ask", {"request": "file"})).content[1]
        (content,) = (await client.read_resource(link.uri)).contents
        with pytest.raises(MCPError, match="No file has that URI") as absent:
            await client.read_resource(f"{link.uri}1")
        assert absent.value.code == {"2025-11-25": -32002, "2026-07-28": -32602}[client.protocol_version]
    assert (link.name, base64.b64decode(content.blob)) == ("a.bin", b"\x00\xff\x10")


async def test_a_text_file_can_be_read_with_a_tool_and_is_listed_only_once(url):
    async with Client(url) as client:
        first = await client.call_tool("ask", {"request": "files"})
        run_id, (text, binary) = first.structured_content["run_id"], first.content[1:]
        read = await client.call_tool("get_run", {"run_id": run_id, "step": text.uri})
        assert read.structured_content["answer"] == "é,b"
        assert ("a.csv" in first.content[0].text, "a.csv" in read.content[0].text) == (True, False)
        assert "not text" in (await call(client, "get_run", run_id=run_id, step=binary.uri))["error"]["message"]
        assert "no file" in (await call(client, "get_run", run_id=run_id, step=f"{text.uri}9"))["error"]["message"]


@pytest.mark.parametrize("name", ["claude-code", "codex-mcp-client"])
async def test_a_client_that_would_show_its_model_the_json_gets_the_text_alone(connect, name, request):
    async with connect(client_info=Implementation(name=name, version="1")) as client:
        result = await client.call_tool("ask", {"request": "files"})
        assert (await client.call_tool("ask", {"request": "fail"})).is_error
    # A cluster keeps no session on the older protocol, and so does not know the client.
    is_known = not request.node.callspec.id.startswith("postgres-legacy")
    assert (result.structured_content is None, len(result.content) == 1) == (is_known, is_known)
    assert all(
        part in result.content[0].text for part in ("see files", "File a.csv: moot://", "step='@data'", "run_id: r_")
    )


async def test_a_slow_run_returns_its_id_and_can_be_canceled_and_retried(connect):
    async with connect() as client:
        text = f"hold {id(client)}"
        run = await call(client, "ask", request=text, wait_seconds=0.2)
        assert (run["status"], "get_run" in run["next"]) == ("working", True)
        assert (await call(client, "list_runs"))["runs"][0]["run_id"] == run["run_id"]
        while text not in worker.started:
            await asyncio.sleep(0.01)
        assert (await call(client, "cancel", run_id=run["run_id"]))["status"] == "canceled"
        while text not in worker.canceled:
            await asyncio.sleep(0.01)

        failed = await call(client, "ask", request="fail")
        assert (await call(client, "retry", run_id=failed["run_id"]))["retry_of"] == failed["run_id"]


async def test_without_elicitation_an_assistant_answers_questions_but_not_approvals(connect):
    async with connect() as client:
        run = await call(client, "send", request="order")
        assert (run["status"], run["questions"][0]["text"]) == ("input_required", "Which order?")
        run = await call(client, "answer", run_id=run["run_id"], text="A-17")
        assert [(q["kind"], q["text"]) for q in run["questions"]] == [("approval", "Send refunded A-17?")]
        refused = await client.call_tool("answer", {"run_id": run["run_id"], "text": "yes"})
        assert refused.is_error
        assert "moot answer" in refused.content[0].text
        assert (await call(client, "get_run", run_id=run["run_id"]))["status"] == "input_required"


async def test_the_person_is_asked_directly_and_only_an_explicit_answer_counts(connect, store):
    replies = [
        ElicitResult(action="accept", content={"answer": "A-17"}),
        ElicitResult(action="decline"),
        ElicitResult(action="cancel"),
        ElicitResult(action="accept", content={}),
        ElicitResult(action="accept", content={"approve": True}),
        ElicitResult(action="accept", content={"approve": False}),
    ]
    asked = []

    async def person(context, params):
        asked.append(params.message)
        return replies.pop(0)

    async with connect(elicitation_callback=person) as client:
        run = await call(client, "send", request="order")
        if store and client.protocol_version == "2025-11-25":  # Its forms need a session, and a cluster keeps none.
            assert (run["status"], asked) == ("input_required", [])
            return
        statuses = [run["status"]]
        for _ in range(3):
            statuses.append((run := await call(client, "get_run", run_id=run["run_id"]))["status"])
        assert statuses == ["input_required"] * 3 + ["completed"]
        assert (run["answer"], run["usage"]["calls"]) == ("refunded A-17", 1)
        assert asked == ["odd asks: Which order?"] + ["Send refunded A-17?"] * 4
        assert (await call(client, "send", request="x"))["error"]["code"] == "rejected"


async def test_a_form_cannot_be_pointed_at_another_run(url):
    async with Client(url) as client:
        run = await call(client, "send", request="x")
        approval = {run["questions"][0]["id"]: ElicitResult(action="accept", content={"approve": True})}
        with pytest.raises(MCPError, match="requestState"):
            await client.call_tool("ask", {"request": "x"}, input_responses=approval, request_state=run["run_id"])
        assert (await call(client, "get_run", run_id=run["run_id"]))["status"] == "input_required"


async def test_on_the_stateless_protocol_a_closed_stream_ends_the_wait_but_not_the_run(url):
    async with Client(url) as client:
        asking = asyncio.create_task(call(client, "ask", request="hold on"))
        await soon(lambda: "hold on" in worker.started)
        asking.cancel()
        await asyncio.wait([asking])
        run_id = (await call(client, "list_runs"))["runs"][0]["run_id"]
        assert (await call(client, "get_run", run_id=run_id, wait_seconds=0.2))["status"] == "working"
        assert (await call(client, "cancel", run_id=run_id))["status"] == "canceled"
