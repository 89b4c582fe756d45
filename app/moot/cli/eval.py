"""`moot eval`: runs a file of cases against the team."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.app import FAILED, OK, Options, command
from moot.teamfile.errors import TeamError

if TYPE_CHECKING:
    from moot.evaluation.cases import Case
    from moot.evaluation.results import Attempt, Evaluation


@command(name="eval")
async def evaluate(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The cases, as YAML or JSON Lines.")],
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="How many cases run at once.")] = 4,
    repeat: Annotated[int, typer.Option(metavar="N", min=1, help="Run each case N times. All must pass.")] = 1,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Also write a JUnit XML report.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show what got better or worse than in an earlier --json.")
    ] = None,
    add: Annotated[str | None, typer.Option(metavar="RUN", help="Append that run as a case, and run nothing.")] = None,
) -> int:
    """Run cases against the team, and say which fail. It calls the real agents."""
    from moot.cli.printing import print_json, print_text, say
    from moot.evaluation.case_file import read_cases
    from moot.evaluation.comparison import compare, read_evaluation
    from moot.evaluation.summary import summary_of

    if add is not None:
        if junit or against or repeat > 1 or options.json:
            raise TeamError("--add runs no case, so it takes no --json, --junit, --against or --repeat.")
        return await _add(options, file, add)
    if junit and junit.resolve() in [path.resolve() for path in (file, against) if path]:
        raise TeamError(f"--junit would overwrite {junit}. Give the report a file of its own.")
    cases = read_cases(file)
    before = read_evaluation(against) if against else None
    evaluation = await _run(options, file, cases, jobs, repeat)
    if evaluation is None:
        say("Stopped. The runs that were under way are canceled.")
        return FAILED
    lines = list(summary_of(evaluation))
    if before:
        lines += ["", *compare(before, evaluation)]
    say("")
    if options.json:
        say("\n".join(lines))
        print_json(evaluation)
    else:
        print_text("\n".join(lines))
    if junit:
        _write_junit(junit, evaluation)
    return FAILED if evaluation.failed else OK


async def _add(options: Options, file: Path, run_id: str) -> int:
    from moot.cli.printing import print_text
    from moot.evaluation.adding import add_case
    from moot_coordinator.journal.store import store_at

    options.require_store("eval --add")
    async with store_at(options.paths().store) as store:
        print_text(await add_case(file, store, run_id))
    return OK


async def _run(options: Options, file: Path, cases: "Sequence[Case]", jobs: int, repeat: int) -> "Evaluation | None":
    """None if it was interrupted."""
    import asyncio

    from moot.cli.progress import wait_or_interrupt
    from moot.evaluation.results import Evaluation
    from moot.evaluation.running import run_cases
    from moot.evaluation.subject import Subject
    from moot_coordinator.coordinator import Coordinator

    async with options.client() as team:
        if isinstance(team, Coordinator):
            subject = Subject.of_local(team, options.load()[0], cases)
        else:
            subject = Subject(team, options.paths().hops)
        subject = await subject.checked(cases)
        began = time.monotonic()
        with _progress(len(cases) * repeat) as on_attempt:
            work = asyncio.create_task(run_cases(subject, cases, jobs=jobs, repeat=repeat, on_attempt=on_attempt))
            await wait_or_interrupt(team, work, options)
        if work.cancelled():
            return None
        return Evaluation(file=str(file), seconds=round(time.monotonic() - began, 3), cases=work.result())


@contextmanager
def _progress(total: int) -> "Iterator[Callable[[Case, Attempt], None]]":
    """A line on stderr for each attempt as it ends, and on a terminal a spinner below them."""
    from moot.cli.printing import console
    from moot.logs import harmless
    from moot_core.text import shorten

    screen = console(stderr=True)
    spinner = screen.status(f"0 of {total} done")
    done = 0

    def on_attempt(case: "Case", attempt: "Attempt") -> None:
        nonlocal done
        done += 1
        verdict, style = ("passed", "dim") if attempt.passed else ("FAILED", "red")
        line = f"[{done}/{total}] {verdict}  {shorten(case.title, 80)} ({attempt.seconds:.1f} s)"
        screen.print(harmless(line), style=style, soft_wrap=True)
        spinner.update(f"{done} of {total} done")

    if sys.stderr.isatty():
        spinner.start()
    try:
        yield on_attempt
    finally:
        spinner.stop()


def _write_junit(path: Path, evaluation: "Evaluation") -> None:
    from moot.evaluation.junit import as_junit

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(as_junit(evaluation), encoding="utf-8")
    except OSError as error:
        raise TeamError(f"Cannot write the report {path}: {error.strerror}. Give --junit another path.") from error
