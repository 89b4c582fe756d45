"""Gemini CLI and OpenCode read what `moot connect` writes, and take the tools' schemas and the prompts."""

import json
import os
import subprocess

import pytest

from tests.support.coding_agents import coding_agents  # noqa: F401
from tests.support.stand_in_model import Call

pytestmark = pytest.mark.slow

TEAM = {"agents": {"a": {"replies": ["Paris."]}, "b": {"replies": ["On the Seine."]}}, "flows": {"second": "b"}}
CLIENTS = {
    "gemini": ("mcp_moot_ask", ["gemini", "--yolo", "--prompt", "/second name the capital"]),
    "opencode": ("moot_ask", ["opencode", "run", "--command", "moot:second", "name the capital"]),
}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_connected_client_runs_a_slash_command_and_a_plan(client, moot, coding_agents):  # noqa: F811
    tool, argv = CLIENTS[client]
    moot.write("moot.yaml", json.dumps(TEAM))
    moot.run("connect", client)
    plan = {"request": "Capital?", "steps": [{"agent": "a"}, {"agent": "b"}], "files": ["moot.yaml"]}
    coding_agents.model.script(client, Call(tool, plan), "Done.")
    env = os.environ | coding_agents.env | {"GEMINI_CLI_TRUST_WORKSPACE": "true", "PWD": str(moot.folder)}
    subprocess.run(argv, cwd=moot.folder, env=env, stdin=subprocess.DEVNULL, check=True, timeout=120)
    first, last = coding_agents.model.seen_by(client)
    assert "to=second" in first.text
    assert "name the capital" in first.text
    assert "## a\n\nParis.\n\n## b\n\nOn the Seine." in last.text
