"""A moot.yaml that was only found runs nothing until its folder is trusted."""

import os
import pty
import shutil
import signal
import subprocess

import pytest

from moot import Team, TeamError
from tests.support.processes import MOOT, PATIENCE
from tests.support.programs import ROOT

TEAM = "agents: {echo: {replies: [hello]}}\nflows: {main: echo}"


@pytest.fixture(autouse=True)
def clone(moot, home, monkeypatch):
    """The working folder has a team file, and the user has no settings."""
    for name in ("MOOT_TRUSTED", "MOOT_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    moot.write("moot.yaml", TEAM)


def assert_refused(moot, *arguments, **options):
    done = moot.run(*(arguments or ["graph"]), code=2, **options)
    assert "`moot trust`" in done.stderr and not done.stdout


@pytest.mark.parametrize(
    "command",
    [
        *("ask hi", "check", "agents", "route hi", "up --port 0", "agent echo --port 0", "resume r_1", "runs"),
        *("compose", "connect cursor", "export", "audit", "runs --server http://127.0.0.1:1"),
    ],
)
@pytest.mark.quick_cases(2)
def test_no_command_reads_the_folders_files(moot, command):
    moot.write(".env", "BROKEN='")
    assert_refused(moot, *command.split())
    assert sorted(path.name for path in moot.folder.iterdir()) == [".env", "moot.yaml"]


def test_trust_is_for_that_folder_and_for_any_data_home(moot, home):
    moot.run("trust", env={"XDG_DATA_HOME": str(home / "shell")})
    assert "echo" in moot.run("graph", env={"XDG_DATA_HOME": str(home / "ide")}).stdout
    assert_refused(moot, cwd=moot.write("vendor/moot.yaml", TEAM).parent)


@pytest.mark.slow
def test_init_trusts_only_a_team_that_it_wrote(moot):
    moot.run("init", code=2)
    assert_refused(moot)
    (moot.folder / "moot.yaml").unlink()
    moot.run("init")
    moot.run("graph")


@pytest.mark.slow
def test_runs_are_trust_but_an_empty_store_is_not(moot):
    moot.run("runs", "--team", "moot.yaml")
    assert_refused(moot)
    moot.run("ask", "hi", "--team", "moot.yaml")
    assert moot.json("prune", "--days", 0) == {"pruned": 1}
    assert moot.json("runs") == []


@pytest.mark.slow
def test_nothing_that_comes_with_the_folder_is_trust(moot, home):
    brought = moot.folder / "data/moot"
    moot.run("ask", "hi", "--team", "moot.yaml", env={"MOOT_HOME": str(brought)})
    moot.run("trust")
    shutil.move(home / ".local/share/moot/trusted", brought)
    moot.write(".env", f"MOOT_HOME={brought}\nMOOT_STORE={next(brought.rglob('runs.db'))}\nMOOT_TRUSTED={moot.folder}")
    assert_refused(moot)
    assert_refused(moot, env={"MOOT_HOME": "data/moot", "MOOT_TRUSTED": ".:*"})
    assert_refused(moot, env={"MOOT_HOME": str(brought), "XDG_DATA_HOME": str(brought.parent)})
    # A copy stands in for a disk that ignores case.
    respelled = shutil.copytree(moot.folder, moot.folder.with_name(moot.folder.name.upper()), symlinks=True)
    assert_refused(moot, env={"MOOT_HOME": str(respelled / "data/moot")})


@pytest.mark.slow
def test_a_link_to_a_trusted_team_is_not_trusted(moot):
    moot.run("trust")
    moot.run("ask", "hi")
    (moot.folder / "other").mkdir()
    (moot.folder / "other/moot.yaml").symlink_to("../moot.yaml")
    assert_refused(moot, cwd=moot.folder / "other")


@pytest.mark.slow
def test_the_environment_lists_folders_as_the_image_does(moot):
    assert " MOOT_TRUSTED=/srv/moot\n" in (ROOT / "Dockerfile").read_text()
    workspace = moot.write("workspace/moot.yaml", TEAM).parent
    moot.run("graph", env={"MOOT_TRUSTED": f"/elsewhere:{moot.folder}"})
    assert_refused(moot, cwd=workspace, env={"MOOT_TRUSTED": str(moot.folder)})
    moot.run("graph", cwd=workspace, env={"MOOT_TRUSTED": f"{moot.folder}/*"})


@pytest.mark.parametrize(("typed", "code", "later"), [(b"y\n", 0, 0), (b"\n", 2, 2), (None, 1, 2)])
@pytest.mark.quick_cases(1)
def test_a_terminal_is_asked_once(moot, typed, code, later):
    ours, theirs = pty.openpty()
    with subprocess.Popen([MOOT, "graph"], cwd=moot.folder, stdin=theirs, stderr=theirs) as process:
        os.close(theirs)
        assert b"Trust this folder" in os.read(ours, 1000)
        if typed:
            os.write(ours, typed)
        else:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == code
    os.close(ours)
    moot.run("graph", code=later)


def test_a_piped_yes_is_no_answer(moot):
    assert_refused(moot, stdin="y\n")


def test_python_needs_trust_only_for_a_file_that_it_was_not_given(moot, monkeypatch):
    monkeypatch.chdir(moot.folder)
    Team.load("moot.yaml")
    with pytest.raises(TeamError, match="moot trust"):
        Team.load()
    moot.run("trust")
    assert Team.load().ask_sync("hi").answer == "hello"
