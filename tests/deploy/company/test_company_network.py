"""Moot where only a proxy leads out. The checks run in a network namespace, so they can reach nothing real."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import ROOT, program


@pytest.mark.slow
def test_all_that_goes_out_follows_one_rule(tmp_path):
    for name in ("tinyproxy", "ip", "nsenter"):
        program(name)
    isolate = [program("unshare"), "--net", "--mount"]
    if subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("it needs root, for a network namespace")
    checks = [Path(__file__).with_name("checks.py"), f"--basetemp={tmp_path}/inner", "-p", "no:cacheprovider"]
    argv = [*isolate, sys.executable, "-m", "pytest", "-q", *checks]
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
