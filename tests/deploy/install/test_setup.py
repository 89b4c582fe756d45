"""From a fresh clone to an answer, with scripts/run and scripts/test."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.main_job import FINDING, QUESTION, flawed_project
from tests.support.processes import Process
from tests.support.programs import ROOT


def pins(lock):
    lines = (ROOT / lock).read_text().splitlines()
    return {line for line in lines if not line.startswith("#")}


def test_the_locks_hold_exact_versions_and_no_address():
    assert pins("requirements.lock") <= pins("requirements-dev.lock")
    for line in pins("requirements-dev.lock"):
        assert re.fullmatch(r"[\w.-]+==[\w.+!]+( ; [^/]+)?", line)


def test_the_locks_meet_what_the_project_asks_for():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    asked = {
        "requirements.lock": settings["project"]["dependencies"],
        "requirements-dev.lock": settings["dependency-groups"]["dev"],
    }
    for lock, requirements in asked.items():
        locked = [line.partition(" ;")[0].split("==") for line in pins(lock)]
        for wanted in map(Requirement, requirements):
            versions = [version for name, version in locked if name == canonicalize_name(wanted.name)]
            assert any(version in wanted.specifier for version in versions), f"{lock} lacks {wanted}. Run scripts/lock."


def test_without_python_it_says_what_to_install(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "requirements.lock", "requirements-dev.lock"):
        shutil.copy(ROOT / name, tmp_path)
    (tools := tmp_path / "tools").mkdir()
    for name in ("bash", "cat", "cksum", "dirname", "readlink"):
        (tools / name).symlink_to(shutil.which(name))
    done = subprocess.run(
        [tmp_path / "scripts/run", "--help"], env={"PATH": str(tools)}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Moot needs Python 3.11 or later")


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_fresh_clone_installs_itself_and_answers(origin, tmp_path, request, monkeypatch):
    clone, project = tmp_path / "my code" / "Moot's clone", flawed_project(tmp_path / "my project")
    subprocess.run(["git", "clone", "-q", origin, clone], check=True)
    (link := tmp_path / "moot").symlink_to(clone.relative_to(tmp_path) / "scripts/run")

    # Compiling every installed module would take most of the time. Those that are imported are compiled once.
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "0")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def start(*argv):
        process = Process(argv, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        request.addfinalizer(process.close)
        return process

    def output(process, stdin=""):
        printed, _ = process.communicate(stdin)
        assert process.returncode == 0, printed + process.log
        return printed

    both = [start(run, "ask", "-", "--json") for run in (link, os.path.relpath(clone / "scripts/run", project))]
    for process in both:
        assert FINDING in json.loads(output(process, QUESTION))["answer"]
    assert sum(process.log.count("Installing") for process in both) == 1

    clone = clone.rename(tmp_path / "moved clone")
    one_test = "tests/deploy/install/test_setup.py::test_the_locks_hold_exact_versions_and_no_address"
    assert "1 passed" in output(start(clone / "scripts/test", "--numprocesses", "0", one_test))
    again = start(clone / "scripts/run", "--help")
    assert "connect" in output(again)
    assert "Installing" not in again.log
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
