"""Which of a provider's tokens are taken. This provider checks nothing, so that a test can sign anything."""

import asyncio
import base64
import json
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from starlette.requests import Request
from starlette.responses import JSONResponse
from yarl import URL

from moot.assembly import assembled
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.access import oidc
from moot_coordinator.access.oidc_claims import is_access_token
from moot_coordinator.access.tokens import TeamUsers
from moot_coordinator.servers.a2a import TeamService
from moot_coordinator.servers.api import api_routes
from moot_coordinator.servers.console import console_routes
from moot_core.http.address import Address
from moot_protocol.a2a.server import create_app, serving
from tests.coordinator.access.clients import Api, Refused, client

KEYS = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}
MALFORMED_HEADERS = ['["alg"]', '"alg"', "7", '{"alg": []}', '{"alg": "RS256", "kid": {}}', "[" * 3000]


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


class Issuer:
    """A key's id is its algorithm."""

    def __init__(self):
        self.published, self.status, self.fetches = ["RS256"], 200, 0
        self.granted, self.lifetime = 0, 600
        self.ending = ""

    async def __call__(self, scope, receive, send):
        body = {"issuer": self.url + self.ending, "jwks_uri": f"{self.url}/keys"}
        body |= {"authorization_endpoint": f"{self.url}/authorize", "token_endpoint": f"{self.url}/token"}
        if Request(scope).url.path == "/keys":
            self.fetches += 1
            body = {"keys": [self._public(name) for name in self.published]}
        if Request(scope).url.path == "/token":
            self.authorization = Request(scope).headers.get("authorization")
            body = await self.grant(await Request(scope, receive).form())
        await JSONResponse(body, self.status)(scope, receive, send)

    async def grant(self, form):
        self.granted += 1
        return {"access_token": self.token(scope="team", exp=time.time() + self.lifetime), "refresh_token": "again"}

    def _public(self, name):
        return jwt.get_algorithm_by_name(name).to_jwk(KEYS[name].public_key(), as_dict=True) | {"kid": name}

    def token(self, algorithm="RS256", key=None, header=None, **changes):
        claims = {"iss": self.url, "aud": "moot", "sub": "ana", "exp": time.time() + 600} | changes
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(
            claims, key or KEYS.get(algorithm), algorithm, {"kid": algorithm} if header is None else header
        )


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setattr(oidc, "_BETWEEN_FETCHES_SECONDS", 0.05)

    @asynccontextmanager
    async def serve(ending="", **settings):
        issuer, address = Issuer(), Address(port=0)
        with address.listen() as theirs, address.listen() as ours:
            async with serving(issuer, theirs) as issuer.url:
                auth = {
                    "oidc": {"issuer": issuer.url + ending, "audience": "moot", **settings},
                    "groups": {"leads": ["lee"]},
                }
                flows = {"main": {"approve": "Go?", "by": ["finance", "leads"]}}
                spec = TeamSpec.model_validate({"agents": {}, "flows": flows, "auth": auth})
                async with assembled(spec, TeamPaths.of(None, tmp_path)) as assembly:
                    team = assembly.coordinator
                    users = TeamUsers(lambda: spec.auth, None, assembly.pool, team.reads)
                    routes = [*api_routes(team), *console_routes(team, address, users)]
                    app = create_app(TeamService(team), address, spec.limits, routes, users=users)
                    issuer.trusted_by = spec.auth.oidc
                    async with serving(app, ours) as url:
                        yield url, issuer

    return serve


async def knock(url, token):
    async with client(url, token) as http:
        return await http.post("/api/agents")


async def test_a_token_must_be_the_issuers_for_this_audience_and_in_date(team):
    async with team() as (url, issuer):
        assert (await Api(url, issuer.token(aud=["other", "moot"])).run("hi")).user == "ana"
        another = rsa.generate_private_key(65537, 2048)
        for token, reason in [
            (issuer.token(iss="https://other.invalid"), "Invalid issuer"),
            (issuer.token(aud="other"), "Audience doesn't match"),
            (issuer.token(aud=None), 'missing the "aud"'),
            (issuer.token(exp=time.time() - 60), "expired"),
            (issuer.token(exp=None), 'missing the "exp"'),
            (issuer.token(nbf=time.time() + 600), "not yet valid"),
            (issuer.token(sub=None), "no name in its claim `sub`"),
            (issuer.token(sub=""), "no name in its claim `sub`"),
            (issuer.token(sub="leads"), "one of this team's groups"),
            (issuer.token(key=another), "not signed by"),
            (issuer.token("ES256", header={"kid": "RS256"}), "not signed by"),
            (issuer.token("none", header={"kid": "RS256"}), "not allowed"),
            (issuer.token("HS256", "s" * 32, {"kid": "RS256"}), "not allowed"),
            ("a.b.c", "not valid"),
            *((f"{encoded(header)}.e30.AA", "not valid") for header in MALFORMED_HEADERS),
            ("opaque", "Send your token"),
        ]:
            response = await knock(url, token)
            assert response.status_code == 401 and reason in response.json()["error"]["message"], reason


