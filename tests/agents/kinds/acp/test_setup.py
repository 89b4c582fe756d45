"""A coding agent in the team file, in `moot check` and in `moot compose`."""

import json
import sys

import jsonschema
import pytest
from ruamel.yaml import YAML

from moot import Team, TeamError
from moot.teamfile.schema import team_schema
from moot_agents.kinds.acp.known import KNOWN
from tests.support.acp_agent import command


@pytest.mark.parametrize(
    ("agent", "error"),
    [
        ({"acp": "claud"}, "Did you mean 'claude'"),
        ({"acp": "my-agent --acp"}, "as a list"),
        ({"acp": []}, "acp"),
        ({"acp": "codex", "access": "write"}, "'read' or 'edit'"),
        ({"acp": "codex", "allow": ["pytest && ls"]}, "one simple command"),
        ({"acp": "codex", "allow": [""]}, "one simple command"),
        ({"acp": "codex", "tools": ["read_file"]}, "of one kind, but this has"),
    ],
)
def test_a_mistake_is_named(agent, error):
    with pytest.raises(TeamError, match=error):
        Team({"coder": agent})


def test_the_schema_takes_what_moot_takes():
    agents = {
        "a": {"acp": "claude", "model": "opus", "instructions": "Be brief.", "allow": "pytest"},
        "b": {"acp": ["my-agent", "--acp"], "access": "edit", "env": {"A": None}, "project_settings": True},
    }
    Team(agents)
    jsonschema.validate({"agents": agents}, team_schema())


@pytest.mark.slow
def test_check_gives_the_command_that_fixes_each_fault(moot):
    nowhere = {"PATH": str(moot.folder)}
    agents = {
        "fine": {"acp": command()},
        "absent": {"acp": "codex", "env": nowhere},
        "spelled": {"acp": ["./bin/gemini", "--acp"]},
        "packaged": {"acp": ["./bin/npx", "-y", "@google/gemini-cli@latest", "--acp"]},
        "stranger": {"acp": command(signed_in=False)},
        "choosy": {"acp": command(), "model": "larg"},
        "other": {"acp": [sys.executable, "-c", "print('Hello')"]},
    }
    moot.write("moot.yaml", json.dumps({"agents": agents, "flows": {"main": "fine"}}))
    lines = moot.run("check", code=1).stdout.splitlines()
    found = {name: next(line for line in lines if name in line.replace(":", " ").split()[:2]) for name in agents}
    assert "It starts" in found["fine"]
    assert KNOWN["codex"].install in found["absent"]
    assert KNOWN["gemini"].install in found["spelled"]
    assert KNOWN["gemini"].install in found["packaged"]
    assert "not signed in" in found["stranger"]
    assert "Run `scripted login`" in found["stranger"]
    assert "Did you mean 'large'?" in found["choosy"]
    assert "Check that its command starts an ACP agent" in found["other"]
    assert KNOWN["codex"].install in moot.json("ask", "Hi", "--to", "absent", code=1)["error"]["message"]


@pytest.mark.slow
def test_compose_gives_it_its_key_and_the_workspace(moot):
    moot.write("moot.yaml", "agents: {coder: {acp: claude, access: edit}}")
    done = moot.run("compose")
    services = YAML(typ="safe").load(done.stdout)["services"]
    assert "ANTHROPIC_API_KEY" in services["coder"]["environment"]
    assert "ANTHROPIC_API_KEY" not in services["coordinator"]["environment"]
    assert "MOOT_WORKSPACE" in str(services["coder"]["volumes"])
    moot.write("moot.yaml", "agents: {coder: {acp: claude}}")
    reader = YAML(typ="safe").load(moot.run("compose").stdout)["services"]["coder"]
    for service, read_only in ((services["coder"], False), (reader, True)):
        assert [each["read_only"] for each in service["volumes"] if "MOOT_WORKSPACE" in each["source"]] == [read_only]
    assert "The image must hold the programs and packages that these run: coder." in done.stderr
