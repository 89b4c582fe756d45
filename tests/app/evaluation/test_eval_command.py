"""`moot eval`, as a user runs it."""

import json
import signal

import pytest

from tests.support.processes import eventually

pytestmark = pytest.mark.slow

TEAM = """
agents:
  billing: {replies: [Refunded it.]}
  critic: {replies: ['{"pass": true}'], internal: true}
flows:
  judge: {call: critic}
  main:
    sequence: [{question: "Which order?"}, {approve: "Refund {{ input }}?"}, billing]
"""
CASES = """
cases:
  - request: I was charged twice
    answers: [A-17]
    approve: [Refund A-17]
    expect: {agents: [billing], contains: refund, status: completed, max_cost: 0.02}
  - name: No approval
    request: I was charged twice
    answers: [A-17, "yes"]
    expect: {contains: refund}
"""
JUDGED = "  - {{request: Hello, expect: {{status: input_required, judge: {{by: {}, rubric: Kind.}}}}}}\n"


def test_it_says_what_failed_here_and_on_a_server(moot):
    moot.write("moot.yaml", TEAM)
    moot.write("cases.yaml", CASES)
    done = moot.run("eval", "cases.yaml", "--repeat", 2, "--junit", "out/report.xml", "--json", code=1)
    assert [case["passed"] for case in json.loads(done.stdout)["cases"]] == [True, False]
    assert "FAILED  No approval (passed 0 of 2)" in done.stderr
    assert done.stderr.count('No unused entry of `approve` is part of "Refund A-17?"') == 1
    assert "max_cost counted nothing for billing" in done.stderr
    assert "1 passed, 1 failed" in done.stderr
    assert "[4/4]" in done.stderr
    assert "<failure" in (moot.folder / "out/report.xml").read_text()

    url = moot.serve("up").url
    moot.write("before.json", done.stdout)
    moot.write("cases.yaml", CASES.replace('[A-17, "yes"]', "[A-17]\n    approve: Refund") + JUDGED.format("judge"))
    better = moot.run("eval", "cases.yaml", "--server", url, "--against", "before.json").stdout
    assert "3 passed, 0 failed" in better
    assert "better: No approval" in better

    moot.write("cases.yaml", CASES.replace("name:", "to: biling\n    name:") + JUDGED.format("critic"))
    refused = moot.run("eval", "cases.yaml", "--server", url, code=2).stderr
    assert "flow 'biling'" in refused
    assert "`judge: {call: critic}`" in refused


def test_ctrl_c_cancels_its_runs(moot):
    moot.write(
        "slow.py",
        """
        import asyncio, pathlib

        async def work(job):
            pathlib.Path(job.workspace, job.text).touch()
            await asyncio.sleep(600)
        """,
    )
    moot.write("moot.yaml", "agents: {slow: {python: 'slow:work'}}")
    moot.write("cases.jsonl", "".join(f'{{"request": "{name}", "expect": {{"contains": "x"}}}}\n' for name in "abc"))
    process = moot.start("eval", "cases.jsonl", "--jobs", 2)
    eventually(lambda: (moot.folder / "a").exists() and (moot.folder / "b").exists())
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    assert [run["status"] for run in moot.json("runs")] == ["canceled", "canceled"]
    eventually(lambda: not moot.agents())
