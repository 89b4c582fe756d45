"""Outside programs that some tests need. The scripts in .ci/install.d/ install them under build/."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"


def program(name):
    """The path of `name`, from build/*/bin or else PATH. Without it, the test is skipped."""
    folders = [*map(str, sorted(BUILD.glob("*/bin"))), *os.get_exec_path()]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    pytest.skip(f"{name} is neither under build/ nor on PATH: `.ci/install` installs it")
