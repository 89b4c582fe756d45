import os

import pytest

from tests.support.processes import Moot


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a MOOT_HOME of its own, and none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith("MOOT_") or name.endswith("_API_KEY") or name == "CLAUDE_PROJECT_DIR":
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MOOT_HOME", str(folder))
    return folder


@pytest.fixture
def moot(tmp_path):
    """The `moot` command, working in `tmp_path`."""
    command = Moot(tmp_path)
    yield command
    command.close()


@pytest.fixture
def worker():
    """A remote agent, at `worker.url`."""
    from tests.support.served import Worker, served

    agent = Worker()
    with served(agent.work) as agent.url:
        yield agent
