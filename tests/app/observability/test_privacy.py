"""Moot reports to nobody, leaves nothing in the user's home, and logs no URL's secrets."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants

from moot_coordinator.routing.skills.router import DEFAULT_MODEL
from moot_core.embedding.model_files import find_model
from tests.support.programs import ROOT, program

LOGGING = """
import logging, sys
from moot.logs import configure_logging
configure_logging(verbose=False)
try:
    raise OSError(f"Cannot reach '{sys.argv[1]}'.")
except OSError:
    logging.getLogger("library").exception("Is it down? See %s, then retry.", sys.argv[1])
"""


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_urls_secrets_are_not_logged(form):
    argv = [sys.executable, "-c", LOGGING, "https://hush:hu@sh@models.invalid/v1?api-key=hush&v=hush"]
    log = subprocess.run(argv, env=os.environ | {"MOOT_LOG_FORMAT": form}, capture_output=True, text=True).stderr
    if form == "json":
        log = " ".join(json.loads(log).values())
    assert "Is it down? See https://***@models.invalid/v1?***, then retry." in log
    assert "Cannot reach 'https://***@models.invalid/v1?***'." in log


def test_routing_leaves_nothing_in_the_users_home(moot, tmp_path_factory):
    find_model(DEFAULT_MODEL)
    home = tmp_path_factory.mktemp("user")
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    assert "lexical" not in moot.run("route", "Is the login safe?", env=env | {"ORT_DISABLE_TELEMETRY": ""}).stdout
    assert list(home.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgres"])
@pytest.mark.sample("postgres")
def test_a_day_of_work_calls_nobody_and_leaves_nothing_in_the_users_home(tmp_path, store):
    """Watches the system calls, so native code is seen too. The namespace has only loopback."""
    if subprocess.run([program("unshare"), "--net", "true"]).returncode:
        pytest.skip("it needs root, for a network namespace")
    find_model(DEFAULT_MODEL)
    home, trace = tmp_path / "user", tmp_path / "trace"
    home.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    watch = [program("strace"), "-fqq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", trace]
    isolate = ["unshare", "--net", "sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh"]
    work = [sys.executable, "-m", "tests.app.observability.workday", tmp_path, store]
    subprocess.run([*isolate, *watch, *work], env=env | {"MOOT_HOME": str(tmp_path / "state")}, cwd=ROOT, check=True)

    calls = Path(trace).read_text()
    assert set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls)) - {"::1"} == {"127.0.0.1"}
    assert "htons(53)" not in calls and "resolve" not in calls  # No name was looked up.
    assert list(home.iterdir()) == []
