"""The plans, files and data that an assistant gives `ask`."""

import asyncio
import json

import pytest
from mcp import Client

from moot import File, Question, Reply, Team
from tests.support.mcp import mcp_over_http, stdio_client
from tests.support.processes import Moot, soon
from tests.support.served import Worker, served

worker = Worker()
heard = []
broken = set()


async def echo(job):
    heard.append(job)
    first = job.text.partition("\n")[0]
    if first in broken:
        raise ValueError
    if first.startswith("hold"):
        return await worker.work(job)
    if first == "meet":
        await soon(lambda: sum(each.text == job.text for each in heard) == 2)
    if first == "ask":
        return Question("Which?") if job.answer is None else f"chose {job.answer}"
    if first == "make":
        return Reply("made", {"count": 7}, [File.of("made.txt", b"new")])
    return f"<{first}>"


@pytest.fixture(scope="module")
def team():
    with served(echo) as url:
        yield {
            "agents": dict.fromkeys(("a", "b", "c", "deployer"), url)
            | {"hidden": {"url": url, "internal": True}, "stateless": {"url": url, "history": True}},
            "flows": {
                "release": {"sequence": [{"approve": "Do {{ request }}?"}, "deployer"]},
                "inner": {"call": "a", "internal": True},
                "peek": {"call": "b", "input": "{{ a | default('no memory') }}"},
                "skipped": {"call": "a", "when": "false"},
            },
        }


@pytest.fixture(scope="module")
def server(tmp_path_factory, team):
    moot = Moot(tmp_path_factory.mktemp("plans"))
    moot.write("moot.yaml", json.dumps(team))
    moot.write("src/app.ts", 'const password = "hunter2-Zx81kq";\n')
    moot.write(".env", "KEY=1")
    moot.write("home/notes.txt", "Moot's own")
    (moot.folder / "logo.png").write_bytes(b"\x89PNG\0")
    (moot.folder / "old.csv").write_bytes("café".encode("cp1252"))
    (moot.folder / "big.txt").write_text("x" * 1_000_001)
    (moot.folder.parent / "outside.txt").write_text("private")
    (moot.folder / "link.txt").symlink_to(moot.folder.parent / "outside.txt")
    (moot.folder / "keys.txt").symlink_to(".env")
    yield moot.serve("up", env={"MOOT_HOME": str(moot.folder / "home")})
    moot.close()


@pytest.fixture(autouse=True)
def _forget():
    heard.clear()
    broken.clear()


async def call(server, tool, **arguments):
    async with Client(f"{server.url}/mcp") as client:
        return (await client.call_tool(tool, arguments)).structured_content


def step(agent, instruction=None, stage=None):
    return {"agent": agent, "instruction": instruction, "stage": stage}


async def test_the_steps_of_a_stage_run_at_once(server):
    run = await call(server, "ask", request="meet", steps=[{"agent": "a"}, {"agent": "b"}])
    assert run["answer"] == "## a\n\n<meet>\n\n## b\n\n<meet>"


async def test_each_stage_gets_the_request_and_all_earlier_replies(server):
    steps = [step("c", "judge", 30), step("a", "make"), step("b", "check", "2")]
    run = await call(server, "ask", request="Why?", steps=steps, data='{"id": 1}', files=["src/app.ts"])
    assert run["answer"] == "<judge>"
    made = '## a\n\nmade\n\nIts data: {"count": 7}\n\nIts files: made.txt (text/plain)'
    assert [job.text for job in heard] == [
        "make\n\nWhy?",
        f"check\n\nWhy?\n\n# Replies so far\n\n{made}",
        f"judge\n\nWhy?\n\n# Replies so far\n\n{made}\n\n## b\n\n<check>",
    ]
    assert [job.data for job in heard] == [{"id": 1}] * 3
    assert [file.name for file in heard[2].files] == ["src/app.ts", "made.txt"]
    assert (await call(server, "get_run", run_id=run["run_id"], step="b"))["answer"] == "<check>"


async def test_a_later_stage_hears_the_threads_earlier_turns(server):
    first = await call(server, "ask", request="The codeword is plum", to="a")
    await call(server, "ask", request="And?", thread=first["thread"], steps=[step("b"), step("stateless", "sum", 2)])
    assert "plum" in heard[-1].text


async def test_an_instruction_is_text(server):
    words = "{{ 7 * 7 }} {% endraw %} {# ${HOME} {{"
    run = await call(server, "ask", request="x", steps=[step("a", words), step("b", stage=2)])
    assert (run["status"], heard[0].text) == ("completed", f"{words}\n\nx")
    assert heard[1].text.endswith(f"<{words}>")


