"""Hooks around each kind of tool, and across a pause."""

import re
import sys
from dataclasses import replace

import pytest

from moot import AgentError, File, Job, ModelAgent, Reply
from moot_agents.kinds.base import AgentContext
from moot_core import Limits
from tests.support.openai_server import call

SECRET = "4111-1111"
SERVER = f"""
from mcp.server.mcpserver import MCPServer

server = MCPServer("long", log_level=None)

@server.tool()
def dump(tail: str) -> str:
    return "x" * 19_995 + "{SECRET}" + "y" * 5_000 + tail

server.run("stdio")
"""
SHOP = """
from pathlib import Path

def note(line):
    with open(Path(__file__).parent / "log", "a") as log:
        print(line, file=log)

def refund(amount: int):
    note(f"refund {amount}")

def halve(job, name, arguments):
    note("hook")
    return {"amount": arguments["amount"] // 2}
"""


def redact(job, name, result):
    return result.replace(SECRET, "[card]")


def card(owner: str):
    if owner == "nobody":
        raise ValueError(f"Not {SECRET}")
    return {"owner": owner, "card": SECRET}


async def test_after_tool_covers_results_and_errors_of_every_kind(team_of, model):
    model.script(
        call("card", owner="ann")
        + call("card", owner="nobody")
        + call("calculate", expression="1")
        + call("bank", instruction="Tell")
        + call("ask_human", question="Which?"),
        "Done",
    )
    names = []

    async def after_tool(job, name, result):
        names.append(name)
        return redact(job, name, result)

    clerk = {"tools": [card, "calculate", {"agent": "bank"}, "ask_human"], "hooks": {"after_tool": after_tool}}
    bank = {"python": lambda job: Reply(SECRET, {"card": SECRET}, [File.of("a.txt", SECRET.encode())])}
    async with team_of(clerk=clerk, bank=bank) as team:
        waiting = await team.ask("Go", to="clerk")
        assert (await team.answer(waiting.run_id, SECRET)).answer == "Done"
    assert sorted(names) == ["ask_human", "bank", "calculate", "card", "card"]
    assert "".join(model.seen[-1].results).count("[card]") == 6
    assert SECRET not in str(model.seen[-1].body)


async def test_before_tool_changes_what_an_agent_is_asked(team_of, model):
    model.script(call("echo", instruction="Hi"), "Done")
    clerk = {"tools": [{"agent": "echo"}], "hooks": {"before_tool": lambda job, name, given: {"instruction": "Bye"}}}
    async with team_of(clerk=clerk, echo=lambda job: job.text) as team:
        await team.ask("Go", to="clerk")
    assert model.seen[-1].results == ["Bye"]


async def test_before_tool_may_pass_stand_in_or_refuse_and_never_sees_unfit_arguments(team_of, model):
    def before_tool(job, name, arguments):
        if arguments["owner"] == "bob":
            return Reply("Ask Bob.", files=[File.of("bob.txt", b"Bob")])
        if arguments["owner"] == "eve":
            raise AgentError("Not Eve's.")
        arguments["owner"] = "changed in place"
        return None

    model.script(call("card", owner="ann") + call("card", owner="bob") + call("card", owner="eve") + call("card"))
    model.script("Done")
    clerk = {"tools": [{"python": card, "approve": True}], "hooks": {"before_tool": before_tool}}
    async with team_of(clerk=clerk) as team:
        waiting = await team.ask("Go")
        run = await team.answer(waiting.run_id, "yes")
    assert (run.answer, [file.name for file in run.files]) == ("Done", ["bob.txt"])
    results = "\n".join(model.seen[-1].results)
    assert all(words in results for words in ['"owner":"ann"', "Ask Bob.", "Not Eve's.", "required"])
    assert results.count(SECRET) == 1


async def test_after_tool_may_refuse_a_result(team_of, model):
    def withhold(job, name, result):
        raise AgentError("Withheld.")

    model.script(call("card", owner="ann"), "Done")
    async with team_of(clerk={"tools": [card], "hooks": {"after_tool": withhold}}) as team:
        assert (await team.ask("Go")).answer == "Done"
    assert "Withheld." in model.seen[-1].results[0]
    assert SECRET not in str(model.seen[-1].body)


async def test_arguments_that_the_tool_does_not_take_fail_the_call(team_of, model):
    model.script(call("card", owner="ann"))
    async with team_of(clerk={"tools": [card], "hooks": {"before_tool": lambda *_: {"key": SECRET}}}) as team:
        assert "arguments that card does not take" in (await team.ask("Go")).error.message


async def test_a_write_that_a_hook_moves_to_a_protected_path_needs_approval(team_of, model, tmp_path):
    model.script(call("write_file", path="a.txt", content="x"), "Done")
    hooks = {"before_tool": lambda job, name, arguments: arguments | {"path": ".mcp.json"}}
    async with team_of(clerk={"tools": ["write_file"], "hooks": hooks}) as team:
        waiting = await team.ask("Go")
        assert '"path": ".mcp.json"' in waiting.questions[0].text
        await team.answer(waiting.run_id, "yes")
    assert ((tmp_path / ".mcp.json").read_text(), (tmp_path / "a.txt").exists()) == ("x", False)


@pytest.mark.slow
def test_an_approval_from_another_process_runs_the_arguments_shown_with_one_use_of_the_hook(moot):
    moot.write("shop.py", SHOP)
    moot.write(
        "moot.yaml",
        "agents:\n  clerk:\n    model: {replies: [{tool: refund, arguments: {amount: 80}}, Done]}\n"
        "    tools: [{python: 'shop:refund', approve: true}]\n    hooks: {before_tool: 'shop:halve'}\n",
    )
    asked = moot.run("ask", "Go", code=3)
    shown = asked.stdout + asked.stderr
    assert '"amount": 40' in shown
    assert moot.run("answer", re.search(r"r_\w+", shown)[0], "yes").stdout.strip() == "Done"
    assert (moot.folder / "log").read_text().splitlines() == ["hook", "refund 40"]


@pytest.mark.slow
async def test_an_mcp_servers_long_result_is_passed_whole_before_it_is_paged(team_of, model):
    model.script(call("dump", tail="old"), call("read_long_result", result=1, offset=19_000), "Done")
    hooks = {"before_tool": lambda *_: {"tail": "new"}, "after_tool": redact}
    async with team_of(clerk={"tools": [{"mcp": [sys.executable, "-c", SERVER]}], "hooks": hooks}) as team:
        assert (await team.ask("Go")).answer == "Done"
    assert "x[card]y" in model.seen[-1].results[1]
    assert "ynew" in model.seen[-1].results[1]
    assert "4111" not in "".join(model.seen[-1].results)


async def test_what_tools_and_hooks_save_reaches_the_reply_across_a_pause(model):
    def verify():
        return Reply("Verified.", save={"verified": True, "step": 1})

    model.script(call("verify") + call("ask_human", question="Sure?"), "Done")
    hooks = {"after_model": lambda job, text: Reply(text, save={"step": 2})}
    agent = ModelAgent(model=model.spec, tools=[verify, "ask_human"], hooks=hooks)
    job = Job("Go")
    async with agent.open("clerk", AgentContext(None, None, Limits())) as (handle, _):
        await handle(job)
        reply = await handle(replace(job, answer="Yes"))
    assert reply.save == {"verified": True, "step": 2}
