"""OpenCode."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from moot_agents.kinds.acp.known.base import KnownAgent, home_folder, json_variable
from moot_agents.kinds.acp.known.instruction_files import repository_folders
from moot_agents.kinds.acp.known.opencode_rules import permissions
from moot_agents.kinds.acp.profile import Setup
from moot_core import AgentError

# An agent of Moot's own, because an agent's permissions win over all others. OpenCode offers its agents as modes.
_AGENT = "moot"


class OpenCode(KnownAgent):
    command = ("opencode", "acp")
    install = "npm install -g opencode-ai"
    sign_in = "opencode auth login"
    description = "OpenCode, a coding agent."
    instruction_files = (("AGENTS.md", "CLAUDE.md"),)

    def variables(self, setup: Setup) -> Mapping[str, str | None]:
        if not setup.project_settings:
            _refuse_plugins(setup)
        config = json_variable(setup, "OPENCODE_CONFIG_CONTENT")
        config["agent"] = config.get("agent", {}) | {_AGENT: {"mode": "primary", "permission": permissions(setup)}}
        config["experimental"] = config.get("experimental", {}) | {"continue_loop_on_deny": True}
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config | {"default_agent": _AGENT}),
            "OPENCODE_DISABLE_PROJECT_CONFIG": None if setup.project_settings else "1",
        }

    def mode(self, setup: Setup) -> str:
        return _AGENT


def _refuse_plugins(setup: Setup) -> None:
    """OpenCode imports a project's plugins even with OPENCODE_DISABLE_PROJECT_CONFIG and `--pure`."""
    home = home_folder(setup.environment).resolve()
    for folder in repository_folders(setup.folder) or [setup.folder, *setup.folder.parents]:
        found = next(_plugin_files(folder), None)
        if found and folder != home:
            raise AgentError(
                f"OpenCode was not started: it cannot be kept from running this project's plugins ({found}). "
                "If you trust them, set `project_settings: true` on the agent."
            )


def _plugin_files(folder: Path) -> Iterator[Path]:
    """The plugins in a folder, and the settings files that name any."""
    for name in ("plugin", "plugins"):
        yield from (path for path in (folder / ".opencode" / name).glob("*") if path.suffix.lower() in (".js", ".ts"))
    for name in ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"):
        path = folder / name
        if path.is_file() and _names_plugins(path.read_text(encoding="utf-8", errors="replace")):
            yield path


def _names_plugins(settings: str) -> bool:
    unescaped = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), settings)
    return re.search(r'"plugins?"(?!\s*:\s*\[\s*\])', unescaped) is not None
