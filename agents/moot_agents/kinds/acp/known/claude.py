"""Claude Code, through the adapter `claude-agent-acp`."""

import json
import subprocess
from collections.abc import Mapping

from moot_agents.kinds.acp.known.base import KnownAgent
from moot_agents.kinds.acp.profile import Json, Setup

_STATUS_SECONDS = 20
_EDITS = ["Edit", "Write", "NotebookEdit"]
# Unasked, these would add a branch to the user's repository, and put the work where no patch finds it.
_OWN_WORKTREES = ["EnterWorktree", "Agent(isolation:worktree)"]
_READ_TOOLS = ["Read", "Grep", "Glob", "Bash", "WebFetch", "WebSearch"]


class ClaudeCode(KnownAgent):
    command = ("claude-agent-acp",)
    install = "npm install -g @agentclientprotocol/claude-agent-acp"
    sign_in = "claude-agent-acp --cli auth login"
    description = "Claude Code, a coding agent."
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    takes_model_at_start = True
    instruction_files = (("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"), ("CLAUDE.local.md",))

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        return {"ANTHROPIC_MODEL": setup.model} if setup.model else {}

    def session_meta(self, setup: Setup) -> Json:
        # An `ask` rule wins over the `allow` rules of any settings file.
        options: Json = {"verbatimPrompts": True, "allowDangerouslySkipPermissions": False}
        if setup.may_edit:
            options["settings"] = {"permissions": {"ask": _EDITS, "deny": _OWN_WORKTREES}}
        else:
            settings = {"permissions": {"ask": ["Bash", "mcp__*"]}, "sandbox": {"autoAllowBashIfSandboxed": False}}
            options |= {"settings": settings, "tools": _READ_TOOLS}
        if not setup.project_settings:
            options["settingSources"] = ["user"]
        return {"claudeCode": {"options": options}}

    def mode(self, setup: Setup) -> str:
        """The one that asks. `plan` is not read-only: it edits once its plan is approved."""
        return "default"

    def check_sign_in(self, setup: Setup) -> bool:
        """It opens a session even when it is signed out."""
        argv = [*(setup.command or self.command), "--cli", "auth", "status", "--json"]
        try:
            status = subprocess.run(
                argv, cwd=setup.folder, env=setup.environment, input=b"", capture_output=True, timeout=_STATUS_SECONDS
            )
            return json.loads(status.stdout)["loggedIn"] is not False
        except (subprocess.TimeoutExpired, ValueError, KeyError):
            return True
