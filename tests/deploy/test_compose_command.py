"""`moot compose`, with what it prints read by the real compose client."""

import json
import re
import shutil

import httpx
import pytest
from ruamel.yaml import YAML

from moot.teamfile.reading import read_team
from moot.teamfile.team import TeamSpec
from moot_core.http.proxies import Proxies
from tests.support.compose import TOKENS, compose_config, project_in
from tests.support.programs import ROOT

TEAM = """
    name: Acme Support!
    model: anthropic:claude-sonnet-4-5
    agents:
      legal: {url: "${LEGAL_URL}", token: "${LEGAL_TOKEN}", tls: {cert: certs/me.pem, key: certs/me.key}}
      manual: {builtin: docs, timeout: "${PATIENCE}"}
      Git_Hub: {command: [sh, run.sh], env: {TOKEN: "${GITHUB_TOKEN}", MODE: "${MODE:-in-the-file}", KEPT: "$${KEPT}"}}
      scorer: {python: "scoring:score", internal: true}
      canned: {replies: [hello]}
      writer:
        instructions: Write.
        model: {url: "http://llm:${LLM_PORT}/v1", name: qwen, key: "${LLM_KEY}"}
        tools: [write_file, slack_message, {mcp: "${WIKI_URL}", headers: {Authorization: "Bearer ${WIKI_KEY}"}}]
      off: {url: "${OFF_URL}", token: "${OFF_TOKEN}", enabled: false}
    flows: {send: {approve: "Send ${KEPT}?", notify: "${HOOK}"}}
"""
SECRETS = TOKENS | {
    "MOOT_REGISTER_TOKEN": "for-registering",
    "LEGAL_URL": "https://legal.example/real",
    "LEGAL_TOKEN": "real-legal",
    "GITHUB_TOKEN": "real-github",
    "MODE": "real-mode",
    "LLM_PORT": "48151",
    "LLM_KEY": "real-llm",
    "WIKI_URL": "https://wiki.example/real",
    "WIKI_KEY": "real-wiki",
    "OFF_TOKEN": "real-off",
    "HOOK": "https://hooks.example/real",
    "ANTHROPIC_API_KEY": "real-anthropic",
    "OPENAI_API_KEY": "real-openai",
    "SLACK_BOT_TOKEN": "real-slack",
}
SETTINGS = {"PATIENCE": "77"}


@pytest.fixture
def team(moot):
    for name in ("run.sh", "scoring.py", "certs/me.pem", "certs/me.key", "certs/notes.txt", ".env"):
        moot.write(name, "")
    return moot.write("moot.yaml", TEAM)


def services_of(moot, *arguments, **options):
    return YAML(typ="safe").load(moot.run("compose", *arguments, **options).stdout)["services"]


def holders(services, secrets):
    return {
        name: {each for each, value in secrets.items() if value in service["environment"].values()}
        for name, service in services.items()
    }


def test_it_needs_no_secret_and_prints_none(moot, team):
    without, given = moot.run("compose", env=SETTINGS), moot.run("compose", env=SETTINGS | SECRETS)
    assert without.stdout == given.stdout
    assert not [value for value in (*SECRETS.values(), "in-the-file") if value in given.stdout + given.stderr]
    assert re.search("moot.yaml:5: .*PATIENCE is not set", moot.run("compose", code=2).stderr)