async def test_a_flow_in_a_plan_runs_as_if_it_were_asked_by_name(server):
    assert (await call(server, "ask", request="x", steps=[step("a"), step("peek", stage=2)]))["answer"] == "<no memory>"
    assert (await call(server, "ask", request="x", steps=[step("a"), step("skipped", stage=2)]))["answer"] == "<x>"
    run = await call(server, "ask", request="a typo fix", steps=[step("release", "drop the tables")])
    assert [question["text"] for question in run["questions"]] == ["Do drop the tables\n\na typo fix?"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"steps": [step("a"), step("hidden")]}, "Unknown agent or flow 'hidden'"),
        ({"steps": [step("inner")]}, "Unknown agent or flow 'inner'"),
        ({"steps": [step("deployer")]}, "Ask the flow 'release' instead"),
        ({"steps": [step("@plan")]}, "Unknown agent or flow"),
        ({"to": "@plan"}, "Unknown agent or flow"),
        ({"steps": [step("a")] * 21}, "at most 20"),
        ({"steps": [step("a")], "to": "b"}, "not both"),
        ({"steps": [{"agent": "a", "input": "{{ x }}"}]}, "Step 1 was given an unknown argument 'input'"),
        ({"steps": [step("a"), {"stage": 2}]}, "Step 2 needs `agent`"),
        ({"steps": [step("a", stage=1.5)]}, "`stage` must be a non-negative integer"),
        ({"steps": ["a"]}, "Step 1 must be an object"),
        ({"steps": {"agent": "a"}}, "must be a list"),
        ({"data": "{oops"}, "`data` is not JSON"),
        ({"files": [".env"]}, "hold secrets"),
        ({"files": ["keys.txt"]}, "hold secrets"),
        ({"files": ["../outside.txt"]}, "outside the workspace"),
        ({"files": ["link.txt"]}, "outside the workspace"),
        ({"files": ["home/notes.txt"]}, "MOOT_HOME"),
        ({"files": ["src"]}, "is a folder"),
        ({"files": ["absent.py"]}, "No such file"),
        ({"files": ["logo.png"]}, "not text in UTF-8"),
        ({"files": ["big.txt"]}, "too large"),
        ({"files": ["a\0b"]}, "not a valid path"),
        ({"files": ["src/app.ts"] * 51}, "at most 50"),
    ],
)
async def test_what_may_not_be_asked_is_refused_before_any_agent_is_called(server, arguments, said):
    assert said in (await call(server, "ask", request="x", **arguments))["error"]["message"]
    assert not heard


async def test_a_file_in_another_encoding_comes_as_utf_8(server):
    await call(server, "ask", request="x", to="a", files=["old.csv"])
    assert heard[0].files[0].read() == "café".encode()


async def test_files_come_as_text_with_their_secrets_masked(server):
    await call(server, "ask", request="x", to="a", files='["src/app.ts", "./src/app.ts"]', data={"id": 1}, steps=[])
    (file,) = heard[0].files
    assert (file.name, file.media_type, file.read()) == ("src/app.ts", "text/plain", b'const password = "****";\n')
    assert heard[0].data == {"id": 1}


async def test_a_server_with_users_neither_offers_nor_reads_files(moot, team):
    auth = {"tokens": {"ann": "a-long-enough-token-for-ann-0123456789"}}
    async with mcp_over_http(moot, auth=auth, **team) as url, Client(url) as client:
        assert "files" not in (await client.list_tools()).tools[0].input_schema["properties"]
        refused = await client.call_tool("ask", {"request": "x", "files": ["moot.yaml"]})
    assert "This server has users" in refused.content[0].text


async def test_a_failed_step_leaves_a_gap_and_a_retry_redoes_only_what_it_must(server):
    broken.add("flaky")
    run = await call(server, "ask", request="x", steps=[step("a"), step("b", "flaky"), step("c", "sum", 2)])
    assert (run["status"], run["partial"]) == ("completed", True)
    assert "## b\n\nFailed" in heard[-1].text
    broken.clear()
    again = await call(server, "retry", run_id=run["run_id"])
    assert (again["partial"], [each["reused"] for each in again["steps"]]) == (False, [True, False, False])


async def test_cancel_stops_a_plans_agents(server):
    steps = [step("a", "hold 1"), step("b", "hold 2"), step("c", stage=2)]
    run = await call(server, "ask", request="x", steps=steps, wait_seconds=0)
    await soon(lambda: len(heard) == 2)
    assert (await call(server, "cancel", run_id=run["run_id"]))["status"] == "canceled"
    await soon(lambda: {"hold 1\n\nx", "hold 2\n\nx"} <= set(worker.canceled))
    assert len(heard) == 2


async def test_the_teams_budget_and_limits_bound_a_plan(moot, team):
    limits = {"request_bytes": 5000}
    async with mcp_over_http(moot, budget={"calls": 1}, limits=limits, **team) as url, Client(url) as client:
        result = await client.call_tool("ask", {"request": "x", "steps": [step("a"), step("b", stage=2)]})
        assert (result.structured_content["error"]["code"], len(heard)) == ("over_budget", 1)
        moot.write("long.txt", "x" * 5000)
        result = await client.call_tool("ask", {"request": "x", "files": ["long.txt"]})
        assert "limits.request_bytes" in result.content[0].text


@pytest.mark.slow
@pytest.mark.usefixtures("either_store")
async def test_another_process_carries_a_plan_on(moot, team):
    moot.write("moot.yaml", json.dumps(team))
    steps = [step("a"), step("b", "ask"), step("c", "{{ sum", 2)]
    async with stdio_client(moot, "--team", "moot.yaml") as client:
        run = (await client.call_tool("ask", {"request": "x", "steps": steps})).structured_content
    answered = await asyncio.to_thread(moot.run, "answer", run["run_id"], "this")
    assert answered.stdout == "<{{ sum>\n"
    assert heard[-1].text == "{{ sum\n\nx\n\n# Replies so far\n\n## a\n\n<x>\n\n## b\n\nchose this"
    assert [job.text for job in heard].count("x") == 1


@pytest.mark.slow
async def test_several_names_ask_them_all_from_the_command_line_and_from_python(moot, server):
    both = "## a\n\n<x>\n\n## b\n\n<x>"
    printed = await asyncio.to_thread(moot.run, "ask", "x", "--to", "a", "--to", "b", "--server", server.url)
    assert printed.stdout == f"{both}\n"
    async with Team.connect(server.url) as remote:
        assert (await remote.ask("x", to=("a", "b"))).answer == both
        assert [each.path for each in (await remote.ask("x", to=["a"])).steps] == ["a"]
