"""The tasks extension, as its messages go over stdio and HTTP. tests/peers has it with a real client."""

import asyncio
import json
import subprocess
from contextlib import closing

import httpx
import pytest

from moot import Question
from tests.support.processes import MOOT, Moot, Process, soon
from tests.support.served import served

TASKS = {"extensions": {"io.modelcontextprotocol/tasks": {}}}
FORMS = TASKS | {"elicitation": {}}
ANN, BOB = "ann-0123456789-0123456789-0123456789", "bob-0123456789-0123456789-0123456789"
released = set()
calls = []

pytestmark = pytest.mark.slow


async def gated(job):
    calls.append(job.text)
    await soon(lambda: job.text in released)
    if job.text.startswith("fail"):
        raise ValueError
    if job.text.startswith("ask") and job.answer is None:
        return Question("Which?")
    return f"did {job.answer or job.text}"


@pytest.fixture(scope="module")
def team():
    with served(gated) as url:
        flows = {
            "send": {"sequence": ["gated", {"approve": "Send?"}]},
            "pick": {"sequence": ["gated", {"question": "Which?", "choices": ["basic", "pro"]}]},
        }
        yield {"agents": {"gated": url}, "flows": flows}


def message(method, capabilities, params):
    meta = {"protocolVersion": "2026-07-28", "clientCapabilities": capabilities}
    params = params | {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


class Caller:
    def __init__(self, url, token, capabilities):
        self._url, self._token, self._capabilities = url, token, capabilities

    async def send(self, method, **params):
        """The result, or the error."""
        headers = {
            "Accept": "application/json, text/event-stream",
            "Authorization": f"Bearer {self._token}",
            "Mcp-Protocol-Version": "2026-07-28",
            "Mcp-Method": method,
            "Mcp-Name": params.get("taskId") or params["name"],
        }
        async with httpx.AsyncClient(timeout=60, verify=False, trust_env=False) as http:
            response = await http.post(self._url, json=message(method, self._capabilities, params), headers=headers)
        reply = json.loads(response.text.rpartition("data: ")[2])
        return reply.get("error") or reply["result"]

    async def call(self, tool, **arguments):
        return await self.send("tools/call", name=tool, arguments=arguments)

    async def stopped(self, task):
        while (task := await self.send("tasks/get", taskId=task["taskId"]))["status"] == "working":
            await asyncio.sleep(0.02)
        return task


@pytest.fixture(scope="module")
def caller(tmp_path_factory, team):
    moot = Moot(tmp_path_factory.mktemp("tasks"))
    moot.write("moot.yaml", json.dumps(team | {"auth": {"tokens": {"ann": ANN, "bob": BOB}}}))
    url = moot.serve("up", env={"MOOT_HOME": str(moot.folder / "home")}).url + "/mcp"
    yield lambda capabilities=TASKS, token=ANN: Caller(url, token, capabilities)
    moot.close()


async def test_a_failed_run_is_a_completed_task_that_only_its_owner_sees(caller):
    task = await caller().call("ask", request="fail")
    assert (task["resultType"], task["status"], task["ttlMs"]) == ("task", "working", None)
    for method in ("tasks/get", "tasks/cancel"):
        assert (await caller(token=BOB).send(method, taskId=task["taskId"]))["code"] == -32602
        assert (await caller({}).send(method, taskId=task["taskId"]))["code"] == -32021
        assert (await caller().send(method, taskId="absent"))["code"] == -32602
    released.add("fail")
    task = await caller().stopped(task)
    assert (task["status"], task["resultType"], task["result"]["isError"]) == ("completed", "complete", True)


async def test_canceling_a_task_that_only_waits_leaves_the_run(caller):
    run = (await caller().call("ask", request="wait", wait_seconds=0))["structuredContent"]
    task = await caller().call("get_run", run_id=run["run_id"])
    await caller().send("tasks/cancel", taskId=task["taskId"])
    released.add("wait")
    result = await caller({}).call("get_run", run_id=run["run_id"])
    assert result["structuredContent"]["answer"] == "did wait"
    assert (await caller().stopped(task))["status"] == "cancelled"


async def test_without_forms_a_question_ends_the_task_for_good(caller):
    task = await caller().call("ask", request="ask")
    released.add("ask")
    task = await caller().stopped(task)
    run = task["result"]["structuredContent"]
    assert (task["status"], run["status"]) == ("completed", "input_required")
    answered = await caller({}).call("answer", run_id=run["run_id"], text="this")
    assert answered["structuredContent"]["answer"] == "did this"
    assert await caller().stopped(task) == task


async def test_a_form_left_empty_approves_nothing(caller):
    task = await caller(FORMS).call("ask", request="send", to="send")
    released.add("send")
    (key,) = (await caller(FORMS).stopped(task))["inputRequests"]
    yes = {"action": "accept", "content": {"approve": True}}
    await caller(FORMS).send("tasks/update", taskId=task["taskId"], inputResponses={"unknown": yes})
    assert (await caller(FORMS).stopped(task))["status"] == "input_required"
    empty = {"action": "accept", "content": {}}
    await caller(FORMS).send("tasks/update", taskId=task["taskId"], inputResponses={key: empty})
    run = (await caller(FORMS).stopped(task))["result"]["structuredContent"]
    assert (run["status"], "moot answer" in run["next"]) == ("input_required", True)


async def test_a_tasks_form_has_the_choices_and_comes_again_after_another_answer(caller):
    task = await caller(FORMS).call("ask", request="pick", to="pick")
    released.add("pick")
    for answer in ("gold", "pro"):
        [(key, form)] = (await caller(FORMS).stopped(task))["inputRequests"].items()
        assert form["params"]["requestedSchema"]["properties"]["answer"]["enum"] == ["basic", "pro"]
        response = {"action": "accept", "content": {"answer": answer}}
        await caller(FORMS).send("tasks/update", taskId=task["taskId"], inputResponses={key: response})
    assert (await caller(FORMS).stopped(task))["result"]["structuredContent"]["answer"] == "pro"


async def test_a_task_outlives_its_server(moot, team):
    moot.write("moot.yaml", json.dumps(team))

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return closing(Process([MOOT, "mcp", "--team", "moot.yaml"], cwd=moot.folder, **pipes))

    def send(server, method, **params):
        print(json.dumps(message(method, TASKS, params)), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"]

    with start() as first:
        task = send(first, "tools/call", name="ask", arguments={"request": "outlive"})
        await soon(lambda: "outlive" in calls)
    released.add("outlive")
    with start() as second:
        await soon(lambda: send(second, "tasks/get", taskId=task["taskId"])["status"] == "completed")
        result = send(second, "tasks/get", taskId=task["taskId"])["result"]
    assert (result["structuredContent"]["answer"], calls.count("outlive")) == ("did outlive", 1)
