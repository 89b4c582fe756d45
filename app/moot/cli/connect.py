"""`moot connect`: puts a team in an IDE or assistant."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from moot.cli.app import OK, Options, command, one_of
from moot.teamfile.errors import TeamError

# Named here too, so that `moot --help` need not import what edits their files.
_CLIENTS = ("claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "opencode")


@command(serves=True)
async def connect(
    options: Options,
    client: Annotated[str, one_of("CLIENT", _CLIENTS)],
    only_print: Annotated[bool, typer.Option("--print", help="Print the entry, and write nothing.")] = False,
) -> int:
    """Add the team to an IDE or assistant. All else in its configuration file is kept."""
    from moot.ide import CLIENTS, entry_for

    chosen = CLIENTS.get(client)
    if chosen is None:
        raise TeamError(f"There is no client {client!r}. Choose one of {', '.join(CLIENTS)}.")
    _, paths = options.load()  # A client would show a wrong team file only as a server that failed to start.
    entry = entry_for(paths)
    if only_print:
        with suppress(TeamError):  # The entry is the way out when its file cannot be found.
            print(f"For {chosen.file_in(paths.workspace)}:", file=sys.stderr)
        print(chosen.edited("", entry), end="")
        return OK
    path = chosen.file_in(paths.workspace)
    if chosen.connect(path, entry):
        print(f"Wrote the server moot to {path}.")
    else:
        print(f"{path} is up to date.")
    print(f"  Team       {paths.file.absolute() if paths.file else 'the built-in agents'}")
    print(f"  Workspace  {paths.workspace}")
    if paths.folder:
        print(f"A client may not have your shell's variables, so keep any keys in {paths.folder / '.env'}.")
    print(chosen.next_step)
    return OK
