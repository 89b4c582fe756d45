"""Credentials reach the agent that they were set for, and nobody and nothing else."""

import base64
import json
import ssl
from itertools import count
from urllib.parse import parse_qs

import pytest
import trustme

from moot import Team, TeamError
from tests.protocol.client.calling import call, outcome, redirect
from tests.support.fake import CARD_PATH, Http, ask, status

SECRETS = {"token": "t1", "headers": {"X-Api-Key": "k1"}}


def needs(name, value):
    return lambda request: request.headers[name] != value and Http(401)


def carried(agent):
    return {(request.headers["Authorization"], request.headers["X-Api-Key"]) for request in agent.requests}


async def test_every_request_carries_the_token_and_headers(fake, dialect):
    agent = fake(status("working"), "pong", **dialect, streaming=False, intercept=needs("Authorization", "Bearer t1"))
    assert outcome(await call(agent, **SECRETS)) == "pong"
    assert [request.operation for request in agent.requests] == ["card", "send", "get"]
    assert carried(agent) == {("Bearer t1", "k1")}


@pytest.mark.parametrize("guarded", ["card", "stream"])
@pytest.mark.parametrize("code", [401, 403])
async def test_a_refusal_names_the_agent_and_says_that_it_needs_credentials(fake, guarded, code):
    run = await call(fake(intercept=lambda request: request.operation == guarded and Http(code)))
    assert outcome(run) == "unauthorized"
    assert run.error.message.startswith("remote: It needs credentials")


@pytest.fixture(params=["card", "card redirect", "call redirect"])
def sent_on(request, fake):
    """An agent that sends its callers on to another origin, and the server there."""
    other = fake()
    if request.param == "card":
        return fake(card=other.card), other
    moved, path = ("card", CARD_PATH) if request.param == "card redirect" else ("stream", "/")
    agent = fake(intercept=lambda asked: asked.operation == moved and redirect(307, other.url + path))
    return agent, other


async def test_another_origin_is_called_without_the_credentials(sent_on):
    agent, other = sent_on
    assert outcome(await call(agent, **SECRETS)) == "pong"
    assert carried(other) == {(None, None)}


async def test_another_origin_gets_the_credentials_once_the_user_allows_it(sent_on):
    agent, other = sent_on
    other.intercept, agent.path = needs("Authorization", "Bearer t1"), agent.path if agent.intercept else "/none"
    assert f"send_credentials_to: {other.url}" in (await call(agent, **SECRETS)).error.message
    assert carried(other) == {(None, None)}
    assert outcome(await call(agent, **SECRETS, send_credentials_to=other.url)) == "pong"


async def test_an_agent_that_knows_itself_by_another_name_is_called_where_the_token_may_go(fake):
    alias = fake(intercept=needs("Authorization", "Bearer t1"))
    assert outcome(await call(fake(card=alias.card), token="t1")) == "pong"
    assert carried(alias) == {(None, None)}


async def test_one_agents_credentials_and_cookies_never_reach_another(fake):
    host = fake(intercept=lambda request: request.operation == "card" and Http(200, host.card, {"Set-Cookie": "a=b"}))
    async with Team(agents={"mine": {"url": host.url, **SECRETS}, "theirs": host.url}) as team:
        for name in ("mine", "theirs"):
            await team.ask("ping", to=name)
    assert [sent.headers["Authorization"] for sent in host.messages] == ["Bearer t1", None]
    assert not any(request.headers["Cookie"] for request in host.requests)


@pytest.fixture
def issuer(fake):
    """A token endpoint. Its `tokens` are those it gave, and `grant` is added to each response."""
    numbers = count(1)

    def issue(request):
        form = {key: value for key, [value] in parse_qs(request.body.decode()).items()}
        basic = request.headers["Authorization"] == "Basic " + base64.b64encode(b"me:client+secret%2F0123456").decode()
        if not (basic if server.basic else form.get("client_secret") == "client secret/0123456"):
            return Http(401, {"error": "invalid_client"})
        assert (form["grant_type"], form["scope"]) == ("client_credentials", "read write")
        server.tokens.append(f"issued-access-token-{next(numbers)}")
        return Http(200, {"access_token": server.tokens[-1], "expires_in": 3600} | server.grant)

    server = fake(intercept=issue)
    server.basic, server.tokens, server.grant = True, [], {}
    server.keys = {"token_url": server.url, "client_id": "me", "client_secret": "client secret/0123456"}
    server.keys["scopes"] = ["read", "write"]
    server.guard = lambda request: request.headers["Authorization"] != f"Bearer {server.tokens[-1]}" and Http(401)
    return server


@pytest.mark.parametrize("basic", [True, False], ids=["basic", "form"])
async def test_an_oauth_token_is_fetched_once_and_again_when_it_is_refused(fake, issuer, basic):
    issuer.basic, agent = basic, fake(intercept=issuer.guard)
    async with Team(agents={"remote": {"url": agent.url, "oauth": issuer.keys}}) as team:
        assert [outcome(await team.ask("ping", to="remote")) for _ in range(2)] == ["pong", "pong"]
        assert len(issuer.tokens) == 1
        issuer.tokens.append("the first is revoked")
        assert outcome(await team.ask("ping", to="remote")) == "pong"
    assert len(agent.tasks) == 3


