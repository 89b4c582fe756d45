import os
import re

import pytest

from moot_core import AgentError


async def test_a_written_file_is_saved_returned_listed_and_read(tool, workspace):
    [file] = (await tool("write_file")("out/résumé.md", "# {{ 7*7 }} é\n")).files
    assert (file.name, file.read()) == ("out/résumé.md", "# {{ 7*7 }} é\n".encode())
    assert (workspace / file.name).read_bytes() == file.read()
    assert (await tool("read_file")(file.name)).text == "# {{ 7*7 }} é\n"
    assert (await tool("list_files")()).text == "out/résumé.md (15 bytes)"


async def test_a_replaced_file_keeps_its_mode_and_a_read_only_one_is_kept(tool, workspace):
    (script := workspace / "run.sh").touch(0o700)
    await tool("write_file")("run.sh", "new")
    assert (script.read_text(), script.stat().st_mode & 0o777) == ("new", 0o700)
    script.chmod(0o400)
    with pytest.raises(AgentError, match="read-only"):
        await tool("write_file")("run.sh", "newer")


@pytest.mark.parametrize("path", ["../a.txt", "up/a.txt", ".env", "alias", ".git/config", "state/runs"])
async def test_no_file_tool_leaves_the_workspace_or_touches_secrets(tool, workspace, monkeypatch, path):
    monkeypatch.setenv("MOOT_HOME", str(workspace / "state"))
    for name in ("../a.txt", ".env", ".git/config", "state/runs"):
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_text("secret")
    (workspace / "up").symlink_to(workspace.parent)
    (workspace / "alias").symlink_to(".env")
    for name, arguments in (("read_file", [path]), ("write_file", [path, "x"]), ("list_files", [path])):
        with pytest.raises(AgentError, match=r"outside the workspace|off limits"):
            await tool(name)(*arguments)
    assert (workspace / path).read_text() == "secret"
    assert (await tool("list_files")()).text.startswith("No files")


async def test_following_the_cuts_reads_a_long_file_whole(tool, workspace):
    whole = "".join(f"line {n}\n" for n in range(5000)) + "x" * 45_000
    (workspace / "long.txt").write_text(whole, encoding="utf-8-sig", newline="\r\n")
    read, text = "", (await tool("read_file")("long.txt")).text
    while cut := re.search(r"\n\[Cut at .* offset=(\d+)\.\]$", text):
        assert len(text) < 20_200
        read, text = read + text[: cut.start()], (await tool("read_file")("long.txt", int(cut[1]))).text
    assert read and read + text == whole


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("read_file", ["gone.txt"], "No such file"),
        ("read_file", ["."], "is a folder"),
        ("read_file", ["binary"], "not text in UTF-8"),
        ("read_file", ["pipe"], "not text in UTF-8"),
        ("read_file", ["a.txt", 9], "from 0 to 2"),
        ("write_file", ["", "x"], "is a folder"),
        ("write_file", ["pipe", "x"], "special file"),
        ("write_file", ["a.txt/b", "x"], "folders is a file"),
        ("write_file", ["n" * 300, "x"], "too long"),
        ("list_files", ["n" * 300], "not a folder"),
        ("search_code", [" "], "empty"),
    ],
)
async def test_a_bad_call_says_what_is_wrong(tool, workspace, name, arguments, told):
    (workspace / "a.txt").write_text("hi")
    (workspace / "binary").write_bytes(b"\x89PNG\0")
    os.mkfifo(workspace / "pipe")
    with pytest.raises(AgentError, match=told):
        await tool(name)(*arguments)


async def test_a_big_folder_is_summed_up_and_a_pattern_reaches_into_it(tool, workspace):
    (workspace / "src").mkdir()
    for name in ("top.py", "src/app.py", *(f"src/{n}.txt" for n in range(300))):
        (workspace / name).touch()
    assert (await tool("list_files")()).text == "src/ (301 files; list it to see them)\ntop.py (0 bytes)"
    for pattern in ("*.py", "**/*.py"):
        assert (await tool("list_files")(pattern=pattern)).text == "src/app.py (0 bytes)\ntop.py (0 bytes)"
    assert (await tool("list_files")("src", "*.py")).text == "src/app.py (0 bytes)"


async def test_the_built_in_agents_work_is_offered_as_tools(tool, workspace):
    (workspace / "app.py").write_text("def parse_header(text):\n    return eval(text)\n")
    (workspace / "README.md").write_text("# Deploying\n\nDeploy with the blue button.\n")
    (workspace / "sales.csv").write_text("region,revenue\nN,1200\nS,34\n")
    assert "app.py:1" in (await tool("search_code")("parse_header")).text
    assert "blue button" in (await tool("search_docs")("deploy")).text
    assert "app.py:2" in (await tool("scan_security")()).text
    assert (await tool("query_data")(query="SELECT sum(revenue) FROM 'sales.csv'")).data["rows"] == [[1234]]
    assert "0.3" in (await tool("calculate")("0.1 + 0.2")).text


async def test_a_file_with_the_longest_name_is_written(tool, workspace):
    name = "n" * os.pathconf(workspace, "PC_NAME_MAX")
    await tool("write_file")(name, "text")
    assert [path.name for path in workspace.iterdir()] == [name]
