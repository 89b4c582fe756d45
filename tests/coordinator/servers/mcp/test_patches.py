"""What an assistant is told of a run's patches."""

import re
import shlex
import subprocess

import pytest
from mcp import Client

from tests.support.mcp import mcp_over_http


def writer(lines):
    return {"command": ["sh", "-c", f"seq {lines} > numbers.txt; echo Done"]}


@pytest.mark.slow
async def test_patches_are_listed_and_can_be_read_and_applied_but_are_never_in_the_result(moot):
    subprocess.run(["git", "init", "-q"], cwd=moot.folder, check=True)
    agents = {"few": writer(3), "many": writer(50_000)}
    flows = {"main": {"parallel": [{"call": name, "worktree": True} for name in agents]}}
    async with mcp_over_http(moot, agents=agents, flows=flows) as url, Client(url) as client:
        result = await client.call_tool("ask", {"request": "Count"})
        run, text = result.structured_content, result.content[0].text
        assert [patch["name"] for patch in run["patches"]] == ["few", "many"]
        assert len(text) < 1000
        step, uri = re.search(r"Patch of step (\S+) \(few\), 1 file, \+3 -0: (\S+)", text).groups()
        assert text.count(uri) == 1
        read = await client.call_tool("get_run", {"run_id": run["run_id"], "step": uri})
        assert read.structured_content["answer"].endswith("+1\n+2\n+3\n")
    moot.run(*shlex.split(re.search(r"`moot (apply .*?)`", text)[1].replace("PATH", step)))
    assert (moot.folder / "numbers.txt").read_text() == "1\n2\n3\n"
