"""Run by test_company_network.py, inside its namespace."""

import os
import subprocess
import sys

import aiohttp
import httpx2
import pytest
import trustme
from yarl import URL

from moot import Team
from moot_core.http import network
from moot_core.http.credentials import Tls
from moot_core.http.outgoing import Pool, public_session, trusted_session
from moot_core.http.private_addresses import PrivateAddressError, check_public
from moot_core.http.proxy_failures import ProxyFailure, explanation
from moot_core.http.transports import BlockingTransport, Transport
from moot_protocol.a2a.client.dialects import Request
from moot_protocol.a2a.client.errors import CallError
from moot_protocol.a2a.client.http import Link
from tests.deploy.company.world import PASSWORD, PRIVATE, PROXY, PROXY_URL, PUBLIC, TLS_PROXY, TLS_RELAY, World
from tests.protocol.client.calling import call, outcome
from tests.support.fake import Fake
from tests.support.openai_server import in_process  # noqa: F401
from tests.support.processes import free_port
from tests.support.programs import BUILD, ROOT

RELAYED = f"https://api.corp.test:{TLS_RELAY}"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with World(tmp_path_factory.mktemp("world")) as world:
        world.open(os.getpid())
        yield world


@pytest.fixture(autouse=True)
def world(opened, monkeypatch, tmp_path):
    for name in (*network.VARIABLES, "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in settings(opened).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "netrc").write_text("default login someone password from-netrc\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    opened.seen.clear()
    yield opened
    network.adopt({})
    assert [each for each in opened.seen if "Basic " in str(each.headers)] == []  # The proxy's, or .netrc's.


@pytest.fixture
def in_env_file(world, moot, monkeypatch):
    """The settings are in the team's .env alone, with a path from its folder."""
    for name in settings(world):
        monkeypatch.delenv(name)
    moot.write("ca.pem", world.ca.read_text())
    moot.write(".env", f"https_proxy={PROXY_URL.removeprefix('http://')}\nSSL_CERT_FILE=ca.pem\n")


def settings(world):
    return {"HTTPS_PROXY": PROXY_URL, "http_proxy": PROXY_URL, "SSL_CERT_FILE": str(world.ca)}


async def with_aiohttp(url, session=trusted_session):
    async with session() as client, client.get(url) as response:
        return response.status, await response.text()


async def with_httpx(url, tls=None):
    async with httpx2.AsyncClient(transport=Transport(tls), follow_redirects=True) as client:
        response = await client.get(url)
        return response.status_code, response.text


async def with_blocking_httpx(url):
    with httpx2.Client(transport=BlockingTransport(), follow_redirects=True) as client:
        response = client.get(url)
        return response.status_code, response.text


def guarded(url, *allowed):
    return with_aiohttp(url, lambda: public_session(allowed))


every_client = pytest.mark.parametrize("get", [with_aiohttp, with_httpx, with_blocking_httpx])
either_scheme = pytest.mark.parametrize("scheme", ["http", "https"])


@every_client
@either_scheme
async def test_only_the_proxy_leads_out(get, scheme, monkeypatch):
    assert await get(f"{scheme}://wiki.corp.test/") == (200, "hello from wiki.corp.test")
    assert (await get(f"{scheme}://wiki.corp.test/?status=403"))[0] == 403
    monkeypatch.setenv("NO_PROXY", ".corp.test")
    with pytest.raises((aiohttp.ClientConnectorError, httpx2.ConnectError)) as failed:
        await get(f"{scheme}://wiki.corp.test/")
    assert explanation(failed.value) is None


@every_client
@either_scheme
async def test_a_proxy_may_speak_tls(get, scheme, monkeypatch):
    monkeypatch.setenv(f"{scheme}_proxy", f"https://moot:{PASSWORD}@proxy.corp.test:{TLS_PROXY}")
    assert await get(f"{scheme}://api.corp.test/") == (200, "hello from api.corp.test")


@every_client
async def test_each_redirect_is_decided_anew(get):
    assert await get("http://api.corp.test/?to=https://www.site.test/") == (200, "hello from www.site.test")
    with Fake() as local:
        assert (await get(f"http://api.corp.test/?to={local.url}/.well-known/agent-card.json"))[0] == 200


@every_client
@either_scheme
@pytest.mark.parametrize(
    ("proxy", "host", "said"),
    [
        (PROXY_URL.replace("3128", "3127"), "api.corp.test", "3127 (all_proxy) gave no connection to api.corp.test"),
        ("proxy.corp.test:3128", "api.corp.test", "wants a password (HTTP 407)"),
        (PROXY_URL.replace("moot:", "other:"), "api.corp.test", "refused its user and password"),
        (PROXY_URL, "blocked.site.test", "does not allow blocked.site.test (HTTP 403)"),
        (PROXY_URL, "api.corp.test:81", "could not reach api.corp.test:81"),
        (PROXY_URL.replace("http", "https"), "api.corp.test", "start with http://"),
        (PROXY_URL.replace("http", "socks5"), "api.corp.test", "all_proxy does not name an HTTP proxy"),
    ],
)
async def test_a_proxys_failure_is_explained(get, scheme, proxy, host, said, monkeypatch, world):
    if proxy.startswith("https"):
        proxy = f"https://moot:{PASSWORD}@{PROXY}:{TLS_PROXY}"  # Its certificate has no such name.
    monkeypatch.delenv("HTTPS_PROXY")
    monkeypatch.delenv("http_proxy")
    monkeypatch.setenv("all_proxy", proxy)
    with pytest.raises((aiohttp.ClientConnectorError, httpx2.TransportError)) as failed:
        await get(f"{scheme}://{host}/")
    assert said in explanation(failed.value)
    assert PASSWORD not in f"{failed.value!r} {failed.value}"
    assert world.seen == []


@every_client
@pytest.mark.parametrize(("file", "said"), [("", "name that in SSL_CERT_FILE"), ("missing.pem", "cannot be used")])
async def test_an_unknown_authority_is_refused(get, file, said, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", file)
    with pytest.raises((aiohttp.ClientConnectorError, httpx2.ConnectError)) as failed:
        await get("https://api.corp.test/")
    assert said in explanation(failed.value)


async def test_tls_and_the_file_both_count(world, tmp_path, monkeypatch):
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    with Fake() as agent:
        world.behind = URL(agent.url).port
        for file, ca in ((world.ca, other), (other, world.ca)):
            monkeypatch.setenv("SSL_CERT_FILE", str(file))
            assert (await with_httpx("https://api.corp.test/", Tls(ca=ca)))[0] == 200
            assert (await call(RELAYED, tls={"ca": str(ca)})).error is None


@pytest.mark.parametrize("redirected", [False, True])
@pytest.mark.parametrize("leaves_it_to_the_proxy", ["", "1"])
@pytest.mark.parametrize(
    "url", [f"http://{PRIVATE}/", "https://wiki.corp.test/", "http://wiki.corp.test/", "http://proxy.corp.test:3128/"]
)
async def test_the_guard_holds_behind_the_proxy(url, leaves_it_to_the_proxy, redirected, world, monkeypatch):
    monkeypatch.setenv("MOOT_PROXY_GUARDS", leaves_it_to_the_proxy)
    with pytest.raises(PrivateAddressError):
        await guarded(f"https://www.site.test/?to={url}" if redirected else url)
    assert [each.address for each in world.seen] == [PUBLIC] * redirected


async def test_the_proxys_address_is_allowed_only_as_the_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "corp.test")
    with pytest.raises(PrivateAddressError):
        await guarded("https://www.site.test/?to=http://proxy.corp.test:3128/")


async def test_the_proxy_is_held_to_the_checked_address(world):
    assert await guarded("https://rebound.site.test/") == (200, "hello from rebound.site.test")
    with pytest.raises(aiohttp.ClientConnectorError, match="Use https://"):
        await guarded("http://rebound.site.test/")
    assert [each.address for each in world.seen] == [PUBLIC]


async def test_a_name_that_only_the_proxy_knows_needs_the_users_word(world, monkeypatch):
    with pytest.raises(aiohttp.ClientConnectorError, match="MOOT_PROXY_GUARDS=1"):
        await guarded("https://api.corp.test/")
    with pytest.raises(ProxyFailure, match="cannot be looked up here"):
        await check_public("https://api.corp.test/", [])
    assert world.seen == []
    assert (await guarded("http://api.corp.test/", "api.corp.test"))[0] == 200
    monkeypatch.setenv("MOOT_PROXY_GUARDS", "1")
    assert (await guarded("https://api.corp.test/"))[0] == 200


async def test_a_host_that_is_kept_direct_is_not_proxied():
    async with Pool() as pool:
        pool.keep_direct("http://wiki.corp.test")
        with pytest.raises(aiohttp.ClientConnectorError, match="Cannot connect to host wiki"):
            await pool.session.get("http://wiki.corp.test/")


async def test_a_message_that_may_have_passed_the_proxy_is_not_repeated(world):
    run = await call("http://api.corp.test")
    assert outcome(run) == "interrupted", run.error
    assert [each.path for each in world.seen].count("/cut") == 1


@either_scheme
async def test_a_message_that_the_proxy_refused_was_not_sent(scheme):
    url = f"{scheme}://blocked.site.test"
    async with Pool() as pool:
        with pytest.raises(CallError, match="does not allow blocked") as failed:
            await anext(Link(pool, url).values(Request("POST", URL(url), {}, {})))
    assert failed.value.failure.work == "unstarted"


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    ("model", "variable"),
    [("openai:m", "OPENAI_BASE_URL"), ("anthropic:m", "ANTHROPIC_BASE_URL"), ("google:m", "GOOGLE_GEMINI_BASE_URL")],
)
async def test_models_follow_the_rule(model, variable, world, monkeypatch):
    monkeypatch.setenv(f"{model.partition(':')[0].upper()}_API_KEY", "some-key")

    async def ask(host):
        monkeypatch.setenv(variable, f"https://{host}/refusing")
        async with Team(agents={"writer": {"model": model, "instructions": "Write."}}) as team:
            return (await team.ask("go", to="writer")).error.message

    assert "HTTP 400" in await ask("api.corp.test")
    assert "(HTTPS_PROXY) does not allow blocked.site.test" in await ask("blocked.site.test")