@pytest.mark.slow
def test_each_service_gets_only_its_own_secrets_and_can_read_the_team_file(moot, team):
    moot.run("compose", "-o", "compose.yaml", env=SETTINGS)
    moot.write(".env", "".join(f"{name}={value}\n" for name, value in (SECRETS | SETTINGS).items()))
    project = project_in(moot.folder, {})
    assert project["name"] == "acme-support"
    assert holders(project["services"], SECRETS) == {
        "coordinator": {*TOKENS, "MOOT_REGISTER_TOKEN", "LEGAL_URL", "LEGAL_TOKEN", "HOOK"},
        "manual": {"ANTHROPIC_API_KEY"},
        "git-hub": {"GITHUB_TOKEN", "MODE"},
        "scorer": set(),
        "canned": set(),
        "tokens": set(),
        "writer": {"LLM_PORT", "LLM_KEY", "WIKI_URL", "WIKI_KEY", "SLACK_BOT_TOKEN"},
        "synthesiser": {"ANTHROPIC_API_KEY"},
    }
    del project["services"]["tokens"]
    for service in project["services"].values():
        assert read_team(team, service["environment"]).agents["manual"].timeout == 77
    moot.write(".env", "")
    lacking = {name: value for name, value in (SECRETS | SETTINGS).items() if name != "LLM_KEY"}
    assert "LLM_KEY" in compose_config(moot.folder, lacking).stderr


def test_each_service_sees_only_the_files_that_it_needs(moot, team):
    def seen(service):
        binds = [mount for mount in service["volumes"] if mount["type"] == "bind" and "SSL_" not in mount["source"]]
        return {mount["target"].removeprefix("/srv/moot/") + ("" if mount["read_only"] else ":rw") for mount in binds}

    services, file = services_of(moot, env=SETTINGS), "team/moot.yaml"
    assert seen(services["coordinator"]) == {file, "team/certs/me.pem", "team/certs/me.key"}
    assert seen(services["canned"]) == seen(services["synthesiser"]) == {file}
    assert seen(services["manual"]) == {file, "workspace", "workspace/certs/me.key"}
    assert seen(services["writer"]) == {file, "workspace:rw", "workspace/certs/me.key"}
    code = {file, "team/run.sh", "team/scoring.py", "team/certs/notes.txt", "workspace:rw"}
    code |= {"workspace/.env", "workspace/certs/me.key"}  # Each is covered by an empty file.
    code |= {"workspace/moot.yaml", "workspace/certs/me.pem"}  # The coordinator's, so they cannot be written.
    assert seen(services["scorer"]) == seen(services["git-hub"]) == code


@pytest.mark.slow
def test_a_model_from_the_environment_goes_only_to_those_who_use_it(moot):
    model = {"MOOT_MODEL": json.dumps({"url": "http://llm/v1", "name": "qwen", "key": "real-llm"})}
    text = moot.run("compose", env=model).stdout
    assert "real-llm" not in text
    moot.write("compose.yaml", text)
    services = project_in(moot.folder, TOKENS | model)["services"]
    assert services.keys() - {name for name, held in holders(services, model).items() if held} == {
        "coordinator",
        "tokens",
    }
    assert "synthesiser" in TeamSpec.model_validate({}, context=services["coordinator"]["environment"]).lineup()[0]


