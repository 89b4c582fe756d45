"""The repository's compose.yaml and Dockerfile. tests/deploy runs the services."""

import json
import os
import re

import pytest
from ruamel.yaml import YAML

from moot_agents.builtin.cards import CARDS
from tests.support.compose import TOKENS, compose_config, project_in
from tests.support.programs import ROOT

NO_DOTENV = ("--env-file", os.devnull)
CLUSTER = "compose.cluster.yaml"
SECRETS = TOKENS | {"MOOT_POSTGRES_PASSWORD": "for-postgres"}


@pytest.mark.parametrize(("command", "file"), [("compose", "compose.yaml"), ("compose --cluster", CLUSTER)])
def test_it_is_what_moot_compose_prints(moot, command, file):
    done = moot.run(*command.split(), cwd=ROOT)
    assert (done.stdout, done.stderr) == ((ROOT / file).read_text(), ""), f"Run: moot {command} > {file}"
    assert "profiles" not in done.stdout


def test_the_image_has_the_uv_that_a_checkout_installs():
    assert re.search(r" uv==\S+\n", (ROOT / "scripts/install").read_text())[0] in (ROOT / "Dockerfile").read_text()


def test_the_image_has_the_health_check_that_the_services_run():
    in_image = json.loads(re.search(r"HEALTHCHECK.*?CMD (.*?)\n", (ROOT / "Dockerfile").read_text(), re.DOTALL)[1])
    services = YAML(typ="safe").load(ROOT / "compose.yaml")["services"]
    assert ["CMD", *in_image] == services["coordinator"]["healthcheck"]["test"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "front", "others"),
    [
        ("compose.yaml", "coordinator", ()),
        (CLUSTER, "proxy", ("postgres", "coordinator-1", "coordinator-2")),
    ],
)
def test_one_port_is_published_and_the_host_is_read_only(file, front, others):
    services = project_in(ROOT, SECRETS, *NO_DOTENV, "--file", file)["services"]
    assert services.pop("tokens")["network_mode"] == "none"
    assert services.keys() == {front, *others, *CARDS}
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert published == [(front, "127.0.0.1")]
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert {service["stop_grace_period"] for name, service in services.items() if name != "postgres"} == {"30s"}
    binds = [mount for service in services.values() for mount in service.get("volumes", ()) if mount["type"] == "bind"]
    assert {mount["read_only"] for mount in binds} == {True}


@pytest.mark.slow
@pytest.mark.parametrize("missing", SECRETS)
def test_compose_asks_for_each_token(missing):
    done = compose_config(ROOT, SECRETS | {missing: ""}, *NO_DOTENV, "--file", CLUSTER)
    assert done.returncode != 0
    assert missing in done.stderr and "long random secret" in done.stderr
