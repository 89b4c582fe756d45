"""What `moot ask` takes and prints."""

import base64
import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from moot import File, Question, Reply
from tests.support.processes import MOOT, eventually
from tests.support.served import served

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\rover"


def agent(job):
    if job.text == "escape":
        job.progress(ESCAPES)
        return Reply(ESCAPES, files=[File.of(f"../../{ESCAPES}.bin", b"\x00\xff")])
    if job.text == "order":
        return Question("Which order?") if job.answer is None else f"refunded {job.answer}"
    return {"text": job.text, "data": job.data, "files": {file.name: list(file.read()) for file in job.files}}


@pytest.fixture(scope="module")
def url():
    with served(agent) as url:
        yield url


@pytest.fixture(autouse=True)
def team(moot, url):
    moot.write("moot.yaml", f"agents:\n  echo: {url}\n")


def test_text_data_and_files_arrive_as_given(moot):
    (moot.folder / "a.bin").write_bytes(b"\x00\xff\x10")
    data = '{"z": 1, "id": 9007199254740993}'
    run = moot.json("ask", "-", "--data", data, "--file", "a.bin", stdin="\ufeffcafé {{ 7*7 }}\r\n")
    assert run["data"] == {
        "text": "café {{ 7*7 }}",
        "data": {"z": 1, "id": 2**53 + 1},
        "files": {"a.bin": [0, 255, 16]},
    }
    assert list(run["data"]) == ["text", "data", "files"]


@pytest.mark.slow
def test_replies_cannot_write_escape_codes_and_files_stay_in_moot_s_folder(moot, home):
    done = moot.run("ask", "escape")
    assert not re.search(r"[\x1b\x07\x9b]", done.stdout + done.stderr)
    saved = Path(re.search(r"File .*: (/.*)", done.stderr)[1])
    assert saved.resolve().is_relative_to(home)
    assert saved.read_bytes() == b"\x00\xff"

    (run,) = moot.json("runs")
    assert run["answer"] == ESCAPES
    assert base64.b64decode(run["files"][0]["uri"].partition(",")[2]) == b"\x00\xff"
    shown = moot.run("show", run["run_id"])
    assert not re.search(r"[\x1b\x07\x9b]", shown.stdout + shown.stderr + moot.run("runs", "--json").stdout)


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["ask", "hi", "--to", "ehco"], 2, "Did you mean 'echo'?"),
        (["ask", " "], 2, "The request is empty"),
        (["ask", "hi", "--data", "{a: 1}"], 2, "--data is not JSON"),
        (["ask", "hi", "--no-wait"], 2, "--no-wait needs --server"),
        (["ask", "hi", "--team", "absent.yaml"], 2, "Cannot read the team file absent.yaml"),
        (["ask", "hi", "--workspace", "absent"], 2, "is not a folder"),
        (["show", "r_absent"], 1, "No run has the id"),
    ],
)
@pytest.mark.quick_cases(2)
def test_bad_usage_names_the_cause(moot, arguments, code, said):
    done = moot.run(*arguments, code=code)
    assert said in done.stderr
    assert (done.stdout, "Traceback" in done.stderr) == ("", False)


def test_a_question_exits_3_and_another_process_answers_it(moot):
    done = moot.run("ask", "order", code=3)
    assert "echo asks: Which order?" in done.stdout
    run_id = re.search(r"moot answer (\S+)", done.stderr)[1]
    assert moot.run("answer", run_id, "A-17").stdout == "refunded A-17\n"
    assert "already answered at" in moot.run("answer", run_id, "again", code=1).stderr


def test_in_a_terminal_the_question_is_asked_in_place(moot):
    ours, theirs = pty.openpty()
    screen = bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65_536))
        return text in screen

    with subprocess.Popen(
        [MOOT, "ask", "order"], stdin=theirs, stdout=theirs, stderr=theirs, cwd=moot.folder
    ) as process:
        try:
            eventually(lambda: shows(b"Which order?") and screen.endswith(b"> "))
            os.write(ours, b"B-2\n")
            eventually(lambda: shows(b"refunded B-2"))
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
