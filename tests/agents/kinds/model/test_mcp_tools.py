"""Anyone's MCP server as a model's tools."""

import json
import re
import sys

import pytest

from tests.support.openai_server import call

SERVER = """
import itertools
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult

server, calls = MCPServer("odd", log_level=None), itertools.count(1)
for name in ["calendar.list", "calendar/list", "calendar_list", "9" * 128]:
    server.tool(name=name, description=name)((lambda name: lambda: name)(name))

@server.tool()
def dump() -> dict:
    return {"call": next(calls), "rows": "x" * 1_000_000, "last": "the end"}

@server.tool()
def mixed(fails: bool) -> CallToolResult:
    content = [
        {"type": "text", "text": "Two rooms."},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "image", "data": "PHN2Zy8+", "mimeType": "image/svg+xml"},
        {"type": "audio", "data": "AAAA", "mimeType": "audio/ogg"},
        {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "A note."}},
        {"type": "resource", "resource": {"uri": "file:///b.zip", "blob": "AAAA"}},
        {"type": "resource_link", "uri": "file:///c.csv", "name": "Prices"},
    ]
    return CallToolResult.model_validate({"content": content, "structuredContent": {"free": 712}, "isError": fails})

either = [{"properties": {"day": {"type": "string"}}}, {"properties": {"days": {"type": "array"}}}]
server._tool_manager.get_tool("dump").parameters = {"type": "object", "anyOf": either}
server.run("stdio")
"""


@pytest.mark.slow
async def test_any_name_size_and_content_reaches_the_model(team_of, model):
    async with team_of(clerk={"tools": [{"mcp": [sys.executable, "-c", SERVER]}, "ask_human"]}) as team:
        model.script(call("mixed", fails=False) + call("mixed", fails=True), "Seen.")
        assert (await team.ask("Go")).answer == "Seen."
        for result in model.seen[-1].results:
            for words in ["Two rooms.", "<svg/>", "audio/ogg", "A note.", "b.zip", "Prices: file:///c.csv", "712"]:
                assert words in result
        assert json.dumps(model.seen[-1].body).count(";base64,") == 1

        schema = model.seen[-1].tools["dump"]["parameters"]
        assert "anyOf" not in schema
        assert schema["properties"] == {"day": {"type": "string"}, "days": {"type": "array", "items": {}}}

        names = {tool["description"]: name for name, tool in model.seen[-1].tools.items()}
        assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name) for name in names.values())
        for real in ["calendar.list", "calendar/list", "calendar_list", "9" * 128]:
            model.script(call(names[real]), "Listed.")
            await team.ask("Go")
            assert model.seen[-1].results == [real]

        read_on = call("read_long_result", result=1, offset=990_000)
        model.script(call("dump"), call("ask_human", question="More?"), read_on, "Read.")
        run = await team.ask("Go")
        assert (await team.answer(run.run_id, "yes")).answer == "Read."
    first, _, last = model.seen[-1].results
    assert len(first) < 21_000
    assert "call read_long_result with result=1 and offset=20000" in first
    assert "the end" in last


@pytest.mark.slow
async def test_only_hides_the_other_tools_and_a_name_that_the_server_lacks_fails_the_call(team_of, model):
    server = {"mcp": [sys.executable, "-c", SERVER], "name": "odd"}
    clerk = {"tools": [server | {"only": ["calendar_list", "calendar.list"]}]}
    async with team_of(clerk=clerk, muddled={"tools": [server | {"only": ["dumb"]}]}) as team:
        model.script(call("odd_dump") + call("odd_calendar_list"), "Seen.")
        assert (await team.ask("Go", to="clerk")).answer == "Seen."
        run = await team.ask("Go", to="muddled")
    assert sorted(tool["description"] for tool in model.seen[-1].tools.values()) == ["calendar.list", "calendar_list"]
    results = "\n".join(model.seen[-1].results)
    assert "Unknown tool name: 'odd_dump'" in results
    assert "calendar_list" in model.seen[-1].results
    assert "unknown tool 'dumb'. Did you mean 'dump'?" in run.error.message


@pytest.mark.slow
def test_check_names_the_tool_that_the_server_lacks(moot):
    clerk = {"model": {"replies": ["Hi"]}, "tools": [{"mcp": [sys.executable, "-c", SERVER], "only": ["dumb"]}]}
    moot.write("moot.yaml", json.dumps({"agents": {"clerk": clerk}}))
    assert "unknown tool 'dumb'. Did you mean 'dump'?" in moot.run("check", code=1).stdout