async def test_an_oauth_token_is_renewed_before_it_expires(fake, issuer):
    issuer.grant, agent = {"expires_in": "0.000001"}, fake(intercept=issuer.guard)
    assert outcome(await call(agent, oauth=issuer.keys)) == "pong"
    assert [request.headers["Authorization"][7:] for request in agent.requests] == issuer.tokens[-2:]


@pytest.mark.parametrize(
    "response",
    [
        Http(401),
        Http(200, b"<html>"),
        Http(200, []),
        Http(200, {"access_token": "a\r\nb"}),
        Http(200, iter(lambda: b" " * 65536, None)),
    ],
    ids=["refused", "page", "list", "line break", "endless"],
)
async def test_a_token_endpoint_that_gives_no_token_is_named(fake, issuer, response):
    issuer.intercept, agent = lambda _: response, fake()
    run = await call(agent, oauth=issuer.keys)
    assert (outcome(run), agent.requests) == ("unauthorized", [])
    assert "oauth" in run.error.message


async def test_the_client_secret_does_not_follow_a_redirect(fake, issuer):
    other = fake()
    issuer.intercept = lambda _: redirect(307, other.url)
    assert (outcome(await call(fake(), oauth=issuer.keys)), other.requests) == ("unauthorized", [])


@pytest.fixture
def pki(tmp_path):
    authority = trustme.CA()
    client = authority.issue_cert("moot.test")
    files = {"ca": authority.cert_pem, "cert": client.cert_chain_pems[0], "key": client.private_key_pem}
    for name, pem in files.items():
        pem.write_to_path(tmp_path / name)

    def server(verify):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        authority.configure_trust(context)
        context.verify_mode = verify
        return context

    return server, {name: tmp_path / name for name in files}


async def test_tls_uses_the_own_authority_and_the_client_certificate(fake, pki):
    server, files = pki
    agent = fake(tls=server(ssl.CERT_REQUIRED))
    assert outcome(await call(agent, tls=files)) == "pong"
    assert "tls.ca" in (await call(agent)).error.message
    assert "tls.cert" in (await call(agent, tls={"ca": files["ca"]})).error.message
    assert "tls files" in (await call(agent, tls=files | {"key": files["ca"]})).error.message


async def test_the_client_certificate_is_not_shown_to_another_origin(fake, pki):
    server, files = pki
    other = fake(tls=server(ssl.CERT_REQUIRED))
    agent = fake(tls=server(ssl.CERT_NONE), card=other.card)
    assert ((await call(agent, tls=files)).status, other.requests) == ("failed", [])
    assert outcome(await call(agent, tls=files, send_credentials_to=other.url)) == "pong"
    assert other.messages


async def test_a_card_read_over_tls_does_not_lead_to_plain_http(fake, pki):
    server, files = pki
    agent = fake(tls=server(ssl.CERT_NONE))
    agent.card["supportedInterfaces"][0]["url"] = agent.url.replace("https", "http")
    assert outcome(await call(agent, tls=files)) == "pong"


async def test_even_a_short_token_is_not_repeated_in_an_error(fake):
    run = await call(fake(Http(400, {"error": {"message": "t1 is expired, as is k1"}})), **SECRETS)
    assert run.error.message.endswith("*** is expired, as is ***")


def test_no_secret_is_printed_logged_or_stored_though_agents_echo_it(fake, issuer, moot, home):
    def echo(request):
        return f"You sent {request.headers['Authorization']} and {request.headers['X-Api-Key']}"

    secrets = {"token": "the-bearer-token-0123", "headers": {"X-Api-Key": "the-header-key-0123456"}}
    agents = {
        "replies": {"url": fake(lambda sent: [status("working", echo(sent)), echo(sent)]).url, **secrets},
        "asks": {"url": fake(lambda sent: ask(echo(sent))).url, **secrets},
        "fails": {"url": fake(lambda sent: Http(500, {"error": echo(sent)})).url, **secrets},
        "cardless": {"url": fake(intercept=lambda sent: Http(500, {"error": echo(sent)})).url, **secrets},
        "oauth": {"url": fake(lambda sent: status("failed", echo(sent))).url, "oauth": issuer.keys},
    }
    moot.write("moot.yaml", json.dumps({"agents": agents, "flows": {"main": {"parallel": list(agents)}}}))
    done = moot.run("ask", "ping", "-v", "--json", code=3)
    assert done.stdout.count("You sent Bearer ***") >= len(agents)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).decode("latin-1")
    assert "You sent Bearer ***" in stored
    for secret in ("the-bearer-token", "the-header-key", "issued-access-token", "client secret"):
        assert secret not in done.stdout + done.stderr + stored


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"token": "a", "headers": {"authorization": "b"}}, "Authorization"),
        ({"token": "a\nb"}, "line break"),
        ({"send_credentials_to": "anywhere"}, "address"),
    ],
)
def test_credentials_that_cannot_work_are_refused_at_once(keys, said):
    with pytest.raises(TeamError, match=said):
        Team(agents={"remote": {"url": "http://127.0.0.1:1", **keys}})
