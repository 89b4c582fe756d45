"""The MCP clients that `moot connect` knows: where each keeps its servers, and in what form."""

import json
import os
import shutil
import sys
import tomllib
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from moot.clients import jsonc, toml
from moot.config.errors import TeamError
from moot.config.site import Site

_NAME = "moot"
_BOM = "\ufeff"


@dataclass(frozen=True)
class Client:
    """A relative `path` is in the workspace. `typed` clients want `"type": "stdio"`."""

    path: Path
    servers: str
    typed: bool
    next_step: str

    def file(self, workspace: Path) -> Path:
        return workspace / self.path

    def edited(self, text: str, entry: Mapping[str, Any]) -> str:
        """Changes only the values that differ, so what a user added to Moot's entry stays too. Raises ValueError."""
        read, put = (tomllib.loads, toml.put) if self.path.suffix == ".toml" else (jsonc.read, jsonc.put)
        wanted = {self.servers: {_NAME: ({"type": "stdio"} if self.typed else {}) | dict(entry)}}
        changes = list(_differences(read(text), wanted, ()))
        if "url" in read(text).get(self.servers, {}).get(_NAME, {}):
            raise ValueError(f"it already has a server {_NAME} at a URL, which you must rename or remove")
        for keys, value in changes:
            text = put(text, keys, value)
        if any(_differences(read(text), wanted, ())):
            raise ValueError("the entry does not fit its layout")
        return text

    def save(self, path: Path, entry: Mapping[str, Any]) -> bool:
        """Says whether the file changed."""
        try:
            target = Path(os.path.realpath(path))
            before = target.read_bytes().decode() if os.path.lexists(target) else ""
            body = before.removeprefix(_BOM)
            after = before.removesuffix(body) + self.edited(body, entry)
            if after != before:
                _replace(target, after.encode())
        except (OSError, ValueError, RecursionError) as error:
            cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
            raise TeamError(
                f"Cannot update {path}: {cause}. It is unchanged. Correct it, or paste in what --print gives."
            ) from error
        return after != before


def client_named(name: str) -> Client:
    desktop = user_config_path("Claude") / "claude_desktop_config.json"
    clients = {
        "claude-code": Client(Path(".mcp.json"), "mcpServers", False, "Start Claude Code there, and approve moot."),
        "claude-desktop": Client(desktop, "mcpServers", False, "Quit Claude Desktop, and start it again."),
        "cursor": Client(Path(".cursor/mcp.json"), "mcpServers", True, "Switch moot on in Cursor's MCP settings."),
        "vscode": Client(Path(".vscode/mcp.json"), "servers", True, "In VS Code, start it from MCP: List Servers."),
        "codex": Client(Path(".codex/config.toml"), "mcp_servers", False, "Start Codex there, and trust the project."),
    }
    if name not in clients:
        raise TeamError(f"There is no client {name!r}. Choose one of {', '.join(clients)}.")
    return clients[name]


def entry_for(site: Site) -> dict[str, Any]:
    """Every path is absolute, since a client starts its servers in a folder and with a PATH of its own."""
    script = Path(sys.argv[0]).absolute()
    program, *first = [sys.executable, "-P", "-m", "moot"] if script.suffix == ".py" else [str(script)]
    team = ["--team", str(site.file.absolute())] if site.file else []
    entry = {"command": program, "args": [*first, "mcp", *team, "--workspace", str(site.workspace)]}
    stores = {"HOME": site.home, "STORE": site.store}
    env = {f"MOOT_{name}": str(path) for name, path in stores.items() if site.setting(name)}
    return {**entry, "env": env} if env else entry


def _differences(found: Any, wanted: Mapping[str, Any], keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if not isinstance(found, dict):
        raise ValueError(f"{'.'.join(keys) or 'it'} should be a mapping, but is {json.dumps(found, default=str)[:40]}")
    for key, value in wanted.items():
        if isinstance(value, dict) and key in found:
            yield from _differences(found[key], value, (*keys, key))
        elif found.get(key) != value:
            yield (*keys, key), value


def _replace(target: Path, content: bytes) -> None:
    """A reader sees the old file or the new, never a part."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)  # Before the content, which may hold other servers' keys.
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
