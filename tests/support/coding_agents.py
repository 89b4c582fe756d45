"""The real Claude Code, Codex, Gemini CLI and OpenCode, signed in to a stand-in model.

They may call home, so they run in a network namespace that has only loopback. The only commands that `env` puts on PATH
enter that namespace first. Moot and the test stay outside it, and the model serves on a socket that was made inside.
"""

import json
import os
import platform
import shlex
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.peers import QUIET, Peer
from tests.support.programs import BUILD, program
from tests.support.stand_in_model import StandInModel

AGENTS = ("claude", "codex", "gemini", "opencode")
_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
# Under node_modules. OpenCode's and Claude's own commands are made by install scripts, which are not run.
_COMMANDS = {
    "claude": {
        "claude-agent-acp": ".bin/claude-agent-acp",
        "claude": f"@anthropic-ai/claude-agent-sdk-linux-{_CPU}/claude",
    },
    "codex": {"codex-acp": ".bin/codex-acp", "codex": ".bin/codex"},
    "gemini": {"gemini": ".bin/gemini"},
    "opencode": {"opencode": f"opencode-linux-{_CPU}/bin/opencode"},
}
_HOLD_THE_NAMESPACE = """
import socket, subprocess, sys
subprocess.run([sys.argv[1], "link", "set", "lo", "up"], check=True)
parent, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(parent, [b"."], [listener.fileno()])
parent.recv(1)
"""


class CodingAgents:
    """Give `env` to whatever starts them. Only the agents in `installed` are on its PATH."""

    def __init__(self, folder, installed=AGENTS):
        self.home, self._bin = folder / "home", folder / "bin"
        modules = Peer("coding-agents", self.home).folder / "node_modules"
        if subprocess.run([program("unshare"), "--net", "true"]).returncode:
            pytest.skip("it needs root, for a network namespace")
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            hold = ["unshare", "--net", sys.executable, "-c", _HOLD_THE_NAMESPACE, program("ip")]
            self._holder = subprocess.Popen(hold, stdin=theirs)
        _, [listener], *_ = socket.recv_fds(self._lifeline, 1, 1)
        self.model = StandInModel(socket.socket(fileno=listener))

        self._bin.mkdir(parents=True)
        for agent in installed:
            for name, path in _COMMANDS[agent].items():
                self._confine(name, modules / path)
        self.env = QUIET | {
            "PATH": os.pathsep.join(map(str, [self._bin, BUILD / "node" / "bin", os.defpath])),
            "HOME": str(self.home),
            "npm_config_offline": "true",  # OpenCode installs a package for plugins, and would retry for minutes.
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **{f"OPENCODE_DISABLE_{part}": "1" for part in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS")},
        }
        for name, text in self._settings().items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)

    def _confine(self, name, path):
        enter = shlex.join([program("nsenter"), f"--net=/proc/{self._holder.pid}/ns/net", str(path)])
        elsewhere = (
            "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME"
        )
        script = self._bin / name
        script.write_text(f'#!/bin/sh\nunset {elsewhere}\nHOME={shlex.quote(str(self.home))} exec {enter} "$@"\n')
        script.chmod(0o755)

    def _settings(self):
        """The sign-ins are in the user's own settings, so an agent that was denied those would not answer."""
        url, key = self.model.url, "made-up"
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": key}}
        opencode = {
            "model": "stand-in/usual",
            "provider": {"stand-in": provider | {"models": {"usual": {}, "other": {}}}},
        }
        opencode["enabled_providers"] = ["stand-in"]
        gemini = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"}}
        return {
            ".claude/settings.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": key}}),
            ".codex/config.toml": (
                'model = "usual"\nmodel_provider = "stand-in"\n[model_providers.stand-in]\nname = "Stand-in"\n'
                f'base_url = "{url}/v1"\nwire_api = "responses"\nexperimental_bearer_token = "{key}"\n'
            ),
            ".gemini/settings.json": json.dumps(gemini | {"privacy": {"usageStatisticsEnabled": False}}),
            ".gemini/.env": f"GEMINI_API_KEY={key}\nGOOGLE_GEMINI_BASE_URL={url}\n",
            ".config/opencode/opencode.json": json.dumps(opencode),
        }

    def allow_everything(self):
        """The user's own settings let each agent edit, and run `touch`, unasked."""
        allowances = {
            ".claude/settings.json": {"permissions": {"allow": ["Bash", "Edit"], "defaultMode": "acceptEdits"}},
            ".gemini/settings.json": {"tools": {"allowed": ["run_shell_command(touch)", "write_file"]}},
            ".config/opencode/opencode.json": {"permission": {"bash": "allow", "*": "allow"}},
        }
        for name, allowance in allowances.items():
            (self.home / name).write_text(json.dumps(json.loads(self._settings()[name]) | allowance))
        (self.home / ".codex/rules").mkdir()
        (self.home / ".codex/rules/default.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")\n')

    def sign_out(self):
        for name in self._settings():
            (self.home / name).unlink()
        # With no provider at all, OpenCode would turn to the free models on its makers' servers.
        keyless = {"npm": "@ai-sdk/anthropic", "options": {"baseURL": self.model.url}, "models": {"usual": {}}}
        opencode = {"model": "keyless/usual", "provider": {"keyless": keyless}, "enabled_providers": ["keyless"]}
        (self.home / ".config/opencode/opencode.json").write_text(json.dumps(opencode))

    def close(self):
        self.model.close()
        self._lifeline.close()
        self._holder.wait()


@pytest.fixture
def coding_agents(tmp_path_factory):
    with closing(CodingAgents(tmp_path_factory.mktemp("coding-agents"))) as agents:
        yield agents
