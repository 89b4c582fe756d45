import gc
import resource
import sys

import pytest

from moot.process_settings import tune_process

MACOS_INFINITY = 2**63 - 1


@pytest.mark.parametrize(
    ("system", "before", "after"),
    [
        ("darwin", (256, MACOS_INFINITY), 10_240),
        ("darwin", (1_048_575, MACOS_INFINITY), None),
        ("linux", (1024, 4096), 4096),
        ("linux", (1024, 524_288), 65_536),
    ],
)
def test_the_open_files_limit_rises_only_as_far_as_the_system_allows(system, before, after, monkeypatch):
    asked = []
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(resource, "getrlimit", lambda _: before)
    monkeypatch.setattr(resource, "setrlimit", lambda _, limits: asked.append(limits))
    tune_process()
    assert asked == ([(after, before[1])] if after else [])
