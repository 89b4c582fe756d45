"""What each user is shown: every surface is searched for words that only a restricted agent and flow have."""

import asyncio
import json
import os
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from unittest import mock

import pytest
from a2a.client import ClientConfig, ClientFactory, minimal_agent_card
from a2a.types import GetExtendedAgentCardRequest
from mcp.shared.exceptions import MCPError
from mcp.types import PromptListChangedNotification, PromptReference, ToolListChangedNotification

from moot import Team
from tests.coordinator.access.clients import A2a, Api, Console, Mcp, OlderMcp, Refused, client
from tests.support.processes import PATIENCE, Moot

TOKENS = {"ida": "secret-of-ida", "otto": "secret-of-otto"}
UNNAMED = "secret-of-nobody"
CARD = "/.well-known/agent-card.json"
AGENT, ABOUT, SKILL, FLOW, FLOWS_ABOUT = TELLTALES = ("zorblax", "quuxwages", "fnordslips", "xyzzyflow", "plughbonus")
LESSON = "where did my money go"


def team_file(desk_url, *, insiders=("ida",), about=ABOUT):
    skill = {"name": SKILL, "description": f"Prints {SKILL} for salary and pay.", "examples": ["what is my salary"]}
    restricted = {"users": ["hr"], "internal": False}
    agents = {
        "desk": {"url": desk_url, "description": "Helps with orders and parcels."},
        "garden": {"url": desk_url, "description": "Knows about plants."},
        AGENT: {"url": desk_url, "description": f"Pays {about}.", "skills": [skill], **restricted},
    }
    flows = {
        "main": {"route": "all", "default": "desk"},
        "staged": {"sequence": [{"approve": "Go on?"}, AGENT, FLOW], "description": "Asks first."},
        FLOW: {"call": "desk", "description": f"Grants a {FLOWS_ABOUT}.", **restricted},
    }
    auth = {"tokens": TOKENS, "groups": {"hr": list(insiders)}, "teachers": list(TOKENS)}
    return json.dumps({"agents": agents, "flows": flows, "auth": auth})


@dataclass
class Server:
    url: str
    moot: Moot
    env: dict


@pytest.fixture(scope="module")
def server(tmp_path_factory, desk_url):
    folder = tmp_path_factory.mktemp("listings")
    env = {"MOOT_HOME": str(folder / "home"), "MOOT_TOKEN": UNNAMED, "MOOT_TRUSTED": str(folder)}
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MOOT_")}
    with closing(Moot(folder)) as moot:
        moot.write("moot.yaml", team_file(desk_url))
        with mock.patch.dict(os.environ, plain, clear=True):
            up = moot.serve("up", env=env)
        yield Server(up.url, moot, env)
        assert "Traceback" not in up.log


def telltales_in(said):
    return {word for word in TELLTALES if word in str(said).lower()}


async def outcome_of(call):
    try:
        return await call
    except (MCPError, Refused) as error:
        return repr(error)


async def over_mcp(user):
    async with user.session() as mcp:
        tools, prompts = await mcp.list_tools(), await mcp.list_prompts()
        assert {(tools.cache_scope, tools.ttl_ms), (prompts.cache_scope, prompts.ttl_ms)} == {("private", 0)}
        completion = mcp.complete(PromptReference(name="staged"), {"name": "request", "value": ""})
        return {
            "tools": tools,
            "prompts": prompts,
            "list_agents": await mcp.call_tool("list_agents"),
            "unknown tool": await outcome_of(mcp.call_tool("xyzzyflo")),
            "unknown prompt": await outcome_of(mcp.get_prompt("xyzzyflo")),
            "unknown to": await mcp.call_tool("ask", {"request": "hi", "to": "zorbla"}),
            "unknown step": await mcp.call_tool("ask", {"request": "hi", "steps": [{"agent": "zorbla"}]}),
            "same for all": [mcp.instructions, await mcp.list_resources(), await outcome_of(completion)],
        }


async def over_http(url, token):
    async with client(url, token) as http:

        async def api(method, **arguments):
            return (await http.post(f"/api/{method}", json=arguments)).text

        async def rpc(method, version):
            body = {"jsonrpc": "2.0", "id": 1, "method": method}
            return (await http.post("/", json=body, headers={"A2A-Version": version})).json()["result"]

        async def uncached(path, **headers):
            response = await http.get(path, headers=headers)
            assert (response.status_code, response.headers["cache-control"]) == (200, "no-store")
            return response.text

        return {
            "agents": await api("agents"),
            "rank": await api("rank", text="what is my salary"),
            "route": await api("route", text="what is my salary"),
            "check": await api("check", request={"text": "hi", "to": "zorbla"}),
            "lessons": await api("lessons"),
            "teach": await api("teach", lessons=[{"text": "pay me", "agents": ["zorbla"]}]),
            "metrics": await uncached("/metrics"),
            "card 1.0 JSON-RPC": await rpc("GetExtendedAgentCard", "1.0"),
            "card 0.3 JSON-RPC": await rpc("agent/getAuthenticatedExtendedCard", "0.3"),
            "card 1.0 REST": await uncached("/extendedAgentCard?A2A-Version=1.0"),
            "card 0.3 REST": await uncached("/v1/card"),
            "A2A unknown to": await outcome_of(A2a(url, token).start("hi", "zorbla")),
            "same for all": [(await http.get(path)).text for path in (CARD, "/.well-known/agent.json")],
        }


