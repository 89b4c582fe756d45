"""Reading the card that an agent shows only to callers with credentials."""

import pytest

from moot import Team
from tests.protocol.client.calling import rpc
from tests.support.fake import Http

EXTENDED = {"name": "fake, in full", "description": "Does more.", "skills": [{"id": "audits", "name": "audits"}]}
FLAGS = {"1.0": {"capabilities": {"extendedAgentCard": True}}, "0.3": {"supportsAuthenticatedExtendedCard": True}}
REQUESTS = {
    ("1.0", "JSONRPC"): "GetExtendedAgentCard",
    ("0.3", "JSONRPC"): "agent/getAuthenticatedExtendedCard",
    ("1.0", "HTTP+JSON"): "/extendedAgentCard",
    ("0.3", "HTTP+JSON"): "/v1/card",
}


def name_of(request):
    return request.body["method"] if request.method == "POST" and request.path == "/" else request.path


def answering(name, response):
    return lambda request: response if name_of(request) == name else None


async def description_of(agent, **keys):
    async with Team({"remote": {"url": agent.url, **keys}}) as team:
        (info,) = await team.agents()
        assert (await team.ask("ping", to="remote")).answer == "pong"
    return info.description


async def test_it_is_read_in_every_dialect_but_only_with_credentials(fake, dialect):
    name = REQUESTS[dialect["version"], dialect["binding"]]
    body = rpc(EXTENDED) if dialect["binding"] == "JSONRPC" else EXTENDED
    agent = fake(card=FLAGS[dialect["version"]], intercept=answering(name, Http(200, body)), **dialect)
    assert await description_of(agent) == "The agent fake."
    assert name not in map(name_of, agent.requests)
    assert await description_of(agent, token="open-sesame") == "Does more."
    asked = next(request for request in agent.requests if name_of(request) == name)
    assert asked.headers["Authorization"] == "Bearer open-sesame"


@pytest.mark.parametrize(
    "response",
    [
        Http(403),
        Http(500),
        Http(200, b"<html>"),
        Http(200, []),
        Http(200, rpc({"skills": 3})),
        Http(200, rpc(EXTENDED | {"description": "x" * 2_000_000})),
        Http(200, {"jsonrpc": "2.0", "id": 1, "error": {"code": -32007, "message": "Not configured"}}),
        Http(200, {"error": {"code": [], "message": {}}}),
    ],
)
async def test_an_agent_that_fails_to_give_one_is_known_by_its_public_card(fake, response):
    agent = fake(card=FLAGS["1.0"], intercept=answering("GetExtendedAgentCard", response))
    assert await description_of(agent, token="open-sesame") == "The agent fake."


async def test_the_copy_that_is_kept_for_an_outage_is_not_shown_for_other_credentials(fake):
    agent = fake(card=FLAGS["1.0"], intercept=answering("GetExtendedAgentCard", Http(200, rpc(EXTENDED))))
    assert await description_of(agent, token="open-sesame") == "Does more."
    agent.stop()
    async with Team({"remote": {"url": agent.url, "token": "open-sesame"}, "guest": agent.url}) as team:
        assert [info.description for info in await team.agents()] == ["Does more.", ""]
