"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from moot import Team
from tests.support.coding_agents import CodingAgents
from tests.support.processes import MOOT
from tests.support.stand_in_model import Write

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*.md")]
PYTHON = [
    example
    for page in ("docs/python.md", "docs/contributing.md", "docs/hooks.md", "docs/testing.md", "docs/shared-state.md")
    for example in re.findall(
        r"```python\n((?:(?!```).)*)```\n\n```text\n(.*?)```", (ROOT / page).read_text(), re.DOTALL
    )
]
HELP_DESK_LESSONS, CODING_LESSON, TEACHING_LESSON = re.split(r"\n## [67]\. ", (ROOT / "docs/tutorial.md").read_text())
RUN_ID = re.compile(r"\br_\w+")


@pytest.mark.parametrize(("code", "printed"), PYTHON, ids=range(len(PYTHON)))
@pytest.mark.quick_cases(1)
def test_a_python_example_prints_what_the_page_says(tmp_path, code, printed):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path, check=True)
    assert (done.stdout, done.stderr) == (printed, "")


@pytest.mark.parametrize("page", ["README.md", "docs/team-file.md"])
def test_the_team_file_on_a_page_loads(tmp_path, page):
    (tmp_path / "moot.yaml").write_text(re.search(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1])
    assert isinstance(Team.load(tmp_path / "moot.yaml"), Team)


def follow(moot, lessons):
    """A block after "Save this as `NAME`:" is a file. A text block is lines that the commands before it print."""
    printed = ""
    for name, language, block in re.findall(r"(?:this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", lessons, re.DOTALL):
        if name:
            moot.write(name, block)
        elif language == "text":
            shown = RUN_ID.sub("RUN", printed)
            assert [line for line in RUN_ID.sub("RUN", block).splitlines() if line not in shown] == [], printed
        else:
            run_id, printed = "".join(RUN_ID.findall(printed)[:1]), ""
            for line in RUN_ID.sub(run_id, block).splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program == "git":
                    subprocess.run([program, *arguments], cwd=moot.folder, check=True, capture_output=True)
                    continue
                assert program == "moot"
                if arguments == ["up"]:
                    moot.serve("up")
                    continue
                done = subprocess.run([MOOT, *arguments], cwd=moot.folder, capture_output=True, text=True)
                printed += done.stdout + done.stderr
                assert done.returncode == (3 if "moot answer" in done.stdout + done.stderr else 0), printed


@pytest.mark.slow
def test_the_tutorial_goes_as_it_says(moot):
    follow(moot, HELP_DESK_LESSONS)
    assert (moot.folder / ".cursor/mcp.json").is_file()
    follow(moot, TEACHING_LESSON)
    assert 'failures="0"' in (moot.folder / "report.xml").read_text()


@pytest.mark.slow
def test_the_tutorials_coding_agents_fix_the_bug(moot, tmp_path_factory, monkeypatch):
    fix = "def total(prices, discount):\n    return sum(prices) - discount\n"
    with closing(CodingAgents(tmp_path_factory.mktemp("agents"), installed=["claude", "codex"])) as agents:
        for name, value in agents.env.items():
            monkeypatch.setenv(name, value)
        agents.model.script("codex", Write("cart.py", fix), "Fixed.")
        follow(moot, CODING_LESSON)
    assert (moot.folder / "cart.py").read_text() == fix


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        "agents",
        "analyst",
        "cli",
        "evaluation",
        "flows",
        "guarantees",
        "hooks",
        "mcp",
        "routing",
        "shared-state",
        "teaching",
        "testing",
    ],
)
def test_a_pages_opening_example_prints_what_the_page_says(moot, page):
    opening = (ROOT / f"docs/{page}.md").read_text().partition("\n## ")[0]
    assert "```text" in opening
    follow(moot, opening)


def test_the_reference_has_every_command(moot):
    commands = re.findall(r"(?m)^  (\w+)  ", moot.run("--help").stdout)
    rows = " ".join(re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/cli.md").read_text()))
    assert commands and set(commands) <= set(re.findall(r"`(\w+)", rows))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
