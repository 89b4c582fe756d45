"""The commands that list, show and delete runs."""

import shutil
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from moot.cli.app import OK, Options, command
from moot.cli.ask import RunId
from moot_core.text import shorten

if TYPE_CHECKING:
    from moot_coordinator.journal.run_view import Run, RunAnswer

Status = Literal["working", "input_required", "completed", "failed", "canceled"]


@command()
async def runs(
    options: Options,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many to list.")] = 100,
    thread: Annotated[str | None, typer.Option(metavar="ID", help="Only this thread's.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only those with this status.")] = None,
) -> int:
    """List runs, newest first."""
    from moot.cli.printing import print_json, print_table, say

    async with options.client() as team:
        if options.json:
            print_json(await team.runs(limit, thread, status))
            return OK
        summaries = await team.run_summaries(limit, thread, status)
    if not summaries:
        say('No runs. Start one with `moot ask "..."`.')
        return OK
    rows = []
    for run in summaries:
        outcome = "partial" if run.label == "partial" else run.status
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started))
        rows.append((run.run_id, started, outcome, run.request[:200]))
    print_table(("RUN", "STARTED", "STATUS", "REQUEST"), rows)
    return OK


@command()
async def show(options: Options, run: RunId) -> int:
    """Show one run: its steps and its answer."""
    from moot.cli.printing import print_run

    async with options.client() as team:
        view = await team.get(run)
    if not options.json:
        _print_history(view)
    print_run(view, options)
    return OK


def _print_history(run: "Run") -> None:
    from moot.cli.printing import print_table, print_text

    print_text(f"Request: {run.request}")
    for choice in run.routing:
        print_text(f"Routing at {choice.path}: {', '.join(choice.agents) or 'nobody'}. {choice.reason}")
    if run.states:
        print_text(f"States: {' → '.join(run.states)}")
    for answer in run.answers:
        print_text(_describe_answer(answer))
    if not run.steps:
        return
    rows = []
    for step in run.steps:
        status = "reused" if step.reused else step.status
        reply = step.error.message if step.error else step.text
        rows.append((step.path, status, f"{step.ms} ms", reply[:200]))
    print()
    print_table(("STEP", "STATUS", "TIME", "REPLY"), rows)
    print()


def _describe_answer(answer: "RunAnswer") -> str:
    from moot_coordinator.journal.closings import Closing

    closing = Closing(answer.verdict, answer.at.timestamp(), answer.user or "")
    question, text = (shorten(" ".join(each.split()), 100) for each in (answer.question, answer.text))
    about = f" about {answer.about}" if answer.about else ""
    return f"Question {question!r}{about} was {closing}: {text}"


@command()
async def prune(
    options: Options,
    days: Annotated[float, typer.Option("--days", "--older-than", metavar="DAYS", min=0, help="Keep this long.")] = 30,
) -> int:
    """Delete runs that ended long ago. Threads with unfinished runs are kept."""
    from moot.cli.printing import print_json

    before = time.time() - days * 86_400
    async with options.client() as team:
        count = await team.prune(before)
    for folder in (options.paths().state / "files").glob("r_*"):
        if folder.stat().st_mtime < before:
            shutil.rmtree(folder)
    if options.json:
        print_json({"pruned": count})
    else:
        noun = "run" if count == 1 else "runs"
        print(f"Deleted {count:,} {noun} older than {days:g} days.")
    return OK
