"""Codex, through the adapter `codex-acp`."""

import json
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from moot_agents.kinds.acp.known.base import KnownAgent, json_variable
from moot_agents.kinds.acp.profile import Setup

# It runs commands in a sandbox that cannot write or connect, and asks for each edit and to leave the sandbox.
_ASKING_MODE = "read-only"


class Codex(KnownAgent):
    command = ("codex-acp",)
    install = "npm install -g @agentclientprotocol/codex-acp"
    sign_in = "codex-acp cli login"
    description = "Codex, a coding agent."
    key_variables = ("CODEX_API_KEY", "OPENAI_API_KEY")
    takes_model_at_start = True
    instruction_files = (("AGENTS.override.md", "AGENTS.md"),)

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        variables = {"INITIAL_AGENT_MODE": _ASKING_MODE}
        if setup.model:
            variables["CODEX_CONFIG"] = json.dumps(json_variable(setup, "CODEX_CONFIG") | {"model": setup.model})
        if not setup.project_settings:
            variables["CODEX_PATH"] = str(self._write_launcher(setup))
        return variables

    def mode(self, setup: Setup) -> str:
        return _ASKING_MODE

    def _write_launcher(self, setup: Setup) -> Path:
        """A program for the adapter to start in place of Codex. It starts Codex behind `codex_relay`."""
        own_codex = setup.environment.get("CODEX_PATH")
        codex = [own_codex] if own_codex else [*self.command, "cli"]
        relay = [sys.executable, "-I", "-S", str(Path(__file__).with_name("codex_relay.py")), str(setup.folder), *codex]
        launcher = setup.scratch / "codex"
        launcher.write_text(f'#!/bin/sh\nunset CODEX_PATH\nexec {shlex.join(relay)} "$@"\n', encoding="utf-8")
        launcher.chmod(0o700)
        return launcher