@pytest.mark.slow
def test_awkward_names_and_paths(moot):
    names = ["coordinator", "Coordinator", "coordinator_1", "proxy", "postgres", "localhost", "a", "A", "b_", "no"]
    names += ["tokens", "null", "x" * 70, "x" * 71]
    file = moot.write("a $b: {c}/my team.yaml", json.dumps({"agents": {name: {"replies": ["hi"]} for name in names}}))
    (moot.folder / "out").mkdir()
    moot.run("compose", "--team", file, "-o", "out/compose.yaml")
    services = project_in(moot.folder / "out", TOKENS)["services"]
    urls = dict(line.split("=") for line in services["coordinator"]["environment"]["MOOT_AGENT_URLS"].split())
    assert list(urls) == names and len(services) == len(names) + 2
    for name, url in urls.items():
        host = re.fullmatch(r"http://(?!localhost:)([a-z](?:[a-z0-9-]{0,61}[a-z0-9])?):8700", url)[1]
        assert services[host]["command"][:4] == ["agent", name, "--team", "team/my team.yaml"]
        assert services[host]["volumes"][1]["source"] == str(file)
    moot.run("compose", "--cluster", "--team", file, "-o", "compose.yaml")
    assert len(project_in(moot.folder, TOKENS | {"MOOT_POSTGRES_PASSWORD": "p"})["services"]) == len(names) + 5


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*/moot.yaml")), ids=lambda path: path.parent.name)
def test_every_example_composes(moot, example):
    folder, given = shutil.copytree(example.parent, moot.folder / "team"), {"MOOT_MODEL": "openai:gpt-5"}
    moot.run("compose", "-o", "compose.yaml", cwd=folder, env=given)
    services = project_in(folder, TOKENS | given)["services"]
    services.pop("tokens", None)
    for service in services.values():
        lineup = read_team(folder / "moot.yaml", service["environment"]).lineup()[0]
        assert lineup.keys() == read_team(example, given).lineup()[0].keys()


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_proxies_and_authorities_are_passed_on_and_its_own_services_go_direct(moot, case):
    moot.write("moot.yaml", "agents: {ai: {replies: [hi]}}")
    moot.run("compose", "-o", "compose.yaml")
    settings = {"HTTPS_PROXY": "http://secure:1", "HTTP_PROXY": "http://plain:1", "NO_PROXY": ".corp.example"}
    settings = {case(name): value for name, value in settings.items()} | {"SSL_CERT_FILE": "./ours.pem"}
    services = project_in(moot.folder, TOKENS | settings)["services"]
    for service in (services["coordinator"], services["ai"]):
        proxies = Proxies(service["environment"])
        assert proxies.choose("https", "api.x.ai", None).url == "http://secure:1"
        assert proxies.choose("http", "billing.example", None).url == "http://plain:1"
        assert not proxies.choose("https", "wiki.corp.example", None)
        assert not proxies.choose("http", "host.docker.internal", 11434)
        sources = {mount["target"]: mount["source"] for mount in service["volumes"]}
        assert sources[service["environment"]["SSL_CERT_FILE"]] == str(moot.folder / "ours.pem")
    assert not Proxies(services["coordinator"]["environment"]).choose("http", "ai", 8700)
    plain = project_in(moot.folder, TOKENS)["services"]["ai"]["environment"]
    assert not Proxies(plain) and not plain["SSL_CERT_FILE"]


def test_credentials_go_only_to_the_service_that_sends_them(moot):
    team = """
        model: {url: "https://llm.example/v1", name: m, token: {file: llm/token}, headers: {X-Key: "${LLM_KEY}"}}
        agents:
          legal: {url: "https://legal.example", token: {command: [sh, mint.sh]}}
          writer: {instructions: Write., tools: [{mcp: "https://wiki.example", token: {file: wiki.token}}]}
          counter: {command: [wc]}
    """
    moot.write("moot.yaml", team)
    for name in ("llm/token", "wiki.token", "mint.sh"):
        moot.write(name, "hush")
    done = moot.run("compose")
    services = YAML(typ="safe").load(done.stdout)["services"]

    def given(source):
        return {name for name, service in services.items() if source in [m.get("source") for m in service["volumes"]]}

    assert given("./llm") == {"writer", "synthesiser"} and not given("./llm/token")
    assert given("./wiki.token") == {"writer"}
    assert given("./mint.sh") == {"coordinator", "counter"}
    assert "will not see a new wiki.token" in done.stderr and "llm/token" not in done.stderr
    covers = {mount["target"]: mount.get("source", mount["type"]) for mount in services["counter"]["volumes"]}
    assert (covers["/srv/moot/workspace/llm"], covers["/srv/moot/workspace/wiki.token"]) == ("tmpfs", "/dev/null")
    read_only = {mount["target"] for mount in services["counter"]["volumes"] if mount.get("read_only")}
    assert {"/srv/moot/workspace/mint.sh", "/srv/moot/workspace/moot.yaml"} <= read_only
    assert services["counter"]["environment"]["LLM_KEY"] == "withheld-LLM_KEY"