@pytest.mark.parametrize("theirs, ours", [("/", ""), ("", "/")])
async def test_the_issuer_is_published_as_the_provider_spells_it(team, theirs, ours):
    async with team(ours) as (url, issuer), client(url) as http:
        issuer.ending = theirs
        resource = await http.get("/.well-known/oauth-protected-resource/mcp")
        assert resource.json()["authorization_servers"] == [issuer.url + theirs]
        assert (await knock(url, issuer.token(iss=issuer.url + theirs))).status_code == 200


async def test_a_401_names_the_scopes_to_ask_for(team):
    async with team(scopes=["profile", "team"]) as (url, _):
        challenge = (await knock(url, None)).headers["WWW-Authenticate"]
    assert challenge.startswith('Bearer scope="profile team", resource_metadata="')


@pytest.mark.parametrize("overage", [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}])
async def test_a_user_whose_groups_were_left_out_is_told_unless_the_team_reads_another_claim(team, overage):
    async with team() as (url, issuer):
        response = await knock(url, issuer.token(**overage))
        assert response.status_code == 403 and "group overage" in response.text
    async with team(groups_claim="roles") as (url, issuer):
        assert (await knock(url, issuer.token(**overage))).status_code == 200


async def test_a_long_header_with_fields_of_the_providers_own_is_taken(team):
    async with team() as (url, issuer):
        token = issuer.token(header={"kid": "RS256", "nonce": "n", "x5c": ["A" * 2000]})
        assert (await knock(url, token)).status_code == 200


async def test_the_console_form_encodes_its_id_and_secret_for_http_basic(team):
    """The example of RFC 6749, appendix B."""
    async with team(client_id="a:b", client_secret="x %&+£€") as (url, issuer), client(url) as browser:
        await sign_in(browser)
        assert base64.b64decode(issuer.authorization.removeprefix("Basic ")) == b"a%3Ab:x+%25%26%2B%C2%A3%E2%82%AC"


async def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(team, monkeypatch):
    async with team() as (url, issuer):
        assert (await knock(url, issuer.token())).status_code == 200
        issuer.published = list(KEYS)
        tokens = [issuer.token(name, header=header) for name in KEYS for header in (None, {})]
        assert {each.status_code for each in await asyncio.gather(*(knock(url, token) for token in tokens))} == {200}
        assert issuer.fetches == 2

        issuer.published = ["ES256"]
        monkeypatch.setattr(oidc, "_KEYS_SECONDS", 0)
        assert [(await knock(url, issuer.token(name))).status_code for name in KEYS] == [401, 200, 401]


async def test_while_the_provider_is_down_its_last_keys_serve(team, monkeypatch):
    monkeypatch.setattr(oidc, "_KEYS_SECONDS", 0)
    async with team() as (url, issuer):
        statuses = []
        for issuer.status in (500, 200, 500):
            statuses.append((await knock(url, issuer.token())).status_code)
        assert statuses == [503, 200, 200]


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("groups", {"groups": ["staff", "finance"]}),
        ("groups", {"groups": "finance"}),
        ("realm_access.roles", {"realm_access": {"roles": ["finance"]}}),
        ("https://moot.test/groups", {"https://moot.test/groups": ["finance"]}),
        ("groups", {"sub": "lee"}),
    ],
)
async def test_groups_come_from_the_token_or_the_file(team, claim, claims):
    async with team(groups_claim=claim) as (url, issuer):
        run = await Api(url, issuer.token()).run("hi")
        with pytest.raises(Refused, match="No run has the id"):
            await Api(url, issuer.token(sub="fay", groups=[7, {}, "staff"])).answer(run.run_id, "yes")
        await Api(url, issuer.token(**{"sub": "fay"} | claims)).answer(run.run_id, "yes")
        assert (await Api(url, issuer.token()).outcome(run.run_id)).status == "completed"


async def test_an_email_names_the_user_unless_it_is_unverified(team):
    async with team(user_claim="email") as (url, issuer):
        assert (await Api(url, issuer.token(email="ana@moot.test")).run("hi")).user == "ana@moot.test"
        for unverified in (False, "false"):
            response = await knock(url, issuer.token(email="ana@moot.test", email_verified=unverified))
            assert "not verified" in response.text


