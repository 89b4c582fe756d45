"""The commands for a first team: write its files, and put it in an IDE."""

import shlex
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from moot.cli.app import BAD_USAGE, OK, Options, app, command
from moot.config.errors import TeamError
from moot.templates import TEMPLATES, write_template

# Named here too, so that `moot --help` need not import what edits their files.
_CLIENTS = ("claude-code", "claude-desktop", "cursor", "vscode", "codex")


def _one_of(metavar: str, names: Collection[str]) -> Any:
    return typer.Argument(metavar=metavar, help=f"One of {', '.join(names)}.", autocompletion=lambda: list(names))


@app.command()
def init(template: Annotated[str, _one_of("TEMPLATE", TEMPLATES)] = "starter") -> None:
    """Write a team into this folder. Nothing is overwritten."""
    try:
        written = write_template(template, Path.cwd())
    except TeamError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(BAD_USAGE) from error
    print(f"Wrote {', '.join(written)}. Next:\n")
    for line in TEMPLATES[template].commands:
        print(f"  {line.format(python=shlex.quote(sys.executable))}")
    print("  moot connect claude-code  # or claude-desktop, cursor, vscode, codex")


@command(serves=True)
async def connect(
    options: Options,
    client: Annotated[str, _one_of("CLIENT", _CLIENTS)],
    only_print: Annotated[bool, typer.Option("--print", help="Print the entry, and write nothing.")] = False,
) -> int:
    """Add the team to an IDE or assistant. All else in its configuration file is kept."""
    from moot.clients import CLIENTS, entry_for

    if not (chosen := CLIENTS.get(client)):
        raise TeamError(f"There is no client {client!r}. Choose one of {', '.join(CLIENTS)}.")
    _, site = options.load()  # A client would show a wrong team file only as a server that failed to start.
    entry, path = entry_for(site), site.workspace / chosen.path
    if only_print:
        print(f"For {path}:", file=sys.stderr)
        print(chosen.edited("", entry), end="")
        return OK
    print(f"Wrote the server moot to {path}." if chosen.connect(path, entry) else f"{path} is up to date.")
    print(f"  Team       {site.file.absolute() if site.file else 'the built-in agents'}")
    print(f"  Workspace  {site.workspace}")
    if site.folder:
        print(f"A client may not have your shell's variables, so keep any keys in {site.folder / '.env'}.")
    print(chosen.next_step)
    return OK