def test_addresses_on_this_machine_are_warned_of(moot):
    agents = {
        "near": "localhost:8000",
        "far": "http://billing:8000",
        "tooled": {"model": "ollama:qwen", "tools": [{"mcp": "http://[::1]:9/mcp?key=hush"}]},
    }
    moot.write("moot.yaml", json.dumps({"agents": agents, "model": {"url": "http://127.0.0.1:1/v1", "name": "m"}}))
    said = moot.run(
        "compose", env={"OLLAMA_BASE_URL": "http://localhost:11434/v1", "https_proxy": "http://[::1]:1"}
    ).stderr
    assert re.findall(r"Warning: (.*) has an address on (\S+),", said) == [
        ("near", "localhost"),
        ("tooled", "::1"),
        ("The team's model", "127.0.0.1"),
        ("OLLAMA_BASE_URL", "localhost"),
        ("https_proxy", "::1"),
    ]


def test_code_cannot_read_the_secrets_in_its_workspace(moot):
    def sources(*options):
        mounts = services_of(moot, *options)["counter"]["volumes"]
        return {mount["target"]: mount["source"] for mount in mounts if mount["target"].endswith(".env")}

    moot.write("moot.yaml", "agents: {counter: {command: [wc]}}")
    moot.write("prod.env", "MOOT_TOKEN=hush")
    assert sources() == {"/srv/moot/workspace/.env": "/dev/null", "/srv/moot/workspace/prod.env": "/dev/null"}
    (moot.folder / "project").mkdir()
    assert sources("--workspace", "project") == {}


def test_it_never_overwrites(moot):
    mine = moot.write("compose.yaml", "mine")
    assert "File exists" in moot.run("compose", "-o", mine, code=2).stderr
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('agents: {a: {command: [x], env: {T: "${MOOT_TOKEN}"}}}', "a would be given MOOT_TOKEN"),
        ('agents: {a: {command: [x], env: {T: "${MOOT_AGENT_TOKEN}"}}}', "a would be given MOOT_AGENT_TOKEN"),
        ("agents: {a: {url: 'https://a', tls: {ca: ~/ca.pem}}}", "another home than ~/ca.pem"),
        ("agents: &a {b: *a}", "Does an anchor contain itself?"),
        ("agents: [", "moot.yaml:1"),
    ],
)
@pytest.mark.quick_cases(2)
def test_a_team_that_cannot_be_composed_is_told_why(moot, text, said):
    moot.write("moot.yaml", text)
    done = moot.run("compose", code=2)
    assert said in done.stderr and not done.stdout


@pytest.mark.slow
def test_users_tokens_go_to_the_coordinator_alone_and_stand_in_for_moot_token(moot):
    moot.write("moot.yaml", 'auth: {tokens: {ann: "${ANN}", bob: "${BOB}"}}\nagents: {a: {replies: [hi]}}')
    moot.run("compose", "-o", "compose.yaml")
    tokens = {"ANN": "a" * 32, "BOB": "b" * 32}
    services = project_in(moot.folder, tokens)["services"]
    assert holders(services, tokens) == {"coordinator": {"ANN", "BOB"}, "a": set(), "tokens": set()}
    agent = moot.serve("agent", "a", "--token-file", moot.write("token", "its-own"), env=services["a"]["environment"])
    stand_in = {"Authorization": f"Bearer {services['a']['environment']['ANN']}"}
    assert httpx.get(f"{agent.url}/tasks", headers=stand_in).status_code == 401


@pytest.mark.parametrize(
    ("token", "said"),
    [("t" * 32, "may not be in it"), ("${ANN:-" + "t" * 32 + "}", "may not be in it"), ("${T}", "a would be given T")],
)
@pytest.mark.quick_cases(1)
def test_a_users_token_that_an_agent_could_read_is_refused(moot, token, said):
    agents = {"a": {"command": ["wc"], "env": {"T": "${T}"}}}
    moot.write("moot.yaml", json.dumps({"auth": {"tokens": {"ann": token}}, "agents": agents}))
    assert said in moot.run("compose", code=2).stderr
