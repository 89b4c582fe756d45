"""Files of secrets that git does not ignore are in a worktree, but not in the journal or in what agents are sent."""

import base64
import re

import pytest

from tests.support.repository import script, sh

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----"


def packs_in(folder):
    stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    return re.findall(base64.b64encode(b"PACK\0\0"), stored)


@pytest.mark.parametrize(
    ("name", "text", "is_journalled"),
    [("notes.txt", "plain", True), (".env.example", "A=", True), (".env", "A=hunter2", False), ("deploy", KEY, False)],
)
def test_an_uncommitted_file_of_secrets_is_not_journalled(team_of, repo, home, name, text, is_journalled):
    (repo / name).write_text(text)
    run = team_of(script(f"cat {name}", worktree=True)).ask_sync("go")
    assert run.answer.startswith(text)
    assert bool(packs_in(home)) == is_journalled


@pytest.mark.slow
def test_a_patch_of_one_reaches_no_merging_agent_and_is_applied(team_of, repo, moot):
    (repo / ".env").write_text("A=hunter2\n")
    sent = []

    def judge(job):
        sent.append(b"".join(file.read() for file in job.files if file.base64))
        return "fine"

    edits = [script("echo B=1 >> .env", worktree=True), script("echo plain > c.txt", worktree=True)]
    team = team_of({"parallel": edits, "merge": "judge"}, agents={"judge": judge})
    run = team.ask_sync("go")
    assert b"+plain" in sent[0]
    assert b"hunter2" not in sent[0]
    moot.run("apply", run.run_id, "--step", "main/0", cwd=repo)
    assert sh(repo, "cat .env") == "A=hunter2\nB=1"
