"""Runs one local agent for its parent. The process is tuned before the imports, which are most of its start-up."""

from importlib import import_module

from moot.importing import collector_paused, schemas_deferred
from moot.lazy_packages import defer_a2a_extras
from moot.process_settings import tune_process, with_room_for_frames


def _run() -> None:
    defer_a2a_extras()
    with collector_paused(), schemas_deferred():
        child_process = import_module("moot.launch.child_process")
    child_process.main()


tune_process()
with_room_for_frames(_run)
