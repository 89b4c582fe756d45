import json
import re
import subprocess
import sys
import urllib.request

import pytest

from moot import Team, TeamError
from moot.templates import TEMPLATES, write_template
from tests.support.programs import ROOT

FOLDERS = {
    file.parent.name for pattern in ("examples", "app/moot/templates") for file in ROOT.glob(f"{pattern}/*/moot.yaml*")
}


def test_every_example_is_a_template_and_an_unknown_name_lists_them(tmp_path):
    with pytest.raises(TeamError, match="no template 'votes'") as refused:
        write_template("votes", tmp_path)
    assert set(re.findall(r"(?m)^  (\S+) +\w", str(refused.value))) == FOLDERS
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_a_team(name, project, monkeypatch):
    monkeypatch.setenv("MOOT_MODEL", "openai:gpt-5")
    project.install("claude-agent-acp", "codex-acp", "gemini", "opencode")
    written = write_template(name, project.work, "make check" if name == "best-of" else None)
    assert written.files == sorted(path.name for path in project.work.iterdir())
    assert isinstance(project.team(), Team)


def test_a_coding_team_has_the_agents_that_are_installed_and_a_missing_adapter_is_named(project, moot):
    project.install("claude", "codex", "codex-acp", "opencode")
    printed = moot.run("init", "panel", cwd=project.work).stdout
    assert "Its coding agents: codex, opencode." in printed
    assert re.search("claude is left out.*npm install -g @agentclientprotocol/claude-agent-acp", printed)
    assert re.findall(r"acp: (\w+)", (project.work / "moot.yaml").read_text()) == ["codex", "opencode"]


@pytest.mark.parametrize(
    ("name", "programs", "said"),
    [
        ("review", [], r"a coding agent, and found none.*(\n  npm install -g \S+){4}$"),
        ("panel", ["gemini"], r"2 coding agents, and found only gemini.*(\n  npm install -g \S+){3}$"),
        ("debate", ["gemini", "codex"], r"codex-acp  # You have codex, but not this ACP adapter"),
        ("best-of", ["gemini", "opencode"], r"Found no tests here.*--tests"),
    ],
)
def test_what_a_coding_team_lacks_is_said_and_nothing_is_written(project, name, programs, said):
    project.install(*programs)
    with pytest.raises(TeamError, match=said):
        write_template(name, project.work)
    assert list(project.work.iterdir()) == []


NODE = '{"scripts": {"test": "jest"}}'
NO_NODE_TESTS = json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})


@pytest.mark.parametrize(
    ("files", "tests", "setup"),
    [
        ({"package.json": NODE, "package-lock.json": ""}, "npm run test", "npm ci"),
        ({"package.json": NODE, "pnpm-lock.yaml": ""}, "pnpm run test", "pnpm install --frozen-lockfile"),
        ({"package.json": NO_NODE_TESTS, "go.mod": ""}, "go test ./...", None),
        ({"Cargo.toml": ""}, "cargo test", None),
        ({"gradlew": "", "build.gradle": ""}, "./gradlew test", None),
        ({"tests/unit/test_a.py": ""}, "python3 -m pytest", None),
        ({"test_a.py": "", "uv.lock": ""}, "uv run pytest", None),
        ({"test_a.py": "", ".venv/bin/python": ""}, "'{work}/.venv/bin/python' -m pytest", None),
        ({"Makefile": "all:\ntest: all\n"}, "make test", None),
    ],
)
def test_the_projects_tests_are_found(project, files, tests, setup):
    project.install("gemini", "opencode")
    project.write(files)
    notes = [
        f"Its tests: {tests.format(work=project.work)}",
        *([f"Each worktree first runs: {setup}"] if setup else []),
    ]
    assert write_template("best-of", project.work).notes[1:] == notes
    assert isinstance(project.team(), Team)


@pytest.mark.parametrize("clash", ["judges.py", "moot.yaml"])
@pytest.mark.parametrize("make", [lambda path: path.write_text("mine"), lambda path: path.symlink_to("nowhere")])
def test_a_clash_writes_nothing_at_all(clash, make, tmp_path):
    make(path := tmp_path / clash)
    with pytest.raises(TeamError, match=f"already has {clash}, so nothing was written"):
        write_template("vote", tmp_path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.is_symlink() or path.read_text() == "mine"


def test_the_agent_comes_with_a_test_that_passes(moot):
    assert "-m unittest test_agent" in moot.run("init", "agent").stdout
    done = subprocess.run([sys.executable, "-m", "unittest"], cwd=moot.folder, capture_output=True, text=True)
    assert done.returncode == 0 and "Ran 2 tests" in done.stderr


@pytest.mark.slow
def test_the_agents_dockerfile_has_a_command_that_serves_it(moot):
    write_template("agent", moot.folder)
    (moot.folder / "moot.yaml").unlink()  # The image has only agent.py.
    command = json.loads(re.search(r"(?m)^CMD (.*)", (moot.folder / "Dockerfile").read_text())[1])
    url = moot.serve(*command[: command.index("--host")], env={"MOOT_TOKEN": "a-secret"}).url
    with urllib.request.urlopen(f"{url}/healthz") as health:  # What the base image checks.
        assert health.status == 200
    assert Team({"counter": {"url": url, "token": "a-secret"}}).ask_sync("a b").data == {"words": 2}


@pytest.mark.parametrize("command", ["make lint && make test", "CI=1 go test -run '{{A}}' # all", 'a "b: c"\nd'])
def test_any_shell_line_can_be_the_test_command(project, command):
    project.install("gemini", "opencode")
    write_template("best-of", project.work, command)
    assert isinstance(project.team(), Team)
