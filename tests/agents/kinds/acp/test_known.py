"""What the known agents are given, where that needs no real program. tests/peers has the rest."""

import pytest

from moot_agents.kinds.acp.known import KNOWN
from moot_agents.kinds.acp.profile import Setup
from moot_core import AgentError


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "repository/.git").mkdir(parents=True)
    (tmp_path / "repository/part").mkdir()
    return tmp_path / "repository"


def setup_in(folder, **environment):
    keys = {"may_edit": False, "model": None, "project_settings": False}
    return Setup(folder=folder, environment=environment, scratch=folder, **keys)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_instructions_run_from_the_root_down_with_each_import_once(repository, encoding):
    (repository / "CLAUDE.md").write_text("Café first. @AGENTS.md `@quoted.md`", encoding=encoding)
    (repository / "AGENTS.md").write_text("Imported. @CLAUDE.md")
    (repository / "quoted.md").write_text("Only named.")
    (repository / "part/CLAUDE.md").write_text("Nearest. @../AGENTS.md")
    text = KNOWN["claude"].project_instructions(setup_in(repository / "part"))
    assert text.index("\nCafé first.") < text.index("Imported.") < text.index("Nearest.")
    assert text.count("Imported.") == 1 and "Only named." not in text


def test_instructions_bring_in_nothing_from_outside_and_no_credentials(repository):
    outside = repository.parent / "GEMINI.md"
    for path in (outside, repository / ".env", repository / ".git/notes.md"):
        path.write_text("private")
    (repository / "GEMINI.md").write_text(f"Public. @../GEMINI.md @{outside} @.env @.git/notes.md @linked.md")
    (repository / "linked.md").symlink_to(".env")
    (repository / "part/GEMINI.md").symlink_to(outside)
    text = KNOWN["gemini"].project_instructions(setup_in(repository / "part"))
    assert "Public." in text and "private" not in text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".opencode/plugin/a.ts", ""),
        ("opencode.jsonc", '{// A comment\n"plugin": ["./a.js"]}'),
        (".opencode/opencode.json", '{"\\u0070lugins": ["a"]}'),
    ],
)
def test_opencode_is_not_started_below_a_folder_with_plugins(repository, path, text):
    (repository / path).parent.mkdir(parents=True, exist_ok=True)
    (repository / path).write_text(text)
    with pytest.raises(AgentError, match="project_settings: true"):
        KNOWN["opencode"].variables(setup_in(repository / "part"))


def test_opencode_keeps_the_users_inline_settings(repository):
    (repository / "opencode.json").write_text('{"plugin": []}')
    variables = KNOWN["opencode"].variables(setup_in(repository, OPENCODE_CONFIG_CONTENT='{"model": "my/own"}'))
    assert '"model": "my/own"' in variables["OPENCODE_CONFIG_CONTENT"]
    with pytest.raises(AgentError, match="OPENCODE_CONFIG_CONTENT must be a JSON object"):
        KNOWN["opencode"].variables(setup_in(repository, OPENCODE_CONFIG_CONTENT="{model"))
