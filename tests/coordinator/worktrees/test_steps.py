"""Worktrees among the other options and kinds of step."""

import asyncio

import pytest

from moot import Question, Team, TeamError
from tests.support.processes import soon
from tests.support.repository import script, sh


def summaries(run):
    return {patch.step: patch.summary for patch in run.patches}


def test_calls_below_a_step_share_its_worktree_and_branches_do_not(team_of):
    first = {"sequence": [script("echo 1 > a.txt"), script("cat a.txt b.txt")], "worktree": True}
    run = team_of({"parallel": [first, script("echo 2 > b.txt; cat a.txt b.txt", worktree=True)]}).ask_sync("go")
    assert {step.path: step.text for step in run.steps if step.text != "done"} == {
        "main/0/1/sh": "1\ntwo",
        "main/1/sh": "one\n2",
    }
    assert [run.files[patch.file].read().count(b"a.txt") for patch in run.patches] == [4, 0]


def test_the_items_of_a_map_start_from_one_snapshot_though_the_user_edits(team_of, repo):
    item = script(f"cat a.txt; echo later > {repo}/a.txt; touch {{{{ item }}}}", worktree=True)
    run = team_of({"map": item, "over": ["x", "y", "z"], "limit": 1}).ask_sync("go")
    assert ([step.text for step in run.steps], len(run.patches)) == (["one"] * 3, 3)


def test_a_later_worktree_has_what_the_run_has_done_in_the_users_folder(team_of):
    look = script("cat a.txt", worktree=True)
    run = team_of({"sequence": [look, script("echo 1 > a.txt"), look]}).ask_sync("go")
    assert [step.text for step in run.steps] == ["one", "done", "1"]


def test_an_inner_worktree_starts_from_the_outer_one_and_leaves_it_alone(team_of):
    inner = script("cat a.txt deps.ignored; echo 2 > b.txt", worktree=True)
    setup = {"setup": ["sh", "-c", "echo installed > deps.ignored"]}
    run = team_of({"sequence": [script("echo 1 > a.txt"), inner, script("cat b.txt")], "worktree": setup}).ask_sync(
        "go"
    )
    assert [step.text for step in run.steps] == ["done", "1\ninstalled", "two"]
    assert summaries(run) == {"main": "1 file, +1 -1", "main/1": "2 files, +2 -2"}


def test_a_fallback_gets_a_fresh_worktree_and_the_failed_step_keeps_its_patch(team_of, repo):
    last = script("cat a.txt; touch c d")
    flow = script("echo 1 > a.txt; false", worktree=True, fallback=script("false", fallback=last))
    run = team_of(flow).ask_sync("go")
    assert run.answer.startswith("one\n")
    assert summaries(run) == {"main": "1 file, +1 -1", "main/@fallback/@fallback": "2 files, +0 -0"}
    assert sh(repo, "git status --porcelain") == ""


async def test_a_followup_gets_a_worktree_too(team_of, repo):
    async with team_of(script("true", worktree=True, followup=script("touch c"))) as team:
        run = await team.ask("more", thread=(await team.ask("go")).thread)
    assert (list(summaries(run)), sh(repo, "git status --porcelain")) == (["main/@followup"], "")


def test_templates_read_the_changes_and_the_data(team_of):
    work = script("""echo 1 > a.txt; echo '{"ok": 7}'""", worktree=True, output="{{ input.data.ok }}", **{"as": "it"})
    shown = (
        "{{ it }} {{ it.changes.files }} {{ it.changes.added }} {{ '+1' in it.changes.patch }} {{ it.changes.command }}"
    )
    run = team_of({"sequence": [work], "output": shown}).ask_sync("go")
    assert run.answer == f'7 ["a.txt"] 1 True moot apply {run.run_id} --step main/0'


