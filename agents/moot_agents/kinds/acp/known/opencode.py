"""OpenCode."""

import json
from collections.abc import Mapping

from moot_agents.kinds.acp.known.base import KnownAgent, json_variable
from moot_agents.kinds.acp.profile import Setup

# An agent of Moot's own, because an agent's permissions win over all others. OpenCode offers its agents as modes.
_AGENT = "moot"


class OpenCode(KnownAgent):
    command = ("opencode", "acp")
    install = "npm install -g opencode-ai"
    sign_in = "opencode auth login"
    description = "OpenCode, a coding agent."
    instruction_files = (("AGENTS.md", "CLAUDE.md"),)

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        # The last rule that matches counts.
        permission = {
            "*_*": "ask",  # The tools of MCP servers are named SERVER_TOOL.
            "plan_*": "deny",
            "task": "deny",  # A subagent would have permissions of its own.
            "webfetch": "ask",
            "bash": "ask",
            "edit": "ask" if setup.may_edit else "deny",
        }
        config = json_variable(setup, "OPENCODE_CONFIG_CONTENT")
        config["agent"] = config.get("agent", {}) | {_AGENT: {"mode": "primary", "permission": permission}}
        config["experimental"] = config.get("experimental", {}) | {"continue_loop_on_deny": True}
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config | {"default_agent": _AGENT}),
            "OPENCODE_DISABLE_PROJECT_CONFIG": None if setup.project_settings else "1",
        }

    def mode(self, setup: Setup) -> str:
        return _AGENT
