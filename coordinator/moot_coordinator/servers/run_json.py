"""Runs and their events as JSON, a piece at a time."""

from collections.abc import AsyncIterator

from pydantic_core import to_json

from moot_coordinator.journal.run_view import Run, RunEvent
from moot_core import File
from moot_core.long_json import LONG, is_long
from moot_core.stand_ins import StandIns


def event_line(event: RunEvent) -> AsyncIterator[bytes]:
    stand_ins = StandIns()
    if event.run or len(event.text) >= LONG:
        run = event.run and _shortened(event.run, stand_ins)
        event = event.model_copy(update={"text": stand_ins.for_text(event.text), "run": run})
    return stand_ins.fill(to_json(event) + b"\n")


def runs_json(runs: Run | list[Run]) -> AsyncIterator[bytes]:
    stand_ins = StandIns()
    if isinstance(runs, Run):
        return stand_ins.fill(to_json(_shortened(runs, stand_ins)))
    return stand_ins.fill(to_json([_shortened(run, stand_ins) for run in runs]))


def _shortened(run: Run, stand_ins: StandIns) -> Run:
    text = stand_ins.for_text
    shorter = {
        "request": text(run.request),
        "answer": text(run.answer),
        "data": stand_ins.add(run.data) if is_long(run.data) else run.data,
        "files": [File(file.name, file.media_type, text(file.uri)) for file in run.files],
        "memory": {key: text(value) for key, value in run.memory.items()},
    }
    if any(len(step.text) >= LONG for step in run.steps):
        shorter["steps"] = [step.model_copy(update={"text": text(step.text)}) for step in run.steps]
    return run.model_copy(update=shorter) if stand_ins.is_used else run
