import json
import subprocess
import tomllib

import pytest

from moot import TeamError
from moot.ide import CLIENTS, jsonc
from tests.support.mcp import RawMcp
from tests.support.processes import MOOT, Process

ENTRY = {"command": "/bin/moot", "args": ["mcp", "--workspace", '/a "é" \\ //b'], "env": {"MOOT_HOME": "/state"}}
WRITTEN = ENTRY | {"type": "stdio"}
PLACES = {
    "claude-code": (".mcp.json", "mcpServers"),
    "claude-desktop": ("config/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".vscode/mcp.json", "servers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "opencode": ("opencode.json", "mcp"),
}


@pytest.fixture
def connect(tmp_path):
    """The file's text after connecting, which a second time changes nothing."""

    def run(client, before, entry=ENTRY):
        (path := tmp_path / "config").write_bytes(before.encode())
        assert CLIENTS[client].connect(path, entry)
        assert not CLIENTS[client].connect(path, entry)
        return path.read_bytes().decode()

    return run


def keeps(before, after):
    """Whether text was only added."""
    rest = iter(after)
    return all(character in rest for character in before)


@pytest.mark.parametrize(
    "client", [name if name == "codex" else pytest.param(name, marks=pytest.mark.slow) for name in PLACES]
)
@pytest.mark.slow
@pytest.mark.sample("claude-code", "vscode", "codex")
def test_the_entry_starts_a_working_server_from_any_folder(client, moot, home):
    moot.write("moot.yaml", "agents: {where: {command: [/bin/pwd]}}")
    file, key = PLACES[client]
    moot.run("connect", client, env={"XDG_CONFIG_HOME": str(moot.folder / "config")})
    entry = (tomllib if client == "codex" else json).loads((moot.folder / file).read_text())[key]["moot"]
    if client == "opencode":
        entry = {"command": entry["command"][0], "args": entry["command"][1:], "env": entry["environment"]}
    assert (entry["command"], entry["env"]) == (MOOT, {"MOOT_HOME": str(home)})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = Process([entry["command"], *entry["args"]], cwd="/", env=entry["env"], **pipes)
    try:
        assert RawMcp(server).call("ask", request="Where?")["answer"] == str(moot.folder)
    finally:
        server.close()


def test_opencode_keeps_the_users_options_in_the_file_that_they_have(moot):
    old = {"type": "local", "command": ["moot", "mcp", "--workspace", "/old", "--wait", "9"], "timeout": 5}
    file = moot.write("opencode.jsonc", f"// Mine\n{json.dumps({'mcp': {'moot': old}})}")
    moot.run("connect", "opencode")
    entry = jsonc.read(file.read_text())["mcp"]["moot"]
    assert entry["command"] == [MOOT, "mcp", "--workspace", str(moot.folder), "--wait", "9"]
    assert entry.keys() == {"type", "command", "timeout", "environment"}
    assert file.read_text().startswith("// Mine")
    assert not (moot.folder / "opencode.json").exists()


def test_geminis_server_at_a_url_is_not_overwritten(connect):
    with pytest.raises(TeamError, match="at a URL"):
        connect("gemini", json.dumps({"mcpServers": {"moot": {"httpUrl": "http://127.0.0.1:8700/mcp"}}}))


def test_the_shell_completes_every_client(moot):
    asking = {"_MOOT_COMPLETE": "complete_bash", "COMP_WORDS": "moot connect ", "COMP_CWORD": "2"}
    assert moot.run(env=asking).stdout.split() == list(CLIENTS) == list(PLACES)


def test_a_databases_password_stays_out_of_the_entry(moot, home):
    printed = moot.run("connect", "cursor", "--print", env={"MOOT_STORE": "postgresql://me:secret@127.0.0.1/moot"})
    assert json.loads(printed.stdout)["mcpServers"]["moot"]["env"] == {"MOOT_HOME": str(home)}


def test_print_writes_nothing(moot):
    printed = json.loads(moot.run("connect", "vscode", "--print", env={"MOOT_HOME": ""}).stdout)
    arguments = ["mcp", "--workspace", str(moot.folder)]
    assert printed == {"servers": {"moot": {"command": MOOT, "args": arguments, "type": "stdio"}}}
    assert list(moot.folder.iterdir()) == []


@pytest.mark.parametrize(
    "before",
    [
        "",
        "// Only a comment",
        "{}",
        '{"servers":{}}',
        '{"inputs": [1, 2,], "url": "http://a/*b*/,}",}',
        '{"servers": {"a": {"args": ["\\\\", "\\"//"]} // it\'s "a" }\n}}',
        '/* { */ {\n\t"servers": {\n\t\t"a": {}, /* "moot": {} */\n\t\t// last\n\t},\n} // }\n',
        '\ufeff{\r\n    "servers": {\r\n        // none yet\r\n    }\r\n}\r\n',
        '{"servers": {"old": {}}, "servers": {"a": {}}}',
        '{"other": {"servers": {"moot": 1}}, "servers": {"moot": {}}}',
    ],
)
def test_json_gains_the_entry_and_loses_nothing(before, connect):
    after = connect("vscode", before)
    if '"moot": {}}}' not in before:
        assert keeps(before, after)
    old, new = (jsonc.read(text.removeprefix("\ufeff")) for text in (before, after))
    assert new == old | {"servers": old.get("servers", {}) | {"moot": WRITTEN}}
    assert after.count("\r") == (after.count("\n") if "\r" in before else 0)


def test_plain_json_stays_plain_and_keeps_its_indent(connect):
    after = connect(
        "claude-desktop", json.dumps({"mcpServers": {"a": {}}}, indent=4), {"command": "m", "env": {"A": "b"}}
    )
    assert after == json.dumps({"mcpServers": {"a": {}, "moot": {"command": "m", "env": {"A": "b"}}}}, indent=4)


def test_an_old_entry_keeps_what_its_user_added(connect):
    before = """{"servers": {"moot": {
      "command": "moot", // mine
      "args": ["mcp", "--team", "old.yaml", "--wait", "5", "--workspace=old"],
      "env": {"OPENAI_API_KEY": "k"}, "dev": {}}}}"""
    after = connect("vscode", before)
    assert "// mine" in after
    kept = {"args": [*ENTRY["args"], "--wait", "5"], "env": {"OPENAI_API_KEY": "k", "MOOT_HOME": "/state"}, "dev": {}}
    assert jsonc.read(after) == {"servers": {"moot": WRITTEN | kept}}


@pytest.mark.parametrize(
    "before",
    [
        '# Mine\nmodel = "o3"  # best',
        '[mcp_servers.a]  # Mine\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        '\ufeff# Mine\r\n[mcp_servers]\r\na = { command = "a" }\r\n',
        'mcp_servers = { a = { command = "a" } }  # Mine\n',
        'mcp_servers.a.command = "a"  # Mine\nmodel = "o3"\n',
        '[mcp_servers.moot]\ncommand = "moot"  # Mine\nenabled = true\n[mcp_servers.moot.env]\nMOOT_HOME = "/old"\n',
    ],
)
def test_toml_gains_the_entry_and_loses_nothing(before, connect):
    after = connect("codex", before)
    old, new = (tomllib.loads(text.removeprefix("\ufeff")) for text in (before, after))
    servers = old.get("mcp_servers", {})
    entry = servers.get("moot", {}) | ENTRY | {"env_vars": ["MOOT_HOPS"]}
    assert new == old | {"mcp_servers": servers | {"moot": entry}, "mcp_optional_startup_grace_ms": 10_000}
    assert "# Mine" in after


def test_codex_keeps_the_wait_that_its_user_chose(connect):
    assert tomllib.loads(connect("codex", "mcp_optional_startup_grace_ms = 0\n"))["mcp_optional_startup_grace_ms"] == 0


def test_codex_keeps_the_variables_that_its_user_forwards(connect):
    after = connect("codex", '[mcp_servers.moot]\nenv_vars = ["OPENAI_API_KEY"]\n')
    assert tomllib.loads(after)["mcp_servers"]["moot"]["env_vars"] == ["OPENAI_API_KEY", "MOOT_HOPS"]


def test_an_unknown_client_or_a_wrong_team_file_writes_nothing(moot):
    assert "Choose one of claude-code" in moot.run("connect", "emacs", code=2).stderr
    file = moot.write("moot.yaml", "agnets: {}")
    assert "moot.yaml:1" in moot.run("connect", "cursor", code=2).stderr
    assert list(moot.folder.iterdir()) == [file]


@pytest.mark.parametrize(
    ("client", "before", "why"),
    [
        ("cursor", b'{\n// fine\n"a": 1 "b": 2}', "line 3, column 8"),
        ("cursor", b"{,}", "not valid JSON"),
        ("cursor", b"{} /* open", "not valid JSON"),
        ("cursor", b"[]", "it should be a mapping"),
        ("cursor", b'{"mcpServers": []}', "mcpServers should be a mapping"),
        ("cursor", b'{"mcpServers": {"moot": {"url": "http://localhost:8700/mcp"}}}', "at a URL"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", b"a = 1\nmodel = o3", "not valid TOML.*line 2"),
    ],
)
def test_a_file_that_cannot_be_understood_is_left_alone(client, before, why, tmp_path):
    (path := tmp_path / "config").write_bytes(before)
    with pytest.raises(TeamError, match=f"{why}.*It is unchanged"):
        CLIENTS[client].connect(path, ENTRY)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_the_file_is_replaced_whole_and_keeps_its_mode_and_symlink(tmp_path):
    (real := tmp_path / "dotfiles.json").write_text("{}")
    real.chmod(0o640)
    (link := tmp_path / "mcp.json").symlink_to(real.name)
    with real.open() as reader:
        CLIENTS["vscode"].connect(link, ENTRY)
        assert reader.read() == "{}"
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert json.loads(real.read_text()) == {"servers": {"moot": WRITTEN}}
    assert set(tmp_path.iterdir()) == {real, link}
