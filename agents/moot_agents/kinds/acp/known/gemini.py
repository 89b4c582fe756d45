"""Gemini CLI."""

import json
from collections.abc import Mapping
from pathlib import Path

from moot_agents.kinds.acp.known.base import KnownAgent, home_folder
from moot_agents.kinds.acp.profile import Setup, ToolCall

_EDITS = ["write_file", "replace"]


class GeminiCli(KnownAgent):
    command = ("gemini", "--acp")
    install = "npm install -g @google/gemini-cli"
    sign_in = "gemini"
    description = "Gemini CLI, a coding agent."
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    takes_model_at_start = True
    instruction_files = (("GEMINI.md",),)

    def arguments(self, setup: Setup) -> list[str]:
        # An administrator's policy wins over whatever the user's and the repository's settings allow.
        if setup.may_edit:
            rules = _rule(_EDITS, "ask_user") + _rule(["enter_plan_mode"], "deny")
        else:
            rules = _rule([*_EDITS, "enter_plan_mode"], "deny") + _rule(["run_shell_command", "mcp_*"], "ask_user")
        policy = setup.scratch / "policy.toml"
        policy.write_text(rules, encoding="utf-8")
        model = [f"--model={setup.model}"] if setup.model else []
        setup.attachments.mkdir(exist_ok=True)  # It reads nothing outside the folders that it starts with.
        return [f"--admin-policy={policy}", f"--include-directories={setup.attachments}", *model]

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        if setup.project_settings:
            return {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return {**_users_env_file(setup.environment), "GEMINI_CLI_TRUST_WORKSPACE": "false"}

    def mode(self, setup: Setup) -> str:
        return "default"

    def shell_command(self, call: ToolCall) -> str | None:
        """It sends no input. The title of its shell tool is the command, whole."""
        return call.title if call.kind == "execute" else None


def _rule(tools: list[str], decision: str) -> str:
    return f'[[rule]]\ntoolName = {json.dumps(tools)}\ndecision = "{decision}"\npriority = 999\n'


def _users_env_file(environment: Mapping[str, str]) -> dict[str, str | None]:
    """Gemini CLI's docs have users keep their key in ~/.gemini/.env, which it does not read in an untrusted folder."""
    from dotenv import dotenv_values

    home = Path(environment.get("GEMINI_CLI_HOME") or home_folder(environment))
    values = dotenv_values(home / ".gemini" / ".env", interpolate=False)
    return {name: value for name, value in values.items() if name not in environment}
