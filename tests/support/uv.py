"""The uv that scripts/install put beside Python."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.programs import program


def uv(*arguments, **options):
    """Fails the test with what it printed."""
    path = shutil.which("uv", path=Path(sys.executable).parent) or program("uv")
    done = subprocess.run([path, "--quiet", *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