async def test_a_refusal_and_the_card_say_where_to_sign_in(team):
    async with team() as (url, issuer), client(url) as http:
        for path, resource in (("/mcp", f"{url}/mcp"), ("/", url)):
            scheme, _, where = (await http.post(path)).headers["www-authenticate"].partition(" resource_metadata=")
            about = (await http.get(where.strip('"'))).json()
            assert (scheme, about["resource"], about["authorization_servers"]) == ("Bearer", resource, [issuer.url])
        card = (await http.get("/.well-known/agent-card.json")).json()
    found_at = card["securitySchemes"]["oidc"]["openIdConnectSecurityScheme"]["openIdConnectUrl"]
    assert found_at == f"{issuer.url}/.well-known/openid-configuration"
    assert [list(each["schemes"]) for each in card["securityRequirements"]] == [["token"], ["oidc"]]


@pytest.mark.parametrize(
    ("scopes", "granted", "status"),
    [
        (["openid", "email", "offline_access", "team"], {"scope": "other team"}, 200),
        (["team"], {"scp": ["openid", "team"]}, 200),
        (["api://1234/team"], {"scp": "other team"}, 200),
        (["api://1234/.default"], {"scp": "other"}, 200),
        (["https://moot.test/team"], {"scope": "https://moot.test/team"}, 200),
        (["https://moot.test/team"], {"scope": "team https://other.test/team"}, 403),
        (["https://moot.test/team"], {"scp": ["team"]}, 403),
        (["team"], {"scope": "teams my-team other/team"}, 403),
        (["team", "pay"], {"scope": "team"}, 403),
        (["team"], {"roles": ["team"], "azpacr": "1"}, 403),
        (["team"], {"scope": {"team": 1}, "scp": [["team"]]}, 403),
    ],
)
async def test_a_token_needs_the_scopes_as_its_provider_writes_them(team, scopes, granted, status):
    async with team(scopes=scopes) as (url, issuer):
        assert (await knock(url, issuer.token(**granted))).status_code == status


async def test_required_scopes_replace_the_default_and_clients_are_told_of_them(team):
    async with team(scopes=["extra"], required_scopes=["team", "pay"]) as (url, issuer), client(url) as http:
        assert (await knock(url, issuer.token(scope="pay team"))).status_code == 200
        refusal = await knock(url, issuer.token(scope="extra team"))
        where = f"{url}/.well-known/oauth-protected-resource"
        challenge = f'Bearer error="insufficient_scope", scope="team pay", resource_metadata="{where}"'
        assert (refusal.status_code, refusal.headers["www-authenticate"]) == (403, challenge)
        assert "lacks the scope pay" in refusal.text
        assert (await http.get(where)).json()["scopes_supported"] == ["extra", "team", "pay"]
    async with team(scopes=["extra"], required_scopes=[]) as (url, issuer):
        assert (await knock(url, issuer.token(scope="other"))).status_code == 200


ID_TOKENS = {
    "plain": ("JWT", {}),
    "with its client": ("JWT", {"azp": "moot", "email": "ana@moot.test"}),
    "with a nonce": ("JWT", {"nonce": "n", "scope": "team"}),
    "beside an access token": ("JWT", {"at_hash": "h", "client_id": "moot"}),
    "Entra": ("JWT", {"tid": "t", "oid": "o", "roles": ["team"], "ver": "2.0"}),
    "Keycloak": ("JWT", {"typ": "ID", "scope": "team"}),
    "Keycloak's refresh token": ("JWT", {"typ": "Refresh", "scope": "team"}),
    "Cognito": ("JWT", {"token_use": "id"}),
    "a logout token": ("logout+jwt", {"client_id": "ide"}),
}
ACCESS_TOKENS = {
    "RFC 9068": ("application/at+JWT", {}),
    "Entra": ("JWT", {"scp": "team", "azp": "moot"}),
    "Entra, for a program": ("JWT", {"roles": ["team"], "azp": "moot", "azpacr": "1"}),
    "Okta": ("JWT", {"scp": ["team"], "cid": "ide"}),
    "Auth0": ("JWT", {"scope": "team", "azp": "ide"}),
    "Auth0, with no scope": ("JWT", {"azp": "ide"}),
    "Keycloak 24": ("JWT", {"typ": "Bearer", "nonce": "n", "azp": "moot"}),
    "Cognito": ("JWT", {"token_use": "access"}),
}


