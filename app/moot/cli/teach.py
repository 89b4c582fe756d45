"""`moot teach`: says where a request should go."""

import json
from pathlib import Path
from typing import Annotated

import typer

from moot.cli.app import OK, Options, command
from moot.logs import harmless
from moot.teamfile.errors import TeamError


@command()
async def teach(
    options: Options,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="A request, in quotes.")] = None,
    agents: Annotated[list[str] | None, typer.Argument(metavar="[AGENT]...", help="Who should get it.")] = None,
    nobody: Annotated[bool, typer.Option("--nobody", help="No agent should get it.")] = False,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", exists=True, dir_okay=False, help='JSON Lines of {"text", "agents"}.'),
    ] = None,
    list_: Annotated[bool, typer.Option("--list", help="Print every lesson, as JSON Lines.")] = False,
    forget: Annotated[str | None, typer.Option(metavar="TEXT", help="Take back the lesson for this request.")] = None,
) -> int:
    """Say where a request should go. It then always does, and requests like it tend to follow."""
    if [text is not None, file is not None, list_, forget is not None].count(True) != 1 or (nobody and text is None):
        raise TeamError("Give one of: TEXT AGENT, TEXT --nobody, --file FILE, --list or --forget TEXT.")
    if text is not None:
        if bool(agents) == nobody:
            raise TeamError("After the request, either name the agent that should get it or give --nobody.")
        await _teach_one(options, text, agents or [])
    elif file is not None:
        await _teach_file(options, file)
    elif forget is not None:
        await _forget(options, forget)
    else:
        await _list(options)
    return OK


async def _teach_one(options: Options, text: str, agents: list[str]) -> None:
    from moot_coordinator.routing.lesson import Lesson
    from moot_coordinator.routing.teaching import check_text

    check_text(text)
    async with options.client() as team:
        warnings = await team.teach([Lesson(text, tuple(agents))])
    _report(options, 1, f"Taught: this request goes to {' and '.join(agents) or 'nobody'}.", warnings)


async def _teach_file(options: Options, file: Path) -> None:
    from moot.teamfile.examples import read_lessons

    lessons = read_lessons(file)
    if not lessons:
        raise TeamError(f'{file} has no lessons. Give it lines like {{"text": "...", "agents": ["name"]}}.')
    async with options.client() as team:
        warnings = await team.teach(list(lessons.values()), [f"{file}:{number}" for number in lessons])
    _report(options, len(lessons), f"Lessons taught: {len(lessons):,}.", warnings)


def _report(options: Options, count: int, message: str, warnings: list[str]) -> None:
    from moot.cli.printing import print_json, print_text, say

    if options.json:
        print_json({"taught": count})
    else:
        print_text(message)
    for warning in warnings:
        say(warning, "yellow")


async def _forget(options: Options, text: str) -> None:
    from moot.cli.printing import print_json, print_text, say
    from moot_coordinator.routing.teaching import check_text

    check_text(text)
    async with options.client() as team:
        place = await team.forget(text)
    if options.json:
        print_json({"forgotten": 1})
    else:
        print_text("Forgotten.")
    if place:
        say(f"The lesson for this text in {place} counts again.", "yellow")


async def _list(options: Options) -> None:
    from moot.cli.printing import print_json, say

    async with options.client() as team:
        lessons = await team.lessons()
    if options.json:
        print_json(lessons)
        return
    for lesson in lessons:
        print(harmless(json.dumps(vars(lesson), ensure_ascii=False)))
    if not lessons:
        say("There are no lessons. Add one with `moot teach TEXT AGENT`.")
