"""`moot init`: writes a first team."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from moot.cli.app import app, one_of, reporting_errors
from moot.templates import TEMPLATES, write_template


@app.command()
def init(
    template: Annotated[str, one_of("TEMPLATE", TEMPLATES)] = "starter",
    tests: Annotated[str | None, typer.Option(metavar="COMMAND", help="For best-of: how to run the tests.")] = None,
) -> None:
    """Write a team into this folder. Nothing is overwritten."""
    from moot.teamfile.trust import trust

    with reporting_errors():
        written = write_template(template, Path.cwd(), tests)
        print(f"Wrote {', '.join(written.files)}.", *written.notes, sep="\n", flush=True)
        trust(Path.cwd())
    print("Next:\n")
    for line in TEMPLATES[template].commands:
        print(f"  {line.format(python=shlex.quote(sys.executable))}")
    print("  moot connect claude-code  # or claude-desktop, cursor, vscode, codex, gemini, opencode")
