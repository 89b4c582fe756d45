"""Run by test_company_network.py, inside its namespace."""

import asyncio
import os
import subprocess
import sys

import aiohttp
import httpx2
import pytest
import trustme
from joserfc.jwk import ECKey
from yarl import URL

from moot import Team
from moot.launch.registration import stay_registered
from moot_agents.tools.catalog import OPTIONS, make_tool
from moot_coordinator.access.config import Oidc
from moot_coordinator.access.oidc import Provider
from moot_core import AgentError
from moot_core.http import network
from moot_core.http.address import Address
from moot_core.http.credentials import Tls
from moot_core.http.outgoing import Pool, public_session, trusted_session
from moot_core.http.private_addresses import PrivateAddressError, check_public
from moot_core.http.proxy_failures import ProxyFailure, explanation
from moot_core.http.transports import BlockingTransport, Transport
from moot_core.users import Denied
from moot_protocol.a2a.client.dialects import Request
from moot_protocol.a2a.client.errors import CallError
from moot_protocol.a2a.client.http import Link
from tests.deploy.company.world import PASSWORD, PRIVATE, PROXY, PROXY_URL, PUBLIC, TLS_PROXY, TLS_RELAY, World
from tests.protocol.client.calling import call, outcome
from tests.protocol.server.servers import calling
from tests.support.fake import Fake
from tests.support.openai_server import in_process  # noqa: F401
from tests.support.processes import free_port, soon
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
    opened.documents.clear()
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


@every_client
async def test_a_request_that_is_cut_off_names_the_proxy(get):
    with pytest.raises((aiohttp.ClientError, httpx2.TransportError)) as failed:
        await get("https://api.corp.test/hang-up")
    assert "(HTTPS_PROXY) was used for api.corp.test, and the connection broke" in explanation(failed.value)


@either_scheme
@pytest.mark.parametrize("path", ["/cut", "/hang-up", "/halfway"])
async def test_a_message_that_is_cut_off_names_the_proxy_and_is_not_repeated(scheme, path, world):
    interface = {"url": f"{scheme}://api.corp.test{path}", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    world.documents["/card.json"] = {"name": "cut", "description": "Hangs up.", "supportedInterfaces": [interface]}
    run = await call(f"{scheme}://api.corp.test/card.json")
    assert outcome(run) == "interrupted", run.error
    assert "proxy.corp.test:3128" in run.error.message
    assert [each.path for each in world.seen].count(path) == 1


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


async def test_a_token_is_asked_for_through_the_proxy(world):
    oauth = {"token_url": "https://blocked.site.test/token", "client_id": "moot", "client_secret": "some-secret"}
    with Fake() as agent:
        assert "does not allow blocked.site.test" in (await call(agent, oauth=oauth)).error.message
    world.documents["/token"] = {"access_token": "granted", "token_type": "Bearer", "expires_in": 60}
    await call("https://wiki.corp.test/refusing", oauth=oauth | {"token_url": "https://api.corp.test/token"})
    grant, *calls = world.seen
    assert grant.headers.pop("Authorization") == aiohttp.encode_basic_auth("moot", "some-secret")
    assert {each.headers["Authorization"] for each in calls} == {"Bearer granted"}


async def test_an_openid_provider_is_reached_through_the_proxy(world, caplog):
    async def endpoint(issuer):
        async with Pool() as pool:
            return await Provider(Oidc(issuer=issuer, audience="moot"), pool).endpoint("jwks_uri")

    issuer = "https://api.corp.test"
    world.documents["/.well-known/openid-configuration"] = {"issuer": issuer, "jwks_uri": f"{issuer}/keys"}
    world.documents["/keys"] = {"keys": [ECKey.generate_key().as_dict(private=False)]}
    assert await endpoint(issuer) == f"{issuer}/keys"
    assert world.seen[-1].path == "/keys"
    with pytest.raises(Denied):
        await endpoint("https://blocked.site.test")
    assert "does not allow blocked.site.test" in caplog.text


async def test_an_error_does_not_hold_the_proxys_password():
    async with trusted_session() as session:
        with pytest.raises(aiohttp.ClientResponseError) as failed:
            await session.get("http://api.corp.test/refusing", raise_for_status=True)
    assert "Basic " not in repr(failed.value)


async def test_the_web_tools_and_slack_follow_the_rule(world, tmp_path):
    def tool(name, **options):
        return make_tool(name, OPTIONS[name](**options), tmp_path)

    world.documents["/search"] = {"results": [{"title": "Found", "url": "https://www.site.test/", "content": "It."}]}
    assert "hello from www.site.test" in (await tool("fetch_page")("https://www.site.test/")).text
    assert "Found" in (await tool("web_search", provider="searxng", url="https://api.corp.test")("it")).text
    assert "Posted" in (await tool("slack_message", webhook="https://api.corp.test/hook")("hello")).text
    with pytest.raises(AgentError, match="MOOT_ALLOW_PRIVATE"):
        await tool("fetch_page")("https://wiki.corp.test/")
    with pytest.raises(AgentError, match="does not allow blocked"):
        await tool("slack_message", webhook="https://blocked.site.test/hook")("hello")
    assert [each.path for each in world.seen] == ["/", "/search", "/hook"]


async def test_an_agent_registers_through_the_proxy(world, caplog):
    async def register(address, logged):
        stop = asyncio.Event()
        lease = asyncio.create_task(stay_registered("https://api.corp.test", "s", address, "http://me:1", stop))
        await soon(lambda: logged in caplog.text)
        stop.set()
        await lease

    caplog.set_level("INFO", "moot.launch.registration")
    world.documents["/agents"] = {"name": "far"}
    await register(Address(host="0.0.0.0", token="t"), "set MOOT_PUBLIC_URL")
    await register(Address(host="0.0.0.0", token="t", public_url="http://me:1"), "as far, at http://me:1")


async def test_webhooks_take_the_proxy(world, moot):
    moot.write("moot.yaml", "{agents: {}, flows: {main: {approve: Go, notify: 'https://api.corp.test/notify'}}}")
    async with calling(moot.serve("up").url) as client:
        await client.send("go", {"taskPushNotificationConfig": {"url": "https://www.site.test/push"}})
    await soon(lambda: {each.path for each in world.seen} == {"/notify", "/push"})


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
