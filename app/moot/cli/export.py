"""`moot export` and `moot import`, which read and write the store itself."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from moot.cli.app import OK, Options, command
from moot.teamfile.errors import TeamError

_PIPE = Path("-")


@contextmanager
def _new_file(path: Path) -> Iterator[BinaryIO]:
    """Only its owner may read it, and it is removed unless it is written whole."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "wb") as output:
            yield output
    except BaseException:
        path.unlink()
        raise


@command()
async def export(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="A new file. The default is stdout.")] = _PIPE,
) -> int:
    """Write every run, with the lessons, the audit trail and the local agents' tasks, as JSON Lines."""
    from moot.cli.printing import say
    from moot.export import exported

    options.require_store("export")
    counts: Counter[str] = Counter()
    try:
        destination = nullcontext(sys.stdout.buffer) if file == _PIPE else _new_file(file)
        with destination as output:
            async for line in exported(options.paths(), counts):
                output.write(line + b"\n")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TeamError(f"Cannot write {file}: {error.strerror}. Name another file.") from error
    say(f"Runs exported: {counts.total():,}, of which {counts['input_required']:,} wait for an answer.")
    if counts["working"]:
        say(f"Still working: {counts['working']:,}. Carry them on in one store only, or calls will repeat.", "yellow")
    return OK


@command(name="import")
async def import_(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="From `moot export`. The default is stdin.")] = _PIPE,
) -> int:
    """Add the runs and lessons of `moot export` to this team's store. Those that it has are left as they are."""
    import shutil
    import tempfile

    from moot.cli.printing import print_json
    from moot.export import import_file

    options.require_store("import")
    if file == _PIPE and sys.stdin.isatty():
        raise TeamError("Name a file from `moot export`, or pipe one in.")
    with tempfile.NamedTemporaryFile() as copy:
        if not file.is_file():  # It is read more than once, which a pipe cannot be.
            try:
                origin = nullcontext(sys.stdin.buffer) if file == _PIPE else file.open("rb")
                with origin as source:
                    shutil.copyfileobj(source, copy)
                copy.flush()
            except OSError as error:
                raise TeamError(f"Cannot read {file}: {error.strerror}. Name a file from `moot export`.") from error
            file = Path(copy.name)
        added, known = await import_file(options.paths(), file)
    if options.json:
        print_json({"imported": added, "skipped": known})
    else:
        print(f"Runs imported: {added:,}. Already there: {known:,}.")
    return OK
