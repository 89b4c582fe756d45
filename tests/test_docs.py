"""The manual's examples work, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from moot import Team

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*.md")]
PYTHON = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize(("code", "printed"), PYTHON, ids=range(len(PYTHON)))
def test_a_python_example_prints_what_the_page_says(tmp_path, code, printed):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path, check=True)
    assert (done.stdout, done.stderr) == (printed, "")


@pytest.mark.parametrize("page", ["README.md", "docs/team-file.md"])
def test_the_team_file_on_a_page_loads(tmp_path, page):
    (tmp_path / "moot.yaml").write_text(re.search(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1])
    assert isinstance(Team.load(tmp_path / "moot.yaml"), Team)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
