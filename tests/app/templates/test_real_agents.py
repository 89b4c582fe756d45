"""The templates as `moot init` writes them, with the real coding agents on a stand-in model."""

import subprocess
import sys

import pytest

from tests.support.coding_agents import AGENTS, coding_agents  # noqa: F401
from tests.support.stand_in_model import Run, Write

pytestmark = pytest.mark.slow


def git(moot, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *identity, *arguments], cwd=moot.folder, check=True, capture_output=True)
    return done.stdout.decode()


@pytest.fixture
def agents(moot, coding_agents):  # noqa: F811
    moot.write("shop.py", "total = 3\n")
    moot.write("test_shop.py", "from total import total\n\n\ndef test_total():\n    assert total == 4\n")
    git(moot, "init")
    git(moot, "add", ".")
    git(moot, "commit", "-m", "Start")
    return coding_agents


def test_the_diff_reaches_each_reviewer_unchanged(moot, agents):
    moot.write(
        "shop.py", "@cache\ndef total():  # See @test_shop.py, me@example.com, \\@x, $HOME and !`id`.\n\treturn  4\n"
    )
    for line, name in enumerate(AGENTS, 1):
        agents.model.script(name, f"shop.py:{line}: Says {name}.")
    moot.run("init", "review", env=agents.env)
    run = moot.json("ask", "Review my changes", env=agents.env)
    assert not run["partial"] and "## shop.py:1-4\n" in run["answer"], run["answer"]
    diff = git(moot, "diff").rstrip("\n")
    for name in AGENTS:
        assert f"Says {name}." in run["answer"] and diff in agents.model.seen_by(name)[0].text


def test_best_of_runs_the_tests_on_each_agents_patch(moot, agents):
    tests = f"{sys.executable} -m pytest"
    moot.run("init", "best-of", "--tests", tests, env=agents.env)
    for total, name in enumerate(AGENTS, 1):
        agents.model.script(name, Write("total.py", f"total = {total}\n"), Run(tests), "Done.")
    run = moot.json("ask", "Make the total 4", env=agents.env)
    assert run["data"]["best"] == AGENTS[3] and run["answer"].count("The tests fail") == 3, run["answer"]
    assert "1 passed" in agents.model.seen_by(AGENTS[3])[-1].text
    assert not (moot.folder / "total.py").exists()
    moot.run(*run["data"]["command"].split()[1:])
    assert (moot.folder / "total.py").read_text() == "total = 4\n"
