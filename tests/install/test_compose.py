"""compose.yaml, with no container engine: the compose client reads it, and its services run as processes."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from moot_agents.builtin.cards import CARDS
from tests.support.main_job import FINDING, QUESTION, flawed_project
from tests.support.programs import ROOT, program

TOKEN = "a-long-random-secret"


def read_services(variables):
    text = (ROOT / "compose.yaml").read_text()
    text = re.sub(r"\$\{(\w+):[-?](.*?)\}", lambda found: variables.get(found[1], found[2]), text)
    return YAML(typ="safe").load(text)["services"]


def mounts(service):
    """(source, target) pairs. A named volume's source is None."""
    pairs = [v.split(":")[:2] if isinstance(v, str) else (v["source"], v["target"]) for v in service["volumes"]]
    return [(ROOT / source if source[0] in "./" else None, Path(target)) for source, target in pairs]


def compose_config(variables):
    argv = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(argv, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)


def free_ports(names):
    with ExitStack() as stack:
        return {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}


class Container:
    """A service's own command, environment and mounts under a folder. Only hosts and ports are changed."""

    def __init__(self, name, service, ports, folder):
        self._service, self._ports, self._port = service, ports, ports[name]
        self.cwd = folder / Path(service["working_dir"]).relative_to("/")
        self.volumes = []
        for source, target in mounts(service):
            place = folder / target.relative_to("/")
            place.parent.mkdir(parents=True, exist_ok=True)
            if source is None:
                place.mkdir()
                self.volumes.append(place)
            elif source.is_dir():
                shutil.copytree(source, place)
            else:
                place.write_text(self._on_loopback(source.read_text()))

    def _on_loopback(self, text):
        def address(found):
            return f"127.0.0.1:{self._ports[found[1]]}" if found[1] else str(self._port)

        return re.sub(rf"\b(?:({'|'.join(self._ports)}):)?8700\b", address, text).replace("0.0.0.0", "127.0.0.1")

    def start(self, moot):
        command = [self._on_loopback(word) for word in self._service["command"]]
        assert command[command.index("--host") + 1] == "127.0.0.1"
        self.process = moot.start(*command, env=self._service["environment"], cwd=self.cwd)

    def is_healthy(self):
        form, python, *arguments = map(self._on_loopback, self._service["healthcheck"]["test"])
        assert (form, python) == ("CMD", "python")
        return subprocess.run([sys.executable, *arguments], capture_output=True).returncode == 0


def test_the_services_answer_the_question_together(moot, tmp_path):
    services = read_services({"MOOT_TOKEN": TOKEN, "MOOT_WORKSPACE": str(flawed_project(tmp_path / "project"))})
    ports = free_ports(services)
    containers = {name: Container(name, service, ports, tmp_path / name) for name, service in services.items()}
    assert not containers["coordinator"].is_healthy()

    for stage in (services["coordinator"]["depends_on"], ["coordinator"]):
        for name in stage:
            containers[name].start(moot)
        for name in stage:
            containers[name].process.says("is up at")
            assert containers[name].is_healthy()

    server = ["--server", f"http://127.0.0.1:{ports['coordinator']}"]
    run = moot.json("ask", QUESTION, *server, env={"MOOT_TOKEN": TOKEN})
    assert (run["status"], run["partial"]) == ("completed", False)
    assert FINDING in run["answer"]
    agents = moot.json("agents", *server, env={"MOOT_TOKEN": TOKEN})
    assert {agent["name"]: agent["status"] for agent in agents} == dict.fromkeys(CARDS, "up")
    assert "MOOT_TOKEN" in moot.run("ask", QUESTION, *server, code=1).stderr
    for name in ("coordinator", "security"):
        assert list(containers[name].volumes[0].rglob("*.db")), f"{name} keeps its state outside its volume"


def test_the_compose_client_reads_the_file_as_these_tests_do(tmp_path):
    variables = {"MOOT_TOKEN": TOKEN, "MOOT_WORKSPACE": str(tmp_path)}
    done = compose_config(variables)
    assert (done.returncode, done.stderr) == (0, "")
    theirs, ours = json.loads(done.stdout)["services"], read_services(variables)
    assert theirs.keys() == ours.keys() == {"coordinator", *CARDS}
    for name, service in theirs.items():
        for key in ("command", "environment", "working_dir"):
            assert service[key] == ours[name][key]
        assert service["healthcheck"]["test"] == ours[name]["healthcheck"]["test"]
        assert mounts(service) == mounts(ours[name])


def test_only_the_coordinator_is_published_and_the_host_is_read_only():
    services = json.loads(compose_config({"MOOT_TOKEN": TOKEN}).stdout)["services"]
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert published == [("coordinator", "127.0.0.1")]
    binds = [volume for service in services.values() for volume in service["volumes"] if volume["type"] == "bind"]
    assert [volume["read_only"] for volume in binds] == [True] * len(services)


@pytest.mark.parametrize("variables", [{}, {"MOOT_TOKEN": ""}])
def test_compose_asks_for_a_token(variables):
    done = compose_config(variables)
    assert done.returncode != 0
    assert "MOOT_TOKEN" in done.stderr and "long random secret" in done.stderr


def test_the_image_has_the_health_check_that_the_services_run():
    in_image = json.loads(re.search(r"HEALTHCHECK.*?CMD (.*?)\n", (ROOT / "Dockerfile").read_text(), re.DOTALL)[1])
    assert ["CMD", *in_image] == read_services({})["coordinator"]["healthcheck"]["test"]
