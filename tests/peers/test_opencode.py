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
