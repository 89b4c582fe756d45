"""What a coding agent may do at once, what needs a person, and what `read` keeps it from."""

import asyncio
import json
import subprocess

import pytest

from moot import Refusal, Team
from tests.support.acp_agent import command, script
from tests.support.processes import soon

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    files = {"app.py": "old\n", ".env": "TOKEN=hunter2hunter2\n", ".github/ci.yml": "on: push\n", "sub/a.txt": "a\n"}
    files |= {"Makefile": "all:\n", "deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\n", "../outside.txt": "mine\n"}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "out").symlink_to(tmp_path)
    (folder / "ci").symlink_to(".github")
    (folder / "settings").symlink_to(".env")
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def choices(home):
    return (home / "scripted/log").read_text().split()


def coder(project, **keys):
    return Team({"coder": {"acp": command(), **keys}}, workspace=project)


async def ask(team, *steps):
    return await team.ask(script(*steps), to="coder", thread="t")


def git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


async def test_read_leaves_the_folder_as_it_was_and_each_turn_sees_it_as_it_is(project, home):
    git(project, "init")
    git(project, "add", "--all")
    git(project, "commit", "-m", "The first commit")
    (project / "sub/a.txt").write_text("uncommitted\n")
    before = contents(project)
    async with coder(project, allow="git") as team:
        unasked = await ask(team, {"write": "app.py", "text": "new"}, {"write": "out/outside.txt", "text": "new"})
        asked = await ask(team, {"edit": "app.py", "text": "new"})
        seen = await ask(team, {"cat": "app.py"}, {"cat": ".env"}, {"cat": "ci/ci.yml"}, {"tell": "cwd"})
        history = await ask(team, {"run": "git log --format=%s"}, {"run": "git status -s"}, {"run": "git branch new"})
        named = await team.ask(f"Fix {project}/app.py", to="coder", thread="t")
        remotes = await ask(team, {"run": "git remote"})
        assert contents(project) == before
        (project / "app.py").write_text("the user's\n")
        (project / "Makefile").unlink()
        later = await ask(team, {"cat": "app.py"}, {"cat": "Makefile"})
    assert unasked.gaps == [
        "In coder: It ended its turn without a word.",
        "In coder: Its changes to app.py, out/outside.txt were thrown away, because its `access` is read.",
    ]
    assert (asked.answer, asked.gaps) == ("edit refused", [])
    assert (seen.answer, seen.gaps) == (f"old\nno .envon: push\n{project}", [])
    assert (history.answer, remotes.answer) == ("The first commit\n\nM sub/a.txt\n\nran", "ran")
    assert "Use the copy for every path." in named.answer
    assert later.answer == "the user's\nno Makefile"
    assert (project.parent / "outside.txt").read_text() == "mine\n"
    await soon(lambda: not list(home.glob("copies/*")))


def edit(path):
    return {"edit": path, "text": "new\n"}


def call(kind, *paths, **more):
    return {"ask": {"kind": kind, "locations": [{"path": path} for path in paths], **more}}


def execute(line, **more):
    return call("execute", rawInput={"command": line, **more})


async def test_with_edit_only_plain_changes_reads_and_allowed_commands_need_nobody(project, home):
    at_once = [
        *map(edit, ["app.py", "new/deep/file.py", "sub/../b.txt", "out/project/c.txt"]),
        call("delete", "sub/a.txt"),
        call("move", "app.py", "main.py"),
        call("read", "app.py", ".github/ci.yml"),
        call("search", str(project)),
        call("think"),
        call("edit", "x" * 300),
        *map(execute, ["make", "make -j2 'a b'", "cat app.py", "git diff HEAD~1", "cp app.py b.py"]),
        execute("make", cwd=str(project), description="Build"),
    ]
    for_a_person = [
        *map(edit, [".github/ci.yml", "ci/ci.yml", ".env", "settings", ".git/config", "moot.yaml", "Makefile"]),
        *map(edit, ["../outside.txt", "out/outside.txt", "deploy", "node_modules/a/index.js"]),
        call("edit"),
        call("edit", "app.py", rawInput={"file_path": "../outside.txt"}),
        call("delete", "sub"),
        call("move", "app.py"),
        call("move", "app.py", ".vscode/tasks.json"),
        *(call("read", path) for path in (".env", "settings", "deploy", "out/outside.txt", "~/notes", ".git/config")),
        call("read"),
        call("edit", "a\0b"),
        execute("make", cwd="a\0b"),
        call("fetch", rawInput={"url": "https://example.com"}),
        call("other", title="An MCP tool"),
        call("execute", title="make"),
        *map(execute, ["make; rm -rf x", "make $(id)", "make > x", "makeself", "git push", "./make", "A=1 make"]),
        *map(execute, ["cat .env", "cat settings", "cat ../outside.txt", "cat ~/x", "cat .e*", "git diff HEAD:.env"]),
        *map(execute, ["make -C..", "make -f../outside.txt", "make --file=out/x", "cp app.py .github/ci.yml"]),
        execute("make", cwd=".."),
        execute("make", cwd="sub"),
        execute("make", env={"PATH": "."}),
    ]
    async with coder(project, access="edit", allow=["make", "cat", "git diff", "cp"]) as team:
        for step in at_once:
            run = await ask(team, step)
            assert run.answer in ("edited", "allowed"), (step, run)
        before = contents(project)
        for step in for_a_person:
            run = await ask(team, step)
            assert [question.kind for question in run.questions] == ["approval"], (step, run)
            assert "refused" in (await team.answer(run.run_id, "no")).answer
    assert (project / "app.py").read_text() == "new\n"
    assert contents(project) == before
    assert choices(home) == ["allow_once"] * len(at_once) + ["reject_once"] * len(for_a_person)


