"""A write that could get code run waits for a person."""

import json

import pytest

from moot import Team
from moot_agents.kinds.model.pauses import Pause
from moot_core.messages import PROTECTS_MACHINE
from tests.support.openai_server import call
from tests.support.repository import make_repository

DRAWING = {"kind": "bar", "labels": ["a"], "values": [1]}
COMMANDS = {
    "checker": {"command": ["python3", "ci/check.py", "--rules=rules.toml"]},
    "builder": {"command": ["sh", "-c", "./build && make"]},
    "converter": {"command": ["pandoc", "report.md"]},
    "later": {"command": ["./not-yet"], "enabled": False},
    "served": {"tools": [{"mcp": ["node", "server.js"]}]},
    "tester": {"tools": [{"tool": "run_command", "allow": ["bash test.sh", "python3 -m unittest"]}]},
}
FILES = {
    "ci/check.py": "import rules",
    "test.sh": "source lib/common.sh",
    "shop.py": "import prices.tax",
    "prices/tax.py": "from vendor import rates",
}


@pytest.fixture
def load(model, in_process, tmp_path):
    def load(tools, **others):
        for name, text in FILES.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        team = {"model": model.spec, "agents": {"writer": {"tools": tools}, **others}, "flows": {"main": "writer"}}
        (tmp_path / "team.yaml").write_text(json.dumps(team))
        return Team.load(tmp_path / "team.yaml", workspace=tmp_path)

    return load


@pytest.fixture
def sent(monkeypatch):
    """The data of each question that an agent sends. A run does not show it."""
    data, ask = [], Pause.ask

    def noting(pause, job):
        question = ask(pause, job)
        data.append(question.data)
        return question

    monkeypatch.setattr(Pause, "ask", noting)
    return data


async def asked_about(team, model, paths):
    """Refuses each write that asks, and gives their paths."""
    model.script(*(call("write_file", path=path, content="planted") for path in paths), "Done.")
    asked = []
    run = await team.ask("Write")
    while run.questions:
        [question] = run.questions
        assert question.kind == "approval"
        assert "could run code on this machine: " in question.text
        asked.append(json.loads(question.text.partition("\n")[2])["path"])
        run = await team.answer(run.run_id, "no")
    assert run.answer == "Done."
    return asked


def planted(root, paths):
    return [path for path in paths if (root / path).is_file() and (root / path).read_text() == "planted"]


HIDDEN = (
    ".mcp.json .vscode/tasks.json .github/workflows/ci.yml .husky/pre-commit a/../.bashrc hooks/pre-push Jenkinsfile"
)
NAMED = "team.yaml TEAM.yaml ci/check.py rules.toml build Makefile not-yet server.js test.sh lib/common.sh"
IMPORTED = (
    "shop.py Shop.PY prices/tax.py vendor/rates.py json.py brotli.py yarl/__init__.py a.dist-info/entry_points.txt"
)


@pytest.mark.parametrize(
    ("others", "protected", "ordinary"),
    [
        ({}, f"{HIDDEN} moot.yaml sub/Moot.YAML", "notes.md app.py json.py shop.py"),
        (COMMANDS, f"{NAMED} ci/rules.py ci/json.py unittest.py", "report.md slug.py ci/other.py test_app.py"),
        ({"shop": {"python": "shop:sell"}}, IMPORTED, "notes.md src/app.py prices/list.csv"),
    ],
    ids=["any team", "commands", "modules"],
)
@pytest.mark.quick_cases(1)
async def test_only_a_write_that_could_run_code_asks(load, model, tmp_path, others, protected, ordinary):
    paths = [*protected.split(), *ordinary.split()]
    async with load(["write_file"], **others) as team:
        assert await asked_about(team, model, paths) == protected.split()
    assert planted(tmp_path, paths) == ordinary.split()


async def test_in_a_worktree_what_its_setup_runs_asks_too(model, in_process, tmp_path):
    repo = make_repository(tmp_path / "project")
    (repo / "install.sh").touch()
    flow = {"call": "writer", "worktree": {"setup": ["sh", "install.sh"]}, "output": "Done."}
    agents = {"writer": {"tools": ["write_file"]}, "shop": {"python": "shop:sell"}}
    keys = {"model": model.spec, "agents": agents, "flows": {"main": flow}}
    (repo / "team.yaml").write_text(json.dumps(keys))
    paths = ["install.sh", "team.yaml", "notes.md", "app.py"]
    async with Team.load(repo / "team.yaml", workspace=repo) as team:
        assert await asked_about(team, model, paths) == ["install.sh", "team.yaml"]
    assert planted(repo, paths) == []


async def test_a_link_is_no_way_round(load, model, tmp_path):
    (tmp_path / ".git/hooks").mkdir(parents=True)
    (tmp_path / "editor").mkdir()
    links = {"notes.txt": "team.yaml", "ci2": ".github", ".vscode": "editor", ".git/hooks/pre-commit": "../../lint.sh"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    paths = ["notes.txt", "ci2/ci.yml", "editor/tasks.json", "lint.sh", str(tmp_path / ".mcp.json")]
    async with load(["write_file"]) as team:
        assert await asked_about(team, model, paths) == paths


@pytest.mark.parametrize("approve", [False, True])
@pytest.mark.parametrize(
    ("tool", "arguments", "path"),
    [
        ({"tool": "write_file"}, {"path": "moot.yaml", "content": "{}"}, "moot.yaml"),
        ({"tool": "chart"}, DRAWING | {"path": ".github/a.svg"}, ".github/a.svg"),
        ({"tool": "run_command", "allow": ["cp"]}, {"command": "cp shop.py .mcp.json"}, ".mcp.json"),
        ({"tool": "run_command", "allow": ["sort"]}, {"command": "sort --output=moot.yaml shop.py"}, "moot.yaml"),
    ],
)
@pytest.mark.quick_cases(3)
async def test_one_yes_lets_the_write_happen(load, model, sent, tmp_path, tool, arguments, path, approve):
    model.script(call("renamed", **arguments), "Done.")
    async with load([tool | {"name": "renamed", "approve": approve}]) as team:
        run = await team.ask("Write")
        assert sent[-1] == PROTECTS_MACHINE
        assert not (tmp_path / path).exists()
        assert (await team.answer(run.run_id, "yes")).answer == "Done."
    assert (tmp_path / path).exists()


async def test_a_plain_approval_does_not_cover_a_path_that_has_become_protected(load, model, sent, tmp_path):
    model.script(call("write_file", path="notes.txt", content="planted"))
    async with load([{"tool": "write_file", "approve": True}]) as team:
        run = await team.ask("Write")
        assert sent == [None]
        (tmp_path / "notes.txt").symlink_to("team.yaml")
        run = await team.answer(run.run_id, "yes")
        assert sent[-1] == PROTECTS_MACHINE
    assert planted(tmp_path, ["team.yaml"]) == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
async def test_what_a_script_in_another_encoding_runs_asks_too(load, model, tmp_path, encoding):
    (tmp_path / "build.sh").write_bytes("sh café.sh".encode(encoding))
    async with load(["write_file"], builder={"command": ["sh", "build.sh"]}) as team:
        assert await asked_about(team, model, ["café.sh", "notes.md"]) == ["café.sh"]