async def in_console(url, token):
    api, console = Api(url, token), Console(url, token)
    staged, routed = await api.run("hi", "staged"), await api.run(LESSON)
    return {
        "ask": await console.visit("/"),
        "agents": await console.visit("/console/agents"),
        "unreached steps": await console.read(staged.run_id),
        "should have gone to": await console.read(routed.run_id),
        "routed run": routed.model_dump_json(),
        "unknown to": await outcome_of(console.start("hi", "zorbla")),
        "runs": await console.visit("/console/runs"),
        "same for all": await console.visit("/console/inbox"),
    }


async def sweep(url, token):
    """The telltales on each surface."""
    servers = {
        "MCP": await over_mcp(Mcp(url, token)),
        "older MCP": await over_mcp(OlderMcp(url, token)),
        "HTTP": await over_http(url, token),
        "console": await in_console(url, token),
    }
    return {f"{server}: {name}": telltales_in(said) for server, all in servers.items() for name, said in all.items()}


@pytest.mark.slow
async def test_only_an_insider_finds_a_trace_of_them_on_any_surface(server):
    async with client(server.url, TOKENS["ida"]) as http:
        taught = await http.post("/api/teach", json={"lessons": [{"text": LESSON, "agents": [AGENT]}]})
        assert taught.status_code == 200

    inside = await sweep(server.url, TOKENS["ida"])  # First, so that whatever is cached is hers.
    assert [name for name, found in inside.items() if bool(found) == name.endswith("same for all")] == []
    assert inside["HTTP: card 0.3 REST"] >= {AGENT, SKILL, FLOW, FLOWS_ABOUT}
    assert set().union(*inside.values()) == set(TELLTALES)
    for token in (TOKENS["otto"], UNNAMED):
        assert {name: found for name, found in (await sweep(server.url, token)).items() if found} == {}


@pytest.mark.parametrize("kind", [Mcp, OlderMcp])
async def test_a_hidden_flows_tool_and_prompt_are_as_those_that_never_existed(server, kind):
    async with kind(server.url, TOKENS["otto"]).session() as mcp:
        for call in (mcp.call_tool, mcp.get_prompt):
            hidden, absent = [await outcome_of(call(name, {"request": "hi"})) for name in (FLOW, "wubbaflow")]
            assert "unknown" in absent
            assert hidden == absent.replace("wubbaflow", FLOW)
    async with kind(server.url, TOKENS["ida"]).session() as mcp:
        assert (await mcp.call_tool(FLOW, {"request": "hi"})).structured_content["answer"] == "did hi"


@pytest.mark.slow
async def test_a_call_of_a_hidden_flows_tool_is_in_the_audit(server):
    async with Mcp(server.url, UNNAMED).session() as mcp:
        await outcome_of(mcp.call_tool(FLOW, {"request": "a raise, please"}))
    lines = server.moot.run("audit", env=server.env).stdout.splitlines()
    assert [FLOW in line for line in lines if "a raise, please" in line] == [True]


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
async def test_the_sdk_finds_the_extended_card_which_needs_a_token(server, binding):
    async with client(server.url) as http:
        public = await http.get(CARD)
        assert (await http.get("/v1/card")).status_code == 401
    assert public.headers["cache-control"] == "no-cache"
    assert public.json()["capabilities"]["extendedAgentCard"] and public.json()["supportsAuthenticatedExtendedCard"]
    assert public.json()["description"] == "A team of agents: desk, garden, staged."
    async with client(server.url, TOKENS["ida"]) as http:
        factory = ClientFactory(ClientConfig(httpx_client=http, supported_protocol_bindings=[binding]))
        sdk = factory.create(minimal_agent_card(server.url, [binding]))
        card = await sdk.get_extended_agent_card(GetExtendedAgentCardRequest())
    assert SKILL in [skill.name for skill in card.skills]
    assert {interface.url for interface in card.supported_interfaces} == {server.url}


async def test_a_team_knows_another_by_what_its_own_token_may_use(server):
    agents = {name: {"url": server.url, "token": token} for name, token in TOKENS.items()}
    async with Team(agents) as team:
        known = {agent.name: telltales_in(agent) for agent in await team.agents()}
    assert SKILL in known["ida"]
    assert known["otto"] == set()


async def listening(stack, user):
    told = asyncio.Queue()

    async def hear(message):
        if isinstance(message, ToolListChangedNotification | PromptListChangedNotification):
            told.put_nowait(type(message))

    mcp = await stack.enter_async_context(user.session(message_handler=hear))
    if mcp.protocol_version == "2026-07-28":
        await stack.enter_async_context(mcp.listen(tools_list_changed=True, prompts_list_changed=True))
    await mcp.list_tools()
    await mcp.list_prompts()
    return mcp, told


@pytest.mark.slow
async def test_an_edit_reaches_open_clients_and_only_those_whose_lists_it_changes(server, desk_url):
    both = {ToolListChangedNotification, PromptListChangedNotification}
    async with asyncio.timeout(PATIENCE), AsyncExitStack() as stack:
        stack.callback(server.moot.write, "moot.yaml", team_file(desk_url))
        idas, ottos = [
            [await listening(stack, kind(server.url, token)) for kind in (Mcp, OlderMcp)] for token in TOKENS.values()
        ]

        server.moot.write("moot.yaml", team_file(desk_url, about="on Fridays"))
        for mcp, told in idas:
            assert await told.get() is ToolListChangedNotification
            assert "on Fridays" in str(await mcp.list_tools())
        for mcp, told in ottos:
            assert telltales_in(await mcp.list_tools()) == set()
            assert told.empty()

        server.moot.write("moot.yaml", team_file(desk_url, insiders=["otto"]))
        for clients, expected in ((ottos, {FLOW, FLOWS_ABOUT}), (idas, set())):
            for mcp, told in clients:
                heard = set()
                while heard != both:
                    heard.add(await told.get())
                assert telltales_in(await mcp.list_prompts()) == expected
