"""The command that puts a team in containers."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from moot.cli.app import OK, Options, command
from moot.logs import harmless
from moot.teamfile.errors import TeamError


@command(serves=True)
async def compose(
    options: Options,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this new file, instead of printing.")
    ] = None,
    cluster: Annotated[bool, typer.Option("--cluster", help="Two coordinators, with PostgreSQL and a proxy.")] = False,
) -> int:
    """Print a compose file that runs the coordinator and each local agent in a container of its own."""
    from moot.compose import compose_file

    folder = output.parent if output else Path.cwd()
    text, warnings = compose_file(options.paths(), folder.resolve(), as_cluster=cluster)
    if output:
        try:
            with output.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise TeamError(f"Cannot write {output}: {error.strerror}. Name a new file, or remove that one.") from error
        print(f"Wrote {output}.", file=sys.stderr)
    else:
        print(text, end="")
    for warning in warnings:
        print(harmless(f"Warning: {warning}"), file=sys.stderr)
    return OK
