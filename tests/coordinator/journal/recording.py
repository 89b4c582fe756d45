"""Adds a folder to formats/, with the same runs in each of today's stored formats.

Older folders were made with this team too, so it may gain agents and flows, but those that it has must stay.
"""

import asyncio
import json
import os
import re
import sqlite3
import subprocess
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from moot import AgentError, File, Question, Reply, Team, Usage
from moot.long_lines import LongLine, Piece, PieceReader, PieceWriter
from tests.support.postgres import Server
from tests.support.processes import Moot
from tests.support.programs import program
from tests.support.repository import make_repository

FORMATS = Path(__file__).parent / "formats"
LARGE_ID = 2**63 + 1
LONG_TEXT = " ".join(f"Zoë {number}" for number in range(1200))
LARGE_FILE = File.of("counts.txt", " ".join(map(str, range(1600))).encode())


def clerk(job):
    job.state["visits"] = job.state.get("visits", 0) + 1
    if job.text == "refund" and job.answer is None:
        return Question("Which order?")
    text = f"{job.answer or job.text} after {len(job.history)}, visit {job.state['visits']}"
    return Reply(text, {"total": 3}, [File.of("receipt.txt", b"paid")], Usage(10, 0.5))


def porter(job):
    return Reply(f"Hello {job.shared.get('name', 'you')}", save={"greetings": job.shared.get("greetings", 0) + 1})


def fitter(job):
    (job.workspace / "a.txt").write_text("fitted\n")
    return "Fitted."


def team(*, mended):
    def till(job):
        if not mended:
            raise AgentError("The till is shut.")
        return f"paid {job.text}"

    flows = {
        "main": {"route": ["clerk"]},
        "pay": {"sequence": [{"parallel": ["clerk"], "race": True}, "till"]},
        "refund": {"sequence": [{"approve": "Go?"}, "clerk", "till"]},
        "charge": {"sequence": ["porter", {"call": "till", "input": "{{ shared.id }}", "save": "receipt"}]},
        "choose": {
            "sequence": ["porter", {"question": "Which plan, {{ shared.name }}?", "choices": ["basic", "pro"]}],
            "save": "plan",
        },
        "fit": {"sequence": [{"call": "fitter", "worktree": True}, {"approve": "Keep it?"}]},
    }
    return Team({"clerk": clerk, "till": till, "porter": porter, "fitter": fitter}, flows)


async def make_runs(moot):
    async with team(mended=False) as shop:
        await shop.ask("pruned")
        moot.run("prune", "--days", 0)
        await shop.ask("Zoë", thread="chat")
        await shop.ask("bill", to="pay")
        await shop.answer((await shop.ask("refund", to="refund", thread="chat")).run_id, "yes")
        # From format 3 on.
        await shop.ask("hello", to="porter", thread="account", shared={"name": "Zoë", "id": LARGE_ID})
        await shop.ask("charge", to="charge", thread="account")
        await shop.ask("choose", to="choose", thread="account")
        await shop.ask("both", to=["porter", "till"])
        await shop.ask("fit", to="fit")
        # From format 5 on.
        await shop.teach("Zoë's horoscope", [])
        await shop.teach("Stamp this", "clerk")
        await shop.teach("forgotten", [])
        await shop.forget("forgotten")
        await shop.ask(LONG_TEXT, to="clerk", thread="long", files=[LARGE_FILE])
        await shop.ask(LONG_TEXT, to="refund", thread="long", files=[LARGE_FILE])


def dump_sqlite(path):
    with closing(sqlite3.connect(path)) as db:
        marks = [f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};" for name in _PRAGMAS]
        return "\n".join([*marks, *db.iterdump(), ""])


_PRAGMAS = ("auto_vacuum", "application_id", "user_version")


def dump_postgres(url):
    """Without DBOS's schema, which is DBOS's to migrate, and without what only psql or one version understands."""
    argv = [program("pg_dump"), "--inserts", "--no-owner", "--schema=moot*", url]
    dump = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    return re.sub(r"(?m)^(--.*|\\.*|SET \w+_timeout = 0;|)\n", "", dump)


def rewritten(export, change):
    """A piece is named by its content, so a long line is put together before it is changed."""
    header, *records, _ = export.removesuffix("\n").split("\n")
    writer, lines = PieceWriter(), []
    with closing(PieceReader()) as reader:
        for line in records:
            fields = json.loads(line)
            if fields["kind"] == "piece":
                reader.keep(Piece(**fields))
                continue
            whole = reader.joined(LongLine(**fields)) if fields["kind"] == "long" else line
            lines += map(bytes.decode, writer.lines_for(change(whole).encode()))
    return "\n".join([header, *lines, f'{{"kind":"end","records":{len(lines)}}}', ""])


def record(folder, moot):
    def relocated(text):
        return text.replace(str(moot.folder), "/srv/shop")

    def save(name, text):
        text = relocated(text)
        text = re.sub(r"(INSERT INTO \S*secret\S* VALUES ?\(')[^']*", r"\1none", text)
        (folder / name).write_text(text, "utf-8")

    make_repository(moot.folder)
    asyncio.run(make_runs(moot))
    (state,) = moot.folder.glob("teams/*")
    save("runs.sql", dump_sqlite(state / "runs.db"))
    save("clerk.sql", dump_sqlite(state / "agents/clerk.db"))
    save("export.jsonl", rewritten(moot.run("export").stdout, relocated))
    with closing(Server()) as server:
        os.environ["MOOT_STORE"] = url = server.database()
        asyncio.run(make_runs(moot))
        save("postgres.sql", dump_postgres(url))


if __name__ == "__main__":
    (newest := FORMATS / str(len(list(FORMATS.glob("[0-9]*"))) + 1)).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ.update(MOOT_HOME=home, MOOT_STORE="", MOOT_TRUSTED=home)
        record(newest, Moot(Path.cwd()))
    print(f"Recorded {newest}")
