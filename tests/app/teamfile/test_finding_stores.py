"""A team keeps its runs and its agents' state, however it is reached."""

import hashlib
import shutil

import pytest

from moot import Team

TEAM = "agents: {counter: {python: 'counter:count'}}\nflows: {main: counter}"
COUNTER = """
    def count(job):
        job.state["calls"] = job.state.get("calls", 0) + 1
        return str(job.state["calls"])
"""


@pytest.fixture
def data_home(monkeypatch, home):
    """Sets XDG_DATA_HOME to a folder of that name, or to nothing, for a user with no MOOT_HOME."""
    monkeypatch.delenv("MOOT_HOME")
    monkeypatch.setenv("HOME", str(home))
    return lambda name: monkeypatch.setenv("XDG_DATA_HOME", str(home / name) if name else "")


def team_in(moot, folder):
    moot.write(f"{folder}/counter.py", COUNTER)
    return moot.write(f"{folder}/moot.yaml", TEAM)


def ask(file):
    return Team.load(file).ask_sync("count", thread="t")


def first_run_in(home, file):
    """Leaves only what format 1 has: a folder named by the file's real path."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOOT_HOME", str(home))
        run = ask(file.resolve())
    assert (home / "teams" / hashlib.sha256(bytes(file.resolve())).hexdigest()[:16] / "runs.db").is_file()
    assert not (home / "links").exists()
    return run


def run_ids(moot, file):
    return [run["run_id"] for run in reversed(moot.json("runs", "--team", file))]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["moot.yaml", "..data/moot.yaml"])
@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.sample("False-moot.yaml", "True-..data/*")
def test_a_links_target_may_move(moot, home, name, is_stored):
    team_in(moot, "..1")
    (moot.folder / "..data").symlink_to("..1")
    for each in ("moot.yaml", "counter.py"):
        (moot.folder / each).symlink_to(f"..data/{each}")
    file = moot.folder / name
    first = first_run_in(home, file) if is_stored else ask(file)
    assert run_ids(moot, file) == [first.run_id]

    team_in(moot, "..2")
    (moot.folder / "..data").unlink()
    (moot.folder / "..data").symlink_to("..2")
    shutil.rmtree(moot.folder / "..1")
    second = ask(file)
    assert second.answer == "2"
    assert run_ids(moot, file) == [first.run_id, second.run_id]


@pytest.mark.slow
@pytest.mark.parametrize("order", [("shell", "", "ide"), ("", "shell", "ide")])
def test_every_data_home_sees_one_store(moot, data_home, order):
    file, answers = team_in(moot, "team"), []
    for name in order:
        data_home(name)
        answers.append(ask(file).answer)
    assert answers == ["1", "2", "3"]


@pytest.mark.slow
def test_a_store_in_a_data_home_is_found_though_the_ide_made_an_empty_one(moot, home, data_home):
    file = team_in(moot, "team")
    first = first_run_in(home / "shell/moot", file)
    data_home("")
    assert run_ids(moot, file) == []
    data_home("shell")
    assert run_ids(moot, file) == [first.run_id]
    data_home("")
    assert ask(file).answer == "2"


@pytest.mark.slow
def test_two_stores_with_runs_are_both_found_and_can_be_joined(moot, home, data_home):
    file = team_in(moot, "team")
    data_home("")
    in_ide, in_shell = ask(file), first_run_in(home / "shell/moot", file)
    data_home("shell")
    assert run_ids(moot, file) == [in_shell.run_id]
    exported = moot.run("export", "--team", file)
    assert "`moot export | XDG_DATA_HOME= moot import`" in exported.stderr
    data_home("")
    assert run_ids(moot, file) == [in_ide.run_id]
    moot.run("import", "--team", file, stdin=exported.stdout)
    shutil.rmtree(home / "shell/moot/teams")
    data_home("shell")
    assert set(run_ids(moot, file)) == {in_ide.run_id, in_shell.run_id}


@pytest.mark.parametrize("setting", ["MOOT_HOME=state", "MOOT_STORE=state/runs.db"])
@pytest.mark.quick_cases(1)
def test_a_relative_path_in_the_env_file_is_one_store_from_any_folder(moot, monkeypatch, data_home, setting):
    file = moot.write("team/moot.yaml", "agents: {a: {replies: [hi]}}\nflows: {main: a}")
    moot.write("team/.env", setting)
    monkeypatch.chdir(file.parent)
    run = ask(file)
    assert run_ids(moot, file) == [run.run_id]


async def test_a_store_with_only_lessons_is_not_hidden_by_an_empty_one(moot, home, data_home, monkeypatch):
    file = moot.write("moot.yaml", "agents: {desk: {replies: [Hello]}}")
    with monkeypatch.context() as patch:
        patch.setenv("MOOT_HOME", str(home / ".local/share/moot"))
        async with Team.load(file) as team:
            await team.teach("Tell me a joke", [])
        patch.setenv("MOOT_HOME", str(home / "shell/moot"))
        async with Team.load(file) as team:
            assert await team.lessons() == []
    data_home("shell")
    async with Team.load(file) as team:
        assert [lesson.text for lesson in await team.lessons()] == ["Tell me a joke"]
