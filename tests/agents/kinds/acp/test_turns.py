"""What a coding agent is told, and what comes back."""

import json
import re
from pathlib import Path

import pytest

from moot import AcpAgent, File, Team
from tests.support.acp_agent import command, script
from tests.support.processes import is_gone, soon

pytestmark = pytest.mark.slow


def team_of(workspace, agent=None, **keys):
    return Team({"coder": {"acp": agent or command(), **keys}}, workspace=workspace)


async def test_the_reply_streams_and_tools_and_plans_are_progress_and_thoughts_are_neither(tmp_path):
    steps = script(
        {"think": "A private thought"},
        {"plan": ["Look", "Answer"]},
        {"say": "Let me "},
        {"say": "look."},
        {"run": "echo Found it."},
        {"show": {"type": "image", "data": "AAE=", "mimeType": "image/png"}},
        {"show": {"type": "resource", "resource": {"uri": "file:///notes.md", "text": "Notes"}}},
    )
    async with Team({"coder": AcpAgent(acp=command(), allow=["echo"])}, workspace=tmp_path) as team:
        events = [event async for event in team.stream(steps, to="coder")]
    assert events[-1].run.answer == "Let me look.\n\nFound it."
    assert [(file.name, file.read()) for file in events[-1].run.files] == [
        ("image.png", b"\0\1"),
        ("notes.md", b"Notes"),
    ]
    assert "".join(event.text for event in events if event.type == "chunk") == events[-1].run.answer
    assert [event.text for event in events if event.type == "progress"] == [
        "Plan: [ ] Look [ ] Answer",
        "echo Found it.",
    ]


async def test_it_gets_its_model_variables_instructions_data_and_attachments(tmp_path, monkeypatch):
    monkeypatch.setenv("UNWANTED", "inherited")
    keys = {"model": "large", "env": {"COLOUR": "red", "UNWANTED": None}, "instructions": "Be brief."}
    files = [
        File.of("notes.txt", "\ufeffcafé".encode()),
        File.of("dot.png", b"\x89PNG"),
        File.of("../sheet.xlsx", b"PK\0\1"),
        File("page", "text/html", "https://example.com/page"),
    ]
    async with team_of(tmp_path, **keys) as team:
        first = await team.ask(script({"tell": "blocks"}), to="coder", thread="t", data={"n": 1}, files=files)
        blocks = json.loads(first.answer)
        text = "".join(block.get("text", "") for block in blocks)
        saved = Path(re.search(r"is at (\S+)", text)[1])
        assert saved.read_bytes() == b"PK\0\1"
        read = {"ask": {"kind": "read", "locations": [{"path": str(saved)}]}}
        facts = [{"tell": fact} for fact in ("model", "$COLOUR", "$UNWANTED", "$MOOT_HOPS")]
        assert (await team.ask(script(read, *facts), to="coder", thread="t")).answer == "allowedlargeredunset1"
        assert "Be brief." not in (await team.ask("Again", to="coder", thread="t")).answer
    assert text.startswith("Be brief.\n\n<script>")
    for part in ('Data:\n{"n": 1}', "Attached file notes.txt:\ncafé", "Attached link page: https://example.com/page"):
        assert part in text
    assert {"type": "image", "data": files[1].base64, "mimeType": "image/png"} in blocks
    await soon(lambda: not saved.exists())


async def test_each_turn_counts_only_its_own_usage_and_a_budget_stops_it_at_its_next_tool(tmp_path):
    async with team_of(tmp_path, budget={"tokens": 1000}, access="edit") as team:

        async def ask(*steps):
            return await team.ask(script(*steps), to="coder", thread="t")

        runs = [await ask({"use": 100, "cost": 0.5}, {"say": "One"})]
        runs.append(await ask({"use": 2000, "cost": 0.25}, {"say": "Paid for"}))
        runs.append(await ask({"use": 3000, "cost": 1}, {"edit": "a.txt", "text": "x"}))
        runs.append(await ask({"use": 7}, {"say": "Loaded again"}))
    assert [(run.usage.tokens, run.usage.cost) for run in runs] == [(100, 0.5), (2000, 0.25), (3000, 1), (7, 0)]
    assert (runs[1].answer, runs[2].error.code) == ("Paid for", "over_budget")
    assert not (tmp_path / "a.txt").exists()


@pytest.mark.sample("sqlite")
async def test_a_cancel_stops_the_agent_and_its_command_and_keeps_its_session(tmp_path, home, either_store):
    async with team_of(tmp_path, access="edit", allow="sh") as team:
        steps = script({"use": 40}, {"run": "sh -c 'echo $$ > pid; mv pid started; exec sleep 600'"})
        async for event in team.stream(steps, to="coder", thread="t"):
            if event.type == "progress":
                break
        await soon((tmp_path / "started").exists)
        canceled = await team.cancel(event.run_id)
        await soon(lambda: is_gone(int((tmp_path / "started").read_text())))
        after = await team.ask(script({"tell": "prompts"}), to="coder", thread="t")
    assert canceled.status == "canceled"
    assert "cancel" in (home / "scripted/log").read_text().split()
    assert json.loads(after.answer)[0] == steps


async def test_each_way_of_ending_badly_says_why(tmp_path):
    limits = {"reply_bytes": 5000}
    agents = {"coder": {"acp": command(), "env": {"MY_API_KEY": "k9Zq-81hhT-0042x"}}}
    async with Team(agents, workspace=tmp_path, limits=limits) as team:

        async def ask(*steps):
            return await team.ask(script(*steps), to="coder", thread="t")

        cut = await ask({"say": "Half"}, {"stop": "max_tokens"})
        declined = await ask({"stop": "refusal"})
        failed = await ask({"fail": "The key k9Zq-81hhT-0042x is over its quota"})
        crashed = await ask({"exit": 3})
        long = await ask({"say": "x" * 6000})
    assert (cut.answer, cut.gaps) == ("Half", ["In coder: The reply was cut off at the model's token limit."])
    assert "The model refused" in declined.error.message
    assert "The key **** is over its quota" in failed.error.message
    assert "ended before it had answered.\nstderr: Out of memory" in crashed.error.message
    assert long.error.code == "too_large"


async def test_a_turn_in_which_nothing_is_said_is_partial(tmp_path):
    async with team_of(tmp_path) as team:
        run = await team.ask(script({"think": "Hm"}), to="coder")
    assert (run.answer, run.gaps) == ("", ["In coder: It ended its turn without a word."])
