"""The review template, with scripted ACP agents."""

import random
import re
from pathlib import Path

import pytest

from moot import AgentError, Job
from moot.templates.review.moot_changes import changes
from moot.templates.review.moot_review import lint, merge


@pytest.mark.slow
async def test_it_merges_findings_discusses_them_and_reviews_again_when_the_diff_has_changed(project):
    project.git("init")
    project.init(
        "review",
        claude=[{"fail": "Out of credit"}],
        codex="1. **unstaged.py:2-3:** Drop `os`\n`staged.py:1: Odd.`\nThat is all.",
        gemini="- `b/unstaged.py:4`: Unused.",
    )
    project.write({"ruff.toml": "fix = true\nlint.select = ['F']\n"})
    project.commit(staged="a = 1\n", unstaged="b = 1\n")
    project.write({"staged.py": "a = '{{ 7 * 7 }} @staged.py'  \r\n", "unstaged.py": "import os\n"})
    project.git("add", "staged.py")
    diff, before = project.git("diff", "HEAD"), project.files()
    async with project.team() as team:
        review = await team.ask("Mind the imports")
        assert project.files() == before
        question = await team.ask("Which matters most?", thread=review.thread)
        project.write({"unstaged.py": "b = 2\n", "new.py": "", "moot_mine.py": ""})
        again = await team.ask("And now?", thread=review.thread)
        project.commit()
        committed = await team.ask("Why was that odd?", thread=review.thread)
    assert review.partial and "Out of credit" in review.answer
    assert re.sub(r"diff \w+", "diff", review.answer).startswith(
        "Reviewed the uncommitted changes (diff). Asked: claude, codex, gemini, linters.\n\n## unstaged.py:1-4\n\n"
        "- linters, line 1:8: F401 [*] `os` imported but unused\n- codex, line 2-3: Drop `os`\n"
        "- gemini, line 4: Unused.\n\n## staged.py:1\n\n- codex, line 1: Odd.\n\n## claude\n\nFailed: "
    )
    [codex], [gemini] = project.prompts("codex"), project.prompts("gemini")
    assert diff in codex[0] and diff in gemini[0] and "Mind the imports" in codex[0]
    assert "gemini, line 4: Unused." in codex[1] and "The question: Which matters most?" in codex[1]
    for discussion in (question, committed):
        assert [step.agent for step in discussion.steps] == ["changes", "claude", "codex"]
        assert not discussion.partial and discussion.answer.endswith("That is all.")
    assert "New files were not reviewed, and need `git add`: new.py. Asked:" in again.answer
    assert again.answer.startswith("Reviewed") and "+b = 2" in gemini[1]


@pytest.fixture
def history(project):
    """`fix-login` left `main`, which has moved on and has an uncommitted change."""
    project.git("init")
    project.commit(first="a = 1\n")
    project.git("tag", "v1")
    project.git("switch", "-c", "fix-login")
    project.commit(login="print(missing)\n")
    project.commit(logout="c = 1\n")
    project.git("switch", "main")
    project.commit(later="d = 1\n")
    project.write({"first.py": "a = 2\n"})
    return project


@pytest.mark.parametrize(
    ("request_", "files"),
    [
        ("Review my changes before I commit them, and mind the main loop", ["first.py"]),
        ("Was your review well-founded?", ["first.py"]),
        ("Do a code review of fix-login", ["login.py", "logout.py"]),
        ("Review again", ["first.py"]),
        ("Review first.py", ["first.py"]),
        ("Review fix-login", ["login.py", "logout.py"]),
        ("fix-login", ["login.py", "logout.py"]),
        ("Please review the branch `fix-login`, for races", ["login.py", "logout.py"]),
        ("Review the fix-login branch.", ["login.py", "logout.py"]),
        ("Review the changes on branch fix-login", ["login.py", "logout.py"]),
        ("Review the changes in {sha}.", ["logout.py"]),
        ("Review my changes in main", ["first.py"]),
        ("Review the changes in first.py", ["first.py"]),
        ("Review main..fix-login", ["login.py", "logout.py"]),
        ("Review v1..", ["later.py"]),
        ("Review commit fix-login~1", ["login.py"]),
        ("Review {sha}", ["logout.py"]),
        ("Review v1", ["first.py"]),
        ("Review the last commit", ["later.py"]),
        ("Review this branch", []),
    ],
)
def test_a_request_names_a_branch_a_commit_or_a_range(history, request_, files):
    text = request_.format(sha=history.git("rev-parse", "--short", "fix-login").strip())
    assert changes(Job(text, workspace=history.work)).data["files"] == files


