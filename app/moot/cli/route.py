"""`moot route`: who would be called, and how well a team's cards tell its agents apart."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli.app import OK, Options, command
from moot.teamfile.errors import TeamError

if TYPE_CHECKING:
    from moot_coordinator.routing.lesson import Lesson
    from moot_coordinator.routing.preview import Preview
    from moot_core import Card

_CONFUSIONS_SHOWN = 10


@command()
async def route(
    options: Options,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The request.")] = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="The most agents to name.")] = None,
    cards: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="A JSON list of cards, as the team."),
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", exists=True, dir_okay=False, help='JSON Lines of {"text", "agents"?}.'),
    ] = None,
    attach: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", exists=True, dir_okay=False, help="Route as if this were attached; repeatable."),
    ] = None,
    examples: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Route as if these lessons had been taught."),
    ] = None,
) -> int:
    """Say who would be called, and call nobody."""
    from moot.cli.printing import print_json, print_table, print_text
    from moot_coordinator.routing.attachments import media_types
    from moot_core import File

    if (text is None) == (file is None):
        raise TeamError("Give one request as TEXT, or many with --file.")
    lines = _read_lines(file) if file else []
    attached = tuple(media_types(File.of(path.name, b"") for path in attach or ()))
    async with _router(options, cards, top, attached, examples) as choose:
        if text is None:
            chosen = []
            for line in lines:
                preview = await choose(line["text"])
                chosen.append(preview)
                print_json({"text": line["text"], **preview.model_dump()}, indent=None)
            _report([(line["agents"], each) for line, each in zip(lines, chosen, strict=True) if "agents" in line])
            return OK
        preview = await choose(text)
    if options.json:
        print_json(preview)
        return OK
    print_text(f"Would call: {', '.join(preview.agents) or 'nobody'}. {preview.reason}\n")
    rows = [(each.agent, f"{each.score:.2f}", each.skill[:40], each.example or "") for each in preview.ranking[:10]]
    print_table(("AGENT", "SCORE", "BEST SKILL", "NEAREST EXAMPLE"), rows)
    return OK


@asynccontextmanager
async def _router(
    options: Options, cards: Path | None, top: int | None, attached: tuple[str, ...], examples: Path | None
) -> AsyncIterator[Callable[[str], Awaitable["Preview"]]]:
    if cards is None and examples is None:
        async with options.client() as team:
            yield lambda text: team.route(text, top, attached)
        return
    from moot.assembly import assembled, matcher_for
    from moot.teamfile.examples import check_for, read_lessons
    from moot_coordinator.routing.preview import preview_of
    from moot_coordinator.routing.teaching import check_agents

    if cards is not None:
        known = _read_cards(cards)
        lessons: tuple[Lesson, ...] = ()
        if examples:
            lessons = tuple(read_lessons(examples, lambda lesson: check_agents(lesson, known)).values())
        with closing(matcher_for(*options.load())) as matcher:
            yield lambda text: preview_of(matcher, text, known, top or 1, attached, lessons)
    elif options.server:
        raise TeamError("--examples is tried in this process, so it takes no --server. Name the team with --team.")
    elif examples:
        spec, paths = options.load()
        supposed = read_lessons(examples, check_for(spec, paths)).values()
        async with assembled(spec, paths) as assembly:
            assembly.coordinator.lesson_book.suppose(supposed)
            yield lambda text: assembly.coordinator.route(text, top, attached)


def _read(path: Path) -> str:
    from moot_core.decoding import NOT_TEXT, decode_text

    text = decode_text(path.read_bytes())
    if text is None:
        raise TeamError(f"{path} {NOT_TEXT}. Save it as UTF-8.")
    return text


def _parse(content: str, where: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise TeamError(f"{where}: this is not JSON ({error}).") from error


def _read_cards(path: Path) -> dict[str, "Card"]:
    from moot_protocol.a2a.client import CallError, read_card

    documents = _parse(_read(path), str(path))
    if not isinstance(documents, list) or not documents:
        raise TeamError(f"{path}: this should be a JSON list of agent cards.")
    cards: dict[str, Card] = {}
    for number, document in enumerate(documents, 1):
        try:
            card = read_card(document)
        except CallError as error:
            raise TeamError(f"{path}, card {number}: {error}") from error
        if cards.setdefault(card.name, card) is not card:
            raise TeamError(f"{path}, card {number}: an earlier card is also named {card.name!r}. Rename one.")
    return cards


def _read_lines(path: Path) -> list[dict[str, Any]]:
    lines = []
    for number, raw in enumerate(StringIO(_read(path), newline=None), 1):
        if not raw.strip():
            continue
        line = _parse(raw, f"{path}:{number}")
        if not _is_request(line):
            raise TeamError(f'{path}:{number}: each line should be like {{"text": "...", "agents": ["name"]}}.')
        lines.append(line)
    return lines


def _is_request(line: Any) -> bool:
    if not isinstance(line, dict):
        return False
    return isinstance(line.get("text"), str) and isinstance(line.get("agents", []), list)


def _report(labelled: list[tuple[list[str], "Preview"]]) -> None:
    from moot.cli.printing import say

    def share(what: str, hits: list[bool]) -> None:
        if hits:
            say(f"{what}: {sum(hits) / len(hits):.1%} ({sum(hits):,} of {len(hits):,})")

    fitting = [(wanted, _best_agent(result)) for wanted, result in labelled if wanted]
    exact = [set(map(str, wanted)) == set(result.agents) for wanted, result in labelled]
    share("Accuracy (exactly the right agents)", exact)
    share("Top-1 (a right agent ranked first)", [best in wanted for wanted, best in fitting])
    share("Taken, of those that an agent fits", [bool(result.agents) for wanted, result in labelled if wanted])
    share("Refused, of those that none fits", [not result.agents for wanted, result in labelled if not wanted])
    confusions = Counter((str(wanted[0]), best) for wanted, best in fitting if best not in wanted)
    if confusions:
        say("Most confused (give these cards examples that tell them apart):")
    for (wanted_agent, best), count in confusions.most_common(_CONFUSIONS_SHOWN):
        say(f"  {wanted_agent} -> {best}: {count}")


def _best_agent(preview: "Preview") -> str:
    return preview.ranking[0].agent if preview.ranking else "nobody"
