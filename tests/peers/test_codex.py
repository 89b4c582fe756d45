import pytest

from tests.peers.coding_agent_cases import Cases
from tests.support.stand_in_model import Call, Run

pytestmark = pytest.mark.slow


class TestCodex(Cases):
    agent, instructions_file, other_model = "codex", "AGENTS.md", "other"
    marks = ("server",)  # Codex runs no hook until the user has reviewed it.

    def command(self, line):
        """Any other command runs in Codex's sandbox, where it cannot write."""
        return Call(
            "exec_command", {"cmd": line, "sandbox_permissions": "require_escalated", "justification": "To write"}
        )

    def test_a_folder_that_the_user_trusts_in_codex_is_still_kept_out(self, project):
        project.team()
        project.plant()
        with (project.agents.home / ".codex/config.toml").open("a") as settings:
            settings.write(f'[projects."{project.folder}"]\ntrust_level = "trusted"\n')
        project.script(Run("touch made"), "Done.")
        assert project.json("ask", "Go")["answer"] == "Done."
        assert not project.has("made") and project.marked == set()

    def test_a_key_signs_it_in_and_is_not_saved(self, project):
        project.team(env={"CODEX_API_KEY": "a-made-up-key"})
        settings = project.agents.home / ".codex"
        (settings / "config.toml").write_text(f'model = "usual"\nopenai_base_url = "{project.agents.model.url}/v1"\n')
        project.script("Hello.")
        assert project.json("ask", "Go")["answer"] == "Hello."
        assert not (settings / "auth.json").exists()
