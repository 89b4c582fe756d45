"""The templates as `moot init` writes them, with the real coding agents on a stand-in model."""

import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.coding_agents import AGENTS, CodingAgents, coding_agents  # noqa: F401
from tests.support.stand_in_model import Run, Write

pytestmark = pytest.mark.slow


def git(moot, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *identity, *arguments], cwd=moot.folder, check=True, capture_output=True)
    return done.stdout.decode()


@pytest.fixture(autouse=True)
def shop(moot):
    moot.write("shop.py", "total = 3\n")
    moot.write("test_shop.py", "from shop import total\n\n\ndef test_total():\n    assert total == 4\n")
    git(moot, "init")
    git(moot, "add", ".")
    git(moot, "commit", "-m", "Start")


def test_the_diff_reaches_each_reviewer_unchanged(moot, coding_agents):  # noqa: F811
    agents = coding_agents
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


def test_best_of_runs_the_tests_on_each_agents_patch(moot, tmp_path_factory):
    """The tutorial's test has the other two agents."""
    tests = f"{sys.executable} -m pytest"
    with closing(CodingAgents(tmp_path_factory.mktemp("agents"), installed=["gemini", "opencode"])) as agents:
        moot.run("init", "best-of", "--tests", tests, env=agents.env)
        for name, total in (("gemini", 5), ("opencode", 4)):
            agents.model.script(name, Write("shop.py", f"total = {total}\n"), Run(tests), "Done.")
        run = moot.json("ask", "Make the total 4", env=agents.env)
    assert run["data"]["best"] == "opencode" and "assert 5 == 4" in run["answer"], run["answer"]
    assert "1 passed" in agents.model.seen_by("opencode")[-1].text
    assert (moot.folder / "shop.py").read_text() == "total = 3\n"
    moot.run(*run["data"]["command"].split()[1:])
    assert (moot.folder / "shop.py").read_text() == "total = 4\n"
