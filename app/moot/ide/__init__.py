"""The MCP clients that `moot connect` knows: where each keeps its servers, and in what form."""

import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from moot.ide import desktop, jsonc, toml
from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot_core.files import write_atomically

_NAME = "moot"
_PATHS = ("--team", "--workspace")
_CAUSES: dict[type, str] = {
    UnicodeDecodeError: "it is not UTF-8 text",
    UnicodeEncodeError: "a path in the entry is not text in this locale",
}
_BOM = "\ufeff"
_CODEX_WAIT, _CODEX_WAIT_MS = "mcp_optional_startup_grace_ms", 10_000


class ServerEntry(TypedDict):
    """How a client starts Moot."""

    command: str
    args: list[str]
    env: NotRequired[dict[str, str]]


@dataclass(frozen=True)
class Client:
    """A relative `path` is in the workspace. `extra` is what this client wants in an entry besides the command."""

    path: Path
    servers: str
    extra: Mapping[str, Any]
    next_step: str

    def file_in(self, workspace: Path) -> Path:
        return workspace / self.path

    def renewed(self, old: Mapping[str, Any], entry: ServerEntry) -> dict[str, Any]:
        """The entry in this client's form, with what the user added to the old one's lists."""
        return _renewed(old, {**self.extra, **entry})

    def edited(self, text: str, entry: ServerEntry) -> str:
        """Changes only the values that differ, so what a user added to Moot's entry stays too. Raises ValueError."""
        syntax = toml if self.path.suffix == ".toml" else jsonc
        document = syntax.read(text)
        old = _mapping_at(_mapping_at(document, self.servers), _NAME)
        wanted = {self.servers: {_NAME: self.renewed(old, entry)}}
        for keys, value in list(_differences(document, wanted, ())):
            text = syntax.put(text, keys, value)
        return text

    def connect(self, path: Path, entry: ServerEntry) -> bool:
        """Says whether the file changed."""
        try:
            before = path.read_bytes().decode() if path.exists() else ""
            body = before.removeprefix(_BOM)
            after = before.removesuffix(body) + self.edited(body, entry)
            if after != before:
                write_atomically(path, after.encode())
        except (OSError, ValueError, RecursionError) as error:
            cause = _CAUSES.get(type(error)) or getattr(error, "strerror", str(error))
            raise TeamError(
                f"Cannot update {path}: {cause}. It is unchanged. Correct it, or paste in what --print gives."
            ) from error
        return after != before


class OpenCode(Client):
    """Its command is one list with the arguments, and its file has several names."""

    def file_in(self, workspace: Path) -> Path:
        """Of those that exist, the one that OpenCode reads last, and so lets win."""
        names = (".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc")
        return next((workspace / name for name in names if (workspace / name).exists()), workspace / self.path)

    def renewed(self, old: Mapping[str, Any], entry: ServerEntry) -> dict[str, Any]:
        usual = super().renewed({**old, "args": old.get("command")}, entry)
        own = {**self.extra, "command": [usual["command"], *usual["args"]]}
        if "env" in entry:
            own["environment"] = entry["env"]
        return own


class Codex(Client):
    """It begins its first turn without the tools of a server that takes over a second to start.

    `required = true` would make it wait too, but then a mistake in the team file would keep Codex from starting.
    """

    def edited(self, text: str, entry: ServerEntry) -> str:
        if _CODEX_WAIT not in toml.read(text):
            text = toml.put(text, (_CODEX_WAIT,), _CODEX_WAIT_MS)
        return super().edited(text, entry)


class ClaudeDesktop(Client):
    """It has one file for all projects. Seen from WSL, it is a Windows program."""

    def file_in(self, workspace: Path) -> Path:
        return desktop.config_folder() / self.path

    def renewed(self, old: Mapping[str, Any], entry: ServerEntry) -> dict[str, Any]:
        distribution = desktop.wsl_distribution()
        if not distribution:
            return super().renewed(old, entry)
        # The entry's own `env` would stay in Windows. With --exec, no shell reads the paths.
        variables = [f"{name}={value}" for name, value in entry.get("env", {}).items()]
        args = ["--distribution", distribution, "--exec", "env", *variables, entry["command"], *entry["args"]]
        return super().renewed(old, {"command": "wsl.exe", "args": args})


