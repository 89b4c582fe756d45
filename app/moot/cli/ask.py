"""The commands that start a run, or carry one on."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from moot.cli.app import FAILED, OK, Options, command
from moot.importing import quick_imports
from moot.launch import fork_setting
from moot.teamfile.errors import TeamError

RunId = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]


def _text(argument: str) -> str:
    if argument != "-":
        return argument
    from moot_core.decoding import NOT_TEXT, decode_text

    text = decode_text(sys.stdin.buffer.read())
    if text is None:
        raise typer.BadParameter(f"stdin {NOT_TEXT}. Attach it with --file.")
    return text.rstrip("\r\n")


def _assignment(argument: str) -> tuple[str, Any]:
    key, equals, text = argument.partition("=")
    if not equals:
        raise TeamError(f"--set takes KEY=VALUE, such as plan=pro, but {argument[:80]!r} has no =.")
    return key, _value_of(text)


def _value_of(text: str) -> Any:
    """JSON, or else text. A number that would be written back otherwise, such as 1.10 or 1e5, is a label."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = json.loads(text)
        is_exact = json.dumps(value, allow_nan=False) == text
    except (ValueError, RecursionError):
        return text
    if isinstance(value, int | float) and not is_exact:
        return text
    return value


@command()
async def ask(
    options: Options,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The request, or - to read it from stdin.")],
    to: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An agent or flow, in place of main. Repeat it to ask several at once."),
    ] = None,
    thread: Annotated[str | None, typer.Option(metavar="ID", help="The conversation to continue.")] = None,
    file: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", exists=True, dir_okay=False, help="Attach a file; repeatable.")
    ] = None,
    data: Annotated[str | None, typer.Option(metavar="JSON", help="Attach structured data.")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Set a key of the thread's shared state; repeatable."),
    ] = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="With --server: only queue it, and print its id.")] = False,
) -> int:
    """Run a request. No server is needed."""
    with quick_imports():
        from moot.cli.printing import print_run
        from moot.cli.progress import follow
        from moot_coordinator.team_client import Request, recipient_of
        from moot_core import File

    if no_wait and not options.server:
        raise TeamError("--no-wait needs --server: without one, nothing would carry the run on.")
    try:
        structured = None if data is None else json.loads(data)
    except (ValueError, RecursionError) as error:
        raise TeamError(f"--data is not JSON: {error}. Write it like '{{\"key\": 1}}'.") from error
    files = [File.of(path.name, path.read_bytes()) for path in file or ()]
    shared = dict(map(_assignment, assignments or ()))
    request = Request(
        _text(text), recipient_of(to or None), thread, structured, files, hops=options.paths().hops, shared=shared
    )
    fork_setting.turn_off()
    async with options.client() as team:
        run_id = await team.start(request)
        if not no_wait:
            return await follow(team, run_id, options)
        run = await team.get(run_id)
        refused = run.error is not None and run.error.code == "thread_busy"
        if options.json or refused:
            print_run(run, options)
        else:
            print(run_id)
        return FAILED if refused else OK


@command()
async def answer(
    options: Options,
    run: RunId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The answer, or - to read it from stdin.")],
    question: Annotated[str | None, typer.Option(metavar="ID", help="Which question, when several are open.")] = None,
) -> int:
    """Answer a run's question, and carry the run on."""
    from moot.cli.progress import follow

    async with options.client() as team:
        await team.answer(run, _text(text), question)
        return await follow(team, run, options)


@command()
async def resume(options: Options, run: RunId) -> int:
    """Carry on a run whose owner died."""
    from moot.cli.progress import follow

    async with options.client() as team:
        return await follow(team, run, options)


@command()
async def retry(options: Options, run: RunId) -> int:
    """Start a run again, redoing only what did not succeed."""
    from moot.cli.progress import follow

    async with options.client() as team:
        return await follow(team, await team.retry(run), options)


@command()
async def cancel(options: Options, run: RunId) -> int:
    """Stop a run, and the work that its agents are doing."""
    from moot.cli.printing import print_run

    async with options.client() as team:
        print_run(await team.cancel(run), options)
    return OK
