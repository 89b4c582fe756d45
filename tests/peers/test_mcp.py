"""The MCP server, from the TypeScript SDKs and the Inspector."""

import json

import pytest

from tests.support.processes import MOOT

pytestmark = pytest.mark.slow

TOOLS = ["ask", "get_run", "answer", "cancel", "retry", "list_agents", "list_runs"]


@pytest.fixture(params=["stdio", "http"])
def target(request, ours):
    return [MOOT, "mcp", "--team", ours.team_file] if request.param == "stdio" else [f"{ours.team}/mcp"]


@pytest.mark.parametrize(
    ("package", "version"), [("sdk", "2025-11-25"), ("client", "2025-11-25"), ("client", "2026-07-28")]
)
def test_the_typescript_sdk_gets_a_form_a_file_progress_and_a_cancel(peer, target, package, version):
    assert json.loads(peer("mcp-ts").run("client.mjs", package, version, *target)) == {
        "version": version,
        "tools": TOOLS,
        "question": "odd asks: Which order?",
        "answer": "refunded A-17",
        "file": "AP8Q",
        "progress": "odd: thinking",
        "held": "canceled",
    }


@pytest.mark.parametrize("era", ["legacy", "modern"])
@pytest.mark.sample("stdio-legacy", "http-modern")
def test_the_inspector_finds_the_schemas_portable_and_gets_an_answer(peer, target, era):
    def inspect(*arguments):
        options = ["--protocol-era", era, "--format", "json", "--method", *arguments]
        return json.loads(peer("inspector").run("mcp-inspector", "--cli", *target, "--", *options))

    listed = inspect("tools/list", "--strict")
    assert listed.keys() == {"result"}
    assert [tool["name"] for tool in listed["result"]["tools"]] == TOOLS
    called = inspect("tools/call", "--tool-name", "ask", "--tool-arg", "request=héllo", "wait_seconds=30")
    assert called["result"]["structuredContent"]["answer"] == "did héllo"


def test_the_typescript_sdk_follows_answers_and_cancels_tasks(peer, target):
    assert json.loads(peer("mcp-ts").run("tasks.mjs", *target)) == {
        "offered": ["io.modelcontextprotocol/tasks"],
        "message": "Waiting for odd",
        "held": "cancelled",
        "question": "odd asks: Which order?",
        "answer": "refunded A-17",
    }
