"""Which of a provider's tokens are taken. This provider only publishes keys, so that a test can sign anything."""

import asyncio
import time
from contextlib import asynccontextmanager

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from starlette.requests import Request
from starlette.responses import JSONResponse

from moot.assembly import assembled
from moot.config.site import Site
from moot.config.team import TeamSpec
from moot_coordinator.doors import oidc
from moot_coordinator.doors.a2a import TeamService
from moot_coordinator.doors.api import api_routes
from moot_coordinator.doors.identity import TeamUsers
from moot_protocol.address import Address
from moot_protocol.server import create_app, serving
from tests.users.doors import Api, Refused, client

KEYS = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}


class Issuer:
    """A key's id is its algorithm."""

    def __init__(self):
        self.published, self.status, self.fetches = ["RS256"], 200, 0

    async def __call__(self, scope, receive, send):
        body = {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        if Request(scope).url.path == "/keys":
            self.fetches += 1
            body = {"keys": [self._public(name) for name in self.published]}
        await JSONResponse(body, self.status)(scope, receive, send)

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
    async def serve(**settings):
        issuer, address = Issuer(), Address(port=0)
        with address.listen() as theirs, address.listen() as ours:
            async with serving(issuer, theirs) as issuer.url:
                auth = {"oidc": {"issuer": issuer.url, "audience": "moot", **settings}, "groups": {"leads": ["lee"]}}
                flows = {"main": {"approve": "Go?", "by": ["finance", "leads"]}}
                spec = TeamSpec.model_validate({"agents": {}, "flows": flows, "auth": auth})
                async with assembled(spec, Site.of(None, tmp_path)) as assembly:
                    users, team = TeamUsers(lambda: spec.auth, None, assembly.pool), assembly.coordinator
                    app = create_app(TeamService(team), address, spec.limits, api_routes(team), users=users)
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
            ("opaque", "Send your token"),
        ]:
            response = await knock(url, token)
            assert response.status_code == 401 and reason in response.json()["error"]["message"], reason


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
