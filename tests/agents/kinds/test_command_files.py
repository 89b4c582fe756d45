"""A command agent gets attachments as files."""

import json
import sys
from pathlib import Path

from moot import File, Team

SHOW = """
import json, os, sys
print(json.dumps([os.environ.get("MOOT_FILES"), {path: open(path, "rb").read().hex() for path in sys.argv[1:]}]))
"""
AGENTS = {"show": {"command": [sys.executable, "-c", SHOW, "{files}"]}}


async def test_attachments_are_files_in_a_folder_that_goes_afterwards():
    names = ["a.bin", "a.bin", "../../up.txt", "C:\\Users\\x\\win.csv", "..", "nul\0.txt", "é" * 300 + ".md"]
    files = [File.of(name, bytes([0, 255, number])) for number, name in enumerate(names)]
    link = File("page", "text/html", "https://example.com/page")
    async with Team(AGENTS) as team:
        run = await team.ask("Show", to="show", files=[*files, link])
    folder, contents = json.loads(run.answer)
    expected = ["a.bin", "2-a.bin", "up.txt", "win.csv", "attachment", "nul_.txt", "é" * 98 + ".md"]
    assert contents == {f"{folder}/{name}": f"00ff{number:02x}" for number, name in enumerate(expected)}
    assert not Path(folder).exists()


async def test_with_no_attachment_there_is_no_argument_and_no_folder(monkeypatch):
    monkeypatch.setenv("MOOT_FILES", "/of/a/program/that/called/moot")
    async with Team(AGENTS) as team:
        run = await team.ask("Show", to="show")
    assert json.loads(run.answer) == [None, {}]
