"""The sdist and the wheel, and Moot installed outside its checkout."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pathspec
import pytest

from tests.support.main_job import FINDING, QUESTION, flawed_project
from tests.support.programs import ROOT
from tests.support.uv import uv

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

PACKAGES = (
    "core/moot_core",
    "protocol/moot_protocol",
    "agents/moot_agents",
    "coordinator/moot_coordinator",
    "app/moot",
)


def committed(repository):
    return set(subprocess.check_output(["git", "ls-files"], cwd=repository, text=True).splitlines())


def names_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return set(archive.namelist())


@pytest.fixture(scope="module")
def dist(origin, tmp_path_factory):
    """Built from a checkout that has been worked in. The wheel is built from the sdist."""
    checkout = shutil.copytree(origin, tmp_path_factory.mktemp("used") / "checkout")
    for stray in (".env", "deploy/.env", "build/model.bin"):
        (checkout / stray).parent.mkdir(exist_ok=True)
        (checkout / stray).write_text("private")
    uv("build", "--python", sys.executable, checkout)
    return checkout / "dist"


@pytest.fixture(scope="module")
def wheel(dist):
    return next(dist.glob("*.whl"))


def test_the_wheel_holds_the_four_packages_the_examples_and_the_licence(origin, wheel):
    metadata = {name for name in names_in(wheel) if ".dist-info/" in name}
    sources = {name.partition("/")[2] for name in committed(origin) if name.startswith(PACKAGES)}
    examples = {f"moot/templates/{name}" for name in committed(origin) if name.startswith("examples/")}
    assert names_in(wheel) - metadata == sources | examples
    assert any(name.endswith("/licenses/LICENSE") for name in metadata)


def test_the_sdist_holds_nothing_that_git_ignores(origin, dist):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names - committed(origin) == {"PKG-INFO"}


def test_the_files_that_reach_the_image_build_the_same_wheel(origin, wheel, tmp_path):
    # Docker's patterns are git's, but anchored to the root, and one that names a folder covers all that is in it.
    rules = [line for line in (origin / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    ignored = pathspec.PathSpec.from_lines("gitignore", [f"!/{r[1:]}" if r[0] == "!" else f"/{r}" for r in rules])
    assert ignored.match_file(".env") and ignored.match_file("app/moot/.env")
    for name in ignored.match_files(committed(origin), negate=True):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(origin / name, tmp_path / name)
    uv("build", "--wheel", "--python", sys.executable, tmp_path)
    assert names_in(next(tmp_path.glob("dist/*.whl"))) == names_in(wheel)
    assert (tmp_path / "requirements.lock").is_file()


def make_like_an_intel_mac(venv):
    uv("pip", "uninstall", "--python", venv, "onnxruntime", "flatbuffers")
    oldest = min(line for line in (ROOT / "requirements.lock").read_text().split() if line.startswith("cryptography=="))
    uv("pip", "install", "--python", venv, oldest)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere_it_routes_and_answers(source, origin, wheel, tmp_path):
    venv, package = tmp_path / "venv", wheel if source == "wheel" else f"git+{origin.as_uri()}"
    uv("venv", "--python", sys.executable, venv)
    # As constraints the lock adds no package, so a dependency that is not declared is missing here.
    uv("pip", "install", "--python", venv, "--constraint", ROOT / "requirements.lock", package)
    if source == "git":
        make_like_an_intel_mac(venv)
    project = flawed_project(tmp_path / "project")
    (project / "orders.csv").write_text("id,total\n1,40\n2,2\n")
    (project / "README.md").write_text("# Shop\n\nRefunds take five days.\n")
    # As on macOS, the temporary folder is reached through a link.
    (tmp_path / "private").mkdir()
    (tmp_path / "tmp").symlink_to("private")
    env = os.environ | {"TMPDIR": str(tmp_path / "tmp"), "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}

    def moot(*arguments):
        done = subprocess.run([venv / "bin/moot", *arguments], cwd=project, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def routed_to(agent, request):
        result = json.loads(moot("ask", request, "--json"))
        (choice,) = result["routing"]
        assert choice["agents"] == [agent] and "lexical" not in choice["reason"], choice
        return result["answer"]

    assert FINDING in routed_to("security", QUESTION)
    assert "auth/login.py:1" in routed_to("code", "Where is the function authenticate defined?")
    assert "five days" in routed_to("docs", "What does the documentation say about refunds?")
    assert "42" in routed_to("analyst", "What is the sum of total in orders.csv?")
    moot("init", "vote")
    assert json.loads(moot("ask", "Lunch is free today", "--json"))["answer"] == "fine"
