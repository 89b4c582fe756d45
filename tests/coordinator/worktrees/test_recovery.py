"""No work in a worktree is lost or done twice, by a retry, a crash or the loss of its folder."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from moot import AgentError, Question
from tests.support.processes import eventually, soon
from tests.support.repository import script, sh


def patches(run):
    return {patch.step: run.files[patch.file].read() for patch in run.patches}


def added_lines(run):
    [patch] = patches(run).values()
    return [line[1:] for line in patch.decode().splitlines() if line.startswith("+") and not line.startswith("+++")]


@pytest.fixture
def gate(tmp_path):
    """A script that fails until the file is there."""
    return tmp_path / "gate"


async def test_a_retry_restores_what_it_reuses_on_the_same_snapshot(team_of, repo, shell, gate, leftovers):
    sh(repo, "echo uncommitted > b.txt")
    steps = [
        script(r"echo first >> a.txt; printf '\0' > bin"),
        script(f"echo second >> a.txt; ls {gate} bin; cat b.txt"),
    ]
    async with team_of({"sequence": steps, "worktree": {"setup": ["sh", "-c", "echo $$ > lock"]}}) as team:
        failed = await team.ask("go")
        assert (failed.status, added_lines(failed)) == ("failed", ["first", "second"])
        sh(repo, f"echo later > b.txt; touch {gate}")
        run = await team.retry(failed.run_id)
    assert [step.reused for step in run.steps] == [True, False]
    assert "uncommitted" in run.answer
    assert (patches(run), len(shell.scripts), leftovers()) == (patches(failed), 3, [])


async def test_a_retry_with_nothing_to_reuse_starts_from_the_files_as_they_now_are(team_of, repo):
    async with team_of(script("true", worktree={"setup": ["sh", "setup.sh"]})) as team:
        failed = await team.ask("go")
        (repo / "setup.sh").touch()
        assert (failed.status, (await team.retry(failed.run_id)).status) == ("failed", "completed")


async def test_a_reply_that_was_made_on_other_files_is_not_reused(team_of, gate):
    edit = script(f"echo $$ > a.txt; ls {gate}", fallback=script("true"))
    flow = {"sequence": [edit, script("cat a.txt"), script(f"ls {gate}")], "worktree": True}
    async with team_of(flow) as team:
        failed = await team.ask("go")
        gate.touch()
        run = await team.retry(failed.run_id)
    assert (run.status, any(step.reused for step in run.steps)) == ("completed", False)


@pytest.mark.parametrize("order", [1, -1])
async def test_calls_that_ran_at_once_in_a_worktree_are_both_restored(team_of, gate, order):
    replied = asyncio.Event()

    async def slow(job):
        sh(job.workspace, "echo half > slow; touch scratch")
        await replied.wait()
        sh(job.workspace, "echo whole > slow; rm scratch")
        return "slow"

    async def quick(job):
        await soon((job.workspace / "scratch").exists)
        sh(job.workspace, "echo quick > quick")
        return "quick"

    flow = {"sequence": [{"parallel": ["slow", "quick"][::order]}, script(f"ls {gate}")], "worktree": True}
    async with team_of(flow, agents={"slow": slow, "quick": quick}) as team:
        async for event in team.stream("go"):
            if (event.type, event.agent) == ("replied", "quick"):
                replied.set()
        gate.touch()
        run = await team.retry(event.run_id)
    assert [step.reused for step in run.steps] == [True, True, False]
    assert (run.patches[0].summary, added_lines(run)) == ("2 files, +2 -0", ["quick", "whole"])


async def test_a_lost_worktree_is_made_again_from_the_journal(team_of, repo, leftovers):
    def ask(job):
        if job.answer is None:
            sh(job.workspace, "echo asked >> a.txt")
            return Question("More?")
        return sh(job.workspace, "cat a.txt new deps.ignored")

    sh(repo, "echo untracked > new")
    flow = {
        "sequence": [script("echo first >> a.txt"), "asker"],
        "worktree": {"setup": ["cp", "b.txt", "deps.ignored"]},
    }
    async with team_of(flow, agents={"asker": ask}) as team:
        run = await team.ask("go")
    shutil.rmtree(*leftovers())
    sh(repo, "rm new; echo later > a.txt; git commit -qam later")
    async with team_of(flow, agents={"asker": ask}) as team:
        run = await team.answer(run.run_id, "yes")
    assert run.answer.split()[:5] == ["one", "first", "asked", "untracked", "two"]


def test_a_reply_whose_work_went_with_its_folder_is_a_failure(team_of):
    run = team_of(script('touch c; rm -rf "$PWD"; echo Edited.', worktree=True)).ask_sync("go")
    assert (run.error.code, run.patches) == ("interrupted", [])


async def test_changes_that_cannot_be_saved_stay_on_disk_until_the_run_is_pruned(team_of, leftovers, moot, repo):
    async with team_of(script("touch work; echo broken > ../../index", worktree=True)) as team:
        run = await team.ask("go")
    [folder] = leftovers()
    assert f"left in {folder}" in run.error.message
    assert list(folder.rglob("project/work"))
    await asyncio.to_thread(moot.run, "prune", "--days", 0, cwd=repo)
    assert leftovers() == []


def test_moots_own_files_in_the_repository_are_not_copied(team_of, repo, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(repo / "state"))
    monkeypatch.setenv("MOOT_STORE", str(repo / "runs.db"))
    assert team_of(script("ls", worktree=True)).ask_sync("go").steps[0].text == "a.txt\nb.txt"


@pytest.mark.slow
async def test_a_run_cut_anywhere_between_calls_with_its_folders_lost_ends_with_the_same_patches(team_of, repo, home):
    def fail(job):
        sh(job.workspace, "echo failed >> a.txt")
        raise AgentError("No.")

    sh(repo, "echo untracked > new")
    inner = script("cat new a.txt >> b.txt", worktree=True)
    outer = {"sequence": [{"call": "fail", "fallback": script("echo x >> a.txt")}, inner], "worktree": True}
    flow = {"parallel": [outer, script("rm new", worktree=True)], "need": "all", "limit": 1}
    async with team_of(flow, agents={"fail": fail}) as team:
        whole = await team.ask("go")
    [store] = home.glob("teams/*/runs.db")
    with closing(sqlite3.connect(store)) as db:
        events = db.execute("SELECT id, run, type, body FROM events ORDER BY id").fetchall()
    assert len(patches(whole)) == 3
    for count in range(1, len(events)):
        kinds = [kind for _, _, kind, _ in events[:count]]
        if kinds.count("sending") > kinds.count("finished"):  # A call that is under way is interrupted, as above.
            continue
        with closing(sqlite3.connect(store)) as db, db:
            db.execute("DELETE FROM events")
            db.executemany("INSERT INTO events (id, run, type, body) VALUES (?, ?, ?, ?)", events[:count])
            db.execute("UPDATE runs SET status = 'working', owner = NULL, due = 0")
        shutil.rmtree(store.parent / "agents", ignore_errors=True)
        async with team_of(flow, agents={"fail": fail}) as team:
            run = await team.resume(whole.run_id)
        assert (run.answer, patches(run)) == (whole.answer, patches(whole)), events[count - 1]


@pytest.mark.slow
@pytest.mark.usefixtures("either_store")
@pytest.mark.parametrize("then", ["resume", "cancel"])
@pytest.mark.sample("sqlite-cancel", "postgres-resume")
def test_a_call_that_outlives_its_coordinator_still_gets_its_patch(moot, repo, gate, leftovers, then):
    hold = f"echo second >> a.txt; touch {gate}.held; until [ -e {gate} ]; do sleep 0.02; done; echo third >> a.txt"
    flow = {"sequence": [script("echo first >> a.txt"), script(hold)], "worktree": True}
    moot.write("moot.yaml", json.dumps({"agents": {"sh": {"command": ["sh"]}}, "flows": {"main": flow}}))
    process = moot.start("ask", "go", "--workspace", repo)
    run_id = process.says(r"Run (\S+) started")[1]
    eventually(gate.with_suffix(".held").exists)
    process.kill()
    process.wait()
    assert len(leftovers()) == 1
    if then == "resume":
        gate.touch()
    moot.run(then, run_id)
    assert leftovers() == []
    moot.run("apply", run_id)
    assert sh(repo, "cat a.txt").split() == ["one", "first", "second", "third"][: 4 if then == "resume" else 3]
