"""`moot apply`, and programs in a worktree."""

import json
import os

import pytest

from moot.apply import apply_patch
from moot_core.errors import Refusal
from tests.support.programs import ROOT
from tests.support.repository import files_in, script, sh
from tests.test_docs import follow

pytestmark = pytest.mark.slow


@pytest.fixture
def write_team(moot, repo):
    moot.folder = repo

    def write(flow, agents=None, **keys):
        moot.write(
            "moot.yaml",
            json.dumps({"agents": {"sh": {"command": ["sh"]}, **(agents or {})}, "flows": {"main": flow}, **keys}),
        )

    return write


def test_the_example_in_the_docs_prints_what_the_page_says(moot, repo):
    moot.folder = repo
    follow(moot, (ROOT / "docs/worktrees.md").read_text().partition("\n## What")[0])
    assert (repo / "greeting.txt").read_text() == "HELLO\n"


def test_check_says_when_there_is_no_repository(moot):
    moot.write("moot.yaml", "{agents: {sh: {command: [sh]}}, flows: {main: {call: sh, worktree: true}}}")
    assert "needs a git repository" in moot.run("check", code=1).stdout


def test_with_several_patches_apply_lists_them_and_takes_a_path_or_a_name(moot, repo, write_team):
    failing = script("echo 2 > b.txt; false", worktree=True, **{"as": "second"})
    write_team({"parallel": [script("echo 1 > a.txt", worktree=True), failing]})
    asked = moot.run("ask", "go")
    run_id = moot.json("runs")[0]["run_id"]
    assert f"moot apply {run_id} --step main/1" in asked.stderr
    listed = moot.run("apply", run_id, code=2).stdout
    assert listed.splitlines()[1:] == ["main/0  sh      1 file, +1 -1", "main/1  second  1 file, +1 -1"]
    assert "has no patch at 'third'" in moot.run("apply", run_id, "--step", "third", code=2).stderr
    assert sh(repo, "cat a.txt b.txt") == "one\ntwo"
    moot.run("apply", run_id, "--step", "main/0")
    moot.run("apply", run_id, "--step", "second", "--team", repo / "moot.yaml", cwd=repo.parent)
    assert sh(repo, "cat a.txt b.txt; git diff --cached") == "1\n2"
    assert "applied already" in moot.run("apply", run_id, "--step", "second", code=1).stderr


def test_a_patch_that_does_not_fit_changes_nothing(moot, repo, team_of):
    run = team_of(script("echo 1 > a.txt; echo 2 > b.txt; touch c", worktree=True)).ask_sync("go")
    (repo / "b.txt").write_text("mine\n")
    before = files_in(repo, with_git=True)
    assert "b.txt: patch does not apply" in moot.run("apply", run.run_id, code=1, cwd=repo).stderr
    assert files_in(repo, with_git=True) == before


def test_a_write_that_fails_half_way_is_undone(moot, repo, team_of):
    work = "echo 1 > a.txt; rm b.txt; mkdir -p c/d; touch c/d/e; mkdir z; touch z/file"
    run = team_of(script(work, worktree=True)).ask_sync("go")
    (repo / "z").write_text("in the way\n")
    before = files_in(repo, with_git=True)
    assert "nothing was changed" in moot.run("apply", run.run_id, code=1, cwd=repo).stderr
    assert (files_in(repo, with_git=True), (repo / "c").exists()) == (before, False)


@pytest.mark.parametrize("name", ["../outside", "link/outside", ".git/hooks/pre-commit"])
async def test_a_patch_never_writes_outside_the_workspace(repo, tmp_path, name):
    (repo / "link").symlink_to(tmp_path)
    before = files_in(tmp_path, with_git=True)
    patch = f"diff --git a/{name} b/{name}\nnew file mode 100644\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+text\n"
    with pytest.raises(Refusal, match="nothing was changed"):
        await apply_patch(patch.encode(), "", repo)
    assert files_in(tmp_path, with_git=True) == before


def test_a_patch_over_the_limit_is_a_link_that_retry_and_apply_still_read(moot, repo, write_team, tmp_path, leftovers):
    (repo / "untracked").write_bytes(os.urandom(5000))
    steps = [script("cp untracked copy"), script(f"cmp untracked copy && ls {tmp_path}/gate")]
    write_team({"sequence": steps, "worktree": True}, limits={"file_bytes": 1000})
    failed = moot.json("ask", "go", code=1)
    (tmp_path / "gate").touch()
    run = moot.json("retry", failed["run_id"])
    assert run["steps"][0]["reused"]
    assert run["files"][0]["uri"].startswith("file://")
    assert "over limits.file_bytes" in run["answer"]
    moot.run("apply", run["run_id"])
    assert (repo / "copy").read_bytes() == (repo / "untracked").read_bytes()
    moot.run("prune", "--days", 0)
    assert leftovers() == []


def test_apply_fetches_a_servers_patch_into_the_callers_own_clone(moot, repo, write_team, tmp_path):
    write_team(script(r"echo 1 > a.txt; printf '\0\1' > bin", worktree=True))
    server = moot.serve("up")
    sh(tmp_path, "git clone -q project clone")
    run = moot.json("ask", "go", "--server", server.url)
    moot.run("apply", run["run_id"], "--server", server.url, cwd=tmp_path / "clone")
    assert (sh(tmp_path, "cat project/a.txt clone/a.txt"), (tmp_path / "clone/bin").read_bytes()) == ("one\n1", b"\0\1")


def test_a_programs_files_and_folder_are_the_worktrees(moot, repo, write_team):
    sh(repo, "mkdir sub; touch sub/keep; echo 'echo old' > test.sh; echo 'echo tool' > tool.ignored")
    agents = {
        "tests": {"command": ["sh", "test.sh"]},
        "tool": {"command": ["sh", "tool.ignored"]},
        "below": {"command": ["sh", "-c", "touch made; git add -A"], "cwd": "sub"},
    }
    write_team({"sequence": [script("echo 'echo new' > test.sh"), "tests", "tool", "below"], "worktree": True}, agents)
    before = files_in(repo, with_git=True)
    run = moot.json("ask", "go", env={"GIT_DIR": str(repo / ".git"), "GIT_INDEX_FILE": str(repo / ".git/index")})
    assert [step["text"] for step in run["steps"][1:3]] == ["new", "tool"]
    assert "- sub/made" in run["answer"]
    assert files_in(repo, with_git=True) == before


def test_a_patch_that_would_fit_twice_is_applied_once(moot, repo, team_of):
    sh(repo, "yes same | head -5 > a.txt")
    run = team_of(script("echo same >> a.txt", worktree=True)).ask_sync("go")
    moot.run("apply", run.run_id, cwd=repo)
    assert "applied already" in moot.run("apply", run.run_id, cwd=repo, code=1).stderr
    assert (repo / "a.txt").read_text() == "same\n" * 6