def test_a_vote_is_on_the_answers_and_a_merging_agent_is_told_the_changes(team_of):
    branches = [script(f"touch {name}; echo yes", worktree=True) for name in "cd"]
    assert team_of({"parallel": branches, "merge": "vote"}).ask_sync("go").answer.startswith("yes\n")

    def pick(job):
        return str([(each["changes"]["step"], each["changes"]["files"]) for each in job.data["replies"]])

    run = team_of({"parallel": branches, "merge": "pick"}, agents={"pick": pick}).ask_sync("go")
    assert run.answer == "[('main/0', ['c']), ('main/1', ['d'])]"


async def test_a_conversation_in_a_worktree_is_that_worktrees_own(team_of):
    def count(job):
        return str(len(job.history))

    twice = {"sequence": ["count", "count"], "worktree": True}
    async with team_of({"sequence": ["count", twice, twice, "count"]}, agents={"count": count}) as team:
        first = await team.ask("go")
        second = await team.ask("again", thread=first.thread)
    assert ["".join(step.text for step in run.steps) for run in (first, second)] == ["001011", "201013"]


def test_a_remote_agent_below_the_step_is_called_as_ever(team_of, worker):
    flow = {"sequence": [script("touch c; echo made"), "w"], "worktree": True}
    run = team_of(flow, agents={"w": worker.url}).ask_sync("go")
    assert run.answer == "did made\n\nchanges.patch of step main: 1 file, +0 -0\n- c (+0 -0)"


def test_an_agent_that_is_served_elsewhere_is_not_let_loose_on_its_own_workspace(repo, worker, monkeypatch):
    monkeypatch.setenv("MOOT_AGENT_URLS", f"edit={worker.url}")
    team = Team({"edit": {"command": ["sh"]}}, {"main": {"call": "edit", "worktree": True}}, workspace=repo)
    assert "cannot work in a worktree" in team.ask_sync("go").error.message
    assert worker.started == []


async def test_the_cache_serves_only_the_same_files_and_only_calls_that_change_nothing(team_of, repo, shell):
    flow = {"sequence": [script("cat a.txt", cache=60), script("touch c", cache=60)], "worktree": True}
    async with team_of(flow) as team:
        runs = [await team.ask("go"), await team.ask("go")]
        (repo / "a.txt").write_text("edited")
        runs.append(await team.ask("go"))
    assert [[step.reused for step in run.steps] for run in runs] == [[False, False], [True, False], [False, False]]
    assert all(run.patches for run in runs)


@pytest.mark.parametrize("how", ["cancel", "timeout", "race"])
async def test_work_that_is_cut_short_is_kept_as_a_patch(team_of, leftovers, how):
    written = []

    async def slow(job):
        (job.workspace / "half").write_text("done\n")
        written.append(True)
        await asyncio.sleep(60)

    async def quick(job):
        await soon(lambda: written)
        return "first"

    step = {"call": "slow", "worktree": True}
    flows = {"cancel": step, "timeout": step | {"timeout": 1}, "race": {"parallel": [step, "quick"], "race": True}}
    async with team_of(flows[how], agents={"slow": slow, "quick": quick}) as team:
        events = team.stream("go")
        run_id = (await anext(events)).run_id
        await soon(lambda: written)
        if how == "cancel":
            await team.cancel(run_id)
        run = [event async for event in events][-1].run
    assert (list(summaries(run).values()), leftovers()) == (["1 file, +1 -0"], [])


async def test_a_waiting_run_keeps_its_worktree_until_it_is_canceled(team_of, leftovers):
    def ask(job):
        (job.workspace / "draft").write_text("text\n")
        return Question("More?")

    async with team_of({"call": "asker", "worktree": True}, agents={"asker": ask}) as team:
        run = await team.ask("go")
        assert (run.status, summaries(run), len(leftovers())) == ("input_required", {"main": "1 file, +1 -0"}, 1)
        run = await team.cancel(run.run_id)
    assert (summaries(run), leftovers()) == ({"main": "1 file, +1 -0"}, [])


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ({"setup": "npm ci"}, "a command is a list"),
        ({"set_up": []}, "Did you mean 'setup'"),
        ("yes please", "true, or"),
    ],
)
def test_a_wrong_option_is_explained(team_of, value, said):
    with pytest.raises(TeamError, match=said):
        team_of(script("true", worktree=value))
