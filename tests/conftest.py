import gc
import os
import secrets
from contextlib import closing

import pytest

from tests.support.processes import Moot, kill_groups, local_agents


def pytest_collection_finish():
    """What has been imported stays to the end, so the garbage collector need not look at it again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def trusted_folders(tmp_path_factory):
    """The tests write their own team files, so the folders that they work in are trusted."""
    folders = f"{tmp_path_factory.getbasetemp()}/*"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOOT_TRUSTED", folders)
        yield folders


@pytest.fixture(autouse=True, scope="session")
def no_orphans():
    """An agent that a test left in the middle of a call would go on until its timeout."""
    mark = secrets.token_hex(8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_SESSION", mark)
        yield
    kill_groups(local_agents("TEST_SESSION", mark))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, trusted_folders):
    """Every test has a MOOT_HOME of its own, and none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith("MOOT_") or name.endswith("_API_KEY") or name == "CLAUDE_PROJECT_DIR":
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MOOT_HOME", str(folder))
    monkeypatch.setenv("MOOT_TRUSTED", trusted_folders)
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


@pytest.fixture(scope="session")
def postgres():
    """One server for all the tests of a process. A test that restarts the server makes its own."""
    from tests.support.postgres import Server

    with closing(Server("fsync=off")) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def either_store(request, monkeypatch, home):
    """Runs the test on SQLite, and again with MOOT_STORE naming an empty PostgreSQL database."""
    if request.param == "postgres":
        monkeypatch.setenv("MOOT_STORE", request.getfixturevalue("postgres").database())
    return request.param