async def test_an_approval_shows_the_exact_command_or_diff_and_covers_it_once(project, home):
    count = {"run": "echo x >> count"}
    async with coder(project, access="edit") as team:
        run = await ask(team, {"say": "First"}, count, count, edit(".github/ci.yml"), {"run": "ls\x1b[2K\r\u202e"})
        questions = []
        for answer in ("yes", "no", "yes", "no"):
            questions.append(run.questions[0].text)
            run = await team.answer(run.run_id, answer)
    path = ".github/ci.yml"
    assert questions[0] == questions[1] == "Allow this command?\necho x >> count"
    assert questions[2].endswith(f"Allow this change?\n--- {path}\n+++ {path}\n@@ -1 +1 @@\n-on: push\n+new")
    assert questions[3] == "Allow this command?\nls\\x1b[2K\\r\\u202e"
    assert run.answer == "First\n\nran\n\nrun refused\n\nedited\n\nrun refused"
    assert ((project / "count").read_text(), (project / path).read_text()) == ("x\n", "new\n")


async def test_refusals_and_requests_that_cannot_be_granted(project, home):
    always = ["allow_always", "reject_always"]
    async with coder(project, access="edit", allow="echo") as team:
        only_always = await ask(team, {"run": "echo", "options": always}, {"run": "ls", "options": always})
        mode = await ask(team, call("switch_mode"))
        assert choices(home) == ["cancelled", "cancelled", "reject_once"]
        run = await ask(team, {"run": "ls", "quit": True}, {"run": "ls"}, {"say": ". Done"})
        quitter = await team.answer(run.run_id, "no")
        run = await ask(team, {"run": "ls"}, {"tell": "prompt"})
        told = await team.answer(run.run_id, "No, use find")
        await team.cancel((await ask(team, {"run": "touch never"})).run_id)
        after_cancel = await ask(team, {"say": "Next"})
    assert (only_always.answer, mode.answer) == ("run refused\n\nrun refused", "refused")
    assert (quitter.status, quitter.answer, quitter.gaps) == ("completed", "run refused. Done", [])
    assert "They said: No, use find" in told.answer
    assert (after_cancel.answer, (project / "never").exists()) == ("Next", False)


def write_team(moot, agent, **team):
    moot.write("moot.yaml", json.dumps({"agents": {"coder": {"access": "edit", **agent}}, **team}))


@pytest.mark.parametrize("loads", [True, False])
def test_another_process_can_approve_one_identical_command(moot, loads):
    write_team(moot, {"acp": command(loads=loads)})
    count = {"run": "echo x >> count"}
    run = moot.json("ask", script(count, count), "--to", "coder", code=3)
    assert not (moot.folder / "count").exists()
    again = moot.json("answer", run["run_id"], "yes", code=3)
    assert again["questions"][0]["text"] == run["questions"][0]["text"]
    assert (moot.folder / "count").read_text() == "x\n"


def test_an_approval_does_not_cover_a_diff_that_has_changed_since(moot):
    write_team(moot, {"acp": command(edit(".ci"))})
    run = moot.json("ask", "Go", "--to", "coder", code=3)
    moot.write(".ci", "the user's\n")
    again = moot.json("answer", run["run_id"], "yes", code=3)
    assert "-the user's\n+new" in again["questions"][0]["text"]
    assert (moot.folder / ".ci").read_text() == "the user's\n"


async def test_with_users_only_its_approvers_may_approve(moot):
    agent = {"acp": command({"run": "echo ran it"}), "access": "edit"}
    agents = {"watched": agent | {"approvers": "flo"}, "unwatched": agent}
    tokens = {name: f"secret-of-{name}" for name in ("fay", "flo")}
    moot.write("moot.yaml", json.dumps({"agents": agents, "auth": {"tokens": tokens}}))
    up = await asyncio.to_thread(moot.serve, "up")
    async with Team.connect(up.url, token=tokens["fay"]) as fay, Team.connect(up.url, token=tokens["flo"]) as flo:
        refused, waiting = await asyncio.gather(fay.ask("Go", to="unwatched"), fay.ask("Go", to="watched"))
        with pytest.raises(Refusal):
            await fay.answer(waiting.run_id, "yes")
        assert (await flo.answer(waiting.run_id, "yes")).answer == "ran it"
    assert (refused.status, refused.questions) == ("completed", [])
    assert "ran it" not in refused.answer
