import pytest

from moot import Team
from tests.support.repository import Shell, make_repository


@pytest.fixture(autouse=True)
def no_git_settings(tmp_path_factory, monkeypatch):
    settings = tmp_path_factory.mktemp("git") / "config"
    settings.touch()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return settings


@pytest.fixture
def repo(tmp_path):
    return make_repository(tmp_path / "project")


@pytest.fixture
def shell():
    return Shell()


@pytest.fixture
def team_of(repo, shell):
    def make(flow, workspace=repo, agents=None, **keys):
        return Team({"sh": shell.run, **(agents or {})}, {"main": flow}, workspace=workspace, **keys)

    return make


@pytest.fixture
def leftovers(home):
    return lambda: list(home.glob("teams/*/worktrees/r_*"))
