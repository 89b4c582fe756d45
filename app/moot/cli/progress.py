"""Carrying a run on in a terminal: progress, questions in place, and Ctrl-C."""

import asyncio
import os
import signal
import sys
from contextlib import aclosing, nullcontext, suppress
from typing import Any

from moot.cli.app import FAILED, OK, WAITING, Options
from moot.cli.printing import console, print_run, say
from moot.logs import harmless
from moot_coordinator.journal.run_view import OpenQuestion, Run, who_asks, with_choices
from moot_coordinator.team_client import TeamClient
from moot_core.errors import Refusal

_EXIT_CODES = {"completed": OK, "input_required": WAITING}


async def follow(team: TeamClient, run_id: str, options: Options) -> int:
    """Prints the run once it stops, and gives the exit code. SIGTERM leaves it to be resumed."""
    work = asyncio.create_task(_carry(team, run_id, options))
    signals = await wait_or_interrupt(team, work, options)
    if not work.cancelled():
        run = work.result()
    elif signal.SIGTERM in signals:
        say(f"Stopped. `moot resume {run_id}` carries the run on.")
        return FAILED
    else:
        say("Canceling...", "dim")
        with suppress(Refusal):  # It ended in that very moment.
            await team.cancel(run_id)
        run = await team.get(run_id)
    print_run(run, options)
    return _EXIT_CODES.get(run.status, FAILED)


async def wait_or_interrupt(team: TeamClient, work: asyncio.Task[Any], options: Options) -> list[int]:
    """Waits for the work, and gives the signals that came. The first cancels it, and a second ends the process."""
    loop = asyncio.get_running_loop()
    signals: list[int] = []

    def interrupted(number: int) -> None:
        if signals:
            os._exit(FAILED)
        if number == signal.SIGINT and not options.server:
            _tie_agents(team)
        signals.append(number)
        work.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupted, number)
    await asyncio.wait([work])
    return signals


def _tie_agents(team: TeamClient) -> None:
    """No local agent outlives Ctrl-C, though a second one may end this process before its cancel is sent."""
    from moot.launch.local_endpoint import tie_to_this_process
    from moot_coordinator.coordinator import Coordinator

    if isinstance(team, Coordinator):
        tie_to_this_process(team.directory)


async def _carry(team: TeamClient, run_id: str, options: Options) -> Run:
    interactive = sys.stdin.isatty() and sys.stderr.isatty() and not options.json
    while True:
        run = await _watch(team, run_id)
        question = next((each for each in run.questions if not each.by), None)
        if not interactive or question is None:
            return run
        text = await _prompt(question)
        if text is None:
            return run
        try:
            await team.answer(run_id, text, question.id)
        except Refusal as refusal:
            say(str(refusal), "yellow")


async def _watch(team: TeamClient, run_id: str) -> Run:
    screen = console(stderr=True) if sys.stderr.isatty() else None
    working: dict[str, str] = {}
    status = screen.status("Working") if screen else nullcontext()
    with status as spinner:
        async with aclosing(team.watch(run_id)) as events:
            async for event in events:
                if event.run:
                    return event.run
                if event.type in ("calling", "progress"):
                    working[event.path] = str(event)
                elif event.type != "chunk":
                    working.pop(event.path, None)
                if not (screen and spinner):
                    if event.type not in ("chunk", "question"):
                        say(str(event))
                    continue
                if event.type in ("queued", "routed", "state", "replied", "failed"):
                    screen.print(harmless(str(event)), style="dim", soft_wrap=True)
                activity = " · ".join(list(working.values())[:4]) or "Working"
                spinner.update(screen.render_str(harmless(activity)))
    raise AssertionError("A watch ends with the run.")


async def _prompt(question: OpenQuestion) -> str | None:
    """None at the end of input, which leaves the question open."""
    say(f"\n{who_asks(question.agent, question.about)}: {with_choices(question.text, question.choices)}", "bold")
    loop = asyncio.get_running_loop()
    typed = asyncio.Event()
    prompt = "Approve? (yes/no) " if question.kind == "approval" else "> "
    while True:
        print(prompt, end="", file=sys.stderr, flush=True)
        typed.clear()
        loop.add_reader(0, typed.set)
        try:
            await typed.wait()
        finally:
            loop.remove_reader(0)
            os.set_blocking(0, True)  # The loop made the terminal non-blocking, for stdout too.
        line = os.read(0, 65_536).decode(errors="replace")
        if not line:
            return None
        if line.strip():
            return line.strip()
