"""The image that the Dockerfile builds, run by buildah with no way out of the test's own networks."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from moot_agents.builtin.cards import CARDS
from tests.deploy import image
from tests.deploy.network import HOST, network
from tests.support.compose import TOKENS, project_in
from tests.support.main_job import FINDING, QUESTION, flawed_project
from tests.support.processes import MOOT, PATIENCE
from tests.support.programs import ROOT, program

pytestmark = pytest.mark.slow

SERVER = ("--server", "http://coordinator:8700", "--json")


@pytest.fixture(scope="module")
def container():
    with image.container() as name:
        yield name


@pytest.fixture
def workspace(tmp_path):
    """A repository of a user of the host."""
    folder = flawed_project(tmp_path / "project")
    author = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--message", "Add the login"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    subprocess.run(["chown", "-R", "4242:4242", folder], check=True)
    return folder


def offline(container, workspace, *argv, user=None):
    """What it prints, with only loopback for a network."""
    command = image.run_command(container, argv, mounts=[(workspace, "/srv/moot/workspace", True)], user=user)
    loopback = [program("unshare"), "--net", "sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh"]
    done = subprocess.run(
        [*loopback, *command], env={"PATH": os.environ["PATH"]}, capture_output=True, text=True, timeout=2 * PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_does_the_main_job_offline_as_its_own_user(container, workspace):
    assert offline(container, workspace, "id", "--user") == "10001\n"
    run = json.loads(offline(container, workspace, "moot", "ask", QUESTION, "--workspace", "workspace", "--json"))
    assert [step["agent"] for step in run["steps"]] == ["security"]
    assert FINDING in run["answer"] and not run["partial"]


def test_it_routes_by_the_model_that_it_holds(container, workspace):
    said = offline(container, workspace, "moot", "route", "Could a hacker break in?")
    assert said.startswith("Would call: security.") and '(like "' in said and "lexical" not in said


def test_git_reads_another_users_repository(container, workspace):
    assert offline(container, workspace, "git", "-C", "workspace", "log", "--format=%s") == "Add the login\n"


@pytest.mark.parametrize("user", [None, "4243:4243"], ids=["its own user", "a user that it does not know"])
def test_uvx_runs_a_wheel(container, workspace, user):
    with zipfile.ZipFile(workspace / "hello-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("hello.py", "def main(): print('Hello')")
        wheel.writestr("hello-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: hello\nVersion: 1\n")
        wheel.writestr("hello-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("hello-1.dist-info/entry_points.txt", "[console_scripts]\nhello = hello:main\n")
        wheel.writestr("hello-1.dist-info/RECORD", "")
    # An MCP server gets few variables. A container has one user, so what this one leaves is taken away.
    script = 'env -i HOME="$HOME" PATH="$PATH" uvx --quiet workspace/hello-*.whl && rm -rf ~/.cache/* ~/.local/share/*'
    assert offline(container, workspace, "sh", "-c", script, user=user) == "Hello\n"


def ask(net):
    done = net.run(HOST, MOOT, "ask", QUESTION, *SERVER, env={"MOOT_TOKEN": TOKENS["MOOT_TOKEN"]})
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_repositorys_services_answer_the_first_question(container, workspace, tmp_path):
    shutil.copy(ROOT / "compose.yaml", tmp_path)
    project = project_in(tmp_path, TOKENS | {"MOOT_WORKSPACE": str(workspace)})
    with network(project, tmp_path, image.network_of(container)) as net:
        assert not net.is_healthy("coordinator")
        net.up("coordinator")
        run = ask(net)
        assert FINDING in run["answer"] and not run["partial"]
        agents = json.loads(net.run(HOST, MOOT, "agents", *SERVER, env=TOKENS).stdout)
        assert {agent["name"]: agent["status"] for agent in agents} == dict.fromkeys(CARDS, "up")
        assert "Read-only" in net.run("security", "touch", "workspace/new").stderr
        for name in ("coordinator", "security"):
            assert list(net.volume(name).rglob("*.db")), f"{name} keeps its state outside its volume"


def test_a_file_that_the_first_release_wrote_still_works(container, workspace, tmp_path):
    """released/compose.yaml is what that release's `moot compose` printed. Never write it again."""
    folder = shutil.copytree(Path(__file__).with_name("released"), tmp_path / "team")
    settings = TOKENS | {"MOOT_AGENT_TOKEN": "for-agents", "MOOT_WORKSPACE": str(workspace), "GREETING": "Ahoy"}
    project = project_in(folder, settings)
    # Docker adds the proxy of its own settings. Nothing listens at this one.
    project["services"]["coordinator"]["environment"]["HTTP_PROXY"] = f"http://{HOST}:3128"
    with network(project, tmp_path, image.network_of(container)) as net:
        net.up("coordinator")
        answer = ask(net)["answer"]
        assert answer.startswith("Ahoy\n") and FINDING in answer