@pytest.mark.usefixtures("in_process")
async def test_mcp_servers_follow_the_rule(world):
    async def ask(host):
        model = {"url": "https://www.site.test/refusing", "name": "m"}
        writer = {"model": model, "instructions": "Write.", "tools": [{"mcp": f"https://{host}/refusing/mcp"}]}
        async with Team(agents={"writer": writer}) as team:
            return (await team.ask("go", to="writer")).error.message

    await ask("api.corp.test")
    assert "/refusing/mcp" in [each.path for each in world.seen]
    assert "(HTTPS_PROXY) does not allow blocked.site.test" in await ask("blocked.site.test")


async def test_a_token_is_asked_for_through_the_proxy():
    oauth = {"token_url": "https://blocked.site.test/token", "client_id": "moot", "client_secret": "some-secret"}
    with Fake() as agent:
        assert "does not allow blocked.site.test" in (await call(agent, oauth=oauth)).error.message


async def test_a_loaded_team_follows_its_env_file(in_env_file, world, moot):
    with Fake() as agent:
        world.behind = URL(agent.url).port
        async with Team.load(moot.write("moot.yaml", f"agents: {{far: '{RELAYED}'}}")) as team:
            assert (await team.ask("ping", to="far")).error is None
    assert "https_proxy" not in os.environ


