"""Files as people save them: each reader gives the clean file's text, and a rewrite changes no byte."""

import base64
import random
import subprocess
import sys

import pytest

from moot import AgentError, File, Job, decode_text
from moot.cli.route import _read_lines
from moot.teamfile.env_file import read_env_file
from moot.teamfile.reading import read_team
from moot.worktree_host import _holds_secrets
from moot_agents.kinds.acp.prompts import attachment_blocks
from moot_agents.kinds.model.prompts import prompt_of

SAVED = {
    "utf-8": lambda text: text.encode(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "latin-1": lambda text: text.encode("latin-1"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}
SECRET = "Xk29vLq81Zp"
SETTINGS = f"# Café Müller, £5\npassword = {SECRET}\nport = 80\n"


@pytest.fixture(params=SAVED)
def saved(request):
    return SAVED[request.param]


@pytest.mark.parametrize("text", ["", "⚠${NC} $*", "🙂🙂✓→", "# coding: cp1252\né", "     · ─", "天气"])
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize("text", ["é", "KEY=§$%&é!ü°\n", "    '£',      // '£'"])
def test_a_short_or_odd_text_in_windows_1252_is_read(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize("content", [b"a\0b", b"\x81\x8d", "ab".encode("utf-32"), base64.b64decode("iVBORw0KGgoAAAAN")])
def test_other_bytes_are_not_text(content):
    assert decode_text(content) is None


async def test_a_file_is_read_masked_and_edited_in_its_own_encoding(tool, workspace, saved):
    (workspace / "app.ini").write_bytes(saved(SETTINGS))
    read = (await tool("read_file")("app.ini")).text
    assert read == SETTINGS.replace(SECRET, "****")
    await tool("write_file")("app.ini", read.replace("80", "81\nhost = été"))
    assert (workspace / "app.ini").read_bytes() == saved(SETTINGS.replace("80", "81\nhost = été"))


async def test_reading_then_writing_changes_no_byte_whatever_the_line_ends(tool, workspace):
    chance = random.Random(1)
    for _ in range(100):
        text = "é " + "".join(chance.choices(["a", "é ", "\n", "\r\n", "\r", "\x0c", " "], k=chance.randrange(30)))
        content = text.encode(chance.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
        (workspace / "a.txt").write_bytes(content)
        await tool("write_file")("a.txt", (await tool("read_file")("a.txt")).text)
        assert (workspace / "a.txt").read_bytes() == content


async def test_text_that_the_encoding_cannot_hold_is_not_saved(tool, workspace):
    (workspace / "menu.txt").write_bytes(b"caf\xe9\n")
    with pytest.raises(AgentError, match=r"menu.txt is in Windows-1252, which has no '→' \(line 2\)"):
        await tool("write_file")("menu.txt", "café\n→ tea\n")
    assert (workspace / "menu.txt").read_bytes() == b"caf\xe9\n"


async def test_a_private_key_is_refused(tool, workspace, saved):
    (workspace / "notes").write_bytes(saved("-----BEGIN " + "PRIVATE KEY-----\nMIIEvQ\n"))
    run_command = tool("run_command", allow=["cat"])
    for use in (tool("read_file")("notes"), tool("write_file")("notes", ""), run_command("cat notes")):
        with pytest.raises(AgentError, match="hold secrets"):
            await use
    assert _holds_secrets(workspace, "notes")


@pytest.mark.parametrize("command", ["cat app.ini", "cat users.csv", "tail -n 2 users.csv", "cat users.csv app.ini"])
async def test_a_program_that_prints_the_file_shows_no_secret(tool, workspace, saved, command):
    (workspace / "app.ini").write_bytes(saved(SETTINGS))
    (workspace / "users.csv").write_bytes(saved("name,password\nZoë,swordfish\n"))
    printed = (await tool("run_command", allow=["cat", "tail"])(command)).text.replace("\0", "")
    assert "****" in printed
    assert SECRET not in printed
    assert "swordfish" not in printed


def test_an_attachment_reads_the_same_to_a_model_and_a_coding_agent(saved):
    job = Job("Read it", files=[File.of("menu.txt", saved("Café, £5"))])
    assert prompt_of(job).endswith("menu.txt:\nCafé, £5")
    assert attachment_blocks(job, None, takes_images=False)[0]["text"].endswith("menu.txt:\nCafé, £5")


def test_the_team_file_and_its_variables(workspace, saved):
    (workspace / "moot.yaml").write_bytes(saved("agents:\n  a: {replies: [x], description: Café}\n"))
    (workspace / ".env").write_bytes(saved('PRICE=£5\nLINES="é\nb"\n'))
    assert read_team(workspace / "moot.yaml", {}).agents["a"].description == "Café"
    assert read_env_file(workspace / ".env") == {"PRICE": "£5", "LINES": "é\nb"}


def test_a_set_of_requests_to_route(workspace, saved):
    (workspace / "set.jsonl").write_bytes(saved('{"text": "Café"}\n\n{"text": "£5"}\n'))
    assert _read_lines(workspace / "set.jsonl") == [{"text": "Café"}, {"text": "£5"}]


@pytest.mark.slow
def test_a_request_on_stdin(workspace):
    (workspace / "moot.yaml").write_text(
        "agents:\n  a: {replies: [x]}\nflows:\n  main: {call: a, output: '{{ request }}'}"
    )
    command = [sys.executable, "-m", "moot", "ask", "-", "--team", "moot.yaml"]
    done = subprocess.run(command, input=SAVED["powershell"]("Café, £5\n"), cwd=workspace, capture_output=True)
    assert done.stdout.decode() == "Café, £5\n"
