"""`moot compose --cluster`, with this machine's PostgreSQL and nginx in place of their images."""

import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from tests.deploy.network import HOST, network
from tests.deploy.nginx import nginx_command
from tests.support.compose import TOKENS, project_in
from tests.support.processes import MOOT, eventually
from tests.support.programs import program

pytestmark = pytest.mark.slow

COORDINATORS = ("coordinator-1", "coordinator-2")
PASSWORD = "p@ss:/w%rd#"


def start_postgres(net, folder):
    """As its image's entry point does."""
    given, programs = net.services["postgres"]["environment"], Path(program("initdb")).resolve().parent
    (folder / "password").write_text(given["POSTGRES_PASSWORD"])
    shutil.chown(folder, "nobody")
    unprivileged = ["setpriv", "--reuid=nobody", "--inh-caps=-all"]
    options = ["-U", given["POSTGRES_USER"], "--pwfile", folder / "password", "--auth=scram-sha-256", "--no-sync"]
    made = net.run("postgres", *unprivileged, programs / "initdb", *options, "-E", "UTF8", "-D", folder / "data")
    assert made.returncode == 0, made.stderr
    (folder / "data/pg_hba.conf").write_text("host all all all scram-sha-256\n")
    net.processes["postgres"] = net.start(
        "postgres", *unprivileged, programs / "postgres", "-D", folder / "data", "-h", "0.0.0.0", "-k", ""
    )
    _, name, *arguments = net.services["postgres"]["healthcheck"]["test"]
    eventually(lambda: net.run("postgres", programs / name, *arguments).returncode == 0, "PostgreSQL")
    create = [programs / "createdb", "-h", "127.0.0.1", "-U", given["POSTGRES_USER"], given["POSTGRES_DB"]]
    assert net.run("postgres", *create, env={"PGPASSWORD": given["POSTGRES_PASSWORD"]}).returncode == 0


def start_proxy(net, servers):
    names = [f"{name}={net.address[name]}" for name in COORDINATORS]
    net.start("proxy", sys.executable, Path(__file__).with_name("resolver.py"), *names).says("listening")
    net.start("proxy", *nginx_command(servers, net.folder))


@pytest.fixture
def net(moot, tmp_path_factory):
    moot.write("moot.yaml", "agents: {greeter: {replies: [Hello]}}\nflows: {main: greeter}")
    moot.run("compose", "--cluster", "--output", "compose.yaml")
    project = project_in(moot.folder, TOKENS | {"MOOT_POSTGRES_PASSWORD": PASSWORD})
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as data, network(project, tmp_path_factory.mktemp("network")) as net:
        start_postgres(net, Path(data))
        start_proxy(net, project["configs"]["proxy"]["content"])
        yield net
        net.processes["postgres"].send_signal(signal.SIGINT)  # Killed, it would leave its shared memory behind.
        net.processes["postgres"].wait()


def test_the_proxy_uses_both_coordinators_and_outlives_one(net):
    def through_proxy(*arguments):
        server = ["--server", "http://proxy:8700", "--json"]
        done = net.run(HOST, MOOT, *arguments, *server, env={"MOOT_TOKEN": TOKENS["MOOT_TOKEN"]})
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    net.up(*COORDINATORS)

    run = through_proxy("ask", "hi")
    assert run["answer"] == "Hello"
    for name in COORDINATORS:
        net.cut(name)
        assert [through_proxy("show", run["run_id"])["answer"] for _ in range(2)] == ["Hello"] * 2
        net.heal(name)