@pytest.mark.parametrize(
    "text", ["Review fix-logon", "Review mian", "Review branch nope", "Review 1234567", "Review commit --output=x"]
)
def test_a_revision_that_does_not_exist_is_refused(history, text):
    with pytest.raises(AgentError, match="There is no branch or commit"):
        changes(Job(text, workspace=history.work))


def test_a_thread_keeps_to_its_branch_and_linters_skip_what_is_not_checked_out(history):
    state = {}
    first, question, mine = (
        changes(Job(text, state=state, workspace=history.work)).data
        for text in ("Review fix-login", "Why?", "Now review my changes")
    )
    assert first["title"] == question["title"] and mine["files"] == ["first.py"]
    assert lint(Job("", first, workspace=history.work)).startswith("Not linted")
    history.git("switch", "fix-login")
    checked_out = changes(Job("Review this branch", workspace=history.work)).data
    assert "login.py:1:7: F821" in lint(Job("", checked_out, workspace=history.work))


def merged(**replies):
    data = {"request": "+++ b/src/a.py\n", "replies": [{"label": who, "reply": said} for who, said in replies.items()]}
    return merge(Job("", data, workspace=Path("/nowhere")))


def test_findings_a_few_lines_apart_are_one_however_the_file_is_named():
    answer = merged(one="src/a.py:3: A\nsrc/a.py:40: B\n  since C", two="/tmp/x/src/a.py:43 — D", three="a.py:41: E")
    assert re.findall("## (.*)", answer) == ["src/a.py:40-43", "src/a.py:3"]
    assert "- one, line 40: B\n  since C\n- three, line 41: E\n- two, line 43: D" in answer


def test_no_word_of_a_reply_is_lost():
    shapes = ["a.py:7: {}", "- **a.py:9:** {}", "  {}", "### {} (a.py, line 7)", "| a.py:7 | {} |", "```\n{}\n```"]
    shapes += ["{}.py:1: x", "a.py:L7 {}", "a.py:7:\n{}", "\n{}\r", "{}: a.py:7: x", "{} in a.py:7: x", "{}/a.py:7: x"]
    shapes += ["{} at /x/src/a.py:7: x"]
    chance = random.Random(1)
    for _ in range(200):
        words = [f"word{number}x" for number in range(8)]
        answer = merged(one="\n".join(chance.choice(shapes).format(word) for word in words))
        assert [word for word in words if word not in answer] == []


@pytest.mark.slow
async def test_it_says_when_there_is_no_repository_or_change_and_masks_secrets(project):
    secret = "tr0ub4" + "dor3xQ"
    project.init("review", codex="No findings.")
    async with project.team() as team:
        assert "Ask in a repository" in (await team.ask("Review")).error.message
        project.git("init")
        assert (await team.ask("Review")).answer.startswith("There is nothing to review in the uncommitted changes.")
        project.write({"prod.env": f"DSN={secret}\n", "naïve db.py": f"connect(password='{secret}')\n"})
        project.git("add", "prod.env", "naïve db.py")
        first = await team.ask("Review")
        assert "## naïve db.py:1\n\n- linters, line 1:1: F821" in first.answer
        assert (await team.ask("Review again", thread=first.thread)).answer == first.answer
    [[prompt, _]] = project.prompts("codex")
    assert "+connect(password='****')" in prompt and secret not in prompt


def test_a_reviewer_may_not_start_a_review(history, monkeypatch):
    monkeypatch.setenv("MOOT_HOPS", "1")
    with pytest.raises(AgentError, match="may not start a review"):
        changes(Job("Review", workspace=history.work))
