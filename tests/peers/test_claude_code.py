import pytest

from tests.peers.coding_agent_cases import Cases
from tests.support.stand_in_model import Call

pytestmark = pytest.mark.slow


class TestClaudeCode(Cases):
    agent, instructions_file, other_model = "claude", "CLAUDE.md", "claude-other"
    marks = ("hook", "server", "helper")
    cost_of_a_call = 0.0008  # What it charges for the stand-in's tokens.

    def test_it_makes_no_worktree_of_its_own(self, project):
        project.team(access="edit")
        project.script(Call("Agent", {"description": "Help", "prompt": "Help", "isolation": "worktree"}), "Done.")
        assert project.json("ask", "Go")["answer"] == "Done."
        assert not project.has(".claude")

    def test_as_moots_mcp_client_it_asks_codex(self, project):
        project.moot.write("moot.yaml", "agents: {codex: {acp: codex}}\n")
        project.run("connect", "claude-code")
        project.agents.model.script("codex", "Six times seven is 42.")
        project.script(Call("mcp__moot__ask", {"request": "What is six times seven?", "to": "codex"}), "Codex knows.")
        printed = project.start_itself("claude", "--print", "Ask Codex", "--allowedTools", "mcp__moot__ask")
        assert printed.strip() == "Codex knows."
        assert "What is six times seven?" in project.agents.model.seen_by("codex")[0].text
        assert "Six times seven is 42." in project.seen.text
        assert [run["status"] for run in project.json("runs")] == ["completed"]
