"""Users still have the review team that ran coding agents as commands. old_review/ is that team: never edit it."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.mcp import RawMcp

STAND_IN = """#!{python} -IS
import json, os, subprocess, sys
with open({log!r}, "a") as log:
    print(json.dumps({{"name": {name!r}, "argv": sys.argv[1:], "prompt": sys.stdin.read()}}), file=log)
{then}
"""


class Assistants:
    def __init__(self, folder):
        self.bin, self.log = folder / "bin", folder / "calls"
        self.log.touch()

    def install(self, name, then):
        (self.bin / name).write_text(STAND_IN.format(python=sys.executable, log=str(self.log), name=name, then=then))
        (self.bin / name).chmod(0o755)

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture
def assistants(project, tmp_path):
    shutil.copytree(Path(__file__).with_name("old_review"), project.work, dirs_exist_ok=True)
    return Assistants(tmp_path)


async def test_findings_are_merged_by_place_and_a_question_does_not_review_again(project, assistants):
    project.git("init")
    (project.work / "ruff.toml").write_text("fix = true\nlint.select = ['F']\n")
    project.commit(staged="a = 1\n", unstaged="b = 1\n")
    (project.work / "staged.py").write_text("a = '{{ 7 * 7 }}'\n")
    project.git("add", "staged.py")
    (project.work / "unstaged.py").write_text("import os\n")
    assistants.install("claude", "print('- `unstaged.py:1`: Unused.\\n`staged.py:1: Odd.`\\nThat is all.')")
    assistants.install("codex", "print('1. **unstaged.py:1-2:** Drop `os`')")
    assistants.install("gemini", "sys.exit('Not signed in')")
    before = project.files()
    async with project.team() as team:
        review = await team.ask("Mind the imports")
        calls = {call["name"]: call for call in assistants.calls()}
        question = await team.ask("Which matters most?", thread=review.thread)
    assert review.partial and "Not signed in" in review.answer
    assert review.answer.startswith(
        "Asked: claude, codex, gemini, linters.\n\n"
        "## unstaged.py:1\n\n- claude: Unused.\n- codex: Drop `os`\n- linters: F401 [*] `os` imported but unused\n\n"
        "## staged.py:1\n\n- claude: Odd.\n\n## claude\n\nThat is all.\n\n## gemini\n\nFailed: "
    )
    for call in calls.values():
        assert all(part in call["prompt"] for part in ("+a = '{{ 7 * 7 }}'", "+import os", "Mind the imports"))
    assert "--tools Read,Grep,Glob --strict-mcp-config" in " ".join(calls["claude"]["argv"])
    assert "--sandbox read-only --ignore-user-config" in " ".join(calls["codex"]["argv"])
    assert f"--policy {project.work}/gemini-read-only.toml" in " ".join(calls["gemini"]["argv"])
    assert project.files() == before
    [asked] = assistants.calls()[3:]
    assert "codex: Drop `os`" in asked["prompt"] and "The question: Which matters most?" in asked["prompt"]
    assert [step.agent for step in question.steps] == ["claude"]
    assert question.answer.endswith("That is all.")


async def test_it_says_when_there_is_no_repository_no_change_or_no_assistant(project, assistants):
    async with project.team() as team:
        assert "Ask in a repository" in (await team.ask("Review")).error.message
        project.git("init")
        (project.work / "naïve name.py").write_text("print(missing)\n")
        project.git("add", "naïve name.py")
        first = await team.ask("Review")  # Before the first commit.
        assert (
            "Not installed, or switched off: claude, codex, gemini.\n\n## naïve name.py:1\n\n- linters: F821"
            in first.answer
        )
        assert "Install it" in (await team.ask("Why?", thread=first.thread)).error.message
        project.commit()
        assistants.install("codex", "")
        os.utime(project.work / "naïve name.py", (1, 1))
        assert (await team.ask("Review")).answer.startswith("There are no staged or unstaged changes")
    assert assistants.calls() == []


@pytest.mark.slow
def test_a_program_gets_the_hop_count_and_moot_starts_from_it(moot):
    moot.write("moot.yaml", "agents: {hops: {command: [printenv, MOOT_HOPS]}}")
    assert moot.json("ask", "Count")["answer"] == "1"
    assert moot.json("ask", "Count", env={"MOOT_HOPS": "5"})["answer"] == "6"
    server = RawMcp(moot.start("mcp", "--team", "moot.yaml", env={"MOOT_HOPS": "3"}))
    assert server.call("ask", request="Count")["answer"] == "4"
