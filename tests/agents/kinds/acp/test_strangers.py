"""An agent that is written without the protocol's SDK, and sends what the known ones do not."""

import json

import pytest

from moot import Team
from tests.support.plain_acp_agent import COMMAND, permission, request, say, sends, update

pytestmark = pytest.mark.slow

TEAM = {"coder": {"acp": COMMAND, "access": "edit"}}
LIST = permission(kind="execute", rawInput={"command": "ls"})
USED = update("usage_update", used=100, size=1000)
TOTAL = update("usage_update", used=100, size=1000, cumulativeUsage={"totalTokens": 100})


async def test_it_is_told_what_moot_does_not_offer_and_gets_nothing_that_it_does_not_name(tmp_path):
    async with Team(TEAM, workspace=tmp_path) as team:

        async def ask(*messages):
            return await team.ask(sends(*messages), to="coder", thread="t")

        for call in (
            request("fs/write_text_file", path=str(tmp_path / "a"), content="a"),
            request("terminal/create", command="ls"),
            request("terminal/wait_for_exit", terminalId="1"),
        ):
            assert "Method not found" in (await ask(call)).answer
        assert "reject_once" in (await ask(permission())).answer
        for edits in ({"edits": [{"path": "a"}, {"path": ".github/ci.yml"}]}, {"paths": ["a", ".github/ci.yml"]}):
            run = await ask(permission(kind="edit", locations=[{"path": "a"}], rawInput=edits))
            assert ".github/ci.yml" in run.questions[0].text
            await team.answer(run.run_id, "no")
        limited = await ask({"error": {"code": -32000, "message": "Too many requests"}})
    assert "Too many requests" in limited.error.message


def test_odd_updates_lose_no_reply_and_print_no_traceback(moot):
    moot.write("moot.yaml", json.dumps({"agents": TEAM}))
    odd = [update("novel"), update("tool_call", toolCallId="1"), say("a\ud83d"), say("\ude00b\ude00")]
    done = moot.run("ask", sends(*odd), "--to", "coder")
    assert "a😀b\ufffd" in done.stdout
    assert "Traceback" not in done.stderr and "novel" not in done.stderr
    assert "not valid ACP" in done.stderr


@pytest.mark.parametrize(("before", "after"), [([USED], []), ([TOTAL], []), ([USED], [TOTAL])])
async def test_tokens_count_once_across_an_approval(tmp_path, before, after):
    end = {"result": {"stopReason": "end_turn", "usage": {"totalTokens": 100}}}
    async with Team(TEAM, workspace=tmp_path) as team:
        waiting = await team.ask(sends(*before, LIST, *after, end), to="coder")
        done = await team.answer(waiting.run_id, "yes")
    assert (waiting.usage.tokens, done.usage.tokens, done.status) == (100, 100, "completed")


def test_a_later_approval_brings_the_attachments_again_but_not_the_request(moot):
    moot.write("moot.yaml", json.dumps({"agents": TEAM}))
    moot.write("notes.txt", "Some notes")
    waiting = moot.json("ask", sends(LIST), "--to", "coder", "--file", "notes.txt", code=3)
    told = moot.json("answer", waiting["run_id"], "yes")["answer"]
    assert "Some notes" in told and "They approved it" in told and "toolCall" not in told
