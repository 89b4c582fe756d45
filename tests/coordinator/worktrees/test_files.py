"""What a worktree starts from, what its patch holds, and that the user's repository is left alone."""

import shutil

import pytest

from tests.support.repository import IDENTITY, files_in, make_repository, script, sh

UNCOMMITTED = r"""
    printf 'caf\351\r\nline\r\n' > latin.txt; printf '\0\1\2' > old.bin; echo gone > gone.txt; echo x > folder
    echo 'exit 0' > run.sh; ln -s a.txt link; mkdir deep; echo d > deep/d.txt; echo kept > tracked.ignored
    printf '*.txt text=auto eol=lf ident\n' > .gitattributes
    git add -f .; git commit -qm second
    echo staged > b.txt; git add b.txt; echo unstaged >> b.txt; rm gone.txt
    echo new > 'un tracked é.txt'; echo no > x.ignored; echo private > excluded; echo excluded >> .git/info/exclude
    rm -r deep; ln -s .. deep
    """
EDITS = r"""
    printf 'na\357ve\r\n' >> latin.txt; printf '\0\377' > old.bin; printf '\0new' > new.bin; chmod +x run.sh
    rm link a.txt folder; ln -s b.txt link; mkdir folder; echo inside > folder/file; touch empty
    printf 'no newline' > "$(printf 'odd\377\nname')"; echo more >> 'un tracked é.txt'; echo 2 >> tracked.ignored
    """


def test_the_reply_gains_a_patch_and_its_summary(team_of, repo, leftovers):
    run = team_of(script("echo 1 > a.txt; echo 3 > c.txt; echo Edited.", worktree=True)).ask_sync("go")
    assert run.answer == "Edited.\n\nchanges.patch of step main: 2 files, +2 -1\n- a.txt (+1 -1)\n- c.txt (+1 -0)"
    [patch] = run.files
    assert (patch.name, sh(repo, "git status --porcelain"), leftovers()) == ("changes.patch", "", [])
    (repo.parent / "changes.patch").write_bytes(patch.read())
    assert sh(repo, "git apply ../changes.patch; cat a.txt c.txt") == "1\n3"


def test_a_step_that_changes_nothing_has_no_patch(team_of):
    run = team_of(script("echo junk > x.ignored", worktree=True)).ask_sync("go")
    assert (run.answer, run.files, run.patches) == ("done\n\nStep main changed no files.", [], [])


def test_it_starts_from_the_users_files_as_they_are(team_of, repo):
    sh(repo, UNCOMMITTED)
    seen = {}
    team_of(
        {"call": "look", "worktree": True}, agents={"look": lambda job: seen.update(files_in(job.workspace))}
    ).ask_sync("go")
    assert seen == {name: file for name, file in files_in(repo).items() if name not in ("x.ignored", "excluded")}


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--object-format=sha256"])
def test_applying_a_patch_gives_the_very_bytes_that_the_agent_left(team_of, moot, tmp_path, options):
    repo = make_repository(tmp_path / "other", options)
    sh(repo, UNCOMMITTED + "git config core.autocrlf true; chmod 600 latin.txt")
    twin = shutil.copytree(repo, tmp_path / "twin", symlinks=True)
    sh(twin, EDITS)
    before = files_in(repo, with_git=True)
    run = team_of(script(EDITS, worktree=True), repo).ask_sync("go")
    assert files_in(repo, with_git=True) == before
    moot.run("apply", run.run_id, cwd=repo)
    assert files_in(repo, with_git=True) == files_in(twin, with_git=True)
    assert (repo / "latin.txt").stat().st_mode & 0o777 == 0o600


def test_an_agents_git_commands_touch_nothing_of_the_users(team_of, repo):
    sh(repo, "git branch other; echo stashed > a.txt; git stash -q; echo mine > b.txt")
    before = files_in(repo, with_git=True)
    work = """git status --porcelain; git log --format=%s other; git stash list; git remote
        git branch -qD other; git stash clear; git checkout -qb work; echo 1 > a.txt; git commit -qam work; git gc -q"""
    run = team_of(script(work, worktree=True)).ask_sync("go")
    assert run.answer == "M b.txt\nfirst\n\nchanges.patch of step main: 1 file, +1 -1\n- a.txt (+1 -1)"
    assert files_in(repo, with_git=True) == before


def test_no_hook_monitor_or_filter_runs(team_of, repo, tmp_path, no_git_settings):
    trap = tmp_path / "trap"
    trap.write_text(f'#!/bin/sh\necho "$0" >> {tmp_path}/ran\n')
    trap.chmod(0o755)
    sh(repo, "mkdir hooks; echo '* filter=f diff=f' > .gitattributes")
    for hook in ("post-checkout", "pre-commit", "post-index-change", "reference-transaction"):
        shutil.copy(trap, repo / ".git/hooks" / hook)
        shutil.copy(trap, repo / "hooks" / hook)
    no_git_settings.write_text("[core]\nhooksPath = hooks\n")
    keys = ("core.fsmonitor", "filter.f.clean", "filter.f.smudge", "diff.f.textconv", "diff.external")
    plant = "; ".join(f"git config {key} {trap}" for key in keys)
    sh(repo, plant)
    run = team_of(script(f"echo 1 > a.txt; git commit -qam work; {plant}", worktree=True)).ask_sync("go")
    assert [patch.summary for patch in run.patches] == ["1 file, +1 -1"]
    assert not (tmp_path / "ran").exists()


