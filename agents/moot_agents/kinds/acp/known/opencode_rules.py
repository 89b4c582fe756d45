"""OpenCode's rules for Moot's agent: it asks, except where the user's own settings deny. The last match counts."""

import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from moot_agents.kinds.acp.known.base import home_folder, json_variable
from moot_agents.kinds.acp.known.instruction_files import repository_folders
from moot_agents.kinds.acp.profile import Json, Setup
from moot_core import AgentError

_MCP_TOOLS = "*_*"  # They are named SERVER_TOOL.
_NAMES = ("opencode.json", "opencode.jsonc")
_STRING = r'("(?:[^"\\]|\\.)*")'


def permissions(setup: Setup) -> Json:
    users = [rule for settings in _users_settings(setup) for rule in _rules(settings)]
    named = [tool for tool, _, _ in users if "_" in tool]
    rules: Json = {}
    for tool in (_MCP_TOOLS, *named, "external_directory", "webfetch", "bash", "edit"):
        actions = {"*": "ask"}
        for tools, pattern, action in users:
            if fnmatchcase(tool, tools):
                actions.pop(pattern, None)
                actions[pattern] = "deny" if action == "deny" else "ask"
        if tool == "external_directory":
            actions[f"{setup.attachments}/*"] = "allow"
        rules.pop(tool, None)
        rules[tool] = actions if len(actions) > 1 else actions["*"]
    # A subagent would have permissions of its own.
    return rules | {"plan_*": "deny", "task": "deny"} | ({} if setup.may_edit else {"edit": "deny"})


def _rules(settings: Json) -> Iterator[tuple[str, str, str]]:
    """Each as the tools that it is for, a pattern of their input, and an action."""
    yield from ((tool, "*", "deny") for tool, is_on in _table(settings.get("tools")).items() if is_on is False)
    for tool, actions in _table(settings.get("permission")).items():
        yield from ((tool, pattern, action) for pattern, action in _table(actions).items())


def _table(value: object) -> Json:
    if isinstance(value, str):
        return {"*": value}
    return value if isinstance(value, dict) else {}


def _users_settings(setup: Setup) -> Iterator[Json]:
    """In the order in which OpenCode lays them over each other."""
    environment = setup.environment
    home = Path(environment.get("XDG_CONFIG_HOME") or home_folder(environment) / ".config", "opencode")
    files = [home / name for name in ("config.json", *_NAMES)]
    if environment.get("OPENCODE_CONFIG"):
        files.append(setup.folder / environment["OPENCODE_CONFIG"])
    folders = [home_folder(environment) / ".opencode"]
    if setup.project_settings:
        project = repository_folders(setup.folder) or [setup.folder]
        folders = [*project, *(folder / ".opencode" for folder in project), *folders]
    if environment.get("OPENCODE_CONFIG_DIR"):
        folders.append(setup.folder / environment["OPENCODE_CONFIG_DIR"])
    files += [folder / name for folder in folders for name in _NAMES]
    yield from (_read(file) for file in files if file.is_file())
    yield json_variable(setup, "OPENCODE_CONFIG_CONTENT")
    yield {"permission": json_variable(setup, "OPENCODE_PERMISSION")}


def _read(file: Path) -> Json:
    """It may have comments, trailing commas, and `{env:NAME}` or `{file:PATH}` in place of a value."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    text = re.sub(rf"(?s){_STRING}|//[^\n]*|/\*.*?\*/", lambda match: match[1] or "", text)
    text = re.sub(rf"{_STRING}|\{{(?:env|file):[^}}]*\}}", lambda match: match[1] or "null", text)
    text = re.sub(rf"{_STRING}|,(?=\s*[\]}}])", lambda match: match[1] or "", text)
    try:
        return _table(json.loads(text.strip() or "{}"))
    except ValueError as error:
        raise AgentError(f"{file} is not valid JSON, so what it denies is unknown. Correct it: {error}") from error
