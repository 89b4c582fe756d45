"""Flows as prompts."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from mcp import Client, MCPError
from mcp.types import PromptListChangedNotification

from tests.support.mcp import mcp_over_http

AGENTS = {"a": {"replies": ["x"]}}
FLOWS = {"review": {"call": "a", "description": "Reviews."}, "plain": "a", "inner": {"call": "a", "internal": True}}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_public_flows_are_prompts_that_start_no_run(moot, mode):
    async with mcp_over_http(moot, agents=AGENTS, flows=FLOWS) as url, Client(url, mode=mode) as client:
        listed = {prompt.name: prompt.description for prompt in (await client.list_prompts()).prompts}
        assert listed == {"review": "Reviews.", "plain": "Runs the flow plain."}
        (message,) = (await client.get_prompt("review", {"request": 'the "{{ diff }}"'})).messages
        assert "to=review" in message.content.text
        assert message.content.text.endswith('\n\nthe "{{ diff }}"')
        assert "ask me first" in (await client.get_prompt("plain")).messages[0].content.text
        with pytest.raises(MCPError, match="unknown prompt 'inner'"):
            await client.get_prompt("inner")
        assert (await client.call_tool("list_runs")).structured_content["runs"] == []


@pytest.mark.slow
async def test_clients_are_told_of_a_flow_that_is_added_to_the_team_file(moot):
    moot.write("moot.yaml", json.dumps({"agents": AGENTS}))
    url = moot.serve("up").url + "/mcp"
    told = asyncio.Queue()

    async def hear(message):
        if isinstance(message, PromptListChangedNotification):
            told.put_nowait(message)

    async with AsyncExitStack() as stack:
        old = await stack.enter_async_context(Client(url, mode="legacy", message_handler=hear))
        new = await stack.enter_async_context(Client(url, message_handler=hear))
        await stack.enter_async_context(new.listen(prompts_list_changed=True))
        assert (await old.list_prompts()).prompts == []
        moot.write("moot.yaml", json.dumps({"agents": AGENTS, "flows": FLOWS}))
        await told.get()
        await told.get()
        assert len((await old.list_prompts()).prompts) == 2
