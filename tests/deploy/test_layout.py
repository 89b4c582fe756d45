"""What `moot compose` lays out works, with each service in a network of its own and seeing only its own mounts."""

import json
import shutil

import pytest

from tests.deploy.network import HOST, network
from tests.support.compose import TOKENS, project_in
from tests.support.processes import MOOT, PATIENCE, Moot, eventually
from tests.support.programs import program

pytestmark = pytest.mark.slow

CALLER = {"MOOT_TOKEN": TOKENS["MOOT_TOKEN"]}
SERVER = ("--server", "http://coordinator:8700", "--json")

TEAM = """
    agents:
      Slow_Worker: {python: "work:work", idempotent: true}
      coordinator: {command: [sh, greet.sh], env: {GREETING: "${GREETING}"}, description: Greets.}
      hidden: {replies: [hush], internal: true}
    flows:
      main: {sequence: [hidden, coordinator]}
"""
# Being idempotent, it is an agent that the coordinator would be allowed to call again.
WORK = '''
    import time

    def work(job):
        """Works until it is released."""
        with (job.workspace / f"{job.text}.calls").open("a") as calls:
            calls.write("call\\n")
        job.progress("under way")
        while not (job.workspace / f"{job.text}.released").exists():
            time.sleep(0.02)
        (job.workspace / f"{job.text}.done").touch()
        return f"did {job.text}"
'''


def moot_json(net, *arguments):
    done = net.run(HOST, MOOT, *arguments, *SERVER, env=CALLER)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    moot = Moot(tmp_path_factory.mktemp("team"))
    moot.write("moot.yaml", TEAM)
    moot.write("work.py", WORK)
    moot.write("greet.sh", 'echo "$GREETING, $(cat)"')
    moot.write(".env", "".join(f"{name}={value}\n" for name, value in (TOKENS | {"GREETING": "Ahoy"}).items()))
    moot.run("compose", "--output", "compose.yaml", env={"MOOT_MODEL": ""})
    folder = tmp_path_factory.mktemp("network")
    (folder / "workspace").mkdir()
    shutil.copy(moot.folder / ".env", folder / "workspace")
    # Nothing listens there, so a call that took the proxy would fail.
    settings = {"MOOT_WORKSPACE": str(folder / "workspace"), "HTTP_PROXY": f"http://{HOST}:3128"}
    with network(project_in(moot.folder, settings), folder) as net:
        net.up("coordinator")
        yield net


def test_a_team_file_serves_unchanged(net):
    assert moot_json(net, "ask", "hi")["answer"] == "Ahoy, hush"
    assert list(net.volume("coordinator-agent").rglob("agents/*.db"))
    assert not list(net.volume("coordinator").rglob("agents/*.db"))
    assert "Unknown agent" in net.run(HOST, MOOT, "ask", "hi", "--to", "hidden", *SERVER, env=CALLER).stderr


def tokens_of(net):
    return dict(line.split("=") for line in (net.volume("tokens") / "all").read_text().split())


def test_an_agent_takes_only_its_own_token(net):
    def status(token):
        options = ["--silent", "--output", "/dev/null", "--write-out", "%{http_code}", "-H", "A2A-Version: 1.0"]
        return net.run("slow-worker", program("curl"), *options, "--oauth2-bearer", token, "hidden:8700/tasks").stdout

    tokens = tokens_of(net)
    statuses = {name: status(token) for name, token in tokens.items()}
    assert statuses == {"Slow_Worker": "401", "coordinator": "401", "hidden": "200"}
    assert net.run("slow-worker", "touch", "/srv/tokens/own").returncode != 0
    maker = net.services["tokens"]
    assert net.run("tokens", *maker["entrypoint"], *maker["command"]).returncode == 0
    assert tokens_of(net) == tokens


def test_an_agent_has_no_way_to_the_callers_token_or_to_anothers_secret(net):
    seen = net.run("slow-worker", "sh", "-c", "env; grep -rI '' /srv; cat workspace/.env").stdout
    assert "def work" in seen
    assert [name for name, token in tokens_of(net).items() if token in seen] == ["Slow_Worker"]
    assert TOKENS["MOOT_TOKEN"] not in seen and "Ahoy" not in seen
    assert "needs a valid token" in net.run("slow-worker", MOOT, "runs", *SERVER).stderr


@pytest.mark.parametrize(
    "forgetful",
    [
        pytest.param((), id="short-cut"),
        pytest.param(("coordinator", "slow-worker"), id="lost-at-both-ends"),
        pytest.param(("coordinator",), id="lost-at-the-coordinator"),
        pytest.param(("slow-worker",), id="lost-at-the-agent"),
    ],
)
def test_a_call_outlives_a_cut_link_and_is_not_repeated(net, forgetful, request):
    job, workspace = request.node.callspec.id, net.folder / "workspace"
    asking = net.start(HOST, MOOT, "ask", job, "--to", "Slow_Worker", *SERVER, env=CALLER)
    eventually((workspace / f"{job}.calls").exists, "the call")
    run_id = moot_json(net, "runs")[0]["run_id"]

    net.cut("slow-worker")
    try:
        for end in forgetful:
            net.forget(end, "slow-worker" if end == "coordinator" else "coordinator")
        (workspace / f"{job}.released").touch()
        eventually((workspace / f"{job}.done").exists, "the agent to finish")
        assert moot_json(net, "show", run_id)["status"] == "working"
    finally:
        net.heal("slow-worker")

    run = json.loads(asking.communicate(timeout=PATIENCE)[0])
    assert (run["status"], run["answer"], run["usage"]["calls"]) == ("completed", f"did {job}", 1)
    assert (workspace / f"{job}.calls").read_text() == "call\n"
