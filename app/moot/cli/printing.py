"""Runs and lists on a terminal. Agents' text is shown as it was written, with no control character left in it."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from moot.cli.app import Options
from moot.logs import harmless
from moot_coordinator.journal.run_view import Run, who_asks, with_choices
from moot_core import File
from moot_core.text import shorten_within

if TYPE_CHECKING:
    from rich.console import Console

_UNLIMITED_WIDTH = 10_000
# Markdown is only coloured, never laid out again: a reply may be a program's output, where every space counts.
_STYLES = (
    (r"`[^`\n]+`", "cyan"),
    (r"\*\*[^*\n]+\*\*", "bold"),
    (r"(?m)^ *```.*$", "dim"),
    (r"(?m)^#{1,6} .+$", "bold magenta"),
    (r"(?m)^Failed \(\w+\):", "bold red"),
)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_json(value: Any, *, indent: int | None = 2) -> None:
    print(harmless(to_json(value, indent=indent).decode()))


def say(text: str, style: str = "") -> None:
    """To stderr."""
    if sys.stderr.isatty():
        console(stderr=True).print(harmless(text), style=style, soft_wrap=True)
    else:
        print(harmless(text), file=sys.stderr, flush=True)


def print_text(text: str) -> None:
    if not sys.stdout.isatty():
        return print(harmless(text), flush=True)
    from rich.text import Text

    styled = Text(harmless(text))
    for pattern, style in _STYLES:
        styled.highlight_regex(pattern, style)
    return console().print(styled, soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """One line a row. On a terminal the last column is cut to fit."""
    table = [list(headings), *([" ".join(harmless(cell).split()) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in table) for column in range(len(headings) - 1)]
    room = _terminal_width()
    for row in table:
        line = "  ".join([*(cell.ljust(width) for cell, width in zip(row, widths, strict=False)), row[-1]]).rstrip()
        print(shorten_within(line, room))


def _terminal_width() -> int:
    if not sys.stdout.isatty():
        return _UNLIMITED_WIDTH
    return os.get_terminal_size().columns or _UNLIMITED_WIDTH


def print_run(run: Run, options: Options) -> None:
    """The answer alone goes to stdout."""
    if options.json:
        return print_json(run)
    if run.answer:
        if sys.stdout.isatty():
            print()
        print_text(run.answer.rstrip("\n"))
    if run.error:
        say(f"\nFailed ({run.error.code}): {run.error.message}", "red")
    for index, file in enumerate(run.files):
        say(f"File {file.name}: {_saved(file, options.paths().state / 'files' / run.run_id / str(index))}")
    _print_patches(run, options)
    for gap in run.gaps:
        say(f"Partial answer: {gap}", "yellow")
    _print_questions(run, options)
    return say(f"\n{_summary(run)}", "dim")


def _print_patches(run: Run, options: Options) -> None:
    for patch in run.patches:
        step = f" --step {shlex.quote(patch.step)}" if len(run.patches) > 1 else ""
        say(f"To apply the changes of {patch.name or patch.step} ({patch.summary}):")
        say(f"  moot apply {run.run_id}{step}{_same_team(options)}", "bold")


def _print_questions(run: Run, options: Options) -> None:
    for question in run.questions:
        print_text(f"{who_asks(question.agent, question.about)}: {with_choices(question.text, question.choices)}")
        if question.warning:
            say(question.warning, "yellow")
        if question.by:
            say(f"Only {' or '.join(question.by)} can answer, with their own MOOT_TOKEN, and never the requester:")
        arguments = "yes" if question.kind == "approval" else '"..."'
        if len(run.questions) > 1:
            arguments += f" --question {question.id}"
        say(f"  moot answer {run.run_id} {arguments}{_same_team(options)}", "bold")


def _summary(run: Run) -> str:
    outcome = "waits for an answer" if run.status == "input_required" else run.status
    headline = f"Run {run.run_id} {outcome}"
    if run.ended:
        headline += f" in {(run.ended - run.started).total_seconds():.1f} s"
    calls = "1 call" if run.usage.calls == 1 else f"{run.usage.calls} calls"
    facts = [headline, calls]
    if run.usage.tokens:
        facts.append(f"{run.usage.tokens:,} tokens")
    if run.usage.cost:
        facts.append(f"${run.usage.cost:.4f}")
    return " · ".join([*facts, f"thread {run.thread}"])


def _same_team(options: Options) -> str:
    flags = {"--server": options.server, "--team": options.team}
    if not options.team:
        flags["--workspace"] = options.workspace
    return "".join(f" {flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value)


def _saved(file: File, folder: Path) -> str:
    """Where the file now is. The name is the agent's, so only a plain last part of it is used."""
    if file.base64 is None:
        return file.uri
    path = folder / (re.sub(r"[^\w. -]", "_", file.name.rpartition("/")[2])[-60:].strip(". ") or "file")
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.write_bytes(file.read())
    except (OSError, ValueError) as error:
        return f"not saved ({error}). `moot show --json` has its bytes."
    return str(path)