def test_a_program_of_an_agent_and_the_trace_export_follow_the_env_file(in_env_file, world, moot):
    moot.write("moot.yaml", "agents: {curl: {command: [curl, -sS, 'https://api.corp.test/'], description: Fetches.}}")
    traces = {"OTEL_EXPORTER_OTLP_ENDPOINT": "https://wiki.corp.test"}
    assert "hello from api.corp.test" in moot.run("ask", "--to", "curl", "go", env=traces).stdout
    assert "/v1/traces" in [each.path for each in world.seen]


def test_a_server_behind_the_proxy(in_env_file, moot):
    moot.write("moot.yaml", "agents: {}")
    assert "does not allow blocked" in moot.run("runs", "--server", "https://blocked.site.test", code=1).stderr


def test_the_embedding_model_is_asked_for_through_the_proxy(world, tmp_path):
    code = "from moot_core.embedding.model_files import download; download('some/model')"
    env = os.environ | {"HF_ENDPOINT": "https://api.corp.test", "HF_HOME": str(tmp_path), "HF_TOKEN": ""}
    subprocess.run([sys.executable, "-c", code], env=env, capture_output=True)
    assert [each.path for each in world.seen] == ["/api/models/some/model"]


def test_grpc(world):
    python = BUILD / "grpc" / "bin" / "python"
    if not python.exists():
        pytest.skip("needs the grpc extra: run .ci/install.d/grpc")
    world.behind = free_port()
    packages = [ROOT, *(ROOT / name for name in ("core", "protocol", "agents", "coordinator", "app"))]
    argv = [python, "-m", "tests.deploy.company.grpc_checks", str(world.behind), world.certificate]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, packages))}
    done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
