"""What users stored with any release opens in this one. recording.py made the folders of formats/."""

import hashlib
import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from moot import Lesson
from moot.teamfile.paths import TeamPaths
from moot_coordinator.journal.store import store_at
from tests.coordinator.journal.recording import FORMATS, LARGE_FILE, LARGE_ID, LONG_TEXT, team
from tests.support.postgres import sql


def restore_sqlite(folder, home, workspace):
    state = home / "teams" / hashlib.sha256(bytes(workspace.resolve())).hexdigest()[:16]
    (state / "agents").mkdir(parents=True)
    for dump, path in (("runs.sql", "runs.db"), ("clerk.sql", "agents/clerk.db")):
        with closing(sqlite3.connect(state / path)) as db:
            db.executescript((folder / dump).read_text("utf-8") + "PRAGMA journal_mode = WAL")


@pytest.fixture(params=["dump", "export"])
def restore(request, moot, home, monkeypatch, either_store):
    """Puts a folder's runs in the store."""

    def from_folder(folder):
        if request.param == "export":
            moot.run("import", folder / "export.jsonl")
        elif either_store == "sqlite":
            restore_sqlite(folder, home, moot.folder)
        else:
            sql(os.environ["MOOT_STORE"], (folder / "postgres.sql").read_text("utf-8"))

    monkeypatch.chdir(moot.folder)
    return from_folder


def since(first):
    folders = [folder for folder in sorted(FORMATS.iterdir()) if int(folder.name) >= first]
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@since(1)
@pytest.mark.quick_cases(2)
@pytest.mark.sample("dump-*", "export-sqlite-*", "export-postgres-1")
async def test_stored_runs_are_read_answered_and_retried(moot, restore, folder):
    restore(folder)
    waiting, failed, completed = moot.json("runs")[-3:]
    assert (completed["answer"], completed["data"]) == ("Zoë after 0, visit 1", {"total": 3})
    assert completed["files"][0]["uri"] == "data:text/plain;base64,cGFpZA=="
    assert completed["usage"] == {"calls": 1, "tokens": 10, "cost": 0.5}
    assert failed["error"] == {"code": "agent_failed", "message": "till: The till is shut."}
    assert [question["text"] for question in waiting["questions"]] == ["Which order?"]
    audit = [json.loads(line) for line in moot.run("audit").stdout.splitlines()]
    assert [line["request"] for line in audit if line["event"] == "asked"][:4] == ["pruned", "Zoë", "bill", "refund"]

    async with team(mended=True) as shop:
        answered = await shop.answer(waiting["run_id"], "A-17")
        retried = await shop.retry(failed["run_id"])
        followed = await shop.ask("thanks", thread="chat")
    assert (answered.answer, answered.usage.calls) == ("paid A-17 after 1, visit 3", 2)
    assert (retried.answer, [step.reused for step in retried.steps]) == ("paid bill after 0, visit 1", [True, False])
    assert followed.answer == "thanks after 2, visit 4"


@since(3)
@pytest.mark.quick_cases(1)
@pytest.mark.sample("dump-*", "export-sqlite-*")
async def test_shared_state_choices_plans_and_patches_are_read_and_carried_on(moot, restore, folder):
    restore(folder)
    runs = {run["request"]: run for run in moot.json("runs")}
    account = {"name": "Zoë", "id": LARGE_ID}
    assert [runs[request]["shared"] for request in ("hello", "charge", "choose")] == [
        account | {"greetings": count} for count in (1, 2, 3)
    ]
    (question,) = runs["choose"]["questions"]
    assert (question["text"], question["choices"]) == ("Which plan, Zoë?", ["basic", "pro"])
    assert [line.split()[-1] for line in moot.run("runs").stdout.splitlines() if " partial " in line] == ["both"]
    assert runs["both"]["partial"] and [patch["name"] for patch in runs["fit"]["patches"]] == ["fitter"]

    async with team(mended=True) as shop:
        chosen = await shop.answer(runs["choose"]["run_id"], "Pro")
        charged = await shop.retry(runs["charge"]["run_id"])
        both = await shop.retry(runs["both"]["run_id"])
        fitted = await shop.answer(runs["fit"]["run_id"], "yes")
    assert (chosen.answer, chosen.usage.calls) == ("pro", 1)
    # A later run changed the state that the porter reads, so its reply to "charge" is not reused.
    assert charged.shared == account | {"greetings": 4, "plan": "pro", "receipt": f"paid {LARGE_ID}"}
    assert {step.agent: step.reused for step in charged.steps} == {"porter": False, "till": False}
    assert {step.agent: step.reused for step in both.steps} == {"porter": True, "till": False}
    assert "Hello you" in both.answer and "paid both" in both.answer
    assert (fitted.status, fitted.usage.calls) == ("completed", 1)
    moot.write("a.txt", "one\n")
    moot.run("apply", fitted.run_id, "--workspace", moot.folder)
    assert (moot.folder / "a.txt").read_text() == "fitted\n"


@since(4)
@pytest.mark.quick_cases(1)
async def test_lessons_count_and_more_can_be_taught(moot, restore, folder):
    restore(folder)
    stored = [Lesson("Zoë's horoscope", ()), Lesson("Stamp this", ("clerk",))] if int(folder.name) >= 5 else []
    async with team(mended=True) as shop:
        await shop.teach("File this", "clerk")
        lessons = await shop.lessons()
        runs = [await shop.ask(lesson.text) for lesson in lessons]
    assert lessons == [*stored, Lesson("File this", ("clerk",))]
    assert [tuple(run.routing[0].agents) for run in runs] == [lesson.agents for lesson in lessons]
    assert all("A lesson" in run.routing[0].reason for run in runs)


@since(5)
@pytest.mark.quick_cases(1)
async def test_pieces_are_read_carried_on_and_pruned(moot, restore, folder):
    restore(folder)
    waiting, completed = (run["run_id"] for run in moot.json("runs") if run["thread"] == "long")
    async with team(mended=True) as shop:
        assert (await shop.get(completed)).answer == f"{LONG_TEXT} after 0, visit 1"
        assert (await shop.answer(waiting, "yes")).answer == f"paid {LONG_TEXT} after 1, visit 2"
    async with store_at(TeamPaths.of(None, moot.folder).store) as store:
        started = (await store.events.read(waiting))[0][1]
        before = await store.threads.thread_before(waiting, started)
        assert [*started.request.files, before.attachments[0].file] == [LARGE_FILE] * 2
        assert await store.runs.prune(time.time()) >= 2
