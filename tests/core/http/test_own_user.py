"""A server with no token takes only its own user and root."""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from yarl import URL

from moot_core.http import socket_owner
from tests.deploy.nginx import nginx_command, servers_in_the_manual
from tests.support.processes import Process, eventually, free_port
from tests.support.programs import program

STRANGER, OWNER = 54321, 54322
TEAM = "agents: {echo: {command: [cat]}}\nflows: {main: echo}"
WAYS_IN = ["/", "/mcp", "/message:send", "/api/agents", "/console/ask", "/console/runs", "/metrics"]
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it runs processes as other users")


def status(url, *options, user=None):
    argv = [program("curl"), "-q", "--noproxy", "*", "-gso", os.devnull, "-w", "%{http_code}", *options, url]
    return int(subprocess.check_output(argv, user=user, cwd="/"))


@as_root
@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("command", [["up"], ["agent", "echo"]])
@pytest.mark.quick_cases(1)
def test_another_user_is_refused_at_every_way_in(moot, command, host):
    moot.write("moot.yaml", TEAM)
    url = moot.serve(*command, "--team", "moot.yaml", "--host", host).url
    for path in WAYS_IN:
        assert status(url + path, user=STRANGER) == 403, path
        assert status(url + path, "--json", "{}", user=STRANGER) == 403, path
        assert status(url + path, "--json", "{}", "-H", f"Origin: {url}") != 403, path
    assert status(f"{url}/healthz", user=STRANGER) == 200
    assert status(f"{url}/readyz", user=STRANGER) == 200


@as_root
@pytest.mark.slow
def test_another_user_gets_in_with_a_token(moot):
    moot.write("moot.yaml", TEAM)
    url = moot.serve("up", "--team", "moot.yaml", env={"MOOT_TOKEN": "s3cret"}).url
    assert status(f"{url}/metrics", "-H", "Authorization: Bearer s3cret", user=STRANGER) == 200


@pytest.fixture(params=["the kernel", "psutil"])
def listener(request, monkeypatch):
    if request.param == "psutil":
        monkeypatch.setattr(socket_owner, "_NETLINK_SOCK_DIAG", 99)  # As where there is no such thing.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def is_let_in(connection, client):
    return asyncio.run(socket_owner.Peer(client, connection.getsockname()).is_own_user())


@as_root
@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize(("user", "expected"), [(OWNER, True), (0, True), (STRANGER, False)])
def test_a_server_that_is_not_roots_takes_its_user_and_root(listener, monkeypatch, host, user, expected):
    monkeypatch.setattr(os, "geteuid", lambda: OWNER)
    argv = [program("curl"), "-q", "--noproxy", "*", "-gs", f"http://{host}:{listener.getsockname()[1]}"]
    with closing(Process(argv, user=user, cwd="/")):
        connection, client = listener.accept()
        with connection:
            assert is_let_in(connection, client) == expected


def test_a_client_that_has_hung_up_is_nobody(listener):
    with socket.create_connection(listener.getsockname()):
        connection, client = listener.accept()
        assert is_let_in(connection, client)
    with connection:
        assert not is_let_in(connection, client)


@pytest.mark.slow
def test_a_proxy_of_the_same_user_does_not_open_it(moot, tmp_path):
    moot.write("moot.yaml", TEAM)
    url = moot.serve("up", "--team", "moot.yaml").url
    manual, bare = free_port(), free_port()
    lines = servers_in_the_manual().replace("443 ssl", f"127.0.0.1:{manual}").splitlines()
    servers = "\n".join(line for line in lines if "ssl_cert" not in line).replace("http://127.0.0.1:8700", url)
    servers += f"server {{ listen 127.0.0.1:{bare}; location / {{ proxy_pass {url}; }} }}"
    with closing(Process(nginx_command(servers, tmp_path))):
        eventually((tmp_path / "pid").exists, "nginx")
        assert status(f"http://127.0.0.1:{manual}/moot/metrics", "-H", "Host: localhost") == 403
        assert status(f"http://127.0.0.1:{bare}/metrics") == 403
        assert status(f"{url}/metrics") == 200


def test_a_request_that_was_forwarded_is_refused(moot):
    moot.write("moot.yaml", TEAM)
    url = moot.serve("agent", "echo", "--team", "moot.yaml").url
    card = f"{url}/.well-known/agent-card.json"
    assert status(card) == 200
    for header in ("Forwarded: for=x", "Via: 1.1 x", "X-Real-IP: x", f"X-Forwarded-For: {URL(card).authority}"):
        assert status(card, "-H", header) == 403, header


@pytest.mark.parametrize("command", [["up"], ["agent", "echo"]])
@pytest.mark.quick_cases(1)
def test_a_public_address_needs_a_token(moot, command):
    moot.write("moot.yaml", TEAM)
    public = {"MOOT_PUBLIC_URL": "https://moot.invalid/team"}
    refusal = moot.run(*command, "--team", "moot.yaml", "--port", 0, env=public, code=2).stderr
    assert "MOOT_PUBLIC_URL" in refusal and "MOOT_TOKEN" in refusal
    assert moot.serve(*command, "--team", "moot.yaml", env={"MOOT_PUBLIC_URL": "http://localhost:9000"}).url