_DESKTOP = Path("claude_desktop_config.json")
_STDIO = {"type": "stdio"}
# Codex passes a server only the variables that its entry names, and this one ends a circle of calls.
_HOPS = {"env_vars": ["MOOT_HOPS"]}
CLIENTS = {
    "claude-code": Client(Path(".mcp.json"), "mcpServers", _STDIO, "Start Claude Code there, and approve moot."),
    "claude-desktop": ClaudeDesktop(_DESKTOP, "mcpServers", {}, "Quit Claude Desktop, and start it again."),
    "cursor": Client(Path(".cursor/mcp.json"), "mcpServers", _STDIO, "Switch moot on in Cursor's MCP settings."),
    "vscode": Client(Path(".vscode/mcp.json"), "servers", _STDIO, "In VS Code, start it from MCP: List Servers."),
    "codex": Codex(Path(".codex/config.toml"), "mcp_servers", _HOPS, "Start Codex there, and trust the project."),
    "gemini": Client(Path(".gemini/settings.json"), "mcpServers", {}, "Start Gemini CLI there, and trust the folder."),
    "opencode": OpenCode(Path("opencode.json"), "mcp", {"type": "local"}, "Start OpenCode there."),
}


def entry_for(paths: TeamPaths) -> ServerEntry:
    """Every path is absolute, since a client starts its servers in a folder and with a PATH of its own."""
    script = Path(sys.argv[0]).absolute()
    command = [str(script)]
    if script.suffix == ".py":
        command = [sys.executable, "-P", "-m", "moot"]
    command.append("mcp")
    if paths.file:
        command += ["--team", str(paths.file.absolute())]
    command += ["--workspace", str(paths.workspace)]
    entry: ServerEntry = {"command": command[0], "args": command[1:]}
    # A database's URL may hold a password, and a client's file is often committed.
    stores = {"HOME": paths.home, "STORE": paths.store}
    env = {f"MOOT_{name}": str(path) for name, path in stores.items() if paths.setting(name) and isinstance(path, Path)}
    if env:
        entry["env"] = env
    return entry


def _mapping_at(parent: Any, key: str) -> Mapping[str, Any]:
    """Empty if there is none. `_differences` reports a value of another type."""
    if isinstance(parent, dict) and isinstance(parent.get(key), dict):
        return dict(parent[key])
    return {}


def _renewed(old: Mapping[str, Any], entry: dict[str, Any]) -> dict[str, Any]:
    """Keeps the options and variable names that the user added to the old entry's lists."""
    if "url" in old or "httpUrl" in old:
        raise ValueError(f"it already has a server {_NAME} at a URL, which you must rename or remove")
    args = old.get("args")
    if isinstance(args, list) and "mcp" in args:
        options = args[args.index("mcp") + 1 :]
        entry["args"] = entry["args"] + [
            option
            for before, option in pairwise(["", *options])
            if before not in _PATHS and str(option).partition("=")[0] not in _PATHS
        ]
    names = old.get("env_vars")
    if "env_vars" in entry and isinstance(names, list):
        entry["env_vars"] = names + [name for name in entry["env_vars"] if name not in names]
    return entry


def _differences(found: Any, wanted: Mapping[str, Any], keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if not isinstance(found, dict):
        raise ValueError(f"{'.'.join(keys) or 'it'} should be a mapping, but is {json.dumps(found, default=str)[:40]}")
    for key, value in wanted.items():
        if isinstance(value, dict) and key in found:
            yield from _differences(found[key], value, (*keys, key))
        elif found.get(key) != value:
            yield (*keys, key), value
