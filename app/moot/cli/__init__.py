"""The `moot` command. Each command imports what it needs in its body, so `moot --help` loads no SDK."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from moot.process_settings import tune_process, with_room_for_frames

# `moot --help` lists the commands in the order of their files.
_FILES = (
    "ask",
    "compose",
    "check",
    "graph",
    "schema",
    "agents",
    "runs",
    "apply",
    "route",
    "teach",
    "eval",
    "serve",
    "init",
    "trust",
    "connect",
    "audit",
    "export",
)
# Typer builds every command that it knows of, so those that are run most are given only their own file.
_FILE_OF = {
    **dict.fromkeys(("ask", "answer", "resume", "retry", "cancel"), "ask"),
    **dict.fromkeys(("runs", "show"), "runs"),
    **dict.fromkeys(("up", "mcp", "agent"), "serve"),
}


def run(arguments: Sequence[str]) -> None:
    from moot.cli.app import app

    for file in _files_for(arguments):
        import_module(f"moot.cli.{file}")
    app(list(arguments), prog_name="moot")


def _files_for(arguments: Sequence[str]) -> Sequence[str]:
    if arguments and arguments[0] in _FILE_OF:
        return [_FILE_OF[arguments[0]]]
    return _FILES


def main() -> None:
    tune_process()
    try:
        with_room_for_frames(lambda: run(sys.argv[1:]))
    finally:
        gc.freeze()  # Python's last collection would walk every imported module, for nothing.
