"""Claude Desktop's file on each system. Scripts stand in for WSL's cmd.exe and wslpath."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from moot import TeamError
from moot.ide import CLIENTS

DESKTOP = CLIENTS["claude-desktop"]
FILE = "Claude/claude_desktop_config.json"


@pytest.fixture
def windows_home(tmp_path, monkeypatch):
    folder = r"C:\Users\Zoë & Co\AppData"
    listing = f"APPDATA={folder}\\Roaming\r\nLocalAppData={folder}\\Local\r\nOS=Windows_NT\r\n"
    (tmp_path / "variables").write_bytes(listing.encode("utf-16-le"))
    programs = {
        "cmd.exe": f"cat {tmp_path}/variables",
        "wslpath": f"printf '{tmp_path}%s\\n' \"${{2#C:}}\" | tr '\\\\' /",
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    return tmp_path / "Users/Zoë & Co/AppData"


@pytest.mark.parametrize(("system", "folder"), [("linux", "/xdg"), ("darwin", "~/Library/Application Support")])
def test_xdg_config_home_counts_only_on_linux(system, folder, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", "/xdg")
    monkeypatch.delenv("WSL_DISTRO_NAME", raising=False)
    monkeypatch.setattr(sys, "platform", system)
    assert DESKTOP.file_in(Path("/project")) == Path(folder).expanduser() / FILE


def test_in_wsl_the_file_is_the_one_that_windows_reads(windows_home):
    assert DESKTOP.file_in(Path("/project")) == windows_home / "Roaming" / FILE
    packaged = windows_home / "Local/Packages/Claude_abc123/LocalCache/Roaming" / FILE
    packaged.parent.mkdir(parents=True)
    assert DESKTOP.file_in(Path("/project")) == packaged


def test_in_wsl_the_entry_carries_its_variables_in_and_keeps_the_users_options(windows_home):
    entry = {"command": "/bin/sh", "args": ["-c", 'echo "$MOOT_HOME" "$@"', "mcp"], "env": {"MOOT_HOME": "/my state"}}
    text = DESKTOP.edited(json.dumps({"mcpServers": {"moot": {"args": ["mcp", "--wait", "5"]}}}), entry)
    written = json.loads(text)["mcpServers"]["moot"]
    assert [written["command"], *written["args"][:3]] == ["wsl.exe", "--distribution", "Ubuntu", "--exec"]
    assert subprocess.check_output(written["args"][3:], text=True) == "/my state --wait 5\n"
    assert DESKTOP.edited(text, entry) == text


def test_without_windows_programs_the_entry_can_still_be_printed(windows_home, tmp_path, moot):
    (tmp_path / "cmd.exe").write_text("#!/bin/sh\nexit 1\n")
    with pytest.raises(TeamError, match="paste what --print gives"):
        DESKTOP.file_in(tmp_path)
    printed = moot.run("connect", "claude-desktop", "--print").stdout
    assert json.loads(printed)["mcpServers"]["moot"]["command"] == "wsl.exe"