def test_a_repository_with_no_commit(team_of, tmp_path):
    sh(tmp_path, "git init -q fresh; echo one > fresh/a.txt")
    run = team_of(script("cat a.txt; echo 1 > a.txt", worktree=True), tmp_path / "fresh").ask_sync("go")
    assert run.answer == "one\n\nchanges.patch of step main: 1 file, +1 -1\n- a.txt (+1 -1)"


def test_a_workspace_in_a_linked_worktree_of_a_shallow_clone(team_of, repo, tmp_path):
    sh(repo, f"git commit -qm second --allow-empty; git clone -q --depth 1 file://{repo} ../clone")
    sh(tmp_path / "clone", "git worktree add -q ../linked")
    run = team_of(script("git log --format=%s; cat a.txt", worktree=True), tmp_path / "linked").ask_sync("go")
    assert run.answer.startswith("second\none\n")


def test_a_sparse_checkout_of_a_partial_clone(team_of, repo, tmp_path):
    sh(repo, "mkdir far; echo far > far/file; git add .; git commit -qm far; git config uploadpack.allowFilter true")
    sh(tmp_path, f"git clone -q --filter=blob:none --sparse file://{repo} clone")
    run = team_of(script("ls; echo 1 > a.txt", worktree=True), tmp_path / "clone").ask_sync("go")
    assert run.answer == "a.txt\nb.txt\n\nchanges.patch of step main: 1 file, +1 -1\n- a.txt (+1 -1)"


def test_the_files_of_submodules_and_inner_repositories_are_plain_files(team_of, repo, tmp_path):
    make_repository(tmp_path / "library")
    sh(repo, "git -c protocol.file.allow=always submodule -q add ../library; git commit -qm library")
    sh(repo, "echo edited > library/b.txt; echo no > library/x.ignored")
    work = f"ls library; cat library/b.txt; echo 1 > library/a.txt; git init -q new; cd new; {IDENTITY}; echo n > n"
    run = team_of(script(work, worktree=True)).ask_sync("go")
    assert run.answer.startswith("a.txt\nb.txt\nedited\n")
    assert run.answer.endswith("- library/a.txt (+1 -1)\n- new/n (+1 -0)")


@pytest.mark.slow
def test_a_workspace_that_is_a_subfolder_gets_a_patch_of_that_folder_alone(team_of, repo, moot):
    sh(repo, "mkdir -p 'pkg [1]/app'; echo old > 'pkg [1]/app/c.txt'")
    workspace = repo / "pkg [1]/app"
    work = "cat ../../a.txt > c.txt; echo stray > ../../b.txt"
    run = team_of(script(work, worktree=True), workspace).ask_sync("go")
    assert run.answer.endswith("1 file, +1 -1\n- c.txt (+1 -1)")
    assert run.gaps == ["Step main changed files outside the workspace, which its patch leaves out: b.txt"]
    moot.run("apply", run.run_id, cwd=workspace)
    assert sh(workspace, "cat c.txt ../../b.txt") == "one\ntwo"


@pytest.mark.parametrize(("folder", "said"), [("plain", "needs a git repository"), ("project/a.ignored", "ignores")])
def test_without_a_repository_the_error_says_so(team_of, tmp_path, shell, folder, said, leftovers):
    (tmp_path / folder).mkdir()
    run = team_of(script("true", worktree=True), tmp_path / folder).ask_sync("go")
    assert said in run.error.message
    assert "git init" in run.error.message
    assert (shell.scripts, leftovers()) == ([], [])


def test_what_setup_makes_is_there_for_agents_and_not_in_the_patch(team_of):
    setup = ["sh", "-c", "echo installed > deps.ignored; echo $$ > lock; echo touched > b.txt"]
    run = team_of(script("cat deps.ignored; echo 1 > a.txt", worktree={"setup": setup})).ask_sync("go")
    assert run.answer == "installed\n\nchanges.patch of step main: 1 file, +1 -1\n- a.txt (+1 -1)"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"setup": ["sh", "-c", "echo no network >&2; exit 3"]}, "exited with code 3.\nstderr: no network"),
        ({"setup": ["no-such-installer"]}, "Cannot run no-such-installer"),
        ({"setup": ["sleep", "60"], "setup_timeout": 0.1}, "Raise `setup_timeout`"),
    ],
)
def test_a_setup_that_fails_fails_the_step(team_of, shell, options, said, leftovers):
    run = team_of(script("true", worktree=options)).ask_sync("go")
    assert said in run.error.message
    assert (shell.scripts, leftovers()) == ([], [])


def test_setup_gets_none_of_moots_secrets(team_of, monkeypatch):
    monkeypatch.setenv("MOOT_TOKEN", "a-long-secret-token")
    setup = ["sh", "-c", "echo ${MOOT_TOKEN-unset} > seen.ignored"]
    assert team_of(script("cat seen.ignored", worktree={"setup": setup})).ask_sync("go").answer.startswith("unset")
