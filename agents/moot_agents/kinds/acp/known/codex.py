"""Codex, through the adapter `codex-acp`."""

import json
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from moot_agents.kinds.acp.known.base import KnownAgent, home_folder, json_variable
from moot_agents.kinds.acp.profile import Setup, ToolCall

# It runs commands in a sandbox that cannot write or connect, and asks for each edit and to leave the sandbox.
_ASKING_MODE = "read-only"
_SYSTEM_SETTINGS = Path("/etc/codex")
_RELAY = Path(__file__).with_name("codex_relay.py")


class Codex(KnownAgent):
    command = ("codex-acp",)
    install = "npm install -g @agentclientprotocol/codex-acp"
    sign_in = "codex-acp cli login"
    description = "Codex, a coding agent."
    key_variables = ("CODEX_API_KEY", "OPENAI_API_KEY")
    takes_model_at_start = True
    instruction_files = (("AGENTS.override.md", "AGENTS.md"),)

    def can_only_read(self, environment: Mapping[str, str]) -> bool:
        """A command that one of the user's rules allows runs outside the sandbox, unasked."""
        settings = Path(environment.get("CODEX_HOME") or home_folder(environment) / ".codex")
        return not any(any(folder.glob("rules/*.rules")) for folder in (settings, _SYSTEM_SETTINGS))

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        variables = {"INITIAL_AGENT_MODE": _ASKING_MODE}
        if setup.model:
            variables["CODEX_CONFIG"] = json.dumps(json_variable(setup, "CODEX_CONFIG") | {"model": setup.model})
        if setup.environment.get("CODEX_API_KEY"):
            variables["DEFAULT_AUTH_REQUEST"] = json.dumps({"methodId": "api-key"})
        return variables | {"CODEX_PATH": str(self._write_launcher(setup))}

    def mode(self, setup: Setup) -> str:
        return _ASKING_MODE

    def prepare(self, call: ToolCall, setup: Setup) -> None:
        """Its sandbox lets an approved edit write the file, but not make the file's folder."""
        if call.kind == "edit":
            for path in self.paths(call):
                with suppress(OSError):  # The edit then fails, and Codex says so.
                    (setup.folder / path).parent.mkdir(parents=True, exist_ok=True)

    def _write_launcher(self, setup: Setup) -> Path:
        """A program for the adapter to start in place of Codex, which is the only way to give Codex options."""
        own_codex = setup.environment.get("CODEX_PATH")
        argv = [own_codex] if own_codex else [*(setup.command or self.command), "cli"]
        if not setup.project_settings:
            argv = [sys.executable, "-I", "-S", str(_RELAY), str(setup.folder), *argv]
        # As in `codex exec`, this key wins over a saved sign-in, and is not saved.
        options = "-c cli_auth_credentials_store=ephemeral" if setup.environment.get("CODEX_API_KEY") else ""
        launcher = setup.scratch / "codex"
        launcher.write_text(f'#!/bin/sh\nunset CODEX_PATH\nexec {shlex.join(argv)} "$@" {options}\n', encoding="utf-8")
        launcher.chmod(0o700)
        return launcher
