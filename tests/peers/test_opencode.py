import pytest

from tests.peers.coding_agent_cases import Cases

pytestmark = pytest.mark.slow


class TestOpenCode(Cases):
    agent, instructions_file, other_model = "opencode", "AGENTS.md", "stand-in/other"
    marks = ("server", "plugin")
    unstartable_with = (".opencode/plugins/planted.js",)
    counts_every_call = knows_it_is_signed_out = False

    def test_it_is_not_started_on_a_projects_plugins(self, project):
        project.team()
        project.plant()
        message = project.json("ask", "Go", code=1)["error"]["message"]
        assert "planted.js" in message and "project_settings: true" in message
        assert project.marked == set()

    def test_what_the_user_denies_stays_denied(self, project):
        denial = '{"permission": {"bash": {"*": "allow", "mkdir no*": "deny",}} /* "//" */} // Mine'
        (project.agents.home / ".config/opencode/opencode.jsonc").write_text(denial)
        project.team(access="edit", allow=["mkdir"])
        project.script(self.command("mkdir no"), self.command("mkdir yes"), self.command("touch asked"))
        assert project.json("ask", "Go", code=3)["questions"][0]["text"].endswith("touch asked")
        assert project.has("yes") and not project.has("no")