async def test_an_id_token_is_no_access_token(team):
    async with team() as (url, issuer):
        for name, (kind, claims) in ID_TOKENS.items():
            response = await knock(url, issuer.token(header={"typ": kind}, iat=int(time.time()), **claims))
            assert response.status_code == 401 and "ID token" in response.text, name
        for name, (kind, claims) in ACCESS_TOKENS.items():
            response = await knock(url, issuer.token(header={"typ": kind}, iat=int(time.time()), **claims))
            assert response.status_code == 200, name
    assert not is_access_token({}, {"iss": "https://accounts.google.com", "aud": "moot", "azp": "1234", "iat": 1})


async def sign_in(browser):
    """Gives the scopes that the console asked for."""
    asked = URL((await browser.get("/console/oidc")).headers["location"]).query
    await browser.get("/console/oidc/callback", params={"code": "c", "state": asked["state"]})
    assert "Sign out ana" in (await browser.get("/")).text
    return asked["scope"]


async def test_the_console_asks_for_the_required_scopes_and_signs_in_again_when_they_grow(team):
    async with team(client_id="console", required_scopes=["team"]) as (url, issuer), client(url) as browser:
        assert await sign_in(browser) == "openid profile email team"
        issuer.trusted_by.required_scopes.append("pay")
        page = await browser.get("/")
        assert page.status_code == 401 and "Sign in with" in page.text
        with_header = await browser.get("/", headers={"Authorization": f"Bearer {issuer.token(scope='team')}"})
        assert with_header.status_code == 403


async def test_renewing_does_not_carry_a_session_past_seven_days(team, monkeypatch):
    async def visit(days):
        """The token has run out by then."""
        monkeypatch.setattr(
            "moot_coordinator.access.sessions.time", SimpleNamespace(time=lambda: time.time() + days * 86_400)
        )
        monkeypatch.setattr(oidc, "_CLOCK_SKEW_SECONDS", -issuer.lifetime - 60)
        issuer.lifetime += 600
        return (await browser.get("/")).status_code, issuer.granted

    async with team(client_id="console") as (url, issuer), client(url) as browser:
        await sign_in(browser)
        assert await visit(days=6) == (200, 2)
        assert await visit(days=8) == (401, 2)


async def test_signing_out_needs_no_provider(team, monkeypatch):
    async with team(client_id="console") as (url, issuer), client(url) as browser:
        await sign_in(browser)
        cookies = dict(browser.cookies)
        with monkeypatch.context() as later:
            later.setattr(oidc, "_CLOCK_SKEW_SECONDS", -issuer.lifetime - 60)
            issuer.status = 500
            page = await browser.get("/")
            assert page.status_code == 503 and "Sign out" in page.text
            assert (await browser.post("/console/sign-out", headers={"Origin": url})).status_code == 303
        issuer.status = 200
        browser.cookies = cookies
        assert (await browser.get("/")).status_code == 401


async def test_a_renewal_does_not_undo_signing_out(team, monkeypatch):
    async with team(client_id="console") as (url, issuer), client(url) as browser:
        await sign_in(browser)
        cookies, grant = dict(browser.cookies), issuer.grant

        async def grant_after_sign_out(form):
            await browser.post("/console/sign-out", headers={"Origin": url})
            return await grant(form)

        monkeypatch.setattr(oidc, "_CLOCK_SKEW_SECONDS", -issuer.lifetime - 60)
        issuer.lifetime, issuer.grant = 2000, grant_after_sign_out
        await browser.get("/")
        browser.cookies = cookies
        assert ((await browser.get("/")).status_code, issuer.granted) == (401, 2)


@pytest.mark.slow
@pytest.mark.sample("postgres")
async def test_two_coordinators_renew_a_session_once(moot, either_store):
    """A provider may take a refresh token that comes twice for a stolen one."""

    class SlowIssuer(Issuer):
        async def grant(self, form):
            await asyncio.sleep(0.3)
            self.lifetime = 600 if self.granted else -2
            return await super().grant(form)

    issuer = SlowIssuer()
    with Address().listen() as listener:
        async with serving(issuer, listener) as issuer.url:
            auth = {"oidc": {"issuer": issuer.url, "audience": "moot", "client_id": "console"}}
            moot.write("moot.yaml", json.dumps({"agents": {}, "flows": {"main": {"approve": "Go?"}}, "auth": auth}))
            urls = [moot.serve("up", "--team", "moot.yaml").url for _ in range(2)]
            async with client(urls[0]) as browser:
                await sign_in(browser)
                await asyncio.sleep(4.1)  # What is left of the allowance for clocks, which counts whole seconds.
                pages = await asyncio.gather(*(browser.get(f"{url}/") for url in urls * 2))
    assert all("Sign out ana" in page.text for page in pages)
    assert issuer.granted == 2
