"""A compose file as the real compose client reads it."""

import json
import os
import subprocess

from tests.support.programs import program

TOKENS = {"MOOT_TOKEN": "for-callers"}


def compose_config(folder, variables, *options):
    argv = [program("docker-compose"), *options, "config", "--format", "json"]
    return subprocess.run(argv, cwd=folder, env={"PATH": os.defpath} | variables, capture_output=True, text=True)


def project_in(folder, variables, *options):
    """With its variables filled in, and without those that a container would not get."""
    done = compose_config(folder, variables, *options)
    assert (done.returncode, done.stderr) == (0, "")
    project = json.loads(done.stdout.replace("$$", "$"))
    for service in project["services"].values():
        given = service.get("environment", {})
        service["environment"] = {name: value for name, value in given.items() if value is not None}
    return project
