"""A `question` step's choices, for MCP clients with forms and without."""

import pytest
from mcp import Client
from mcp.types import ElicitResult

from tests.support.mcp import mcp_over_http

MANY = [f"choice {number}" for number in range(500)]
TEAM = {
    "agents": {"a": {"replies": ["x"]}},
    "flows": {
        "main": {"question": "Which plan?", "choices": ["basic", "pro"]},
        "long": {"question": "Which? " * 1000, "choices": MANY},
    },
}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_choices_are_a_forms_options_and_another_answer_gets_a_new_form(moot, mode):
    answers, forms = ["gold", "pro"], []

    async def person(context, params):
        forms.append((params.message, params.requested_schema["properties"]["answer"]["enum"]))
        return ElicitResult(action="accept", content={"answer": answers.pop(0)})

    async with mcp_over_http(moot, **TEAM) as url, Client(url, mode=mode, elicitation_callback=person) as client:
        result = await client.call_tool("ask", {"request": "x"})
    assert result.structured_content["answer"] == "pro"
    again = "'gold' is not one of the choices.\n\nWhich plan?"
    assert forms == [("Which plan?", ["basic", "pro"]), (again, ["basic", "pro"])]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_model_is_told_of_an_answer_that_came_too_late(moot, mode):
    async def person(context, params):
        [run] = (await other.call_tool("list_runs", {})).structured_content["runs"]
        await other.call_tool("answer", {"run_id": run["run_id"], "text": "basic"})
        return ElicitResult(action="accept", content={"answer": "pro"})

    async with mcp_over_http(moot, **TEAM) as url, Client(url) as other:
        async with Client(url, mode=mode, elicitation_callback=person) as client:
            run = (await client.call_tool("ask", {"request": "x"})).structured_content
        assert run["answer"] == "basic" and "was not used: it was already answered at" in run["next"]
        late = await other.call_tool("answer", {"run_id": run["run_id"], "text": "pro"})
        assert late.is_error and "already answered at" in late.content[0].text


async def test_a_client_with_no_forms_reads_the_choices_however_many_there_are(moot):
    async with mcp_over_http(moot, **TEAM) as url, Client(url) as client:
        result = await client.call_tool("ask", {"request": "x"})
        assert "Which plan?\nChoices: basic | pro\n" in result.content[0].text
        result = await client.call_tool("answer", {"run_id": result.structured_content["run_id"], "text": "Pro."})
        assert result.structured_content["answer"] == "pro"
        text = (await client.call_tool("ask", {"request": "x", "to": "long"})).content[0].text
        assert "Choices: choice 0 | choice 1" in text and "Cut short: questions" in text
