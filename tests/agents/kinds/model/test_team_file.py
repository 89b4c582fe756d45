"""Model agents in a team file, and in processes of their own."""

import json
import re
import textwrap

import httpx
import pytest

from moot import Team, TeamError
from tests.support.openai_server import call
from tests.support.programs import ROOT


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("model: gpt-5", "a model is provider:name"),
        ("model: http://localhost:8080/v1", "or {url, name, key}"),
        ("model: {url: 'http://localhost:8080/v1'}", "model.name: this key is required"),
        ("tools: [read_fil]", "unknown tool 'read_fil'. Did you mean 'read_file'?"),
        ("tools: [{tool: run_command, alow: [ls]}]", "Did you mean 'allow'?"),
        ("tools: [{tool: fetch_page, timeout: soon}]", "tools[0].timeout: this should be a valid number"),
        ("tools: [calculate, calculate]", "already a tool called 'calculate'"),
        ("tools: [{tool: calculate, name: my sums}]", "cannot name a tool"),
        ("tools: [{approve: true}]", "just one of: tool, python, mcp, agent"),
        ("tools: [{mcp: npx server}]", "a command as a list"),
        ("tools: [{mcp: [npx], headers: {a: b}}]", "A command takes `env`"),
        ("tools: [{agent: editor}]", "unknown agent or flow 'editor'"),
        ("tools: [{agent: writer}]", "cycle: writer -> writer"),
        ("output: {type: strin}", "output.type: this is not valid JSON Schema"),
        ("output: {score: integer}", "this is not a JSON Schema"),
        ("output: {$ref: '#/$defs/absent'}", "is not in this schema"),
    ],
)
def test_a_mistake_is_refused_with_its_line(moot, entry, words):
    path = moot.write("moot.yaml", f"model: openai:gpt-5\nagents:\n  writer:\n    instructions: Write.\n    {entry}\n")
    with pytest.raises(TeamError) as error:
        Team.load(path)
    assert str(error.value).startswith(f"{path}:5: agents.writer.")
    assert words in str(error.value)


def test_every_team_on_the_manuals_page_loads(moot, monkeypatch):
    page = (ROOT / "docs/agents.md").read_text()
    for variable in re.findall(r"\$\{(\w+)}", page):
        monkeypatch.setenv(variable, "a-token")
    blocks = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert blocks
    for block in blocks:
        agent = f"model: openai:gpt-5\nagents:\n  only:\n{textwrap.indent(block, '    ')}"
        Team.load(moot.write("moot.yaml", agent if block.startswith("tools:") else block))


def test_an_agent_needs_a_model_from_somewhere_unless_it_is_switched_off(moot, monkeypatch):
    path = moot.write("moot.yaml", "agents:\n  spare: {tools: [], enabled: false}\n  writer: {instructions: Write.}")
    with pytest.raises(TeamError, match=r"moot.yaml:3: agents.writer: this needs a model.*MOOT_MODEL"):
        Team.load(path)
    monkeypatch.setenv("MOOT_MODEL", "gpt-5")
    with pytest.raises(TeamError, match="MOOT_MODEL should be provider:name"):
        Team.load(path)


async def test_the_model_may_come_from_the_env_file(moot, model, in_process):
    moot.write(".env", f"MOOT_MODEL='{json.dumps(model.spec)}'")
    model.script("Hello.")
    async with Team.load(moot.write("moot.yaml", "agents: {writer: {instructions: Write.}}")) as team:
        assert (await team.ask("Hi")).answer == "Hello."


def test_an_agent_is_described_by_its_instructions_and_listing_it_loads_no_sdk(moot):
    moot.write("moot.yaml", "model: openai:gpt-5\nagents:\n  poet:\n    instructions: |\n      Write\n      verse.")
    done = moot.run("agents", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert [(agent["name"], agent["description"]) for agent in json.loads(done.stdout)] == [("poet", "Write verse.")]
    assert "moot_coordinator" in done.stderr
    assert "pydantic_ai" not in done.stderr


@pytest.mark.slow
def test_an_approval_is_answered_from_another_process(moot, model):
    moot.write("shop.py", "def stock(item: str) -> int:\n    return len(item)")
    moot.write(
        "moot.yaml",
        """
        agents:
          clerk:
            tools:
              - {python: "shop:stock"}
              - {tool: run_command, name: run, allow: [echo], approve: true}
        """,
    )
    model.script(call("stock", item="nails") + call("run", command="echo ordered"), "Ordered.")
    run = moot.json("ask", "Order nails", env=model.environment, code=3)
    done = moot.run("answer", run["run_id"], "yes", env=model.environment | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout.strip() == "Ordered."
    assert model.seen[1].results[0] == "5"
    assert "ordered" in model.seen[1].results[1]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"openai", "anthropic", "google.genai", "fastmcp"} == {"openai"}


@pytest.mark.slow
def test_served_alone_it_says_which_agent_it_needs_and_takes_a_plain_answer(moot, model):
    moot.write("moot.yaml", "agents: {clerk: {tools: [{agent: bank}]}, bank: {replies: [x]}}")
    model.script(call("bank", instruction="What is the balance?"), "You have 12.")
    url = moot.serve("agent", "clerk", env=model.environment).url

    def send(text, **ids):
        message = {"messageId": text, "role": "ROLE_USER", "parts": [{"text": text}], **ids}
        body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
        return httpx.post(url, json=body, headers={"A2A-Version": "1.0"}, timeout=60).json()["result"]["task"]

    task = send("Am I rich?")
    assert "Ask bank: What is the balance?" in task["status"]["message"]["parts"][0]["text"]
    assert send("12", taskId=task["id"])["artifacts"][0]["parts"] == [{"text": "You have 12."}]
    assert model.seen[1].results == ["12"]
